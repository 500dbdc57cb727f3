"""The corpus of a comparison in memory, from files, a `Corpus` or texts with their labels."""

from typing import Any

from reprkit.batches import Texts
from reprkit.corpus import Corpus, CorpusStream
from reprkit.corpus.cells import category, cell_text
from reprkit.errors import InputError
from reprkit.running import Shard, cut


def read_documents(source: Any, labels: Any) -> Corpus:
    """A corpus whose texts are checked, and whose columns are spelt as a file's would be."""
    if isinstance(source, CorpusStream):
        source = Corpus.concat(list(source.parts(1 << 62)))
        if labels is None:
            return source  # type: ignore[no-any-return]
    whole = Shard.concat(cut(source, labels))
    if not isinstance(whole.batch, Texts):
        raise InputError("A comparison needs texts, not lists of tokens. Join each with spaces.")
    known = source if isinstance(source, Corpus) else Corpus(list(whole.batch))
    if len(known.ids) != len(known):
        raise InputError(f"Give an id for each of the {len(known):,} texts.")
    columns = (_column(cells, len(known)) for cells in (whole.labels, known.splits, known.groups))
    return Corpus(list(known.texts), [cell_text(id) or "" for id in known.ids], *columns)


def _column(cells: Any, count: int) -> list[str | None] | None:
    """A list, array or Series, read as labels are. An empty or missing cell is None."""
    if cells is None:
        return None
    if len(cells) != count:
        raise InputError(f"Give splits and groups for each of the {count:,} texts.")
    values = Shard.concat(cut([""] * count, cells)).labels or ()
    return [category(cell_text(value) or "") for value in values]
