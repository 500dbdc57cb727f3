"""Sums down the columns of a matrix: over all its documents, or over those of each class."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np

from reprkit import InputError, Matrix, Tally, kernel, require_memory
from reprkit.arrays import Array, Floats, Ids, Ints, counter_for

_COARSE, _FINE = 2.0**20, 2.0**50


def occurrences(matrix: Matrix) -> Matrix:
    """The terms that are present: those a sparse matrix stores, or a dense one's non-zeros."""
    return matrix.keep_values(matrix.data != 0) if matrix.indices is None else matrix


def tally_columns(matrix: Matrix, **values: Array) -> Tally:
    """Each column's `df` and its sum of each of `values`, which line up with the matrix's."""
    sums = {"df": occurrences(matrix).document_frequencies(counter_for(len(matrix)))}
    for name, summed in values.items():
        sums[name] = _exact_sums(matrix, summed, np.zeros(len(matrix), np.int32), 1)[0]
    return Tally(matrix.names, sums, documents=len(matrix), tokens=int(matrix.lengths.sum()))


def tally_classes(matrix: Matrix, labels: Sequence[Any], **values: Array) -> Tally:
    """Each class's sums of `values`, or without them its `df`. The keys are `(name, label)`."""
    try:
        classes = [label for label in dict.fromkeys(labels) if label is not None]
    except TypeError as error:
        raise InputError(f"Give each document one label, such as a string ({error}).") from None
    require_memory(
        len(classes) * matrix.width * (32 * len(values) or 12),
        f"Tallying {matrix.width:,} features in {len(classes):,} classes",
        "Check that the labels are classes, or keep fewer features with min_df.",
    )
    numbers = {label: number for number, label in enumerate(classes)}
    groups = np.array([numbers.get(label, -1) for label in labels], np.int32)
    tables = {name: _exact_sums(matrix, v, groups, len(classes)) for name, v in values.items()}
    if not values:
        present = occurrences(matrix)
        tables["df"] = np.zeros((len(classes), matrix.width), np.int32)
        _count(present.columns, present.offsets, groups, tables["df"])
    sums: dict[Any, Array] = {
        (name, label): table[numbers[label]] for name, table in tables.items() for label in classes
    }
    sizes = np.bincount(groups[groups >= 0]).tolist()
    return Tally(matrix.names, sums, classes=dict(zip(classes, sizes, strict=True)))


def by_class(tally: Tally, name: str, step: str) -> tuple[Ints, list[Array]]:
    """Each class's number of documents and its sums called `name`, in order of the labels."""
    sizes = tally.totals["classes"]
    if len(sizes) < 2:
        found = f"every label is {next(iter(sizes))!r}" if sizes else "every label is missing"
        raise InputError(f"Step '{step}' needs documents of two or more classes, and {found}.")
    labels = sorted(sizes, key=_label_order)
    sums: dict[Any, Array] = tally.sums
    return np.array([sizes[label] for label in labels]), [sums[name, label] for label in labels]


def rounded(sums: Array) -> Floats:
    """The exact sums of a tally as plain floats."""
    total: Floats = sums.real + sums.imag
    return total


def x_log_x(x: Array) -> Floats:
    """x ln x, which entropies are sums of. It is 0 at 0."""
    product: Floats = x * np.log(np.where(x > 0, x, 1), dtype=np.float64)
    return product


def _label_order(label: Any) -> tuple[Any, ...]:
    return (0, label) if isinstance(label, Real | np.bool_) else (1, str(label), repr(label))


def _exact_sums(matrix: Matrix, values: Array, groups: Ids, count: int) -> Array:
    """Sums that do not depend on the order of adding, and so not on where shards are cut.

    Each value is split into a multiple of 2^-20 and a multiple of 2^-50, and floats add those
    without rounding. The two travel as the parts of a complex number.
    """
    sums = np.zeros((count, matrix.width), np.complex128)
    _add(values.astype(np.float64, copy=False), matrix.columns, matrix.offsets, groups, sums)
    return sums


@kernel
def _count(columns: Ids, offsets: Ints, groups: Ids, counts: Array) -> None:
    for row in range(len(groups)):
        if groups[row] >= 0:
            for at in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
                counts[np.uint64(groups[row]), np.uint64(columns[at])] += 1


@kernel
def _add(values: Floats, columns: Ids, offsets: Ints, groups: Ids, sums: Array) -> None:
    for row in range(len(groups)):
        if groups[row] >= 0:
            for at in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
                coarse = np.rint(values[at] * _COARSE) / _COARSE
                fine = np.rint((values[at] - coarse) * _FINE) / _FINE
                sums[np.uint64(groups[row]), np.uint64(columns[at])] += complex(coarse, fine)
