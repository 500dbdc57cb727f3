"""Fits many graphs on the same shards. Nodes with the same key are fitted and run only once."""

from collections.abc import Iterable, Mapping, Sequence

from reprkit.running.fitting import fit_graph, fit_node
from reprkit.running.shards import Shard, Shards
from reprkit.steps import SOURCE, Node, StepGraph, Upstream


class Cache:
    """Shards with the outputs that they hold so far, and the fitted `nodes` that gave those."""

    def __init__(
        self, shards: Iterable[Shard], nodes: Mapping[str, Node], threads: int | None = None
    ) -> None:
        self.shards, self.nodes, self.threads = list(shards), dict(nodes), threads

    def run(self, graph: StepGraph, later: Sequence[StepGraph]) -> tuple[StepGraph, list[Shard]]:
        """The fitted graph and its output. Only what the `later` graphs will read is kept."""
        known = self.shards[0].outputs.keys()
        reachable = known | graph.schedule(known).keys()
        keep = {SOURCE}.union(*(other.reads(reachable) for other in later))
        fitted, output = fit_graph(
            graph, Shards(self.shards, threads=self.threads), self._fit, known, keep
        )
        shards = list(output)
        self.shards = [
            shard._replace(batch=shard.outputs[SOURCE], outputs={k: shard.outputs[k] for k in keep})
            for shard in shards
        ]
        wanted = {key for other in later for key in other.nodes}
        self.nodes = {key: n for key, n in (self.nodes | fitted.nodes).items() if key in wanted}
        return fitted, [s._replace(batch=s.outputs[graph.end], outputs={}) for s in shards]

    def _fit(self, node: Node, shards: Shards, upstream: Upstream) -> tuple[Node, Shards]:
        if node.key in self.nodes:
            return self.nodes[node.key], shards
        return fit_node(node, shards, upstream)
