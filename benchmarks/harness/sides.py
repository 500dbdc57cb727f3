"""The kinds of thing that can run in a race, and how each is measured."""

import gc
import pickle
import shlex
import time
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.harness.memory import reset_peak, resident_peak
from benchmarks.harness.process import run_python

# Runs are repeated until they have taken this many seconds.
SMALL_BUDGET, LARGE_BUDGET, PROCESS_BUDGET = 0.02, 0.6, 2
MOST_RUNS = 200


class Measure(NamedTuple):
    seconds: float
    peak: float | None = None  # in MB
    whole_process: bool = False  # or else `peak` is only the rise during a call
    result: Any = None


class Side(ABC):
    @abstractmethod
    def measure(self, sample, runs) -> Measure:
        """The best time of at least so many runs."""


class Call(Side):
    """A function of the sample. What it constructs is timed, and its caches start empty."""

    def __init__(self, function):
        self.function = function

    def ready(self, sample):
        return self.function

    def result(self, sample):
        return self.ready(sample)(sample)

    def measure(self, sample, runs):
        function, times = self.ready(sample), []
        size = sum(map(len, sample.texts))
        budget = LARGE_BUDGET if size > 2_000_000 else SMALL_BUDGET * (1 + size / 100_000)
        # The first of several runs may import or compile, so it is not charged to the budget.
        while len(times) < runs or (sum(times[runs - 1 :]) < budget and len(times) < MOST_RUNS):
            result, fresh = None, sample.afresh()
            weighed = len(times) == runs - 1
            if weighed:
                gc.collect()
                before = reset_peak()
            start = time.perf_counter()
            result = function(fresh)
            times.append(time.perf_counter() - start)
            if weighed:
                rise = resident_peak() - before
        return Measure(min(times), rise, result=result)

    def process_peak(self, sample):
        """The peak of a new process that reads the texts and does only this."""
        (sample.folder / "side.pickle").write_bytes(pickle.dumps(self))
        line = ["-m", "benchmarks.harness.alone", "side.pickle", sample.write()]
        return run_python(line, sample.folder).peak


class Prepared(Call):
    """A function that first fits or loads a model, untimed, and returns the function to time."""

    def ready(self, sample):
        return self.function(sample)


class Output(NamedTuple):
    printed: str
    folder: Path


class Process(Side):
    """Python with these arguments, from start to exit, in the sample's folder."""

    def __init__(self, arguments):
        self.arguments = shlex.split(arguments)

    def result(self, sample):
        return self.once(sample).result

    def once(self, sample, **environment):
        seconds, peak, printed = run_python(self.arguments, sample.folder, **environment)
        return Measure(seconds, peak, True, Output(printed, sample.folder))

    def measure(self, sample, runs):
        measures = []
        while len(measures) < runs or sum(one.seconds for one in measures) < PROCESS_BUDGET:
            measures.append(self.once(sample))
        return min(measures, key=lambda one: one.seconds)
