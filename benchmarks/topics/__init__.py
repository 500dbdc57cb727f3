"""Each topic is a module with a list of `RACES`, and perhaps `print_tables(corpora)` for more."""

import importlib

TOPICS = [
    "vectorizers",
    "weightings",
    "reading",
    "commands",
    "graphs",
    "compare",
    "predict",
    "search",
    "keyphrases",
    "embeddings",
    "encoders",
    "scale",
]


def load(topic):
    return importlib.import_module(f"benchmarks.topics.{topic}")
