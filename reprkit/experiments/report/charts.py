"""The charts of the pages."""

import itertools
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from markupsafe import Markup
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, LogLocator, NullFormatter

from reprkit.arrays import Array
from reprkit.display import printable
from reprkit.experiments.report.drawing import (
    BEHIND,
    BEST,
    CLOSE,
    COLOURS,
    INK,
    TEST,
    WIDTH,
    short,
    styled,
    svg,
)
from reprkit.experiments.report.insights import Effect
from reprkit.experiments.results.comparison import Comparison
from reprkit.experiments.results.ranking import Entry
from reprkit.experiments.results.study import Table
from reprkit.experiments.statistics import Estimate
from reprkit.experiments.tasks import Metric

MOST_ROWS, MOST_TIMED = 30, 15
_MARKERS = "o^"
_LEAST_SPAN = 0.03  # of a metric, so that a trifle does not fill a chart
_TIP = 240  # characters


@styled()
def scores(result: Comparison) -> list[Markup]:
    """Each score with its interval, and each paired difference from the best."""
    entries, metric = result.entries[:MOST_ROWS], result.task.metric(result.metric)
    names = [f"{rank}. {short(_brief(result, e), 30)}" for rank, e in enumerate(entries, 1)]
    figure, axes = _rows(names, _axis_title(metric))
    for row, entry in enumerate(entries):
        _interval(axes, entry.cv[result.metric], metric.scale, row, _colour(result, entry))
        if entry.test:
            axes.plot(
                metric.scale * entry.test[result.metric], row, "D", color=TEST, ms=4, zorder=3
            )
    if result.baseline:  # it shows only if it is near
        limits, level = axes.get_xlim(), metric.scale * result.baseline.cv[result.metric].mean
        axes.axvline(level, color=INK, linewidth=0.8, linestyle="--")
        axes.set_xlim(limits if result.beats_baseline else None)
    if not result.task.has_winner or len(entries) < 2:
        return [svg(figure)]
    gaps, axes = _rows(
        names, "difference from the best" + ("" if metric.is_error else ", in points")
    )
    for row, entry in enumerate(entries):
        gap = entry.behind or Estimate(0, 0, 0, 1)
        _interval(axes, gap, -metric.sign * metric.scale, row, _colour(result, entry))
    axes.axvline(0, color=BEST, linewidth=0.8)
    return [svg(figure), svg(gaps)]


@styled()
def effect(result: Comparison, effect: Effect) -> Markup:
    """The scores of a sweep, by the value of one variable."""
    metric, tips = result.task.metric(result.metric), {}
    figure, axes = _rows([short(value, 24) for value in effect.entries], _axis_title(metric))
    for row, entries in enumerate(effect.entries.values()):
        means = [metric.scale * entry.cv[result.metric].mean for entry in entries]
        axes.plot(means, [row] * len(means), "o", color=CLOSE, alpha=0.7, mew=0, gid=f"value{row}")
        tips[f"value{row}"] = [printable(entry.name) for entry in entries]
    axes.set_xlim(_spanning(axes.get_xlim(), metric))
    return svg(figure, tips)


@styled()
def costs(result: Comparison) -> list[Markup]:
    """The score, with its interval, against time and against size. A point shows its rank."""
    titles = {"seconds": "seconds to fit and encode", "bytes_per_document": "bytes per document"}
    entries, metric, drawn = result.entries[:MOST_TIMED], result.task.metric(result.metric), []
    for cost, title in titles.items() if result.task.has_winner else ():
        figure = Figure((WIDTH, 3.4))
        axes, points = figure.subplots(), []
        for number, entry in enumerate(entries):
            mean, low, high = metric.scale * np.array(entry.cv[result.metric][:3])
            points.append((x := max(entry.costs[cost], 1e-3), mean))
            axes.plot([x, x], [low, high], color=_colour(result, entry), linewidth=1, alpha=0.6)
            axes.plot(
                x, mean, "o", color=_colour(result, entry), mec="white", ms=8, gid=f"e{number}"
            )
        axes.set(xscale="log", xlabel=title, ylabel=_axis_title(metric))
        values = [x for x, _ in points]
        axes.set(xlim=(min(values) / 2, max(values) * 2), ylim=_spanning(axes.get_ylim(), metric))
        axes.xaxis.set_major_locator(
            LogLocator(subs=(1, 2, 5) if max(values) < 50 * min(values) else (1,))
        )
        axes.xaxis.set_major_formatter("{x:g}" if cost == "seconds" else EngFormatter(sep=""))
        axes.xaxis.set_minor_formatter(NullFormatter())
        _number(axes, points)
        drawn.append(svg(figure, {f"e{at}": [printable(e.name)] for at, e in enumerate(entries)}))
    return drawn


@styled()
def document_map(
    points: Array, groups: Sequence[str | None], texts: Sequence[str]
) -> tuple[Markup, list[tuple[str, str, str]]]:
    """The chart, and the colour, sign and title of each line of its legend.

    The largest groups get a colour and a shape each, and the rest are grey.
    """
    figure = Figure((2 * WIDTH, 6))
    axes, tips, legend = figure.subplots(), {}, []
    styles = list(itertools.product(_MARKERS, COLOURS))
    ranked = [group for group, _ in Counter(groups).most_common()]
    named = sorted(list(filter(None, ranked))[: len(styles)])
    for number, group in enumerate(ranked):
        marker, colour = styles[named.index(group)] if group in named else ("o", BEHIND)
        rows = [row for row, own in enumerate(groups) if own == group]
        style = {"color": colour, "alpha": 0.8, "mew": 0, "zorder": 2 + (group in named)}
        axes.plot(*points[rows].T, marker, ms=6, gid=f"group{number}", **style)
        prefix = f"{short(group, 80)}: " if group else ""
        tips[f"group{number}"] = [prefix + short(texts[row][: 4 * _TIP], _TIP) for row in rows]
    for group, (marker, colour) in zip(named, styles, strict=False):
        legend.append((colour, "●" if marker == "o" else "▲", short(group, 40)))
    if others := len(set(ranked) - {None, "", *named}):
        legend.append((BEHIND, "●", f"{others:,} smaller ones"))
    if named and not all(ranked):
        legend.append((BEHIND, "●", "none"))
    axes.set_axis_off()
    return svg(figure, tips), legend


@styled()
def curve(table: Table) -> Markup:
    """The best representations' scores, by the number of training documents."""
    figure = Figure((2 * WIDTH, 4))
    axes, metric = figure.subplots(), table.columns[0].metric
    sizes = [column.comparisons[0].plan.fit_size for column in table.columns]
    for name, colour in zip(table.names, COLOURS, strict=False):
        found = (column.scores(name) for column in table.columns)
        means = [np.nan if own is None else metric.scale * own.mean() for own in found]
        axes.plot(sizes, means, "o-", color=colour, ms=4)
    axes.set(xscale="log", xlabel="training documents", ylabel=_axis_title(metric))
    crowded = (later < 1.4 * size for size, later in itertools.pairwise([*sizes, np.inf]))
    axes.set_xticks(sizes, ["" if no else f"{n:,}" for n, no in zip(sizes, crowded, strict=True)])
    axes.minorticks_off()
    figure.legend(
        axes.lines, [short(n, 44) for n in table.names[: len(axes.lines)]], loc="outside right"
    )
    return svg(figure)


def _rows(names: Sequence[str], title: str) -> tuple[Figure, Any]:
    figure = Figure((WIDTH, 0.8 + 0.28 * len(names)))
    axes = figure.subplots()
    axes.set_yticks(range(len(names)), names)
    axes.set(ylim=(len(names) - 0.4, -0.6), xlabel=title)
    axes.tick_params(axis="y", length=0)
    axes.locator_params(axis="x", nbins=5)
    return figure, axes


def _interval(axes: Any, score: Estimate, factor: float, row: int, colour: str) -> None:
    axes.plot([factor * score.low, factor * score.high], [row, row], color=colour, linewidth=2)
    axes.plot(factor * score.mean, row, "o", color=colour)


def _number(axes: Any, points: Sequence[tuple[float, float]]) -> None:
    """Put each point's number in the nearest free place, with a line to it if that is far."""
    spots = axes.transData.transform(points) * 72 / axes.figure.dpi
    taken = list(spots)
    around = np.exp(1j * np.pi * np.array([0.25, 0.75, -0.25, -0.75, 0, 1, 0.5, -0.5]))
    offsets = [np.array([z.real, z.imag]) for reach in range(12, 100, 12) for z in reach * around]
    for number, (point, spot) in enumerate(zip(points, spots, strict=True), 1):
        free = (o for o in offsets if np.linalg.norm(taken - (spot + o), axis=1).min() > 11.5)
        offset = next(free, offsets[0])
        taken.append(spot + offset)
        line = {"arrowstyle": "-", "color": BEHIND, "linewidth": 0.5, "shrinkA": 0}
        axes.annotate(
            str(number), point, offset, textcoords="offset points", ha="center", va="center",
            size=9, arrowprops=line if np.linalg.norm(offset) > 13 else None,
        ).set_in_layout(False)  # fmt: skip


def _spanning(limits: tuple[float, float], metric: Metric) -> tuple[float, float]:
    low, high = limits
    least = _LEAST_SPAN * (abs(high) if metric.is_error else metric.scale)
    extra = max(least - (high - low), 0) / 2
    return low - extra, high + extra


def _axis_title(metric: Metric) -> str:
    return metric.title if metric.is_error else f"{metric.title}, %"


def _brief(result: Comparison, entry: Entry) -> str:
    """A sweep's member is known by its values."""
    values = ", ".join(map(str, result.variables[entry.name].values()))
    return values if values and len(entry.name) > 30 else entry.name


def _colour(result: Comparison, entry: Entry) -> str:
    return BEST if entry.name == result.best else CLOSE if entry.contends else BEHIND
