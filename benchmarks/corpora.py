"""The corpora, read the same plain way for every side, and the samples that are cut from them."""

import dataclasses
import functools
import gzip
import json
import pickle
import statistics
import sys
from pathlib import Path
from typing import NamedTuple

CORPUS_FILE = "corpus.jsonl.gz"
ALL = sys.maxsize
SIZES = (1, 100, ALL)
LABELLED_SIZES = (2, 100, ALL)  # to learn from labels takes two classes


class Corpus(NamedTuple):
    name: str
    language: str = "en"
    limit: int = ALL  # the most documents, for work that is slow on either side
    suffix: str = ".jsonl.gz"

    def __str__(self):
        return self.name if self.limit == ALL else f"{self.limit:,} of {self.name}"

    def file(self, corpora):
        return corpora / f"{self.name}{self.suffix}"


NEWS, REVIEWS, REUTERS = Corpus("20ng"), Corpus("imdb"), Corpus("r52")
MESSAGES = Corpus("sms-spam")
RUSSIAN, HINDI = Corpus("ru-tweets", "ru"), Corpus("sib200-hin", "hi")
CHINESE, FRENCH = Corpus("zh-hotel", "zh"), Corpus("fr-news", "fr")

ENGLISH = (NEWS, MESSAGES)  # long texts, and short ones
SPACED = (*ENGLISH, RUSSIAN, HINDI)
LANGUAGES = (*SPACED, CHINESE)


@dataclasses.dataclass(frozen=True)
class Sample:
    """What every side of a race is given."""

    texts: list[str]
    labels: list | None = None
    splits: list | None = None
    language: str = "en"
    folder: Path | None = None  # an empty one, for the files of this race
    corpora: Path | None = None

    @property
    def megabytes(self):
        return sum(len(text.encode()) for text in self.texts) / 1e6

    def with_texts(self, texts):
        return dataclasses.replace(self, texts=texts)

    def afresh(self):
        """A string keeps its hash and its UTF-8 once asked for them, so each run gets new ones."""
        return self.with_texts(pickle.loads(pickle.dumps(self.texts)))

    def write(self):
        """Save the documents in the sample's folder, for a process to read."""
        file = self.folder / CORPUS_FILE
        columns = {"text": self.texts, "label": self.labels, "split": self.splits}
        columns = {key: values for key, values in columns.items() if values}
        with gzip.open(file, "wt", compresslevel=1, encoding="utf-8") as lines:
            for values in zip(*columns.values(), strict=True):
                row = dict(zip(columns, values, strict=True))
                print(json.dumps(row, ensure_ascii=False), file=lines)
        return file


def read_rows(file):
    """From JSON Lines, or from a text on each line."""
    parse = (lambda line: {"text": line.decode().rstrip()}) if ".txt." in str(file) else json.loads
    with gzip.open(file) if str(file).endswith(".gz") else Path(file).open("rb") as lines:
        yield from map(parse, lines)


def read_texts(file):
    return [row["text"] for row in read_rows(file)]


def cut(corpus, size, corpora, folder):
    rows = _choose(_all_rows(corpus.file(corpora)), min(size, corpus.limit))
    texts, labels, splits = ([row.get(key) for row in rows] for key in ("text", "label", "split"))
    return Sample(texts, labels, splits if any(splits) else None, corpus.language, folder, corpora)


@functools.cache
def _all_rows(file):
    return list(read_rows(file))


def _choose(rows, size):
    """A few documents are of the usual length and of different classes. More are spread evenly."""
    if size >= len(rows):
        return rows
    if size >= 100:
        return [rows[len(rows) * at // size] for at in range(size)]
    usual = statistics.median(len(row["text"]) for row in rows)
    by_label = {}
    for row in sorted(rows, key=lambda row: abs(len(row["text"]) - usual)):
        by_label.setdefault(row.get("label"), row)
    return list(by_label.values())[:size]
