import itertools
import random
import threading
from collections import Counter
from typing import ClassVar

import numpy as np
import pytest

from reprkit import Matrix, Step, Tokens, registry
from reprkit.testing import ConformanceError, check_step

BUILT_IN = [name for name in registry().steps if registry().steps.origin(name).package == "reprkit"]
TESTED_ELSEWHERE = {"transformer", "spacy", "elmo", "column", "function"}
PARAMETERS = {
    "replace": {"pattern": "[aeiou]"},
    "vectors": {"path": "words.vec"},
    "search": {"scoring": "sum"},
    "sklearn": {"class": "sklearn.preprocessing.MaxAbsScaler"},
}
BEFORE = {"pool": ["one_hot"], "sklearn": ["count"]}


@pytest.mark.parametrize("name", sorted(set(BUILT_IN) - TESTED_ELSEWHERE))
def test_every_built_in_conforms(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "words.vec").write_text("3 2\nthe 1 0\ncat 0.5 2\nbank -1 3\n")
    labels = [row % 3 for row in range(30)]
    check_step({name: PARAMETERS.get(name)}, before=BEFORE.get(name, ()), labels=labels)


@pytest.mark.parametrize(
    "entry",
    [
        {"char_ngrams": {"pad": False}},
        {"stopwords": {"exact": True}},
        {"strip_accents": {"rule": "ascii"}},
    ],
)
def test_options_conform(entry):
    check_step(entry)


class Sound(Step):
    def tally(self, tokens: Tokens):
        return Counter(word for document in tokens for word in document)

    def learn(self, counts):
        self.counts_ = counts

    def score(self, document):
        return sum(self.counts_[word] for word in document)

    def transform(self, tokens: Tokens) -> Matrix:
        return Matrix.of([[self.score(document)] for document in tokens], ["score"])


class PrunesInTally(Sound):
    def tally(self, tokens):
        return Counter(dict(super().tally(tokens).most_common(3)))


class ScalesByBatch(Sound):
    def transform(self, tokens: Tokens) -> Matrix:
        matrix = super().transform(tokens)
        return matrix.with_data(matrix.data / matrix.data.max(initial=1))


class KeepsAnObject(Sound):
    def learn(self, counts):
        self.counts_, self.extra_ = counts, object()


class KeepsALock(Sound):
    def check(self):
        self.lock = threading.Lock()


class FailsOnUnseen(Sound):
    def learn(self, counts):
        self.counts_ = dict(counts)


class FailsOnNoTokens(Sound):
    def transform(self, tokens: Tokens) -> Matrix:
        tokens.ids.max()
        return super().transform(tokens)


class Noisy(Sound):
    def score(self, document):
        return random.random()


class Hashes(Sound):
    def score(self, document):
        return sum(hash(word) % 100 for word in document)


class LearnsInTransform(Sound):
    def score(self, document):
        self.counts_["transformed"] += 1
        return 0


class Unseeded(Sound):
    fits: ClassVar = itertools.count()

    def learn(self, counts):
        self.counts_ = counts + Counter(the=next(self.fits))


class ChangesItsInput(Step):
    def transform(self, matrix: Matrix) -> Matrix:
        matrix.data *= 2
        return matrix


class ChangesItsInputInTally(Sound):
    def tally(self, tokens):
        tokens.ids[:] = 0
        return super().tally(tokens)


class GivesNan(Step):
    def transform(self, matrix: Matrix) -> Matrix:
        return matrix.with_data(matrix.data * np.nan)


class NamesByBatch(Step):
    def transform(self, tokens: Tokens) -> Matrix:
        return Matrix.from_dicts(map(Counter, tokens), tokens.types)


def test_a_sound_step_passes_unregistered():
    check_step(Sound)
    check_step(Sound(), before=["lowercase"], texts=["a b", "b"])


@pytest.mark.parametrize(
    ("step", "rule"),
    [
        (PrunesInTally, "sharded fit"),
        (ScalesByBatch, "depend on its batch"),
        (NamesByBatch, "different feature names for different batches"),
        (KeepsAnObject, "saving changes nothing: its state holds"),
        (KeepsALock, "another process"),
        (FailsOnUnseen, "unseen input"),
        (FailsOnNoTokens, "empty texts"),
        (Noisy, "not random"),
        (Hashes, "another process, where hash"),
        (LearnsInTransform, "state unchanged"),
        (Unseeded, "fitting again"),
        (ChangesItsInput, "transform changed its input"),
        (ChangesItsInputInTally, "fitting changed its input"),
        (GivesNan, "NaN"),
    ],
)
def test_a_faulty_step_fails(step, rule):
    with pytest.raises(ConformanceError, match=f"'{step.__name__}' breaks .*{rule}"):
        check_step(step)
