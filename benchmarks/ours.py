"""reprkit's side of a race, and the first steps that many races share."""

import reprkit
from benchmarks.harness.sides import Call, Process
from benchmarks.peers.words import STOP_WORDS

SPLIT = {"tokenize": {"rule": "whitespace", "sentences": False}}
WORDS = ["lowercase", {"tokenize": {"rule": "sklearn", "sentences": False}}]
FIRST_SEEN = {"order": "first_seen"}  # as a peer that fills a dict numbers its words
COUNTS = [*WORDS, "count"]
GRAPHS = [*WORDS, "graph_of_words"]
KEYWORDS = [*WORDS, {"graph_of_words": {"directed": False}}, "keywords"]


class Chain(Call):
    """Makes a pipeline and calls `fit_transform`. A step may be a function of the sample."""

    def __init__(self, *steps):
        super().__init__(self.encode)
        self.steps = steps

    def config(self, sample):
        return {"steps": [step(sample) if callable(step) else step for step in self.steps]}

    def pipeline(self, sample):
        return reprkit.Pipeline(self.config(sample))

    def encode(self, sample):
        pipeline = self.pipeline(sample)
        labels = sample.labels if pipeline.graph.needs_labels else None
        return pipeline.fit_transform(sample.texts, labels)


class Fitted(Chain):
    """Times only `transform`, of a pipeline that was fitted on the sample."""

    def ready(self, sample):
        pipeline = self.pipeline(sample).fit(sample.texts)
        return lambda sample: pipeline.transform(sample.texts)


class Command(Process):
    def __init__(self, line):
        super().__init__(f"-m reprkit {line}")
        self.name = line.split()[0]


def in_its_language(step):
    return lambda sample: {step: {"language": sample.language}}


def stop_words(sample):
    return {"stopwords": {"words": sorted(STOP_WORDS[sample.language])}}
