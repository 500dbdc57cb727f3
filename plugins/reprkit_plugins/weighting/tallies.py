"""Sums down the columns of a matrix: over all its documents, or over those of each class."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from reprkit import InputError, Matrix, Tally, classes_of, kernel, require_memory
from reprkit.arrays import Array, Floats, Ids, Ints, counter_for

_COARSE, _FINE = 2.0**20, 2.0**50
_MOST_RATINGS = 20  # half stars may serve as classes


def occurrences(matrix: Matrix) -> Matrix:
    """The terms that are present: those a sparse matrix stores, or a dense one's non-zeros."""
    return matrix.keep_values(matrix.data != 0) if matrix.indices is None else matrix


def tally_columns(matrix: Matrix, **values: Array) -> Tally:
    """Each column's `df` and its sum of each of `values`, which line up with the matrix's."""
    sums = {"df": occurrences(matrix).document_frequencies(counter_for(len(matrix)))}
    for name, summed in values.items():
        shares = np.zeros((len(matrix), 3), np.int32)
        shares[:, 0], shares[:, 2] = np.arange(len(matrix)), 1
        sums[name] = _exact_sums(matrix, summed, shares, 1)[0]
    return Tally(matrix.names, sums, documents=len(matrix), tokens=int(matrix.lengths.sum()))


def tally_classes(matrix: Matrix, labels: Sequence[Any], **values: Array) -> Tally:
    """Each class's sums of `values`, or without them its `df`. The keys are `(name, class)`.

    A document with a set of classes counts for each. The class None keeps the excess that this
    adds to the sum over the classes.
    """
    try:
        memberships = [set(classes_of(label)) for label in labels]
        sizes = Counter(chain.from_iterable(memberships))
    except TypeError as error:
        raise InputError(f"Give each document a class or a list of classes ({error}).") from None
    if len(sizes) > _MOST_RATINGS and any(map(_has_fraction, sizes)):
        raise InputError("Classes are needed, and these labels are numbers with fractions.")
    require_memory(
        len(sizes) * matrix.width * (32 * len(values) or 12),
        f"Tallying {matrix.width:,} features in {len(sizes):,} classes",
        "Check that the labels are classes, or keep fewer features with min_df.",
    )
    numbers = {name: number for number, name in enumerate([*sizes, None])}
    entries = [(row, numbers[name], 1) for row, some in enumerate(memberships) for name in some]
    for row, some in enumerate(memberships):
        if len(some) != 1 and labels[row] is not None:
            entries.append((row, numbers[None], len(some) - 1))
            sizes[None] += len(some) - 1
    shares = np.array(entries, np.int32).reshape(-1, 3)
    tables = {name: _exact_sums(matrix, v, shares, len(sizes)) for name, v in values.items()}
    if not values:
        present = occurrences(matrix)
        tables["df"] = np.zeros((len(sizes), matrix.width), np.int32)
        _count(present.columns, present.offsets, shares, tables["df"])
    sums: dict[Any, Array] = {
        (name, label): table[numbers[label]] for name, table in tables.items() for label in sizes
    }
    return Tally(matrix.names, sums, classes=dict(sizes))


class ClassSums(NamedTuple):
    """One of a tally's sums, by class in the order of their names."""

    sizes: Ints
    """The documents in each class."""
    classes: list[Array]
    size: int
    """The documents that have a label."""
    total: Array
    """The sums over those."""
    exclusive: bool
    """Whether each of those is in exactly one class."""


def by_class(tally: Tally, name: str) -> ClassSums:
    """The sums called `name`, from a tally that `tally_classes` made."""
    sizes = tally.totals["classes"]
    labels = sorted(sizes.keys() - {None}, key=label_order)
    if len(labels) < 2:
        found = f"every label is {labels[0]!r}" if labels else "every label is missing"
        raise InputError(f"Two or more classes are needed, and {found}.")
    sums: dict[Any, Array] = tally.sums
    counts, classes = np.array([sizes[y] for y in labels]), [sums[name, y] for y in labels]
    total = sum(classes[1:], classes[0]) - sums.get((name, None), 0)
    return ClassSums(counts, classes, counts.sum() - sizes.get(None, 0), total, None not in sizes)


def rounded(sums: Array) -> Floats:
    """The exact sums of a tally as plain floats."""
    total: Floats = sums.real + sums.imag
    return total


def x_log_x(x: Array) -> Floats:
    """x ln x, which entropies are sums of. It is 0 at 0."""
    product: Floats = x * np.log(np.where(x > 0, x, 1), dtype=np.float64)
    return product


def _has_fraction(label: Any) -> bool:
    return bool(re.fullmatch(r"-?\d*\.\d*[1-9]\d*", str(label)))


def label_order(label: Any) -> tuple[Any, ...]:
    """A key that sorts classes of any types: numbers first."""
    return (0, label) if isinstance(label, Real | np.bool_) else (1, str(label), repr(label))


def _exact_sums(matrix: Matrix, values: Array, shares: Ids, count: int) -> Array:
    """Sums that do not depend on the order of adding, and so not on where shards are cut.

    Each of `shares` is a row of the matrix, the group that it is added to, and how many times.
    Each value is split into a multiple of 2^-20 and a multiple of 2^-50, and floats add those
    without rounding. The two travel as the parts of a complex number.
    """
    sums = np.zeros((count, matrix.width), np.complex128)
    _add(values.astype(np.float64, copy=False), matrix.columns, matrix.offsets, shares, sums)
    return sums


@kernel
def _count(columns: Ids, offsets: Ints, shares: Ids, counts: Array) -> None:
    for share in range(len(shares)):
        row, group, times = shares[share]
        for at in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            counts[np.uint64(group), np.uint64(columns[at])] += times


@kernel
def _add(values: Floats, columns: Ids, offsets: Ints, shares: Ids, sums: Array) -> None:
    for share in range(len(shares)):
        row, group, times = shares[share]
        for at in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            coarse = np.rint(values[at] * _COARSE) / _COARSE
            fine = np.rint((values[at] - coarse) * _FINE) / _FINE
            sums[np.uint64(group), np.uint64(columns[at])] += complex(times * coarse, times * fine)
