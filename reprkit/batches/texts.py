"""Documents as they were written."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Self

from reprkit.arrays import Array, lengths_of
from reprkit.batches.batch import Batch
from reprkit.errors import InputError
from reprkit.strings import Strings

_ANY = "*"


class Texts(Batch[str]):
    """A string per document, and the named columns that it was joined from, if any.

    What is done to the texts is done to a column only when a step asks for it.
    """

    def __init__(
        self, texts: Iterable[str], columns: Mapping[str, Iterable[str]] | None = None
    ) -> None:
        self.strings = Strings.of(texts)
        # None stands for a column that is the whole text.
        self._columns = {n: None if c is texts else c for n, c in (columns or {}).items()}
        self._pending: tuple[Callable[[Strings], Iterable[str]], ...] = ()

    @classmethod
    def for_any_column(cls, texts: Iterable[str]) -> Self:
        """Texts that stand whole for whichever column is asked for, as a query does."""
        return cls(texts, {_ANY: texts})

    def column(self, name: str) -> Self:
        """One of the named columns. The name may be in any letter case."""
        for key in self._columns:
            if key.casefold() in (name.casefold(), _ANY):
                cells = self._cells(key)
                return type(self)(cells, {key: cells})
        if not len(self.strings.data):  # every column of empty texts is empty
            return self
        found = ", ".join(map(repr, self._columns)) or "none"
        raise InputError(
            f"The texts have no column '{name}' (they have {found}). Name each text column with "
            "--text, or in Python pass a DataFrame or a corpus that has them."
        )

    @property
    def lengths(self) -> Array:  # type: ignore[override]
        return lengths_of(self.strings.offsets)

    def map(self, function: Callable[[str], str]) -> Self:
        """Replace each text by `function(text)`."""
        return self.map_strings(lambda strings: map(function, strings))

    def map_strings(self, function: Callable[[Strings], Iterable[str]]) -> Self:
        """Like `map`, with a function that takes all the texts at once."""
        mapped = type(self)(function(self.strings))
        mapped._columns, mapped._pending = self._columns, (*self._pending, function)
        return mapped

    def part(self, start: int, stop: int) -> Self:
        return self._rows(lambda strings: strings[start:stop])

    def item(self, row: int) -> str:
        return self.strings[row]

    def take(self, rows: Array) -> Self:
        return self._rows(lambda strings: strings.take(rows))

    @classmethod
    def concat(cls, batches: list[Self]) -> Self:
        strings = Strings.concat([batch.strings for batch in batches])
        columns = {
            name: strings
            if all(batch._columns[name] is None for batch in batches)
            else Strings.concat([batch._cells(name) for batch in batches])
            for name in batches[0]._columns
            if all(name in batch._columns for batch in batches)
        }
        return cls(strings, columns)

    def finished(self) -> Self:
        return type(self)(self.strings)

    def _cells(self, name: str) -> Strings:
        if (cells := self._columns[name]) is None:
            return self.strings
        self._columns[name] = strings = Strings.of(cells)
        for function in self._pending:
            strings = Strings.of(function(strings))
        return strings

    def _rows(self, choose: Callable[[Strings], Strings]) -> Self:
        chosen = type(self)(choose(self.strings))
        for name, cells in self._columns.items():
            if cells is not None:
                self._columns[name] = cells = Strings.of(cells)
            chosen._columns[name] = None if cells is None else choose(cells)
        chosen._pending = self._pending
        return chosen

    def __reduce__(self) -> tuple[Any, ...]:
        """Pending functions may not pickle, so they are applied."""
        return type(self), (self.strings, {name: self._cells(name) for name in self._columns})

    def validation_error(self) -> str | None:
        return None if self.strings.is_valid() else "its strings are not UTF-8 within their offsets"

    def __len__(self) -> int:
        return len(self.strings)

    def __iter__(self) -> Iterator[str]:
        return iter(self.strings)
