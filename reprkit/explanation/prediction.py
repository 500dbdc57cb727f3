"""The words that drove a prediction, found by leaving each out in turn.

That needs nothing but the pipeline's output, so it names words whatever the features and model.
"""

from collections import Counter
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from reprkit.arrays import Array
from reprkit.batches import Batch, Texts, Tokens
from reprkit.heads import Classifier, MultiLabel
from reprkit.steps import StepGraph

_MOST_CHARACTERS = 10_000_000  # in all the variants of a text; beyond it, the commonest words
_BATCH = 64


@dataclass
class Prediction:
    """What a head makes of one document, and why."""

    label: Any
    """As `predict` gives it."""
    confidence: float | None
    """The probability that it is right. A regressor has none."""
    words: dict[Any, dict[str, float]]
    """For each predicted class, how much each word adds to its margin, the most first.

    A regressor's one key is "prediction". With no class predicted, the nearest one stands here.
    """

    @classmethod
    def of(cls, graph: StepGraph, document: Batch[Any]) -> Self:
        head: Any = graph[graph.end].step
        decisions = _decisions(graph, document)
        (label,) = head.predictions(decisions).tolist()
        words, without = _without_each_word(graph, document)
        effects = decisions - np.concatenate([decisions[:0], *without])
        if isinstance(head, Classifier):  # what raises every class alike decides nothing
            effects -= effects.mean(axis=1, keepdims=True)
        chosen = label if isinstance(head, MultiLabel) else []
        drivers = {}
        for name in chosen or [head.classes_[decisions.argmax()]]:
            own = effects[:, head.classes_.index(name)]
            order = np.argsort(-own, kind="stable")
            drivers[name] = {words[at]: float(own[at]) for at in order if own[at]}
        confidences = head.confidences(decisions)
        return cls(label, None if confidences is None else float(confidences[0]), drivers)


def _without_each_word(graph: StepGraph, document: Batch[Any]) -> tuple[list[str], list[Array]]:
    """The distinct words, and in batches the decisions for the document without each."""
    from icu4py.breakers import WordBreaker

    is_text = isinstance(document, Texts)
    pieces: list[str] = list(WordBreaker(document[0], "en")) if is_text else document[0]
    keys = [piece.lower() if is_text else piece for piece in pieces]
    counts = Counter(key for key in keys if key.strip())
    most = _MOST_CHARACTERS // (1 + sum(map(len, pieces)))
    words, decisions = [word for word, _ in counts.most_common(max(most, 1))], []
    for start in range(0, len(words), _BATCH):
        variants = [
            [piece for piece, key in zip(pieces, keys, strict=True) if key != word]
            for word in words[start : start + _BATCH]
        ]
        texts = list(map("".join, variants))
        batch = Texts.for_any_column(texts) if is_text else Tokens.from_lists(variants)
        decisions.append(_decisions(graph, batch))
    return words, decisions


def _decisions(graph: StepGraph, documents: Batch[Any]) -> Array:
    decisions: Array = graph.apply(documents).to_user()
    return decisions
