"""The peers of the races do the same work. Nothing here is timed."""

import importlib.util
import random
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from benchmarks.corpora import ALL, NEWS, Sample
from benchmarks.harness import agreement, report, runner
from benchmarks.harness.race import Peer, Race
from benchmarks.harness.sides import Measure, Side
from benchmarks.topics import TOPICS, load

RACES = {topic: load(topic).RACES for topic in TOPICS}
# These need a download, a corpus or a cluster.
LEFT_OUT = ("transformer", "elmo", "sklearn-tfidf, transform", "count of scikit-learn's words")


@pytest.fixture
def sample(tmp_path):
    rng = random.Random(0)
    words = ["".join(rng.choices("abcdeéABC", k=rng.randint(1, 7))) for _ in range(300)]
    words[:6] = "the", "of", "Running", "can't", "42", "мир"
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    labels = ["food", "travel", "sport"] * 20
    texts = [
        " ".join([label, *rng.choices(words, weights, k=rng.randint(3, 30))]) + "."
        for label in labels
    ]
    return Sample(texts, labels, folder=tmp_path)


def agreeing_races():
    for topic, races in RACES.items():
        for race in races:
            if any(peer.agree for peer in race.peers) and not race.name.startswith(LEFT_OUT):
                yield pytest.param(race, id=f"{topic}: {race.name}")


@pytest.mark.parametrize("race", list(agreeing_races()))
def test_the_peers_agree(race, sample):
    peers = [peer for peer in race.peers if peer.agree]
    if any("gensim" in peer.name for peer in peers) and not importlib.util.find_spec("gensim"):
        pytest.skip("needs gensim")
    if race.sizes == [1]:
        sample = replace(sample, texts=sample.texts[:1], labels=sample.labels[:1])
    sample = race.setup(sample)
    ours = race.ours.result(sample)
    for peer in peers:
        assert peer.agree(ours, peer.side.result(sample)), peer.name


def test_different_results_do_not_agree():
    X = sparse.csr_matrix(np.arange(6.0).reshape(2, 3))
    assert agreement.same_columns(X, X[:, ::-1])
    assert not agreement.same_columns(X, X[::-1])
    assert not agreement.same_matrix(X, X[:, ::-1])
    assert not agreement.same_matrix(X, X[:, :2])
    assert not agreement.same_items(["a"], ["a", "b"])


class Fixed(Side):
    def __init__(self, seconds, result):
        self.measured = Measure(seconds, 1, result=result)

    def measure(self, sample, runs):
        return self.measured


def test_a_ratio_and_a_difference_are_printed(sample, capsys):
    sample.write().rename(NEWS.file(sample.folder))
    peer = Peer("a peer", Fixed(3, ["b"]), agreement.same_items)
    race = Race("work", Fixed(1, ["a"]), [peer], sizes=[1, ALL])
    report.print_row(runner.run(race, NEWS, sample.folder))
    printed = capsys.readouterr().out
    assert printed.startswith("| work | 20ng | a peer | 3.0x |  | 3.0x | 1.0 s |")
    assert "**differs** on all" in printed
