from typing import Annotated

import numpy as np
import regex

from reprkit import Range, Step, Strings, Tokens, hookimpl
from reprkit.arrays import Array, Flags, Ints, lengths_of, offsets_of
from reprkit.strings import distinct_rows
from reprkit_plugins.graphs.columns import as_tokens
from reprkit_plugins.graphs.keywords import Method, word_scores
from reprkit_plugins.graphs.windows import WIDEST_WINDOW, link_words
from reprkit_plugins.tokenizing.normal_form import fold_case

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=SA}ー]"
_NOT_WRITTEN = regex.compile(rf" (?<={_UNSPACED} )| (?={_UNSPACED})|'[sS]$")


class Keyphrases(Step):
    """Each document's key phrases, best first, as the text first spells them.

    A phrase is a run of words between gaps, such as `stopwords` leaves with `gaps: true`. It
    scores the sum of its words' scores in the document's graph-of-words.
    """

    follows = "compounds"

    method: Method = "textrank"
    """A word's score: its PageRank, the sum of its neighbours' core numbers, or whether it is in
    the main core."""
    top: Annotated[int, Range(1)] = 10
    """The most phrases to keep."""
    window: Annotated[int, Range(1, WIDEST_WINDOW)] = 1
    """How many following words a word is tied to. A gap takes up a place."""
    max_words: Annotated[int, Range(1, 32)] = 4
    """The most words in a phrase. A longer run is cut, and its parts come after whole runs."""
    decay: Annotated[float, Range(0, 10)] = 0.3
    """A score is divided by the phrase's place in the text, counted in words, to this power."""

    def transform(self, tokens: Tokens) -> Tokens:
        words = tokens.map_strings(fold_case)
        rows = np.repeat(np.arange(len(tokens)), tokens.lengths)
        bounds, cut = self._phrases(tokens)
        places = bounds[:-1, None] + np.arange(self.max_words)
        places[places >= bounds[1:, None]] = -1

        scores = np.append(self._token_scores(words, rows), 0)[places].sum(axis=1)
        rows = rows[bounds[:-1]]
        scores = scores / (1.0 + bounds[:-1] - tokens.offsets[rows]) ** self.decay
        phrases = np.column_stack([rows.astype(np.int32), _ids_at(words, places)])
        firsts = np.unique(distinct_rows(phrases)[1], return_index=True)[1]
        firsts = firsts[scores[firsts] > 0]
        # Single precision, so that rounding errors do not settle a tie: the earlier phrase wins.
        order = firsts[np.lexsort((-scores[firsts].astype(np.float32), cut[firsts], rows[firsts]))]
        starts = np.searchsorted(rows[order], np.arange(len(tokens) + 1))
        best = np.arange(len(order)) - starts[rows[order]] < self.top

        joined = tokens.types.join(_ids_at(tokens, places[order[best]]))
        spelled = Strings.of(_NOT_WRITTEN.sub("", phrase) for phrase in joined)
        found = Tokens.from_strings(spelled, offsets_of(best)[starts])
        return as_tokens(found.types, found.ids, found.offsets)

    def _phrases(self, tokens: Tokens) -> tuple[Ints, Flags]:
        """Where each phrase starts and the last one ends, and whether each is cut from a run."""
        runs = np.append(np.flatnonzero(tokens.distances != 1), len(tokens.ids))
        lengths = lengths_of(runs)
        within = np.arange(len(tokens.ids)) - np.repeat(runs[:-1], lengths)
        starts = np.flatnonzero(within % self.max_words == 0)
        cut = np.repeat(lengths > self.max_words, lengths)[starts]
        return np.append(starts, len(tokens.ids)), cut

    def _token_scores(self, words: Tokens, rows: Ints) -> Array:
        scores = word_scores(link_words(words, self.window, directed=False), self.method, False)
        # Nodes are in order of first appearance, and so are the distinct pairs of row and word.
        nodes = distinct_rows(np.column_stack([rows.astype(np.int32), words.ids]))[1]
        found: Array = scores[nodes]
        return found


def _ids_at(tokens: Tokens, places: Ints) -> Array:
    """The id of the token at each place, and -1 at a place that is -1."""
    ids: Array = np.append(tokens.ids, np.int32(-1))[places]
    return ids


@hookimpl
def reprkit_steps() -> dict[str, type[Step]]:
    return {"keyphrases": Keyphrases}
