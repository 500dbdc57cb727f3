"""The corpus of a comparison in memory, from files, a table, a `Corpus` or texts and labels."""

from dataclasses import replace
from typing import Any

from reprkit.batches import Texts
from reprkit.corpus import Corpus, CorpusStream, read_corpus, typed_labels
from reprkit.corpus.cells import cell_text
from reprkit.corpus.frames import is_frame
from reprkit.errors import InputError
from reprkit.running import Shard, cut
from reprkit.running.documents import frame_corpus


def read_documents(source: Any, labels: Any) -> Corpus:
    """A corpus whose texts are checked, and whose columns are spelled as a file's would be."""
    if isinstance(source, CorpusStream):
        source = source.read()
        if labels is None:
            return source  # type: ignore[no-any-return]
    if is_frame(source):
        source = read_corpus(source) if labels is None else frame_corpus(source)
    texts = Shard.concat(cut(source.texts if isinstance(source, Corpus) else source)).batch
    if not isinstance(texts, Texts):
        raise InputError("A comparison needs texts, not lists of tokens. Join each with spaces.")
    known = source if isinstance(source, Corpus) else Corpus(list(texts))
    if len(known.ids) != len(known):
        raise InputError(f"Give an id for each of the {len(known):,} texts.")
    corpus = replace(
        known,
        texts=list(known.texts),
        ids=[cell_text(id) or "" for id in known.ids],
        splits=_column(known.splits, len(known)),
        groups=_column(known.groups, len(known)),
    )
    if labels is None and known.labels is None:
        return corpus
    # Labels that were read from a file have their type already.
    kept = known.target_type if labels is None and known.survey.choices else None
    target = typed_labels(known.labels if labels is None else labels, kept)
    if len(target.labels) != len(known):
        raise InputError(
            f"There are {len(target.labels):,} labels for {len(known):,} documents. Give one each."
        )
    return replace(corpus, labels=target.labels, originals=target.originals).typed(target.type)


def _column(cells: Any, count: int) -> list[str | None] | None:
    """A list, array or Series, read as classes are. An empty or missing cell is None."""
    if cells is None:
        return None
    if len(cells) != count:
        raise InputError(f"Give splits and groups for each of the {count:,} texts.")
    return typed_labels(cells, "class").labels
