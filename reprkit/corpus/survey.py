"""What reading a corpus has found, and the line that tells the user."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from reprkit.corpus.columns import Columns
from reprkit.corpus.options import ROLES
from reprkit.corpus.targets import (
    TargetType,
    as_type,
    classes_of,
    commonest_spellings,
    guess_type,
    respelled,
)
from reprkit.display import printable, shortened

MOST_LABELS = 10_000  # distinct ones that a stream counts, so that its memory stays flat
MOST_SHOWN = 5


@dataclass
class Survey:
    """The columns that were chosen, and counts of the rows that were read."""

    name: str = "texts"
    choices: dict[frozenset[str], Columns] = field(default_factory=dict)
    """By the names that a file has, so that all files with those names are read alike."""
    label_is_guess: bool = False
    spellings: dict[str, str] = field(default_factory=dict)
    """Each class that was renamed for its letter case, and its new name."""
    rows: int = 0
    labels: Counter[Any] = field(default_factory=Counter)
    splits: Counter[str | None] = field(default_factory=Counter)
    classes: dict[str, str] = field(default_factory=dict)
    """The spelling that a stream gives each class, by its case-folded name."""
    text_is_named: bool = False

    def restart(self, name: str) -> None:
        """Forget the counts, to read the corpus again."""
        self.name, self.rows, self.labels, self.splits = name, 0, Counter(), Counter()

    def spell_alike(self, labels: list[Any]) -> list[Any]:
        """The labels, with each class in the letter case that was commonest where it was met."""
        counts = Counter(labels)
        commonest = commonest_spellings(counts)
        for name in {name for label in counts for name in classes_of(label)}:
            usual = commonest.get(name, name)
            if len(self.classes) < MOST_LABELS:
                self.classes.setdefault(name.casefold(), usual)
            if (usual := self.classes.get(name.casefold(), usual)) != name:
                self.spellings[name] = usual
        return respelled(labels, self.spellings) if self.spellings else labels

    def count(self, rows: int, labels: Sequence[Any] | None, splits: Sequence[Any] | None) -> None:
        self.rows += rows
        self.splits.update(() if splits is None else splits)
        if labels is not None and len(self.labels) < MOST_LABELS:
            self.labels.update(labels)

    def add_up(self, shares: Iterable["Survey"]) -> bool:
        """Count in what was found in each share. True if they spelled a class differently."""
        differed = False
        for share in shares:
            self.choices |= share.choices
            self.rows += share.rows
            self.splits += share.splits
            labels = self.spell_alike(list(share.labels))
            differed = differed or labels != list(share.labels)
            for label, count in zip(labels, share.labels.values(), strict=True):
                self.labels[label] += count
            self.spell_alike(list(share.spellings))  # for the note
        return differed

    def columns(self, role: str) -> list[str]:
        chosen = chain.from_iterable(columns[role] for columns in self.choices.values())
        return list(dict.fromkeys(name.strip() for name in chosen))

    def names(self, role: str) -> str:
        """The columns of a role, as the user is told them."""
        placed = {name for columns in self.choices.values() for name in columns.from_paths}
        origin = "whole files" if role == "text" else "from the paths"
        return " + ".join(origin if name in placed else name for name in self.columns(role))

    @property
    def unused(self) -> list[str]:
        used = set(chain.from_iterable(map(self.columns, ROLES)))
        names = (name.strip() for columns in self.choices.values() for name in columns.unused)
        return [name for name in dict.fromkeys(names) if name not in used]

    @property
    def label_choices(self) -> list[str]:
        return next((c.label_choices for c in self.choices.values() if c.label_choices), [])

    @property
    def notes(self) -> list[str]:
        notes = [note for columns in self.choices.values() for note in columns.notes]
        if choices := self.label_choices:
            notes.append(f"No label is read: choose {' or '.join(choices)} with --label.")
        return [*dict.fromkeys(notes), *self.spelling_notes(self.spellings)]

    @staticmethod
    def spelling_notes(spellings: Mapping[str, str]) -> list[str]:
        pairs = (f"{old!r} as {new!r}" for old, new in sorted(spellings.items()))
        listing = shortened(pairs, len(spellings), MOST_SHOWN, ", ")
        note = f"Labels that differ only in letter case are one class: {listing}."
        return [note] if spellings else []

    def describe(self, target_type: TargetType | None = None) -> str:
        """Such as `a.csv: 4 rows; text: title + body; label: topic (2 classes: food, travel)`."""
        splits = (f"{split or 'none'} {count:,}" for split, count in self.splits.most_common())
        shares = shortened(splits, len(self.splits), MOST_SHOWN, ", ")
        details = {"label": self._target(target_type), "split": shares and f"({shares})"}
        parts = [f"{self.rows:,} row{'s' * (self.rows != 1)}"]
        for role in ROLES:
            if said := " ".join(filter(None, [self.names(role), details.get(role)])):
                parts.append(f"{role}: {said}")
        if left := self.unused:
            parts.append(f"not used: {shortened(left, len(left), MOST_SHOWN, ', ')}")
        return printable(f"{self.name}: {'; '.join(parts)}")

    def _target(self, target_type: TargetType | None) -> str:
        target_type = target_type or guess_type(self.labels)
        if target_type is None:
            return "(empty)" if self.labels else ""
        partial = len(self.labels) >= MOST_LABELS and self.labels.total() < self.rows
        missing = f"; {self.labels[None]:,} missing" * bool(self.labels[None] and not partial)
        if target_type == "number":
            numbers = [y for y in as_type(list(self.labels), "number") if y is not None]
            span = f" from {min(numbers):g} to {max(numbers):g}" * (not partial)
            return f"(numbers{span}{missing})"
        names = sorted({str(name)[:30] for label in self.labels for name in classes_of(label)})
        count = len({name for label in self.labels for name in classes_of(label)})
        kind = f"{'sets of ' * (target_type == 'classes')}{'over ' * partial}{count:,}"
        listing = shortened(names, count, MOST_SHOWN, ", ")
        return f"({kind} class{'es' * (count != 1)}: {listing}{missing})"
