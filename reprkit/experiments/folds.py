"""Which documents are learned from and which are scored: the same for every representation."""

import hashlib
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from reprkit.arrays import Array, Ints, lengths_of
from reprkit.corpus import Corpus, classes_of
from reprkit.corpus.layouts import split_in
from reprkit.corpus.targets import label_text
from reprkit.errors import InputError
from reprkit.strings import CharacterMap, Strings, StringTable

FOLDS, FEWEST_DOCUMENTS = 5, 4
_NUMBER_STRATA = 10


class Fold(NamedTuple):
    """The parts of a plan that steps and models learn from, and the parts that they encode anew."""

    fit: tuple[int, ...]
    held: tuple[int, ...]


@dataclass(repr=False)
class Plan:
    """Documents in numbered parts. Folds are made of whole parts, so no fold copies the corpus."""

    corpus: Corpus
    """The documents in use. Its labels are those that steps may learn from."""
    parts: Ints
    """The part of each document."""
    folds: list[Fold]
    test: Fold | None
    seed: int
    truth: Any = None
    """Whatever else the task scores against, as arrays or plain values."""
    notes: list[str] = field(default_factory=list)
    """What the user should know about how the corpus was used."""
    unit: Literal["documents", "pairs", "queries"] = "documents"
    """What is held out and scored. A pair is two documents, and queries are encoded as such."""
    size: int | None = None
    """On a learning curve, how many documents each fit gets."""

    @property
    def texts(self) -> list[str]:
        return self.corpus.texts

    @property
    def holds_queries(self) -> bool:
        return self.unit == "queries"

    @cached_property
    def labels(self) -> list[Any] | None:
        """Each document's class, set of classes or number, as the user gave it."""
        own = self.corpus.originals

        def original(label: Any) -> Any:
            several = isinstance(label, frozenset)
            return frozenset(map(original, label)) if several else own.get(label, label)

        return self.corpus.labels and list(map(original, self.corpus.labels))

    @property
    def every_fold(self) -> list[Fold]:
        """The folds, then the test if there is one."""
        return [*self.folds, self.test] if self.test else self.folds

    @property
    def final(self) -> tuple[int, ...]:
        """The parts on which the winner is fitted: those of the fit that is tested, or else all."""
        if self.test or self.holds_queries:
            return self.every_fold[-1].fit
        return tuple(np.unique(self.parts).tolist())

    @property
    def final_rows(self) -> Ints:
        """Their documents: in the tested order, which a randomized step feels, or the corpus's."""
        return self.rows(self.final) if self.test else np.sort(self.rows(self.final))

    @property
    def training_rows(self) -> Ints:
        """The documents that the ranking rests on."""
        return self.rows(sorted({part for fold in self.folds for part in (*fold.fit, *fold.held)}))

    @property
    def fit_size(self) -> int:
        """How many documents the first fold learns from."""
        return len(self.rows(self.folds[0].fit))

    def rows(self, parts: Iterable[int]) -> Ints:
        """The documents of some parts, in the order in which tasks get them."""
        return np.concatenate([np.flatnonzero(self.parts == part) for part in parts])

    def labels_of(self, rows: Ints) -> list[Any]:
        labels = self.labels or [None] * len(self.texts)
        return [labels[row] for row in rows.tolist()]

    @cached_property
    def classes(self) -> list[Any]:
        """In the order of a head's outputs. There are none if the labels are numbers."""
        labels = self.labels if self.corpus.target_type != "number" else None
        found = {name for label in labels or () for name in classes_of(label)}
        return sorted(found, key=lambda name: (isinstance(name, str), name))

    @cached_property
    def codes(self) -> Ints:
        """Each document's index in `classes`, or -1."""
        places = {label: code for code, label in enumerate(self.classes)}
        return np.array([places.get(label, -1) for label in self.labels or ()], np.int64)

    @cached_property
    def example(self) -> int:
        """A document of a readable length, which the first fold holds out."""
        return int(min(self.rows(self.folds[0].held), key=lambda r: abs(len(self.texts[r]) - 160)))

    @cached_property
    def corpus_hash(self) -> str:
        """The SHA-256 of the texts and labels in use."""
        labels = self.labels and list(map(label_text, self.labels))
        digest = hashlib.sha256(repr(labels).encode())
        for column in map(Strings.of, self.corpus.columns.values() or [self.texts]):
            digest.update(column.offsets.tobytes())
            digest.update(column.data.data)
        return digest.hexdigest()


def cross_validate(corpus: Corpus, folds: int, seed: int, needs_labels: bool = True) -> Plan:
    """Stratified folds of the training part, and the test part if a `split` column names one."""
    notes: list[str] = []
    if needs_labels:
        corpus = _labelled(corpus, notes)
    in_test = _test_flags(corpus, notes)
    groups, training = _groups(corpus), np.flatnonzero(~in_test)
    strata = _strata(corpus.take(training))
    count = len(set(groups[training]))
    if len(training) < FEWEST_DOCUMENTS or count < 2:
        raise InputError(
            f"A comparison needs at least {FEWEST_DOCUMENTS} training documents, in at least two "
            f"groups of distinct texts. There are {len(training)}, in {count}."
        )
    if count < folds:
        notes.append(
            f"There are only {count} distinct texts or groups, so there are {count} folds."
        )
        folds = count
    if needs_labels:
        _check_labels(corpus, training, folds, notes)

    # Training documents that the test part repeats get parts of their own, after the folds.
    repeated = np.isin(groups[training], groups[in_test])
    parts = np.full(len(corpus), 2 * folds)
    parts[training] = _assign_folds(groups[training], strata, folds, seed) + folds * repeated
    used = np.unique(parts[training]).tolist()
    unshared = tuple(part for part in used if part < folds)
    if not unshared:
        raise InputError(
            "Every training document shares its text or group with a test document, so a test "
            "score would mean nothing. Split the corpus by text and group, or drop that column."
        )
    if repeated.any():
        notes.append(
            f"Training documents that share a text or group with the test part "
            f"({repeated.sum():,}) are left out of the fit that is tested and saved."
        )
    rounds = [
        Fold(tuple(p for p in used if p % folds != k), tuple(p for p in used if p % folds == k))
        for k in range(folds)
    ]
    sizes = np.bincount(parts[training] % folds)
    if sizes.max() > 2 * sizes.min():
        notes.append(
            f"The folds are lopsided, with {sizes.min():,} to {sizes.max():,} documents, as equal "
            "texts and groups stay together. The intervals and p-values are rough."
        )
    test = Fold(unshared, (2 * folds,)) if in_test.any() else None
    return Plan(corpus, parts, rounds, test, seed, notes=notes)


def subsample(plan: Plan, size: int) -> Plan | None:
    """The same folds, each fitted on a stratified sample. None unless all have more to fit on.

    A fold takes its sample from the next fold first, so that small samples do not overlap.
    """
    if plan.unit != "documents" or any(
        len(plan.rows(fold.fit)) <= size for fold in plan.every_fold
    ):
        return None
    random, count = np.random.default_rng(plan.seed), len(plan.folds)
    homes, turns = np.full(len(plan.parts), count), np.zeros(len(plan.parts))
    strata = np.unique(np.array(_strata(plan.corpus), str), return_inverse=True)[1]
    for number, fold in enumerate(plan.folds):
        homes[rows := random.permutation(plan.rows(fold.held))] = number
        for stratum in np.unique(strata[rows]):  # one of each class, then all in proportion
            members = rows[strata[rows] == stratum]
            turns[members] = (np.arange(len(members)) + random.random() / 2) / len(members)
            turns[members[0]] -= 1
    sampled = np.zeros((len(plan.parts), len(plan.every_fold)), bool)
    for number, fold in enumerate(plan.every_fold):
        rows = plan.rows(fold.fit)
        sampled[rows[np.lexsort((turns[rows], (homes[rows] - number) % count))[:size]], number] = (
            True
        )
    # A new part for each old one and set of samples.
    kinds, parts = np.unique(np.column_stack([plan.parts, sampled]), axis=0, return_inverse=True)
    folds = [
        Fold(
            *(tuple(np.flatnonzero(flags).tolist()) for flags in (fit, np.isin(kinds[:, 0], held)))
        )
        for fit, (_, held) in zip(kinds[:, 1:].T, plan.every_fold, strict=True)
    ]
    test = folds.pop() if plan.test else None
    return replace(plan, parts=parts.ravel(), folds=folds, test=test, size=size)


def _labelled(corpus: Corpus, notes: list[str]) -> Corpus:
    rows = [row for row, label in enumerate(corpus.labels or ()) if label is not None]
    if not rows:
        raise InputError("This task needs labels. Name their column with --label.")
    if len(rows) == len(corpus):
        return corpus
    notes.append(f"Documents with no label ({len(corpus) - len(rows):,}) are left out.")
    return corpus.take(rows)


def _test_flags(corpus: Corpus, notes: list[str]) -> Array:
    splits = corpus.splits or [None] * len(corpus)
    known = {split: split_in(split) for split in set(splits) if split}
    for unknown in sorted(split for split, name in known.items() if not name):
        raise InputError(
            f"Document {corpus.ids[splits.index(unknown)]} is in the split {unknown!r}. Write "
            "train, dev or test, or rename the column if it means something else."
        )
    flags = np.array(corpus.held_out or [False] * len(corpus))
    if flags.all():
        notes.append("Every document is marked as test, so all are cross-validated instead.")
        return ~flags
    others = sum(not (known.get(s or "") or "").startswith(("train", "test")) for s in splits)
    if corpus.splits and others:
        notes.append(f"Documents marked neither train nor test ({others:,}) count as training.")
    return flags


def _wording(text: str) -> str:
    """A text's letters, digits and emoji, in one case and form."""
    characters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(
        c for c in characters if unicodedata.category(c).startswith(("L", "M", "N", "So"))
    )


_WORDING = CharacterMap(_wording, in_context=lambda _: False)


def _groups(corpus: Corpus) -> Array:
    """A number that documents share if a group, or a text with the same words, links them."""
    rows, wording = range(len(corpus)), _WORDING(Strings.of(corpus.texts))
    keys: list[Any] = StringTable().add(wording).tolist()
    for row in np.flatnonzero(lengths_of(wording.offsets) == 0):  # such as ":-)", or nothing
        keys[row] = ("".join(corpus.texts[row].split()) or row,)
    first: dict[Any, int] = {}
    links = [first.setdefault(key, row) for row, key in enumerate(keys)]
    if not corpus.groups:
        return np.array(links)
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links += [row if g is None else first.setdefault(g, row) for row, g in enumerate(corpus.groups)]
    graph = coo_array((np.ones(len(links)), ([*rows, *rows], links)), (len(rows), len(rows)))
    components: Array = connected_components(graph, directed=False)[1]
    return components


def _strata(corpus: Corpus) -> list[Any]:
    """What each fold has its share of: a document's rarest class, or its number's decile."""
    labels = corpus.labels or [None] * len(corpus)
    if corpus.target_type == "number":
        numbers = np.array([label or 0.0 for label in labels])
        cuts = np.quantile(numbers, np.arange(1, _NUMBER_STRATA) / _NUMBER_STRATA)
        return list(np.searchsorted(cuts, numbers))
    sizes = Counter(name for label in labels for name in classes_of(label))
    return [min(classes_of(own), key=lambda c: (sizes[c], c), default="") for own in labels]


def _assign_folds(groups: Array, strata: Sequence[Any], folds: int, seed: int) -> Ints:
    """Each group, largest first, joins the fold that has the fewest documents of its classes."""
    members: dict[int, list[int]] = {}
    for row, group in enumerate(groups.tolist()):
        members.setdefault(group, []).append(row)
    listed = list(members.values())
    shuffled = [listed[at] for at in np.random.default_rng(seed).permutation(len(listed))]
    filled = {label: [0] * folds for label in strata}
    sizes, assigned = [0] * folds, np.empty(len(groups), np.int64)
    for rows in sorted(shuffled, key=len, reverse=True):
        crowds = map(sum, zip(*(filled[strata[row]] for row in rows), strict=True))
        _, _, fold = min(zip(crowds, sizes, range(folds), strict=True))
        sizes[fold] += len(rows)
        for row in rows:
            assigned[row] = fold
            filled[strata[row]][fold] += 1
    return assigned


def _check_labels(corpus: Corpus, training: Ints, folds: int, notes: list[str]) -> None:
    labels = corpus.take(training).labels or []
    if len(set(labels)) < 2:
        raise InputError(
            f"Every training document has the label {label_text(labels[0])!r}, so there is nothing "
            "to tell apart. Choose another column with --label, or pass --task neighbors."
        )
    if corpus.target_type == "number":
        return
    sizes = Counter(name for label in labels for name in classes_of(label))
    if max(sizes.values()) < 2:
        raise InputError(
            "No two training documents have the same label. Choose another column with --label."
        )
    if tiny := [label for label, size in sizes.items() if size < folds]:
        notes.append(
            f"Classes with fewer than {folds} training documents are missing from some folds, and "
            f"their scores are rough: {_some(tiny)}."
        )
    if unseen := {c for label in corpus.labels or () for c in classes_of(label)} - sizes.keys():
        notes.append(f"Classes found only in the test part count as errors: {_some(unseen)}.")


def _some(labels: Iterable[str]) -> str:
    names = [repr(label[:40]) for label in sorted(labels)]
    shown = ", ".join(names[:5])
    return shown if len(names) <= 5 else f"{shown} and {len(names) - 5} more"
