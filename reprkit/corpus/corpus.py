"""Documents in memory."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from itertools import chain, repeat
from pathlib import Path
from typing import Any, NamedTuple

from reprkit.batches import Texts
from reprkit.corpus.columns import are_pair
from reprkit.corpus.layouts import is_test
from reprkit.corpus.survey import Survey
from reprkit.corpus.targets import (
    SEVERAL,
    TargetType,
    as_type,
    classes_of,
    commonest_spellings,
    guess_type,
    joining_separator,
    respelled,
    stray_among_numbers,
)
from reprkit.errors import InputError

Column = list[str | None] | None


class Collection(NamedTuple):
    """The files that make a corpus a test collection for retrieval."""

    queries: Path
    judgements: dict[str, Path]
    """By split, such as "dev" and "test"."""


@dataclass(repr=False)
class Corpus:
    """Texts, and what is known of each. A missing cell, or a missing column, is None."""

    texts: list[str]
    ids: list[str] = field(default_factory=list)
    labels: list[Any] | None = None
    """Each document's class (a str), classes (a frozenset of str) or number (a float)."""
    splits: Column = None
    groups: Column = None
    _: KW_ONLY
    columns: dict[str, list[str]] = field(default_factory=dict)
    """The text columns by name, if there are several. `texts` joins them with a blank line."""
    text_names: list[str] = field(default_factory=list, compare=False)
    """The names of the text columns, also if there is one."""
    notes: list[str] = field(default_factory=list, compare=False)
    """What the user should know about how it was read."""
    originals: dict[str, Any] = field(default_factory=dict, compare=False)
    """For labels from Python, the user's own value for each class name."""
    collection: Collection | None = field(default=None, compare=False)
    survey: Survey = field(default_factory=Survey, compare=False)
    sources: Sequence[Path | int] = field(default=(), compare=False)
    """Where it was read from, which no output may replace."""

    def __post_init__(self) -> None:
        self.ids = list(self.ids) or [str(row) for row in range(len(self))]
        self.text_names = self.text_names or list(self.columns)

    @classmethod
    def of_columns(cls, columns: dict[str, list[str]], *fields: Any) -> "Corpus":
        """A corpus of one or more named text columns. The other fields follow in their order."""
        first, *others = columns.values()
        if not others:
            return cls(first, *fields, text_names=list(columns))
        texts = ["\n\n".join(filter(None, row)) for row in zip(first, *others, strict=True)]
        return cls(texts, *fields, columns=columns)

    def __len__(self) -> int:
        return len(self.texts)

    def __repr__(self) -> str:
        columns = {"labels": self.labels, "splits": self.splits, "groups": self.groups}
        counts = [
            f"{name}={len(set(chain.from_iterable(map(classes_of, cells))))}"
            for name, cells in columns.items()
            if cells is not None
        ]
        return f"Corpus({', '.join([f'documents={len(self)}', *counts])})"

    @property
    def target_type(self) -> TargetType | None:
        """What the labels are: "class", "classes" or "number". None if there are none."""
        kinds = set(map(type, () if self.labels is None else self.labels)) - {type(None)}
        if any(issubclass(kind, SEVERAL) for kind in kinds):
            return "classes"
        return "number" if kinds == {float} else "class" if kinds else None

    @property
    def is_pairs(self) -> bool:
        """Whether each document is two texts to be compared, as against a title and a body."""
        return are_pair(self.text_names)

    @property
    def held_out(self) -> list[bool] | None:
        """Which documents are in the test split, if any is."""
        if self.splits is None:
            return None
        tests = {split for split in set(self.splits) if is_test(split)}
        return [split in tests for split in self.splits] if tests else None

    @property
    def description(self) -> str:
        """In one line: the rows, which columns were taken for what, and the classes."""
        survey = Survey(self.survey.name, self.survey.choices)
        labels = self.labels
        if self.target_type == "classes":  # a user's own lists cannot be counted
            labels = [None if y is None else frozenset(classes_of(y)) for y in labels or ()]
        survey.count(len(self), labels, self.splits)
        return survey.describe(self.target_type)

    def batch(self) -> Texts:
        """The texts as steps take them, with their named columns."""
        return Texts(self.texts, self.columns or dict.fromkeys(self.text_names, self.texts))

    def take(self, rows: Iterable[int]) -> "Corpus":
        """The documents at these rows."""
        rows = list(rows)

        def taken(cells: Any) -> Any:
            return None if cells is None else [cells[row] for row in rows]

        names = "texts", "ids", "labels", "splits", "groups"
        columns = {name: taken(cells) for name, cells in self.columns.items()}
        return replace(self, columns=columns, **{n: taken(getattr(self, n)) for n in names})

    def without_splits(self) -> "Corpus":
        """The same documents, for a fit that learns from the test rows too."""
        return replace(self, splits=None)

    def typed(self, target_type: TargetType | None = None) -> "Corpus":
        """With one spelling for each class, and labels of this type or their likeliest."""
        if self.labels is None:
            return self
        counts = Counter(self.labels)
        spellings = commonest_spellings(counts)
        labels = respelled(self.labels, spellings) if spellings else self.labels
        labels = as_type(labels, target_type or guess_type(counts))
        return replace(self, labels=labels, notes=self.notes + Survey.spelling_notes(spellings))

    def with_target(self, target_type: TargetType) -> "Corpus":
        """With the labels read as a task needs them: "class", "classes" or "number".

        As a class, each combination of classes, or each number, is one of its own.
        """
        self._check_label_column()
        if target_type == "classes":
            self._check_not_joined()
        if self.labels is None or target_type == self.target_type:
            return self
        return replace(self, labels=as_type(self.labels, target_type))

    def check_target(self) -> None:
        """Raise an error that names the choice, if it is in doubt what is to be predicted."""
        self._check_label_column()
        self._check_not_joined()
        if stray := stray_among_numbers(Counter(self.labels)):
            raise InputError(
                f"The labels look like numbers, but for such as {stray[:60]!r}. Correct those, or "
                "say what they are with --task regression or --task classification."
            )
        pairs = zip(self.labels or (), self.held_out or repeat(False), strict=False)
        learned = [label for label, held_out in pairs if not held_out]
        labelled = len(learned) - learned.count(None)
        if self.survey.label_is_guess and 0 < labelled <= 0.05 * len(learned):
            raise InputError(
                f"{self.survey.name}: the column '{self.survey.names('label')}' is empty in "
                f"{len(learned) - labelled:,} of {len(learned):,} rows. Name the column of labels "
                "with --label, even if it is this one."
            )

    def _check_label_column(self) -> None:
        if self.labels is None and (choices := self.survey.label_choices):
            raise InputError(
                f"{self.survey.name}: the label could be {' or '.join(map(repr, choices))}. "
                "Choose one with --label."
            )

    def _check_not_joined(self) -> None:
        if joined := joining_separator(self.labels or ()):
            separator, example = joined
            is_decimal = separator == "," and example.replace(",", "", 1).isdigit()
            raise InputError(
                f"A label such as {example[:60]!r} may be several classes. If so, give "
                f"--label-separator '{separator}'. If it is one class, give --task classification."
                + " If it is a number, give --task regression."
                * is_decimal
            )

    @classmethod
    def concat(cls, parts: Sequence["Corpus"]) -> "Corpus":
        """Join parts in order. A column that only some have is empty for the others' documents."""

        def joined(columns: list[Any], gap: str | None = None) -> Any:
            if all(column is None for column in columns):
                return None
            pairs = zip(columns, parts, strict=True)
            return list(chain.from_iterable(cells or [gap] * len(part) for cells, part in pairs))

        names = list(dict.fromkeys(name for part in parts for name in part.text_names))
        several = any(part.columns for part in parts)
        named = [part.columns or dict.fromkeys(part.text_names, part.texts) for part in parts]
        return cls(
            list(chain.from_iterable(part.texts for part in parts)),
            list(chain.from_iterable(part.ids for part in parts)),
            joined([part.labels for part in parts]),
            joined([part.splits for part in parts]),
            joined([part.groups for part in parts]),
            columns={n: joined([some.get(n) for some in named], "") for n in names if several},
            text_names=names,
            sources=[source for part in parts for source in part.sources],
        )
