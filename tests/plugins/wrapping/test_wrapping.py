"""Other people's code scores what it scores in a plain loop, and saves without pickle."""

import io
import json
import random
import sys
import zipfile

import numpy as np
import pytest
import skops.io
from sklearn.base import clone
from sklearn.decomposition import NMF
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC

from reprkit import (
    ConfigError,
    InputError,
    Matrix,
    ModelError,
    Pipeline,
    Step,
    Tokens,
    compare,
    load,
)
from reprkit.estimators import load_estimator

pytestmark = pytest.mark.filterwarnings("ignore:Maximum number of iterations")

RNG = random.Random(0)
LABELS = ["art", "law", "sea"] * 40
TEXTS = [
    " ".join(f"{y if RNG.random() < 0.35 else 'w'}{RNG.randrange(20)}" for _ in range(12))
    for y in LABELS
]
TOPICS = {"sklearn": {"class": "sklearn.decomposition.NMF", "n_components": 4, "max_iter": 999}}
FOREST = RandomForestClassifier(n_estimators=10, random_state=3)


def plain_loop(result, model):
    texts, labels = np.array(TEXTS), np.array(LABELS)
    folds = [tuple(map(result.plan.rows, fold)) for fold in result.plan.folds]
    return [clone(model).fit(texts[a], labels[a]).score(texts[b], labels[b]) for a, b in folds]


def dense(X):
    return X.toarray()


@pytest.mark.parametrize(
    ("ours", "theirs", "classifier"),
    [
        (
            {"steps": ["count", TOPICS]},
            [CountVectorizer(), NMF(4, max_iter=999, random_state=0)],
            SVC(),
        ),
        ("sklearn-tfidf", [TfidfVectorizer()], FOREST),
        (TfidfVectorizer(ngram_range=(1, 2)), [TfidfVectorizer(ngram_range=(1, 2))], FOREST),
        (
            {"steps": ["count", SelectKBest(chi2, k=9)]},
            [CountVectorizer(), SelectKBest(chi2, k=9)],
            SVC(),
        ),
        ("count", [CountVectorizer(), FunctionTransformer(dense)], GaussianNB()),
    ],
)
def test_scores_equal_a_plain_loop(ours, theirs, classifier):
    task = {"classification": {"classifier": classifier}}
    result = compare(TEXTS, ours, labels=LABELS, task=task, folds=3)
    expected = plain_loop(result, make_pipeline(*theirs, classifier))
    assert result.entries[0].samples["accuracy"].tolist() == pytest.approx(expected)


def test_a_grid_is_tuned_and_the_winner_saved_with_its_insights(tmp_path):
    forest = {"class": "sklearn.ensemble.RandomForestClassifier", "n_estimators": 10}
    task = {"classification": {"classifier": forest, "grid": {"min_samples_leaf": [50, 1]}}}
    result = compare(TEXTS, {"steps": ["tfidf", TOPICS]}, labels=LABELS, task=task, output=tmp_path)
    assert result.entries[0].setting == "min_samples_leaf=1"
    assert "nmf0 (" in (tmp_path / "report.html").read_text("utf-8")
    for model in (
        load(tmp_path / "winner.reprkit"),
        Pipeline(tmp_path / "winner.yaml").fit(
            np.take(TEXTS, rows := result.plan.final_rows), np.take(LABELS, rows)
        ),
    ):
        assert model.predict(TEXTS).tolist() == result.winner.predict(TEXTS).tolist()
        assert model.predict_proba(TEXTS).sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize(
    ("task", "labels"),
    [
        (
            {"regression": {"regressor": RandomForestRegressor(10)}},
            [t.count("art") + 0.5 for t in TEXTS],
        ),
        (
            {"multilabel": {"classifier": LogisticRegression()}},
            [[y, "x"][: len(t) % 2 + 1] for t, y in zip(TEXTS, LABELS, strict=True)],
        ),
    ],
)
def test_an_estimator_serves_any_target(task, labels):
    result = compare(TEXTS, "count", labels=labels, task=task, folds=3)
    assert result.entries[0].cv[result.metric].mean > 0.6
    assert len(result.winner.predict(TEXTS)) == len(TEXTS)


def test_a_chain_takes_objects_and_saves_those_of_scikit_learn(tmp_path):
    steps = [make_pipeline(TfidfVectorizer(ngram_range=(1, 2)), NMF(3)), FOREST]
    Pipeline({"steps": steps}).fit(TEXTS, LABELS).save(tmp_path / "model")
    theirs = make_pipeline(TfidfVectorizer(ngram_range=(1, 2)), NMF(3, random_state=0))
    expected = theirs.fit(TEXTS).transform(TEXTS)
    assert load(tmp_path / "model").transform(TEXTS) == pytest.approx(expected)


class Encoder:
    def __init__(self, words):
        self.words = words

    def encode(self, texts):
        return np.array([[text.count(word) for word in self.words] for text in texts])

    def __repr__(self):
        return "Encoder"


def test_functions_are_told_apart_and_one_that_wins_is_not_saved(tmp_path):
    functions = [Encoder(["w1"]).encode, Encoder(["art", "law", "sea"]).encode]
    result = compare(TEXTS, functions, labels=LABELS, output=tmp_path)
    assert result.verdict.startswith("encode#2 wins")
    assert "The winner is not saved. Step 'function' cannot be saved" in result.notes[-1]
    assert (tmp_path / "report.html").exists()


def test_doc2vec_joins_a_comparison(gensim):
    class Doc2Vec(Step):
        def learn(self, tokens: Tokens):
            tagged = [gensim.models.doc2vec.TaggedDocument(d, [n]) for n, d in enumerate(tokens)]
            self.model_ = gensim.models.Doc2Vec(tagged, vector_size=8, epochs=40, workers=1)

        def transform(self, tokens: Tokens) -> Matrix:
            return Matrix.of([self.model_.infer_vector(words) for words in tokens])

    result = compare(TEXTS, [Doc2Vec(), "count"], labels=LABELS, folds=2)
    assert [entry.costs["features"] for entry in result.entries if entry.name == "Doc2Vec"] == [8]


def test_code_from_elsewhere_is_not_saved(tmp_path):
    class Own:
        def fit(self, X):
            return self

        def transform(self, X):
            return X

    for transformer, cause in (
        (Own(), "outside scikit-learn"),
        (FunctionTransformer(dense), "'transformer'"),
    ):
        with pytest.raises(ModelError, match=f"cannot be saved.*{cause}"):
            Pipeline({"steps": ["count", transformer]}).fit(TEXTS).save(tmp_path / "model")


def test_a_model_that_names_other_code_is_refused_without_importing_it(tmp_path):
    Pipeline({"steps": ["count", TOPICS]}).fit(TEXTS).save(tmp_path / "model")
    with zipfile.ZipFile(tmp_path / "model") as old, zipfile.ZipFile(tmp_path / "odd", "w") as new:
        for name in old.namelist():
            new.writestr(
                name, old.read(name).replace(b'"sklearn.decomposition.NMF"', b'"this.NMF"')
            )
    with pytest.raises(ModelError, match="outside scikit-learn"):
        load(tmp_path / "odd")
    assert "this" not in sys.modules


@pytest.mark.parametrize("module", ["json", "sklearn.datasets._openml"])
def test_a_saved_estimator_may_hold_no_other_function(module):
    content, changed = skops.io.dumps(FunctionTransformer(json.dumps)), io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(changed, "w") as new:
        schema = old.read("schema.json").replace(b'"json"', json.dumps(module).encode())
        new.writestr("schema.json", schema.replace(b'"dumps"', b'"urlopen"'))
    with pytest.raises(TypeError, match="outside scikit-learn"):
        load_estimator(changed.getvalue())


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ({"class": "sklearn.decomposition.NFM"}, "no estimator 'NFM'"),
        ({"class": "sklearn.decomposition.NMF", "n_component": 3}, "Did you mean 'n_components'"),
        ({"class": "sklearn.svm.SVC"}, "no method transform"),
    ],
)
def test_a_mistake_shows_when_the_config_is_read(step, message):
    with pytest.raises(ConfigError, match=message):
        Pipeline({"steps": ["count", {"sklearn": step}]})


def test_a_transformer_of_numbers_is_not_given_texts():
    with pytest.raises(InputError, match="NMF takes a matrix"):
        Pipeline({"steps": [TOPICS]}).fit(TEXTS)
