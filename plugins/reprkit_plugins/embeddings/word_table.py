"""What the steps that give each word one vector have in common."""

from functools import cached_property
from typing import Annotated

import numpy as np

from reprkit import InputError, Range, Sequences, Step, Strings, StringTable, Tokens
from reprkit.arrays import Array, Flags, Ids, Ints
from reprkit_plugins.counting.term_tally import tally_terms
from reprkit_plugins.counting.vocabulary import Vocabulary
from reprkit_plugins.embeddings import subwords
from reprkit_plugins.tokenizing.mending import other_spellings


class WordTable(Step):
    """Looks tokens up. A word without a vector gets zeros, and `pool` passes over it."""

    terms_: Strings
    vectors_: Array
    subwords_: subwords.Subwords | None = None

    def transform(self, tokens: Tokens) -> Sequences:
        vectors, known = self.vectors_of(tokens.types)
        return Sequences(tokens, vectors, dimension_names(vectors.shape[1]), known)

    def vectors_of(self, words: Strings) -> tuple[Array, Flags]:
        """A row for each word, and whether it has a vector."""
        if given := self._spellings:
            words = Strings.of(given.get(word, word) for word in words)
        ids = self._table.find(words)
        vectors, known = self.vectors_.take(ids, axis=0), ids >= 0
        unseen = np.flatnonzero(~known)
        if self.subwords_ is None:
            vectors[unseen] = 0
        else:
            vectors[unseen], known[unseen] = subwords.compose(words.take(unseen), self.subwords_)
        return vectors, known

    @cached_property
    def _table(self) -> StringTable:
        return StringTable(self.terms_)

    @cached_property
    def _spellings(self) -> dict[str, str]:
        """A file's words need not be spelled as the tokenizer spells them."""
        return {} if self.learns else other_spellings(self.terms_, mended=False)


class Trained(WordTable):
    """A table that is trained on the whole corpus at once."""

    dim: Annotated[int, Range(1, 10_000)] = 100
    """The numbers in a vector."""
    window: Annotated[int, Range(1, 1000)] = 5
    """How many words on each side are a word's context, within its sentence."""
    min_count: Annotated[int, Range(1)] = 5
    """Drop words that occur fewer times."""
    max_features: Annotated[int, Range(1)] | None = None
    """Keep only this many of the most frequent words."""
    seed: Annotated[int, Range(0)] = 1
    """The same seed gives the same vectors."""
    threads: Annotated[int, Range(1, 1024)] = 1
    """Threads that train at once. With more than one, no two runs give quite the same vectors."""

    def choose_words(self, tokens: Tokens) -> tuple[Ids, Ints]:
        """Set `terms_`, most frequent first. Returns each type's word, or -1, and their counts."""
        vocabulary = Vocabulary(
            min_count=self.min_count, max_features=self.max_features, order="frequency"
        )
        vocabulary.learn(tally_terms(tokens))
        self.terms_ = vocabulary.terms_
        return vocabulary.look_up(tokens), vocabulary.counts_

    def keep_vectors(self, vectors: Array) -> None:
        if not (np.abs(vectors) < 1e6).all():
            raise InputError("The training diverged. Lower its learning_rate.")
        self.vectors_ = np.ascontiguousarray(vectors)


def dimension_names(dim: int) -> Strings:
    return Strings.of(f"dim{index}" for index in range(dim))
