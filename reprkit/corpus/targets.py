"""What a document's label is: a class, a set of classes or a number."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set, Sized
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from reprkit.corpus.cells import category, cell_text, is_missing, listed
from reprkit.errors import InputError

Label: TypeAlias = str | frozenset[str] | float
TargetType: TypeAlias = Literal["class", "classes", "number"]

SEVERAL = (frozenset, set, list, tuple, np.ndarray)
MOST_CODES = 50  # more distinct whole numbers are amounts, unless they count up from 0 or 1
NO_NUMBER = {"na", "n/a", "#n/a", "nan", "null", "none", "-", "?"}
_NUMBER = re.compile(r"[-+]?(?:(?:0|[1-9][0-9]*)(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+][0-9]{1,2})?")
_DECIMAL_COMMA = re.compile(r"[-+]?(?:0,\d+|\d+,(?!\d{3}\Z)\d+)")  # 1,234 may be a thousand


class Target(NamedTuple):
    """Labels of one type."""

    labels: list[Any]
    """Each document's `Label`, or None."""
    type: TargetType | None
    originals: dict[str, Any]
    """The user's own value for each class name, such as 1 for "1"."""


def typed_labels(labels: Any, target_type: TargetType | None = None) -> Target:
    """Labels from Python as classes, sets of classes or numbers.

    `labels` is a list or column of values or of lists of them, or an indicator matrix: dense,
    sparse or a DataFrame. Without a `target_type`, the values decide as they do in a file.
    """
    values = [None if is_missing(label) else label for label in each_label(labels)]
    originals: dict[str, Any] = {}
    names: dict[tuple[type, Any], str | None] = {}

    def name(value: Any) -> Any:
        if isinstance(value, SEVERAL):
            return frozenset(filter(None, map(name, value)))
        if isinstance(value, Mapping):
            raise InputError("A label is a class, a list of classes or a number, not a dict.")
        if (key := (type(value), value)) not in names:
            value = value.item() if isinstance(value, np.generic) else value
            names[key] = spelling = category(cell_text(value) or "")
            if spelling is not None:
                originals.setdefault(spelling, value)
        return names[key]

    name(indicator_columns(labels))
    named = list(map(name, values))
    target_type = target_type or guess_type(Counter(named))
    converted = as_type(named, target_type)
    if target_type == "class":  # a combination of classes is a class of its own
        originals = {label: originals.get(label, label) for label in converted if label}
    return Target(converted, target_type, {} if target_type == "number" else originals)


def each_label(labels: Any) -> Iterable[Any]:
    """The user's own values. A row of an indicator matrix is the set of its columns that are 1."""
    if columns := indicator_columns(labels):
        from scipy.sparse import csr_array

        marks = labels if hasattr(labels, "tocsr") else np.asarray(labels).astype(bool)
        rows = csr_array(marks != 0).tolil().rows
        return [frozenset(columns[at] for at in row) for row in rows]
    if len(getattr(labels, "shape", ())) == 2:
        labels = labels.toarray() if hasattr(labels, "tocsr") else np.asarray(labels)
        labels = labels[:, 0] if labels.shape[1] == 1 else labels
    if isinstance(labels, str | Mapping | Set) or not isinstance(labels, Iterable):
        raise InputError(f"Pass a label for each document, not one {type(labels).__name__}.")
    return listed(labels) if isinstance(labels, Sized) else labels


def indicator_columns(labels: Any) -> list[Any]:
    """The names or numbers of an indicator matrix's columns, or none for any other labels."""
    if hasattr(labels, "tocsr"):
        return list(range(labels.shape[1]))
    shape: Any = getattr(labels, "shape", ())
    if len(shape) != 2:
        return list(range(len(labels[0]))) if are_indicator_rows(labels) else []
    if shape[1] > 1 and np.isin(np.asarray(labels), (0, 1)).all():
        return list(getattr(labels, "column_names", getattr(labels, "columns", range(shape[1]))))
    return []


def are_indicator_rows(rows: Any) -> bool:
    """Whether these are lists of 0 and 1, all of the same length."""
    if not isinstance(rows, list | tuple) or not rows:
        return False
    return all(
        isinstance(row, list | tuple | np.ndarray)
        and len(row) == len(rows[0]) > 1
        and all(mark in (0, 1) for mark in row)
        for row in rows
    )


def classes_of(label: Any) -> Iterable[Any]:
    """The classes in a label: none, one or several."""
    return () if label is None else label if isinstance(label, SEVERAL) else (label,)


def label_text(label: Any) -> str | None:
    """A label as a table's cell. A set of classes is a JSON list, in order."""
    if isinstance(label, SEVERAL):
        return cell_text(sorted(map(str, label)))
    return None if label is None else category(repr(label)) if type(label) is float else str(label)


def is_number(text: str) -> bool:
    """Whether a label is spelled as a number. Such as 007 is a code."""
    return bool(_NUMBER.fullmatch(text))


def guess_type(counts: Mapping[Any, int]) -> TargetType | None:
    """The type that labels suggest, given how often each is found."""
    labels = [label for label in counts if label is not None]
    if not labels:
        return None
    if any(isinstance(label, frozenset) for label in labels):
        return "classes"
    numerals = [label for label in labels if label.lower() not in NO_NUMBER]
    if not numerals or not all(map(is_number, numerals)):
        return "class"
    numbers = set(map(float, numerals))
    if not all(number.is_integer() for number in numbers):
        sections = len(numbers) < len(numerals) <= MOST_CODES  # 1.1 beside 1.10
        return "class" if sections else "number"
    counts_up = min(numbers) in (-1, 0, 1) and max(numbers) < 2 * len(numbers)
    seldom_repeat = len(numbers) > max(20, sum(counts[label] for label in numerals) / 2)
    return "number" if seldom_repeat or (len(numbers) > MOST_CODES and not counts_up) else "class"


def as_type(labels: Sequence[Any], target_type: TargetType | None) -> list[Any]:
    """Labels of any type, as labels of this one."""
    convert = {"classes": _as_classes, "number": _as_number}.get(target_type or "", _as_class)
    converted: dict[Any, Any] = {None: None}
    for label in dict.fromkeys(labels):
        try:
            converted[label] = None if label is None else convert(label)
        except ValueError:
            raise InputError(
                f"Row {labels.index(label)} (counting from 0): the label {label_text(label)!r:.60} "
                "is not a number such as 3.5. Correct it, or choose another column with --label."
            ) from None
    return list(map(converted.get, labels))


def _as_class(label: Label) -> str | None:
    if isinstance(label, frozenset):
        return ";".join(sorted(label)) or "(none)"
    return label_text(label)


def _as_classes(label: Label) -> frozenset[str]:
    return label if isinstance(label, frozenset) else frozenset([label_text(label) or ""])


def _as_number(label: Label) -> float | None:
    text = label_text(label) or ""
    if text.lower() in NO_NUMBER:
        return None
    number = float(text.replace(",", ".") if _DECIMAL_COMMA.fullmatch(text) else text)
    if not np.isfinite(number):
        raise ValueError(text)
    return number


def joining_separator(labels: Iterable[Any]) -> tuple[str, str] | None:
    """The separator and an example, if classes such as "a;b" look like several classes in one."""
    classes = {label for label in labels if isinstance(label, str)}
    for separator in ";|,":
        parts = {label: {part.strip() for part in label.split(separator)} for label in classes}
        uses = Counter(part for some in parts.values() for part in some)
        for label, some in sorted(parts.items()):
            if len(some) > 1 and (some & classes or all(uses[part] > 1 for part in some)):
                return separator, label
    return None


def stray_among_numbers(counts: Mapping[Any, int]) -> str | None:
    """A label such as `3,5` or `about 4`, if nothing else keeps these from being numbers."""
    labels = {label: n for label, n in counts.items() if isinstance(label, str)}
    strays = [y for y in labels if not is_number(y) and y.lower() not in NO_NUMBER]
    spelled = {unicodedata.normalize("NFKC", y).replace(",", "."): n for y, n in labels.items()}
    numbers = {label: n for label, n in spelled.items() if is_number(label)}
    mostly = len(numbers) > 0.6 * len(labels)
    return strays[0] if strays and mostly and guess_type(numbers) == "number" else None


def commonest_spellings(counts: Mapping[Any, int]) -> dict[str, str]:
    """For each class that these labels spell in a rarer letter case, its commonest spelling."""
    variants: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for label, count in counts.items():
        for name in classes_of(label):
            if isinstance(name, str):
                variants[name.casefold()][name] += count
    return {
        name: best
        for found in variants.values()
        for best in [max(found, key=lambda name: (found[name], name))]
        for name in found
        if name != best
    }


def respelled(labels: Sequence[Any], spellings: Mapping[str, str]) -> list[Any]:
    """The labels, with some classes under other names."""
    sets = {
        label: frozenset(spellings.get(name, name) for name in label)
        for label in set(labels)
        if isinstance(label, frozenset)
    }
    changes: dict[Any, Any] = {**spellings, **sets}
    return list(map(changes.get, labels, labels))
