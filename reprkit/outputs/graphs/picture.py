"""One networkx graph as a picture. Positions are in points, so that labels can be kept apart."""

import heapq
import logging
import warnings
from typing import Any, BinaryIO

import numpy as np

from reprkit.arrays import Floats
from reprkit.display import printable
from reprkit.errors import ReprkitError

MOST_WORDS = 30
_LIMIT = 300  # words, beyond which nobody can read the picture
_EDGES_PER_WORD = 3
_LONGEST_LABEL = 24
_FONT_SIZE = 12
_EDGE_LENGTH, _CLEARANCE, _MARGIN = 110, 26, 30


def draw_graph(graph: Any, most_words: int = MOST_WORDS) -> Any:
    """A matplotlib `Figure`: of a large graph, the best-connected words and heaviest edges."""
    from matplotlib.figure import Figure
    from matplotlib.patches import FancyArrowPatch

    if not 1 <= most_words <= _LIMIT:
        raise ReprkitError(f"A picture shows from 1 to {_LIMIT} words, not {most_words}.")
    shown = _readable_part(graph, most_words)
    figure = Figure(dpi=144)
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    texts = [_shortened(printable(word)) for word in shown]
    box = {"boxstyle": "round,pad=0.35", "facecolor": "#eaf2fb", "edgecolor": "#3b6ea5"}
    style = {"size": _FONT_SIZE, "family": _fonts("".join(texts)), "parse_math": False, "bbox": box}
    labels = [axes.text(0, 0, text, ha="center", va="center", **style) for text in texts]
    sizes = np.reshape([label.get_window_extent().size for label in labels], (-1, 2))
    sizes = sizes * 72 / figure.dpi + 0.7 * _FONT_SIZE
    points = _layout(shown, sizes)
    for label, point in zip(labels, points, strict=True):
        label.set_position(point)

    low = (points - sizes / 2).min(axis=0, initial=-60) - _MARGIN
    high = (points + sizes / 2).max(axis=0, initial=10) + _MARGIN
    axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
    figure.set_size_inches((high - low) / 72)
    figure.draw_without_rendering()  # places the boxes, at whose borders the arrows end

    label_of = dict(zip(shown, labels, strict=True))
    heaviest = max((weight for *_, weight in shown.edges.data("weight")), default=0)
    for source, target, weight in shown.edges.data("weight"):
        start, end = label_of[source], label_of[target]
        ends, bend = np.array([start.get_position(), end.get_position()]), 0.12
        if source == target:
            ends, bend = ends + np.array([[9, 9], [-9, 9]]), 2
        arrow = FancyArrowPatch(
            *ends, patchA=start.get_bbox_patch(), patchB=end.get_bbox_patch(),
            arrowstyle="-|>" if shown.is_directed() else "-", connectionstyle=f"arc3,rad={bend}",
            linewidth=0.6 + 2 * weight / max(heaviest, 4),
            mutation_scale=15, color="#66707a", shrinkA=1, shrinkB=1,
        )  # fmt: skip
        axes.add_patch(arrow)
    if (len(shown), shown.size()) != (len(graph), graph.size()):
        note = f"{len(shown)} of {len(graph):,} words, {shown.size()} of {graph.size():,} edges"
        axes.text(*(low + 6), note, size=9, color="#66707a")
    return figure


def save_picture(graph: Any, file: BinaryIO, kind: str, most_words: int) -> None:
    import matplotlib

    # An SVG keeps its words as text, for the viewer's fonts. `_fonts` reports missing glyphs once.
    with matplotlib.rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        draw_graph(graph, most_words).savefig(file, format=kind)


def _readable_part(graph: Any, most_words: int) -> Any:
    """The words of highest degree. If any is left out, each keeps only its heaviest edges."""
    part = type(graph)()
    part.add_nodes_from(heapq.nlargest(most_words, graph, key=lambda word: graph.degree(word)))
    edges = [edge for edge in graph.edges(part, "weight", default=1) if edge[1] in part]
    if len(part) < len(graph):
        edges.sort(key=lambda edge: -edge[2])
    for edge in edges:
        if len(part) == len(graph) or min(map(part.degree, edge[:2])) < _EDGES_PER_WORD:
            part.add_weighted_edges_from([edge])
    return part


def _layout(graph: Any, sizes: Floats) -> Floats:
    """Distances follow the paths' lengths, and then boxes that overlap push each other away."""
    import networkx as nx

    if len(graph) < 2:
        return np.zeros((len(graph), 2))
    hops = nx.floyd_warshall_numpy(graph.to_undirected(), weight=None)
    hops[np.isinf(hops)] = hops[np.isfinite(hops)].max() + 1
    wanted = {a: dict(enumerate(row)) for a, row in enumerate(hops)}
    points: Floats = np.array(
        list(nx.kamada_kawai_layout(nx.empty_graph(len(graph)), wanted).values())
    )
    points = points @ np.linalg.svd(points)[2].T  # lay it on its long side
    points *= _EDGE_LENGTH * hops.sum() / np.linalg.norm(points[:, None] - points, axis=2).sum()
    points += np.random.default_rng(0).normal(size=points.shape)  # no two in one place
    needed = (sizes[:, None] + sizes) / 2 + _CLEARANCE
    for _ in range(1000):
        apart = points[:, None] - points
        overlap = (needed - np.abs(apart)).min(axis=2).clip(0)
        np.fill_diagonal(overlap, 0)
        if overlap.max() < 1:
            break
        push = overlap / (np.linalg.norm(apart, axis=2) + 1e-9)
        points += (apart * push[..., None]).sum(axis=1) / 2
    return np.asarray(points)


def _fonts(text: str) -> list[str]:
    """matplotlib's own font, and installed ones for the characters that it lacks."""
    from matplotlib.font_manager import fontManager, get_font

    families, missing = ["DejaVu Sans"], set(map(ord, text))
    missing -= get_font(fontManager.findfont(families[0])).get_charmap().keys()
    for font in sorted(fontManager.ttflist, key=lambda font: font.name):
        if missing and font.weight == 400 and "Last Resort" not in font.name:
            found = missing & get_font(font.fname).get_charmap().keys()
            families, missing = families + [font.name] * bool(found), missing - found
    if missing:
        logging.getLogger("reprkit").warning(
            f"No installed font has {chr(min(missing))!r}. Install one, such as Noto, or write "
            ".svg, which uses the viewer's fonts."
        )
    return families


def _shortened(label: str) -> str:
    return label if len(label) <= _LONGEST_LABEL else f"{label[: _LONGEST_LABEL - 1]}…"
