from functools import cached_property
from pathlib import Path
from typing import Annotated

import numpy as np

from reprkit import InputError, Range, Sequences, Step, StringTable, Tokens, hookimpl
from reprkit_plugins.embeddings.spellings import Spellings
from reprkit_plugins.embeddings.vector_files import read_vectors
from reprkit_plugins.embeddings.word_table import WordTable


class Vectors(WordTable):
    """Give each word its vector from a file. A saved model holds the vectors."""

    path: Path
    """word2vec text or binary, GloVe text, or fastText `.vec` or `.bin`; it may be compressed."""
    max_features: Annotated[int, Range(1)] | None = None
    """Read only the first words, which are as a rule the most frequent."""
    respell: bool = True
    """Whether to look for the file's own spelling: `do` and `n't`, `ice_cream`, or another letter
    case. A document may then have more or fewer vectors than it had tokens."""

    def prepare(self) -> None:
        words, vectors, self.subwords_ = read_vectors(self.path, self.max_features)
        for row in np.flatnonzero(~np.isfinite(vectors).all(axis=1)).tolist():
            raise InputError(
                f"{self.path}: the vector of '{words[row]}' holds NaN or infinity. Remove it."
            )
        table = StringTable()
        firsts = np.unique(table.add(words), return_index=True)[1]
        self.terms_ = table.strings
        self.vectors_ = vectors if len(firsts) == len(words) else vectors[firsts]

    def transform(self, tokens: Tokens) -> Sequences:
        respells = self.respell and self.subwords_ is None  # subwords give every word a vector
        return super().transform(self._in_file.respelled(tokens) if respells else tokens)

    @cached_property
    def _in_file(self) -> Spellings:
        return Spellings(self._table)


@hookimpl
def reprkit_steps() -> dict[str, type[Step]]:
    return {"vectors": Vectors}
