"""What trials have in common. A step that learns nothing runs once, and any other once a fold."""

import threading
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import chain

import numpy as np

from reprkit.arrays import Ints
from reprkit.corpus import Corpus
from reprkit.experiments.fingerprints import digest, fingerprint
from reprkit.experiments.folds import Fold, Plan
from reprkit.memory import available_memory
from reprkit.running import Cache, Shard, cut, shard_size_for
from reprkit.steps import SOURCE, StepGraph
from reprkit.threads import thread_count

SHARD_SIZE = 1 << 23
FOLD_BYTES_PER_CHARACTER = 64
"""What a fold may hold for each character of the corpus, as under the sweep `thorough`."""
MOST_KEPT = 4 << 30
"""The bytes in use beyond which outputs are not kept for a later round, but made again."""


def keyed_by_content(graph: StepGraph) -> StepGraph:
    """The graph with keys that are equal, also between graphs, where the outputs must be."""
    keys, nodes = {SOURCE: SOURCE}, []
    for node in graph:
        own = fingerprint(node.name, node.template)
        keys[node.key] = digest(own, [keys[key] for key in node.inputs])
        branches = {name: keys[end] for name, end in node.branches.items()}
        nodes.append(replace(node, key=keys[node.key], before=keys[node.before], branches=branches))
    return StepGraph(nodes)


def families(graphs: Mapping[str, StepGraph]) -> list[list[str]]:
    """The names, grouped by the fitted nodes that they share. Alike ones come side by side."""
    groups: list[tuple[set[str], list[str]]] = []
    for name, graph in graphs.items():
        learned, names = set(graph.nodes) - _unlearned(graph), [name]
        for kin in [group for group in groups if learned & group[0]]:
            groups.remove(kin)
            learned, names = learned | kin[0], kin[1] + names
        groups.append((learned, names))

    def path(name: str) -> list[str]:
        return list(graphs[name].nodes)

    # Those that fit the most go first, so that no thread is left alone with a long job.
    groups.sort(key=lambda group: (-len(group[0]), min(map(path, group[1]))))
    return [sorted(names, key=path) for _, names in groups]


class SharedCorpus:
    """The corpus in shards, with the outputs of the nodes that no fold can change.

    It takes over those of an `earlier` one that has the same documents in other folds.
    """

    def __init__(
        self,
        plan: Plan,
        graphs: Mapping[str, StepGraph],
        threads: int | None,
        earlier: "SharedCorpus | None" = None,
    ) -> None:
        self.plan, self.graphs, self.threads = plan, graphs, threads or _threads_that_fit(plan)
        self._parts: list[int] = []  # of each shard
        shards: list[Shard] = []
        size = _shard_size(graphs.values())
        used = plan.final if plan.holds_queries else sorted({*chain(*chain(*plan.every_fold))})
        for part in used:
            rows = plan.rows([part])
            labels = plan.labels and plan.labels_of(rows)
            shards += cut(plan.corpus.take(rows).batch(), labels, size, threads=1)
            self._parts += [part] * (len(shards) - len(self._parts))
        self._rows, self._cache = plan.rows(used), Cache(shards, {}, self.threads)
        if earlier and earlier._holds(plan.corpus, self._rows):
            self._take_over(earlier)
        self._lock, self._failed = threading.Lock(), set[str]()
        free = available_memory()
        self._reserve = max(free // 2, free - MOST_KEPT)

    def cache_for(self, names: Iterable[str], fold: Fold) -> Cache:
        """A fold's shards, from which to fit these representations."""
        with self._lock:
            self._run_unlearned([self.graphs[name] for name in names])
            pairs = list(zip(self._parts, self._cache.shards, strict=True))
            shards = [
                shard._replace(held_out=np.full(len(shard.batch), wanted in fold.held))
                for wanted in (*fold.fit, *fold.held)
                for part, shard in pairs
                if part == wanted
            ]
            return Cache(shards, self._cache.nodes, self.threads)

    def _run_unlearned(self, graphs: list[StepGraph]) -> None:
        ends = {key: graph for graph in graphs for key in sorted(graph.reads(_unlearned(graph)))}
        for key, graph in ends.items():
            if key not in self._cache.shards[0].outputs and key not in self._failed:
                has_room = available_memory() > self._reserve
                try:
                    self._cache.run(
                        graph.until(key), [*self.graphs.values()] if has_room else graphs
                    )
                except Exception:  # each fold that meets the cause reports it
                    self._failed.add(key)

    def _holds(self, corpus: Corpus, rows: Ints) -> bool:
        own = self.plan.corpus
        same = (own.texts, own.columns) == (corpus.texts, corpus.columns)
        return same and bool(np.isin(rows, self._rows).all())

    def _take_over(self, earlier: "SharedCorpus") -> None:
        order = np.argsort(earlier._rows)
        places = order[np.searchsorted(earlier._rows, self._rows, sorter=order)]
        shards, theirs = self._cache.shards, earlier._cache.shards
        pieces = np.split(places, np.cumsum([len(shard.batch) for shard in shards[:-1]]))
        outputs = [{SOURCE: shard.batch} for shard in shards]
        for key in theirs[0].outputs.keys() - {SOURCE}:
            whole = Shard.concat(Shard(shard.outputs[key]) for shard in theirs).batch
            for own, rows in zip(outputs, pieces, strict=True):
                own[key] = whole.take(rows)
        shards = [shard._replace(outputs=own) for shard, own in zip(shards, outputs, strict=True)]
        self._cache = Cache(shards, earlier._cache.nodes, self.threads)

    def __reduce__(self) -> tuple[object, ...]:
        return SharedCorpus, (self.plan, self.graphs, 1)  # a cluster's worker starts afresh


def _threads_that_fit(plan: Plan) -> int:
    """Each thread holds the matrices of one fold."""
    fold = FOLD_BYTES_PER_CHARACTER * sum(map(len, plan.texts))
    return max(1, min(thread_count(), available_memory() // max(fold, 1)))


def _unlearned(graph: StepGraph) -> set[str]:
    """The outputs that come before any learning."""
    keys = {SOURCE}
    for node in graph:
        if not node.step.learns and keys.issuperset(node.inputs):
            keys.add(node.key)
    return keys


def _shard_size(graphs: Iterable[StepGraph]) -> int:
    """Small shards save nothing for a step that learns, or feeds one: that input is held whole."""
    nodes = [node for graph in graphs for node in graph]
    held = {key for node in nodes if node.step.learns for key in (node.key, node.before)}
    return min(SHARD_SIZE, shard_size_for(n for n in nodes if n.key not in held) or SHARD_SIZE)
