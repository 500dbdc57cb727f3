"""The Markdown: a line for each race and corpus, and the lowest ratios at the end."""

from bisect import bisect_right

from benchmarks.corpora import ALL, SIZES

WORST = 10
LEGEND = (
    "Ratios are the peer's time over reprkit's. The columns from *Time* on are for the largest "
    "size, with reprkit first. A peak is that of a whole process, or with + the rise during a call."
)


def print_heading(topic):
    print(f"\n## {topic.capitalize()}\n")
    print("| Work | Corpus | Peer | One | 100 | All | Time | MB/s | Peak MB | |")
    print("|---|---|---|--:|--:|--:|--:|--:|--:|---|")


def print_row(heats):
    largest = [heat for heat in heats if heat.size == heats[-1].size]
    first = largest[0]
    measures = [first.ours, *(heat.theirs for heat in largest)]
    print_cells(
        first.race.name,
        first.corpus,
        _joined(heat.peer.name for heat in largest),
        *(_joined(_ratio(h) for h in heats if _column(h.size) == size) for size in SIZES),
        _duration(first.ours.seconds),
        _joined(_number(first.megabytes / measure.seconds) for measure in measures),
        _joined(map(_peak, measures)),
        "; ".join(_notes(heats)),
    )


def print_worst(heats):
    print(f"\n{LEGEND}\n\n## The lowest ratios\n\n| Work | Ratio |\n|---|--:|")
    for heat in sorted(heats, key=lambda heat: heat.ratio)[:WORST]:
        print_cells(heat, _ratio(heat))


def print_cells(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def _column(size):
    return SIZES[bisect_right(SIZES, size) - 1]


def _ratio(heat):
    return f"{_number(heat.ratio)}x"


def _notes(heats):
    if heats[0].size not in SIZES:
        yield f"{heats[0].size} documents, not one"
    for heat in heats:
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
