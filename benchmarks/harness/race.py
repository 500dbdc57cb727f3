"""A race: reprkit's side, its peers, how their results must agree, and the floors."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from benchmarks.corpora import ALL, ENGLISH, SIZES, Corpus, Sample
from benchmarks.harness.sides import Side


@dataclass(frozen=True)
class Peer:
    name: str
    side: Side
    agree: Callable[[Any, Any], bool] | None
    """Whether reprkit's result and this one's are the same. None if the work differs."""
    floors: Mapping[Corpus, float] = field(default_factory=dict)
    """The least ratio of its time to reprkit's on the whole of a corpus."""
    usual_floor: float = 1
    """The floor for every other corpus and size."""
    memory_floors: Mapping[Corpus, float] = field(default_factory=dict)
    """The least ratio of its process's peak to reprkit's: 2 allows reprkit half as much."""
    note: Callable[[Any, Any, Sample], str] | None = None
    """A remark on the two results for the whole corpus."""

    def floor(self, corpus, size):
        return self.floors.get(corpus, self.usual_floor) if size == ALL else self.usual_floor


@dataclass(frozen=True)
class Race:
    name: str
    ours: Side
    peers: Sequence[Peer]
    corpora: Sequence[Corpus] = ENGLISH
    sizes: Sequence[int] = SIZES
    setup: Callable[[Sample], Sample] = lambda sample: sample
    """Untimed work that all sides start from, such as writing a file."""
