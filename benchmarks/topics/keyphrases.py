"""Key phrases beside YAKE's, in speed and against the phrases that indexers chose."""

import re

import numpy as np
import Stemmer

import reprkit
from benchmarks.corpora import Corpus, read_rows
from benchmarks.harness.race import Peer, Race
from benchmarks.harness.report import print_cells
from benchmarks.harness.sides import Call
from benchmarks.ours import Chain

ABSTRACTS = Corpus("hulth2003")
STEPS = reprkit.Pipeline("keyphrases").resolved_config()["steps"]


def our_phrases(texts):
    return reprkit.Pipeline("keyphrases").transform(texts)


def yakes_phrases(texts):
    import yake

    extractor = yake.KeywordExtractor(lan="en", n=3, top=10)
    return [[phrase for phrase, _ in extractor.extract_keywords(text)] for text in texts]


# The two choose different phrases, which the table below scores.
YAKE = Peer("YAKE", Call(lambda sample: yakes_phrases(sample.texts)), None)
RACES = [Race("keyphrases", Chain(*STEPS), [YAKE], [ABSTRACTS])]


def stemmed(phrases):
    stemmer = Stemmer.Stemmer("porter")
    return {tuple(stemmer.stemWords(re.findall(r"\w+", phrase.lower()))) for phrase in phrases}


def print_tables(corpora):
    """The mean over the test abstracts of the F1 of the top 10, compared as stems."""
    rows = [row for row in read_rows(ABSTRACTS.file(corpora)) if row["split"] == "test"]
    gold = [stemmed(row["keywords"]) for row in rows]
    print("\n| Key phrases, hulth2003 | F1 of the top 10 |\n|---|--:|")
    for name, extract in {"keyphrases": our_phrases, "YAKE": yakes_phrases}.items():
        pairs = zip(map(stemmed, extract([row["text"] for row in rows])), gold, strict=True)
        scores = [2 * len(found & right) / (len(found) + len(right)) for found, right in pairs]
        print_cells(name, f"{100 * np.mean(scores):.1f}")
