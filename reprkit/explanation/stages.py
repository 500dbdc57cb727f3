"""An account of any step from its batches, to which the step's own `explain` adds reasons."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np

from reprkit.batches import Batch, Graphs, Matrix, Sequences, Texts, Tokens
from reprkit.steps import SOURCE, Node, StepGraph, signature_of

_UNKNOWN = "not in the vocabulary: not seen in fitting, or pruned"


@dataclass
class Stage:
    """One step's part in an explanation."""

    node: Node
    output: Batch[Any]
    """A batch of the one document."""
    rule: str = ""
    dropped: dict[str, str] = field(default_factory=dict)
    """Why each word is gone."""
    notes: dict[str, str] = field(default_factory=dict)
    """What became of a word, or how a feature got its value."""

    @property
    def address(self) -> str:
        """Such as `count`, `replace_2` or `union__words__count`."""
        return self.node.key

    @property
    def values(self) -> dict[str, float]:
        """The stored value of each feature, largest first, if the output is a matrix."""
        return _values(self.output)


def stages_of(graph: StepGraph, document: Batch[Any]) -> list[Stage]:
    stages, outputs = [], {SOURCE: document}
    for node in graph:
        before = outputs[node.before]
        batch = outputs[node.key] = node.apply(*(outputs[key] for key in node.inputs))
        if batch is before and type(before) not in signature_of(type(node.step)):
            continue  # a bridge that this input does not need
        rule, given = node.call(node.step.explain, before, batch)
        dropped, notes = _account(node, before, batch)
        dropped = {word: given.get(word, reason) for word, reason in dropped.items()}
        notes |= {term: note for term, note in given.items() if term not in dropped}
        stages.append(Stage(node, batch, rule, dropped, notes))
    return stages


def _account(node: Node, before: Any, after: Any) -> tuple[Mapping[str, str], dict[str, str]]:
    """The dropped words and the notes that need no help from the step."""
    if isinstance(after, Tokens) and isinstance(before, Texts):
        pieces = list(dict.fromkeys(before[0].split()))
        alone = zip(pieces, node.apply(Texts(pieces)), strict=True)
        lost = [piece for piece, tokens in alone if not tokens and piece not in after[0]]
        return dict.fromkeys(lost, "no token by this rule"), {}
    if isinstance(after, Tokens) and isinstance(before, Tokens):
        return _word_by_word(node, before[0], after[0])
    if isinstance(before, Matrix) and isinstance(after, Matrix) and before.names == after.names:
        return {}, {term: f"was {value:.5g}" for term, value in _values(before).items()}
    return dict.fromkeys(_unknown_words(before, after), _UNKNOWN), {}


def _word_by_word(node: Node, old: list[str], new: list[str]) -> tuple[dict[str, str], Any]:
    words = list(dict.fromkeys(old))
    alone = dict(zip(words, node.apply(Tokens.from_lists([w] for w in words)), strict=True))
    if list(chain.from_iterable(alone[word] for word in old)) != new:  # the context matters
        only_drops = set(new) <= set(old)
        alone = {word: [word] * (word in new) for word in words} if only_drops else {}
    dropped = {word: f"removed by {node.name}" for word, tokens in alone.items() if not tokens}
    changed = {word: tokens for word, tokens in alone.items() if tokens and tokens != [word]}
    return dropped, {word: f"→ {tokens[0]}" for word, tokens in changed.items() if len(tokens) == 1}


def _unknown_words(before: Any, after: Any) -> list[str]:
    if isinstance(after, Sequences) and after.known is not None:
        return [w for w, ok in zip(after.tokens[0], after.known[after.rows], strict=True) if not ok]
    if not isinstance(before, Tokens | Graphs) or after.unknown_counts is None:
        return []
    counts = Counter(dict(before[0].nodes("count")) if isinstance(before, Graphs) else before[0])
    stored = _values(after)
    absent = [word for word in counts if word not in stored]
    # Otherwise the features are something other than these words.
    return absent if sum(counts[word] for word in absent) == after.unknown_counts[0] else []


def _values(batch: Batch[Any]) -> dict[str, float]:
    if not isinstance(batch, Matrix):
        return {}
    order = np.argsort(-np.abs(batch.data.astype(np.float64)), kind="stable")
    names = batch.names.take(batch.columns[order])
    return dict(zip(names, batch.data[order].tolist(), strict=True))
