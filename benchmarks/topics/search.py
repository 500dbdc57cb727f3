"""The exact top 10: from strings, for the product alone, and as commands."""

import csv
import json
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from benchmarks.corpora import ALL, CORPUS_FILE, NEWS, REVIEWS, Corpus, Sample, read_texts
from benchmarks.harness.race import Peer, Race
from benchmarks.harness.sides import Call, Prepared, Process
from benchmarks.ours import SPLIT, WORDS, Chain, Command
from benchmarks.peers import search as peers
from reprkit.search import Ranker

NAMES = Corpus("names-left", suffix=".txt.gz")
ABSTRACTS = Corpus("nfcorpus/corpus", suffix=".jsonl")
QUERY = "'the price of a new hard disk'"


@dataclass(frozen=True)
class Queried(Sample):
    queries: list[str] = field(default_factory=list)


def asking(file=None):
    """The queries in a file of the corpora, or else the first words of some 5,000 documents."""

    def setup(sample):
        if file and sample.corpora:
            queries = read_texts(sample.corpora / file)[: len(sample.texts)]
        else:
            spread = sample.texts[:: len(sample.texts) // 5000 or 1]
            queries = [" ".join(text.split()[:8]) for text in spread]
        return Queried(**vars(sample), queries=queries)

    return setup


class Matching(Chain):
    """Fits, indexes and searches."""

    def encode(self, sample):
        return self.pipeline(sample).index(sample.texts).search(sample.queries, peers.TOP)


class Querying(Chain):
    """Times only the search, from the queries' strings."""

    def ready(self, sample):
        index = self.pipeline(sample).index(sample.texts)
        return lambda sample: index.search(sample.queries, peers.TOP)


def same_scores(ours, theirs):
    """The peers break ties in their own way, so the scores are compared and not the rows."""
    scores = ours[1]
    theirs = theirs.data if sparse.issparse(theirs) else theirs[theirs > 0]
    return (scores > 0).sum() == len(theirs) and np.allclose(scores[scores > 0], theirs, 1e-4)


def same_column(name):
    def numbers(file):
        rows = csv.DictReader(file.read_text("utf-8").splitlines(keepends=True))
        return sorted(float(row[name]) for row in rows if row[name])

    def agree(ours, theirs):
        mine, other = numbers(ours.folder / "ours.csv"), numbers(theirs.folder / "theirs.csv")
        return len(mine) == len(other) and np.allclose(mine, other, 1e-4 * (name == "score"))

    return agree


def names(sample):
    fitted = peers.vectorizer(characters=True)
    documents = fitted.fit_transform(sample.texts)
    return fitted.transform(sample.queries), documents


def itself(sample):
    return [peers.vectorizer().fit_transform(sample.texts)] * 2


def product(name, matrices, corpus, **options):
    def ready(sample):
        queries, documents = matrices(sample)
        return lambda _: Ranker(documents, scorings=["product"]).top(queries, peers.TOP)

    peer = Peer("sp_matmul_rs", Prepared(peers.product(matrices)), same_scores)
    return Race(f"the product alone, {name}", Prepared(ready), [peer], [corpus], [ALL], **options)


def bm25(name, corpus, setup):
    peer = Peer("bm25s with numba", Prepared(peers.bm25), same_scores)
    ours = Querying(*WORDS, "count", "bm25")
    return Race(f"BM25, {name}", ours, [peer], [corpus], [ALL], setup)


def with_files(sample):
    sample.write()
    (sample.folder / "bm25.yaml").write_text(json.dumps({"steps": [*WORDS, "count", "bm25"]}))
    return sample


def command(line, library, script, column):
    peer = Peer(library, Process(f"-m benchmarks.peers.search {script}"), same_column(column))
    ours = Command(f"{line} -o ours.csv")
    return Race(ours.name, ours, [peer], [NEWS], [100, ALL], with_files)


VARIANTS = asking("names-right.txt.gz")
RACES = [
    Race(
        "from strings, names-right",
        Matching("lowercase", SPLIT, {"char_ngrams": {"min": 3, "max": 3}}, "count", "tfidf"),
        [Peer("scikit-learn and sp_matmul_rs", Call(peers.match_names), same_scores)],
        [NAMES],
        [100, ALL],
        VARIANTS,
    ),
    product("names-right", names, NAMES, setup=VARIANTS),
    product("in itself", itself, NEWS),
    bm25("its queries", ABSTRACTS, asking("nfcorpus/queries.jsonl")),
    bm25("queries of eight words", REVIEWS, asking()),
    command(f"search {CORPUS_FILE} {QUERY} -c bm25.yaml", "bm25s", f"search {QUERY}", "score"),
    command(f"duplicates {CORPUS_FILE} -c sklearn-tfidf", "sp_matmul_rs", "duplicates", "id"),
]
