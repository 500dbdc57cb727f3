"""What trials have in common. A step that learns nothing runs once, and any other once a fold."""

import contextlib
import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from reprkit.experiments.fingerprints import digest, fingerprint
from reprkit.experiments.folds import Fold, Plan
from reprkit.running import Cache, Shard, cut, shard_size_for
from reprkit.steps import SOURCE, StepGraph

SHARD_SIZE = 1 << 23
Family = dict[str, StepGraph]
"""Graphs, by name, that share some of what they learn."""


def keyed_by_content(graph: StepGraph) -> StepGraph:
    """The graph with keys that are equal, also between graphs, where the outputs must be."""
    keys, nodes = {SOURCE: SOURCE}, []
    for node in graph:
        own = fingerprint(node.name, node.template)
        keys[node.key] = digest(own, [keys[key] for key in node.inputs])
        branches = {name: keys[end] for name, end in node.branches.items()}
        nodes.append(replace(node, key=keys[node.key], before=keys[node.before], branches=branches))
    return StepGraph(nodes)


def families(graphs: Mapping[str, StepGraph]) -> list[Family]:
    """The graphs in families. Those that begin alike come side by side."""
    groups: list[tuple[set[str], list[str]]] = []
    for name, graph in graphs.items():
        learned, names = set(graph.nodes) - _unlearned(graph), [name]
        for kin in [group for group in groups if learned & group[0]]:
            groups.remove(kin)
            learned, names = learned | kin[0], kin[1] + names
        groups.append((learned, names))

    def path(name: str) -> list[str]:
        return list(graphs[name].nodes)

    ordered = sorted((sorted(names, key=path) for _, names in groups), key=lambda g: path(g[0]))
    return [{name: graphs[name] for name in names} for names in ordered]


class SharedCorpus:
    """The corpus in shards, with the outputs of the nodes that no fold can change."""

    def __init__(self, plan: Plan, families: Sequence[Family], threads: int | None) -> None:
        self.plan, self.families, self.threads = plan, families, threads
        self._graphs = [list(family.values()) for family in families]
        self._parts: list[int] = []  # of each shard
        shards: list[Shard] = []
        size = _shard_size(families)
        for part in np.unique(plan.parts).tolist():
            rows = plan.rows([part])
            labels = plan.labels and [plan.labels[row] for row in rows]
            shards += cut([plan.texts[row] for row in rows], labels, size, threads=1)
            self._parts += [part] * (len(shards) - len(self._parts))
        self._cache = Cache(shards, {}, threads)
        self._family, self._lock = -1, threading.Lock()

    def cache_for(self, family: int, fold: Fold) -> Cache:
        """The fold's shards, from which to fit a family. Ask for the families in order."""
        with self._lock:
            if family != self._family:
                self._family = family
                self._run_unlearned(family)
            pairs = list(zip(self._parts, self._cache.shards, strict=True))
            shards = [
                shard._replace(held_out=np.full(len(shard.batch), wanted in fold.held))
                for wanted in (*fold.fit, *fold.held)
                for part, shard in pairs
                if part == wanted
            ]
            return Cache(shards, self._cache.nodes, self.threads)

    def _run_unlearned(self, family: int) -> None:
        later = [graph for graphs in self._graphs[family:] for graph in graphs]
        ends = {key: g for g in self._graphs[family] for key in sorted(g.reads(_unlearned(g)))}
        for key, graph in ends.items():
            with contextlib.suppress(Exception):  # each fold that meets the cause reports it
                self._cache.run(graph.until(key), later)

    def __reduce__(self) -> tuple[object, ...]:
        return SharedCorpus, (self.plan, self.families, 1)  # a cluster's worker starts afresh


def _unlearned(graph: StepGraph) -> set[str]:
    """The outputs that come before any learning."""
    keys = {SOURCE}
    for node in graph:
        if not node.step.learns and keys.issuperset(node.inputs):
            keys.add(node.key)
    return keys


def _shard_size(families: Sequence[Family]) -> int:
    """Small shards save nothing for a step that learns, or feeds one: that input is held whole."""
    nodes = [node for family in families for graph in family.values() for node in graph]
    held = {key for node in nodes if node.step.learns for key in (node.key, node.before)}
    return min(SHARD_SIZE, shard_size_for(n for n in nodes if n.key not in held) or SHARD_SIZE)
