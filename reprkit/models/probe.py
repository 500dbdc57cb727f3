"""Records what each step does to a few fixed texts, to notice later that a library has changed."""

import contextlib
import hashlib
import json
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from reprkit.arrays import Array
from reprkit.batches import Batch, Matrix, Sequences, Texts, Tokens
from reprkit.errors import ModelError, PluginError
from reprkit.heads import Head
from reprkit.steps import SOURCE, Node, StepGraph
from reprkit.strings import Strings

# Ordinary text only: a new Unicode version should not lock out a model that it does not affect.
TEXTS = [
    "The children were running happily, and they can't stop. It cost 3.14 in generalizations!",
    "<p>Les étudiantes mangeaient rapidement.</p> Die Häuser wurden größer &amp; schöner.",
    "Los niños corrían felizmente. As meninas cantavam. I ragazzi parlavano. De huizen stonden.",
    "Дети быстро бежали домой. Τα παιδιά έτρεχαν. Çocuklar İzmir'de koşuyorlardı. Barnen sprang.",
    "我们喜欢喝绿茶。東京に行きました。ฉันชอบอ่านหนังสือ मुझे किताबें पसंद हैं। الأطفال يلعبون 👍",
    "",
]


def record(graph: StepGraph) -> dict[str, Any]:
    """The probe's texts, and each step's fingerprint."""
    marks = _fingerprints(graph, _with_learned_terms(TEXTS, graph))
    return {"texts": TEXTS, "steps": [mark for _, mark in marks]}


def verify(graph: StepGraph, probe: dict[str, Any], path: object) -> None:
    """Raise an error that names the first step whose output has changed."""
    if node := first_change(graph, probe):
        refuse_randomness(graph, f"{path}: ")
        raise ModelError(
            f"{path}: step '{node.name}' behaves differently from when this model was saved, "
            "so its plugin or a library under it has changed. Fit the model again, install the "
            "versions in its manifest, or accept the change with check=False (--no-check)."
        )


def refuse_randomness(graph: StepGraph, prefix: str) -> None:
    """Raise an error if a step's output differs from one call to the next."""
    if node := first_change(graph, record(graph)):
        raise ModelError(
            f"{prefix}Step '{node.name}' is random: it gives the same text a different output "
            "each time, so no model can reproduce it. Seed it anew for each document."
        )


def first_change(graph: StepGraph, probe: dict[str, Any]) -> Node | None:
    """The first step that does not do what was recorded."""
    now = _fingerprints(graph, _with_learned_terms(probe["texts"], graph))
    for (node, (words, sums)), (old_words, old_sums) in zip(now, probe["steps"], strict=True):
        alike = len(sums) == len(old_sums) and np.allclose(sums, old_sums, rtol=1e-3, atol=1e-4)
        if words != old_words or not alike:
            return node
    return None


def _with_learned_terms(texts: list[str], graph: StepGraph) -> Texts:
    """A sample of each vocabulary brings in the model's language, and makes its weights show."""
    learned = [v for node in graph for v in node.state.values() if isinstance(v, Strings)]
    samples = [terms[:: 1 + len(terms) // 40] for terms in learned]
    return Texts.for_any_column(
        texts + [" ".join(term[:50] for term in sample) for sample in samples]
    )


def _fingerprints(graph: StepGraph, texts: Texts) -> Iterator[tuple[Node, Any]]:
    outputs: dict[str, Batch[Any]] = {SOURCE: texts}
    for node in graph:
        # A head's votes may jump when its input differs by mere rounding.
        if outputs.keys() >= set(node.inputs) and not isinstance(node.step, Head):
            with contextlib.suppress(PluginError):  # a step made for other text may refuse this
                outputs[node.key] = node.apply(*(outputs[key] for key in node.inputs))
        yield node, _fingerprint(outputs.get(node.key))


def _fingerprint(batch: Batch[Any] | None) -> tuple[str, list[float]]:
    """A hash of the words, and sums of the numbers, which may differ by rounding."""
    words: Any = None
    sums: list[float] = []
    if isinstance(batch, Texts | Tokens):
        words = list(batch)
    elif isinstance(batch, Matrix):
        weighted = np.abs(batch.data) * _weights(batch.columns)
        sums = [float(weighted[start:end].sum()) for start, end in pairwise(batch.offsets)]
    elif isinstance(batch, Sequences):
        sums = [_weighted_sum(item[:, None] if item.ndim == 1 else item) for item in batch]
    elif batch is not None:
        words = [sorted(sorted(edge) for edge in graph.edges) for graph in batch]
    return hashlib.sha256(json.dumps(words).encode()).hexdigest()[:16], sums


def _weighted_sum(table: Any) -> float:
    rows, columns = (_weights(np.arange(size)) for size in table.shape)
    return float(rows @ (abs(table) @ columns))


def _weights(positions: Array) -> Any:
    """Unequal, so that a sum changes when values move."""
    return 1.0 + positions % 7
