"""Which documents are learned from and which are scored: the same for every representation."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from reprkit.arrays import Array, Ints
from reprkit.corpus import Corpus
from reprkit.corpus.columns import SPLIT_NAMES
from reprkit.errors import InputError
from reprkit.strings import Strings

FEWEST_DOCUMENTS = 4


class Fold(NamedTuple):
    """The parts of a plan that steps and models learn from, and the parts that they encode anew."""

    fit: tuple[int, ...]
    held: tuple[int, ...]


@dataclass(repr=False)
class Plan:
    """Documents in numbered parts. Folds are made of whole parts, so no fold copies the corpus."""

    texts: list[str]
    labels: list[str | None] | None
    parts: Ints
    """The part of each document."""
    folds: list[Fold]
    test: Fold | None
    final: tuple[int, ...]
    """The parts on which the winner is fitted."""
    seed: int
    truth: Any = None
    """Whatever else the task scores against, as arrays or plain values."""
    notes: list[str] = field(default_factory=list)
    """What the user should know about how the corpus was used."""

    def rows(self, parts: Iterable[int]) -> Ints:
        """The documents of some parts, in the order in which tasks get them."""
        return np.concatenate([np.flatnonzero(self.parts == part) for part in parts])

    @cached_property
    def classes(self) -> list[str]:
        return sorted({label for label in self.labels or () if label is not None})

    @cached_property
    def codes(self) -> Ints:
        """Each document's index in `classes`, or -1."""
        places: dict[str | None, int] = {label: code for code, label in enumerate(self.classes)}
        return np.array([places.get(label, -1) for label in self.labels or ()], np.int64)

    @cached_property
    def example(self) -> int:
        """A document of a readable length, which the first fold holds out."""
        return int(min(self.rows(self.folds[0].held), key=lambda r: abs(len(self.texts[r]) - 160)))

    @cached_property
    def corpus_hash(self) -> str:
        """The SHA-256 of the texts and labels in use."""
        texts = Strings.of(self.texts)
        digest = hashlib.sha256(repr(self.labels).encode())
        digest.update(texts.offsets.tobytes())
        digest.update(texts.data.data)
        return digest.hexdigest()


def cross_validate(corpus: Corpus, folds: int, seed: int, needs_labels: bool = True) -> Plan:
    """Stratified folds of the training part, and the test part if a `split` column names one."""
    notes: list[str] = []
    if needs_labels:
        corpus = _labelled(corpus, notes)
    in_test = _test_flags(corpus, notes)
    groups, training = _groups(corpus), np.flatnonzero(~in_test)
    strata = [(corpus.labels[row] or "") if corpus.labels else "" for row in training]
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
        _check_classes(corpus, strata, folds, notes)

    # Training documents that the test part repeats get parts of their own, after the folds.
    repeated = np.isin(groups[training], groups[in_test])
    parts = np.full(len(corpus), 2 * folds)
    parts[training] = _deal(groups[training], strata, folds, seed) + folds * repeated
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
            f"({repeated.sum():,}) are left out of the fit that is tested."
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
    return Plan(corpus.texts, corpus.labels, parts, rounds, test, tuple(used), seed, notes=notes)


def _labelled(corpus: Corpus, notes: list[str]) -> Corpus:
    rows = [row for row, label in enumerate(corpus.labels or ()) if label is not None]
    if not rows:
        raise InputError("This task needs labels. Name their column with --label.")
    if len(rows) == len(corpus):
        return corpus
    notes.append(f"Documents with no label ({len(corpus) - len(rows):,}) are left out.")
    return corpus.take(rows)


def _test_flags(corpus: Corpus, notes: list[str]) -> Array:
    splits = [(split or "").lower() for split in corpus.splits or [None] * len(corpus)]
    for unknown in sorted(set(splits) - SPLIT_NAMES - {""}):
        raise InputError(
            f"Document {corpus.ids[splits.index(unknown)]} is in the split {unknown!r}. Write "
            "train, dev or test, or rename the column if it means something else."
        )
    flags = np.array([split.startswith("test") for split in splits], bool)
    if flags.all():
        notes.append("Every document is marked as test, so all are cross-validated instead.")
        return ~flags
    if corpus.splits and (others := sum(not s.startswith(("train", "test")) for s in splits)):
        notes.append(f"Documents marked neither train nor test ({others:,}) count as training.")
    return flags


def _groups(corpus: Corpus) -> Array:
    """A number that documents share if a group or a text, but for case and spacing, links them."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    first: dict[Any, int] = {}
    rows = range(len(corpus))
    texts = (" ".join(text.casefold().split()).encode() for text in corpus.texts)
    links = [first.setdefault(text, row) for row, text in enumerate(texts)]
    groups = corpus.groups or [None] * len(corpus)
    links += [row if g is None else first.setdefault(g, row) for row, g in enumerate(groups)]
    graph = coo_array((np.ones(len(links)), ([*rows, *rows], links)), (len(rows), len(rows)))
    components: Array = connected_components(graph, directed=False)[1]
    return components


def _deal(groups: Array, strata: Sequence[str], folds: int, seed: int) -> Ints:
    """Each group, largest first, joins the fold that has the fewest documents of its classes."""
    members: dict[int, list[int]] = {}
    for row, group in enumerate(groups.tolist()):
        members.setdefault(group, []).append(row)
    listed = list(members.values())
    shuffled = [listed[at] for at in np.random.default_rng(seed).permutation(len(listed))]
    filled = {label: [0] * folds for label in strata}
    sizes, dealt = [0] * folds, np.empty(len(groups), np.int64)
    for rows in sorted(shuffled, key=len, reverse=True):
        crowds = map(sum, zip(*(filled[strata[row]] for row in rows), strict=True))
        _, _, fold = min(zip(crowds, sizes, range(folds), strict=True))
        sizes[fold] += len(rows)
        for row in rows:
            dealt[row] = fold
            filled[strata[row]][fold] += 1
    return dealt


def _check_classes(corpus: Corpus, training: Sequence[str], folds: int, notes: list[str]) -> None:
    sizes = Counter(training)
    if len(sizes) < 2:
        raise InputError(
            f"Every training document has the label {training[0]!r}, so there is nothing to tell "
            "apart. Choose another column with --label, or pass --task neighbors."
        )
    if max(sizes.values()) < 2:
        raise InputError(
            "No two training documents have the same label. Choose another column with --label."
        )
    if tiny := [label for label, size in sizes.items() if size < folds]:
        notes.append(
            f"Classes with fewer than {folds} training documents are missing from some folds, and "
            f"their scores are rough: {_some(tiny)}."
        )
    if unseen := {label for label in corpus.labels or () if label} - sizes.keys():
        notes.append(f"Classes found only in the test part count as errors: {_some(unseen)}.")


def _some(labels: Iterable[str]) -> str:
    names = [repr(label[:40]) for label in sorted(labels)]
    shown = ", ".join(names[:5])
    return shown if len(names) <= 5 else f"{shown} and {len(names) - 5} more"
