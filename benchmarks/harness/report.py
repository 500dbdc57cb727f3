"""The Markdown: a line for each race and corpus, and the worst ratios at the end."""

from bisect import bisect_right

from benchmarks.corpora import ALL, SIZES

WORST = 25
LEGEND = (
    "Ratios are the peer's time over reprkit's, and a bold one missed its floor. The columns from "
    "*Floor* on are for the largest size, with reprkit first. A peak is that of a whole process, "
    "or with + the rise during a call."
)


def print_heading(topic):
    print(f"\n## {topic.capitalize()}\n")
    print("| Work | Corpus | Peer | One | 100 | All | Floor | Time | MB/s | Peak MB | |")
    print("|---|---|---|--:|--:|--:|--:|--:|--:|--:|---|")


def print_row(heats):
    largest = [heat for heat in heats if heat.size == heats[-1].size]
    first = largest[0]
    measures = [first.ours, *(heat.theirs for heat in largest)]
    print_cells(
        first.race.name,
        first.corpus,
        _joined(heat.peer.name for heat in largest),
        *(_joined(_ratio(h) for h in heats if _column(h.size) == size) for size in SIZES),
        _joined(f"{heat.floor:g}x" if heat.floor else "none" for heat in largest),
        _duration(first.ours.seconds),
        _joined(_number(first.megabytes / measure.seconds) for measure in measures),
        _joined(map(_peak, measures)),
        "; ".join(_notes(heats)),
    )


def print_worst(heats):
    standings = [(heat.ratio, heat.floor, str(heat)) for heat in heats if heat.floor]
    standings += [
        (heat.memory_ratio, heat.memory_floor, f"{heat}: memory")
        for heat in heats
        if heat.memory_floor
    ]
    standings.sort(key=lambda standing: standing[0] / standing[1])
    missed = sum(ratio < floor for ratio, floor, _ in standings)
    print(f"\n{LEGEND}\n\n## The worst ratios\n\n{missed} of {len(standings)} floors are missed.\n")
    print("| Work | Ratio | Floor |\n|---|--:|--:|")
    for ratio, floor, title in standings[:WORST]:
        print_cells(title, _against(ratio, floor), f"{floor:g}x")


def print_cells(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def _column(size):
    return SIZES[bisect_right(SIZES, size) - 1]


def _ratio(heat):
    return _against(heat.ratio, heat.floor)


def _against(ratio, floor):
    return f"{_number(ratio)}x" if ratio >= floor else f"**{_number(ratio)}x**"


def _notes(heats):
    if heats[0].size not in SIZES:
        yield f"{heats[0].size} documents, not one"
    for heat in heats:
        if heat.memory_floor:
            verdict = "" if heat.memory_ratio >= heat.memory_floor else " **missed**"
            yield f"peak {1 / heat.memory_ratio:.0%}, at most {1 / heat.memory_floor:.0%}{verdict}"
        if heat.differs:
            yield f"**differs** on {'all' if heat.size == ALL else heat.size}"
        if heat.note:
            yield heat.note


def _peak(measure):
    if measure.peak is None:
        return "none"
    return f"{measure.peak:.0f}" if measure.whole_process else f"{measure.peak:+.0f}"


def _joined(cells):
    return " / ".join(cells)


def _number(value):
    return f"{value:.0f}" if value >= 100 else f"{value:.1f}" if value >= 1 else f"{value:.2f}"


def _duration(seconds):
    if seconds >= 1:
        return f"{seconds:.1f} s"
    return f"{_number(seconds * 1e3)} ms" if seconds >= 1e-3 else f"{seconds * 1e6:.0f} µs"
