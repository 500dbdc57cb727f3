"""The conformance suite: what every step must do for shards, threads and saving to be safe."""

import contextlib
import copy
import dataclasses
import json
import os
import pickle
import random
import subprocess
import sys
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from reprkit.batches import Batch, Texts
from reprkit.config import build_graph
from reprkit.errors import ConfigError, PluginError
from reprkit.models.state import pack, unpack
from reprkit.running import Shard, Shards, fit_graph
from reprkit.running.fitting import fit_node
from reprkit.steps import SOURCE, Node, StepGraph, Upstream, signature_of
from reprkit.steps.parameters import written_parameters
from reprkit.strings import Strings

__all__ = ["ConformanceError", "check_step"]

_SENTENCES = [
    "The cat sat on the mat.",
    "Dogs were barking at the cat, and it didn't move!",
    "Prices rose 3.5% in the <b>markets</b> &amp; the bank cut its rates.",
    "A naïve café owner paid the bank.",
    "Rain fell, rain fell, and the river was running high.",
    "Дети бежали домой. 我们喜欢喝绿茶。👍",
]
_UNSEEN = ["Zyzzyva quokkas Ωμέγα", "the zyzzyva sat", "x", "?!"]
_LOADER = """
import importlib.util, os, pickle, sys
sys.path[:], name, file = pickle.load(sys.stdin.buffer)
output = os.fdopen(os.dup(1), "wb")
os.dup2(2, 1)  # the step may print
try:
    importlib.import_module(name)
except ImportError:  # a test's own module, or a file of plugins
    spec = importlib.util.spec_from_file_location(name, file)
    sys.modules[name] = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(name.partition(".")[0], type(sys)("package"))
    spec.loader.exec_module(sys.modules[name])
node, batch = pickle.load(sys.stdin.buffer)
pickle.dump(node.apply(batch), output)
output.close()
"""


class ConformanceError(PluginError, AssertionError):
    """A step fails `check_step`."""


def check_step(
    step: Any,
    *,
    before: Sequence[Any] = (),
    texts: Sequence[str] | None = None,
    labels: Sequence[Any] | None = None,
) -> None:
    """Raise a `ConformanceError` that names the first rule that a step breaks.

    Args:
        step: A class, an instance, or a config's entry.
        before: The steps that lead up to it, if the default ones will not do.
        texts: A corpus in place of the built-in one.
        labels: One for each of the texts.
    """
    step = step() if isinstance(step, type) else step
    graph = build_graph([*before, step])
    node = graph[graph.end]
    feeds = [graph.until(node.before)]
    if not before:  # a step may take several batch types
        for taken in list(signature_of(type(node.step)))[1:]:
            with contextlib.suppress(ConfigError):
                feeds.append(build_graph([], goal=taken))
    chance = random.Random(0)
    if texts is None:
        texts = [" ".join(chance.choices(_SENTENCES, k=row % 5)) for row in range(1, 31)]
    if labels is None:
        labels = ["abc"[row % 3] for row in range(len(texts))]
    for feed in feeds:
        _Trial(node, feed, list(texts), list(labels)).run(elsewhere=feed is feeds[0])


class _Trial:
    """One step, behind the fitted steps that feed it."""

    def __init__(self, node: Node, feed: StepGraph, texts: list[str], labels: list[Any]) -> None:
        self.node = dataclasses.replace(node, trusted=False, before=SOURCE)
        self.texts, self.labels = texts, labels
        self.feed = fit_graph(feed, Shards([Shard(Texts(texts), labels)]))[0]
        self.upstream = Upstream(dataclasses.replace(node, before=feed.end), self.feed)

    def run(self, elsewhere: bool) -> None:
        texts = self.texts
        with self.rule("it fits and transforms, and leaves its input unchanged"):
            fitted = self.fit(len(texts))
            state = _plain(fitted.state)
            whole = self.output(fitted, texts)
        with self.rule("transforming leaves its state unchanged"):
            _require(_plain(fitted.state) == state, "the state is different afterwards")
        with self.rule("it is not random, or is seeded anew for each document"):
            _compare(self.output(fitted, texts), whole, texts)
        with self.rule("empty texts work"):
            self.output(fitted, ["", " "])
        with self.rule("unseen input works"):
            self.output(fitted, _UNSEEN)
        with self.rule("a row does not depend on its batch"):
            mixed = [*_UNSEEN, "", *reversed(texts)]
            together = self.output(fitted, mixed)
            _compare(together[: -len(texts) - 1 : -1], whole, texts)
            for row, text in enumerate(mixed):
                _compare(self.output(fitted, [text]), together[row : row + 1], [text])
        with self.rule("fitting again gives the same result, so that any randomness is seeded"):
            _compare(self.output(self.fit(len(texts)), mixed), together, mixed)
        with self.rule("a sharded fit equals a whole fit"):
            for size in (1, 7):
                _compare(self.output(self.fit(size), mixed), together, mixed)
        with self.rule("saving changes nothing"):
            _compare(self.output(_reloaded(fitted), mixed), together, mixed)
        with self.rule("it can be copied to another process"):
            _compare(self.output(copy.deepcopy(fitted), mixed), together, mixed)
        if elsewhere:
            with self.rule("its model works in another process, where hash() and sets differ"):
                _compare(_in_another_process(fitted, self.feed.encode(mixed)), together, mixed)

    @contextlib.contextmanager
    def rule(self, rule: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            raise ConformanceError(
                f"Step '{self.node.name}' breaks the rule that {rule}: {error}"
            ) from error

    def fit(self, size: int) -> Node:
        shards = [
            Shard(batch, self.labels[row : row + size], outputs={SOURCE: batch})
            for row in range(0, len(self.texts), size)
            for batch in [self.feed.encode(self.texts[row : row + size])]
        ]
        given = _plain(shards)
        fitted = fit_node(self.node, Shards(shards, threads=1), self.upstream)[0]
        _require(_plain(shards) == given, "fitting changed its input")
        return fitted

    def output(self, node: Node, texts: list[str]) -> Batch[Any]:
        batch = self.feed.encode(texts)
        given = _plain(batch)
        result = node.apply(batch)
        _require(_plain(batch) == given, "transform changed its input")
        return result


def _reloaded(node: Node) -> Node:
    """The step as it comes out of a saved model: its parameters and state, and nothing else."""
    arrays: list[Any] = []

    def store(array: Any) -> str:
        arrays.append(array.copy())
        return str(len(arrays) - 1)

    try:
        saved = [written_parameters(node.template), pack(node.state, store)]
        parameters, state = json.loads(json.dumps(saved))
    except TypeError as error:
        raise TypeError(f"its state holds {error}, not arrays or plain values") from None
    loaded = dataclasses.replace(node, template=type(node.step)(**parameters))
    return loaded.restored(unpack(state, lambda name: arrays[int(name)]))


def _in_another_process(node: Node, batch: Batch[Any]) -> Batch[Any]:
    """What the step makes of a batch, once it is loaded under another hash seed."""
    import cloudpickle

    module = sys.modules[type(node.step).__module__]
    file = getattr(module, "__file__", None)
    sent = pickle.dumps((sys.path, module.__name__, file)) + cloudpickle.dumps(
        (_reloaded(node), batch)
    )
    seed = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    command, environment = [sys.executable, "-c", _LOADER], os.environ | {"PYTHONHASHSEED": seed}
    done = subprocess.run(command, input=sent, capture_output=True, env=environment, check=False)
    _require(not done.returncode, done.stderr.decode(errors="replace").strip().rpartition("\n")[2])
    result: Batch[Any] = pickle.loads(done.stdout)
    return result


def _require(holds: bool, fault: str) -> None:
    if not holds:
        raise AssertionError(fault)


def _compare(found: Batch[Any], expected: Batch[Any], texts: list[str]) -> None:
    _require(found.names == expected.names, "the feature names, or their order, differ")
    for text, one, other in zip(texts, found, expected, strict=True):
        _require(_alike(one, other), f"the output for {text[:60]!r} differs")
    _require(np.array_equal(found.lengths, expected.lengths), "the documents' lengths differ")


def _alike(one: Any, other: Any) -> bool:
    """Whether two documents are equal but for rounding."""
    if isinstance(one, str | list):
        return bool(one == other)
    if hasattr(one, "edges"):
        if dict(one.nodes) != dict(other.nodes) or one.edges != other.edges:
            return False
        edges = list(one.edges)
        one, other = (np.array([g.edges[e]["weight"] for e in edges]) for g in (one, other))
    elif hasattr(one, "toarray"):
        one, other = one.toarray(), other.toarray()
    return one.shape == other.shape and np.allclose(one, other, rtol=1e-5, atol=1e-6)


def _plain(value: Any) -> Any:
    """A copy of a batch, or of a state, that `==` can compare."""
    if hasattr(value, "toarray"):
        value = value.toarray()
    if isinstance(value, np.ndarray):
        return value.shape, value.tobytes()
    if isinstance(value, Strings | Texts):
        return list(value)
    if isinstance(value, Batch) and dataclasses.is_dataclass(value):
        return [_plain(getattr(value, field.name)) for field in dataclasses.fields(value)]
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return copy.copy(value) if isinstance(value, set) else repr(value)
