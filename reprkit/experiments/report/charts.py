"""The report's charts, as SVG whose words stay text, for the browser to set in its own fonts."""

import contextlib
import io
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import matplotlib
import numpy as np
from markupsafe import Markup
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, LogLocator, NullFormatter

from reprkit.arrays import Array
from reprkit.experiments.results.comparison import Comparison
from reprkit.experiments.results.ranking import Entry

BEST, CLOSE, BEHIND, TEST, INK = "#0b6e4f", "#4fa98a", "#98a2b0", "#c8551b", "#39424e"
COLOURS = (
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#6b4c9a", "#8c6d31",
    "#b5bd22", "#222222",
)  # fmt: skip
MARKERS = "o^"
MOST_ROWS = 30
_STYLE = {
    "svg.fonttype": "none", "svg.hashsalt": "reprkit", "text.parse_math": False, "font.size": 10,
    "text.color": INK, "axes.labelcolor": INK, "xtick.color": INK, "ytick.color": INK,
    "axes.edgecolor": "#c9cfd8", "axes.spines.top": False, "axes.spines.right": False,
    "axes.axisbelow": True, "grid.color": "#e9ecf0", "legend.frameon": False,
}  # fmt: skip


@contextlib.contextmanager
def _styled() -> Iterator[None]:
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE)
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        yield


@_styled()
def scores(result: Comparison) -> Markup:
    """Each score with its interval and, beside it, each paired difference from the best."""
    entries, metric = result.entries[:MOST_ROWS], result.metric
    paired = result.task.has_winner and len(entries) > 1
    figure = Figure((10, 1.0 + 0.3 * len(entries)), layout="constrained")
    left, *right = figure.subplots(1, 1 + paired, sharey=True, squeeze=False)[0]
    for row, entry in enumerate(entries):
        style = {"color": _colour(result, entry), "fmt": "o", "elinewidth": 2}
        left.errorbar(100 * entry.cv[metric].mean, row, xerr=100 * entry.cv[metric].margin, **style)
        if entry.test:
            left.plot(100 * entry.test[metric], row, "D", color=TEST, markersize=4, zorder=3)
        for axes in right:
            gap, margin, _ = entry.behind or (0, 0, 0)
            axes.errorbar(-100 * gap, row, xerr=100 * margin, **style)
    left.set_yticks(range(len(entries)), [_short(entry.name, 52) for entry in entries])
    left.set(ylim=(len(entries) - 0.4, -0.6), xlabel=f"{result.task.metrics[metric]}, %")
    for axes in right:
        axes.axvline(0, color=BEST, linewidth=0.8)
        axes.set_xlabel("difference from the best, in points")
    for axes in (left, *right):
        axes.grid(True)
        axes.tick_params(axis="y", length=0)
    return _svg(figure)


@_styled()
def costs(result: Comparison) -> Markup:
    """Quality against time and against size. A point shows its rank."""
    figure = Figure((10, 3.2), layout="constrained")
    titles = {"seconds": "seconds to fit and encode", "bytes_per_document": "bytes per document"}
    both, entries = figure.subplots(1, 2, sharey=True), result.entries[:MOST_ROWS]
    for axes, (cost, title) in zip(both, titles.items(), strict=True):
        points = np.array(
            [(max(e.costs[cost], 1e-4), 100 * e.cv[result.metric].mean) for e in entries]
        )
        colours = [_colour(result, entry) for entry in entries]
        axes.scatter(*points[::-1].T, s=70, c=colours[::-1], edgecolors="white")
        for ranks in _crowds(np.column_stack([np.log(points[:, 0]), points[:, 1]])):
            label = ", ".join(str(rank + 1) for rank in ranks)
            axes.annotate(
                label, points[ranks[0]], (0, 6), textcoords="offset points", ha="center", size=9
            )
        axes.set(xscale="log", xlabel=title)
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.xaxis.set_major_formatter("{x:g}" if cost == "seconds" else EngFormatter(sep=""))
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.margins(0.1, 0.15)
        axes.grid(True)
    both[0].set_ylabel(f"{result.task.metrics[result.metric]}, %")
    return _svg(figure)


@_styled()
def document_map(points: Array, labels: Sequence[str | None]) -> Markup:
    """The largest classes get a colour and a shape each, and the rest are grey."""
    figure = Figure((10, 5.2), layout="constrained")
    axes = figure.subplots()
    sizes = Counter(filter(None, labels))
    shown = [label for label, _ in sizes.most_common(len(COLOURS) * len(MARKERS))]
    style: dict[str, Any] = {"linestyle": "", "markersize": 4.5, "alpha": 0.8, "mew": 0}
    axes.plot(*points[[label not in shown for label in labels]].T, "o", color=BEHIND, **style)
    handles = []
    for number, label in enumerate(shown):
        shape, colour = divmod(number, len(COLOURS))
        own = points[[other == label for other in labels]]
        handles += axes.plot(*own.T, marker=MARKERS[shape], color=COLOURS[colour], **style)
    if shown:
        names = [_short(label, 28) for label in shown]
        figure.legend(handles, names, loc="outside right center", markerscale=1.8)
    axes.set_axis_off()
    return _svg(figure)


def _crowds(points: Array) -> list[list[int]]:
    """The points, in groups that lie too close for a label each."""
    reach = np.ptp(points, axis=0) * (0.07, 0.13)
    crowds: dict[int, list[int]] = {}
    for number, point in enumerate(points):
        near = (first for first in crowds if (abs(points[first] - point) <= reach).all())
        crowds.setdefault(next(near, number), []).append(number)
    return list(crowds.values())


def _colour(result: Comparison, entry: Entry) -> str:
    return BEST if entry.name == result.best else CLOSE if entry.contends else BEHIND


def _short(text: str, size: int) -> str:
    text = "".join(character if character >= " " else " " for character in text)
    return text if len(text) <= size else f"{text[: size // 2]}…{text[1 - size // 2 :]}"


def _svg(figure: Figure) -> Markup:
    """matplotlib has escaped the text."""
    drawn = io.StringIO()
    figure.savefig(
        drawn, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"])
    )
    return Markup(drawn.getvalue()[drawn.getvalue().index("<svg") :])
