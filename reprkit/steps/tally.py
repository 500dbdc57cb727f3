"""Sums over documents, and how two of them merge."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from reprkit.arrays import Array
from reprkit.strings import Strings, StringTable


def merge(total: Any, tally: Any) -> Any:
    """Numbers and arrays add, lists join, sets unite, and dicts and tuples merge item by item."""
    if total is None or tally is None:
        return tally if total is None else total
    if isinstance(total, dict):
        for key, value in tally.items():
            total[key] = merge(total[key], value) if key in total else value
        return total
    if isinstance(total, tuple):
        items = [merge(*pair) for pair in zip(total, tally, strict=True)]
        return getattr(type(total), "_make", tuple)(items)
    if isinstance(total, set | frozenset):
        total |= tally
    elif isinstance(total, np.ndarray):
        total = total + tally  # the first tally may be a view of a batch
    else:
        total += tally
    return total


class Tally:
    """Named sums for each of some distinct terms, and totals over the whole batch.

    Adding tallies lines their terms up, in order of first appearance. A missing sum is zero.
    """

    def __init__(self, terms: Strings, sums: Mapping[str, Array], **totals: Any) -> None:
        self.terms, self.totals = terms, totals
        self._sums = dict(sums)  # each may be longer than `terms`, to leave room
        self._table: StringTable | None = None
        self._borrowed = True  # the first sums may be views of a batch, so adding copies them

    @property
    def sums(self) -> dict[str, Array]:
        """The sums, as 64-bit numbers. Until now they may have been narrower, to save memory."""
        return {
            name: values.astype(np.promote_types(values.dtype, np.int64), copy=False)
            for name, values in self._trimmed().items()
        }

    def aligned(self, terms: Strings) -> "Tally":
        """The same tally for other terms, or in another order."""
        places = self.table.find(terms)
        sums = {name: np.append(values, 0)[places] for name, values in self.sums.items()}
        return Tally(terms, sums, **self.totals)

    @property
    def table(self) -> StringTable:
        """Finds each term's place in the sums."""
        if self._table is None:
            self._table = StringTable()
            self._table.reserve(len(self.terms))
            self._table.remember(self.terms)
        return self._table

    def __iadd__(self, other: "Tally") -> Self:
        places = None
        if other.terms != self.terms:
            # The terms are often a waiting shard's types, which a vocabulary will look up here.
            places = self.table.remember(other.terms)
            self.terms = self.table.strings
        added = other._trimmed()
        for name in self._sums | added:
            values = self._sums.get(name, np.zeros(0, np.int64))
            more = added.get(name)
            dtype = np.result_type(values, np.int64, values if more is None else more)
            short = len(values) < len(self.terms)
            if short or self._borrowed or values.dtype != dtype:
                self._sums[name] = np.zeros(max(len(self.terms), (1 + short) * len(values)), dtype)
                self._sums[name][: len(values)] = values
            if more is None:
                continue
            if places is None:
                self._sums[name][: len(more)] += more
            else:
                np.add.at(self._sums[name], places, more.astype(dtype, copy=False))
        self.totals, self._borrowed = merge(self.totals, other.totals), False
        return self

    def _trimmed(self) -> dict[str, Array]:
        return {name: values[: len(self.terms)] for name, values in self._sums.items()}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_sums": self._trimmed(), "_table": None, "_borrowed": True}

    def __repr__(self) -> str:
        return f"Tally({len(self.terms):,} terms, sums={list(self._sums)}, totals={self.totals})"
