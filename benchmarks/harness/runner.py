"""Runs a race on a corpus: one heat for each size and peer."""

import tempfile
from pathlib import Path
from typing import NamedTuple

from benchmarks.corpora import ALL, Corpus, cut
from benchmarks.harness.race import Peer, Race
from benchmarks.harness.sides import Measure

TURNS, QUICK = 2, 0.5  # more measurements of each side, if both take less than so many seconds

# A slow peer serves several races. Where its result is not needed, it does not run again.
_measured = {}


class Heat(NamedTuple):
    race: Race
    corpus: Corpus
    size: int
    peer: Peer
    megabytes: float
    ours: Measure
    theirs: Measure
    differs: bool
    note: str

    @property
    def ratio(self):
        return self.theirs.seconds / self.ours.seconds

    def __str__(self):
        documents = self.corpus if self.size == ALL else f"{self.size} of {self.corpus.name}"
        return f"{self.race.name}, {documents}, against {self.peer.name}"


def run(race, corpus, corpora):
    heats = []
    for size in race.sizes:
        with tempfile.TemporaryDirectory() as folder:
            sample = race.setup(cut(corpus, size, corpora, Path(folder)))
            ours = race.ours.measure(sample, runs=2)  # the first may compile
            heats += [_heat(race, corpus, size, peer, sample, ours) for peer in race.peers]
    return heats


def _heat(race, corpus, size, peer, sample, ours):
    weighed = size == ALL and corpus in peer.weighed
    key = peer.side, corpus, size, race.setup, weighed
    if key in _measured and not (peer.agree or peer.note):
        theirs = _measured[key]
    else:
        theirs = peer.side.measure(sample, runs=1 if size == ALL else 2)
        if weighed:
            theirs = _with_process_peak(theirs, peer.side, sample)
    # The machine's speed drifts, so two quick sides take turns.
    for _ in range(TURNS if max(ours.seconds, theirs.seconds) < QUICK else 0):
        ours, theirs = _again(ours, race.ours, sample), _again(theirs, peer.side, sample)
    if weighed:
        ours = _with_process_peak(ours, race.ours, sample)

    differs = bool(peer.agree) and not peer.agree(ours.result, theirs.result)
    note = peer.note(ours.result, theirs.result, sample) if peer.note and size == ALL else ""
    ours, theirs = ours._replace(result=None), theirs._replace(result=None)
    _measured[key] = theirs
    return Heat(race, corpus, size, peer, sample.megabytes, ours, theirs, differs, note)


def _again(measure, side, sample):
    return measure._replace(seconds=min(measure.seconds, side.measure(sample, runs=1).seconds))


def _with_process_peak(measure, side, sample):
    return measure._replace(peak=side.process_peak(sample), whole_process=True)
