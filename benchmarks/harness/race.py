"""A race: reprkit's side, its peers, and how their results must agree."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from benchmarks.corpora import ENGLISH, SIZES, Corpus, Sample
from benchmarks.harness.sides import Side


@dataclass(frozen=True)
class Peer:
    name: str
    side: Side
    agree: Callable[[Any, Any], bool] | None
    """Whether reprkit's result and this one's are the same. None if the work differs."""
    weighed: Sequence[Corpus] = ()
    """The corpora on which each side also runs alone in a process, for its peak of memory."""
    note: Callable[[Any, Any, Sample], str] | None = None
    """A remark on the two results for the whole corpus."""


@dataclass(frozen=True)
class Race:
    name: str
    ours: Side
    peers: Sequence[Peer]
    corpora: Sequence[Corpus] = ENGLISH
    sizes: Sequence[int] = SIZES
    setup: Callable[[Sample], Sample] = lambda sample: sample
    """Untimed work that all sides start from, such as writing a file."""
