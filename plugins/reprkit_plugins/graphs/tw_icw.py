"""Weightings from the graph of the whole corpus (Skianis, Malliaros and Vazirgiannis 2018)."""

import dataclasses
import math
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from reprkit import Graphs, InputError, Matrix, Step, Tally, Tokens, classes_of, hookimpl
from reprkit.arrays import Array, Floats
from reprkit.strings import sort_order
from reprkit_plugins.graphs.centrality import Centrality
from reprkit_plugins.graphs.measures import measure_nodes

Part = tuple[list[Any], dict[str, Any]]
"""Labels, and the fields of a `Graphs` with one graph for each: plain values, to be saved."""


class TwIcw(Centrality):
    """A word's centrality tw in its document, times ln ICW, which is low for a hub of the corpus.

    ICW is the largest centrality in the union of all graphs, over the word's own there. A word
    whose own is 0 weighs 0. This step takes the place of `centrality`.
    """

    bridge = False
    factor = "ln ICW"

    total: Literal["max", "sum"] = "max"
    """Whether ICW starts from the largest centrality in the corpus graph, or from their sum."""

    weights_: Floats

    @property
    def learns(self) -> bool:
        return True

    def tally(self, graphs: Graphs) -> Tally:
        return self.tally_by_label(graphs, [None] * len(graphs))

    def tally_by_label(self, graphs: Graphs, labels: Sequence[Any]) -> Tally:
        tally = super().tally(graphs)
        sets = [frozenset(classes_of(label)) for label in labels]
        keys = [some if len(some) > 1 else next(iter(some), None) for some in sets]
        tally.totals["graphs"] = [_united([(keys, vars(graphs))])]
        return self._to_keep(tally)

    def merge(self, total: Any, tally: Any, /) -> Any:
        total = super().merge(total, tally)
        # Uniting after every shard would take quadratic time, so parts wait until they are many.
        edges = [len(fields["targets"]) for _, fields in total.totals["graphs"]]
        if sum(edges) > 4 * edges[0]:
            total.totals["graphs"] = [_united(total.totals["graphs"])]
        return self._to_keep(total)

    def _to_keep(self, tally: Tally) -> Tally:
        """Within partial_fit the tally is saved, so it must not tell which word came first."""
        if not self.prunes:
            tally.totals["graphs"] = [_alphabetical(_united(tally.totals["graphs"]))]
        return tally

    def learn(self, tally: Any) -> None:
        super().learn(tally)
        if not self.prunes:  # within partial_fit, later steps ask only which terms are present
            self.weights_ = np.ones(len(self.terms_))
            return
        labels, fields = _united(tally.totals["graphs"])
        graphs = Graphs(**fields)
        factors = self.factors(graphs, labels)
        weights = np.log(factors, out=np.zeros(len(factors)), where=factors > 0)
        words = self.as_given(Tokens.from_lists([graphs.types]))
        columns = self.look_up(words)[words.ids]
        self.weights_ = np.zeros(len(self.terms_))
        self.weights_[columns[columns >= 0]] = weights[columns >= 0]

    def factors(self, graphs: Graphs, labels: list[Any]) -> Floats:
        """What the logarithm is taken of, for each type of the labels' graphs."""
        corpus = graphs.merged() if len(graphs) > 1 else graphs
        own = _by_type(corpus, self.measured(corpus))
        top = own.max(initial=0) if self.total == "max" else math.fsum(own)
        return np.divide(top, own, out=np.zeros(len(own)), where=own > 0)

    def transform(self, graphs: Graphs) -> Matrix:
        matrix = super().transform(graphs)
        return matrix.with_data(matrix.data * self.weights_[matrix.columns])

    def explain(self, before: Graphs, after: Matrix) -> tuple[str, dict[str, str]]:
        tw = super().transform(before)
        parts = zip(tw.names.take(tw.columns), tw.data, self.weights_[tw.columns], strict=True)
        rule = f"{super().explain(before, after)[0]} × {self.factor}"
        return rule, {word: f"{value:.4g} × {weight:.4g}" for word, value, weight in parts}


class TwIcwLw(TwIcw):
    """TW-ICW with labels: tw x ln(ICW x LW), where LW is high for a hub of one label only.

    LW is a word's largest degree in the graph of a label, over the larger of its mean degree in
    the other labels' graphs and the smallest positive degree in any of them.
    """

    factor = "ln(ICW × LW)"

    def tally(self, graphs: Graphs, labels: Sequence[Any]) -> Tally:  # type: ignore[override]
        return self.tally_by_label(graphs, labels)

    def factors(self, graphs: Graphs, labels: list[Any]) -> Floats:
        pairs = [(row, name) for row, label in enumerate(labels) for name in classes_of(label)]
        labelled = graphs.take(np.array([row for row, _ in pairs], np.int64))
        if any(isinstance(label, frozenset) for label in labels):
            labelled = labelled.merged([name for _, name in pairs])
        if len(labelled) < 2:
            raise InputError(
                "Two or more different labels are needed, and there "
                f"{'is one' if len(labelled) else 'are none'}. Use tw_icw, which needs none."
            )
        degrees = measure_nodes(labelled, "degree", self.weighted).astype(np.float64)
        largest = _by_type(labelled, degrees, np.maximum)
        others = (_by_type(labelled, degrees) - largest) / (len(labelled) - 1)
        smallest = degrees.min(where=degrees > 0, initial=np.inf)
        # A word that no labelled document ties to another is left to ICW.
        lw = np.where(largest > 0, largest / np.maximum(others, smallest), 1)
        return super().factors(graphs, labels) * lw


def _united(parts: list[Part]) -> Part:
    labels = [label for labels, _ in parts for label in labels]
    graphs = Graphs.concat([Graphs(**fields) for _, fields in parts])
    return list(dict.fromkeys(labels)), vars(graphs.merged(labels))


def _alphabetical(part: Part) -> Part:
    """The same graphs with their labels, words and edges in order, and no positions."""
    labels, fields = part
    rows = sorted(range(len(labels)), key=lambda row: sorted(map(repr, classes_of(labels[row]))))
    graphs = Graphs(**fields).take(np.array(rows, np.int64))
    used = np.unique(graphs.nodes)
    used = used[sort_order(graphs.types.take(used))]
    ranks = np.zeros(len(graphs.types), graphs.nodes.dtype)
    ranks[used] = np.arange(len(used))
    owners = np.repeat(np.arange(len(graphs)), np.diff(graphs.offsets))
    order = np.lexsort((ranks[graphs.nodes], owners))
    places = np.argsort(order)
    a, b = places[graphs.sources], places[graphs.targets]
    if not graphs.directed:
        a, b = np.minimum(a, b), np.maximum(a, b)
    edges = np.lexsort((b, a))
    return [labels[row] for row in rows], vars(
        dataclasses.replace(
            graphs,
            types=graphs.types.take(used),
            nodes=ranks[graphs.nodes[order]],
            counts=graphs.counts[order],
            positions=np.zeros_like(graphs.positions),
            edge_offsets=np.searchsorted(a[edges], np.arange(len(order) + 1)),
            targets=b[edges].astype(np.int32),
            pairs=graphs.pairs[edges],
            weights=graphs.weights[edges],
        )
    )


def _by_type(graphs: Graphs, values: Array, combine: np.ufunc = np.add) -> Floats:
    combined = np.zeros(len(graphs.types))
    combine.at(combined, graphs.nodes, values.astype(np.float64))
    return combined


@hookimpl
def reprkit_steps() -> dict[str, type[Step]]:
    return {"tw_icw": TwIcw, "tw_icw_lw": TwIcwLw}
