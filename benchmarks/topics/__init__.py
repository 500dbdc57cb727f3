"""Each topic is a module with a list of `RACES`, and perhaps `print_tables(corpora)` for more."""

import importlib

TOPICS = [
    "vectorizers",
    "steps",
    "weightings",
    "reading",
    "commands",
    "graphs",
    "compare",
    "predict",
    "search",
    "embeddings",
    "scale",
]


def load(topic):
    return importlib.import_module(f"benchmarks.topics.{topic}")
