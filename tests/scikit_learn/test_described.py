import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import BernoulliNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from reprkit import ConfigError, Pipeline, compare, load
from reprkit.estimators import built, described

TEXTS = [f"{'a late goal' if row % 2 else 'the class is out'} n{row}" for row in range(20)]
LABELS = ["school", "sport"] * 10


def test_an_estimator_from_elsewhere_gets_the_seed_unless_it_has_one():
    class Forest(RandomForestClassifier):
        pass

    assert [built(described(Forest(random_state=s)), 7).random_state for s in (None, 1)] == [7, 1]


def test_a_nested_parameter_reaches_its_estimator():
    description = described(make_pipeline(LogisticRegression()))
    assert built(description | {"logisticregression__C": 10}, 0)[0].C == 10


def test_a_vocabulary_may_hold_the_words_that_describe():
    vocabulary = {"class": 0, "function": 1, "dtype": 2}
    assert built(described(CountVectorizer(vocabulary=vocabulary)), 0).vocabulary == vocabulary


def test_only_a_function_that_scores_can_be_named():
    with pytest.raises(ConfigError, match="functions that score"):
        built(described(SelectKBest()) | {"score_func": {"function": "math.sqrt"}}, 0)


def test_functions_dtypes_and_sparse_state_are_saved(tmp_path):
    pytest.importorskip("skops")
    steps = [TfidfVectorizer(dtype=np.float32), SelectKBest(chi2, k=5)]
    pipeline = Pipeline({"steps": [*steps, {"classifier": {"model": SVC()}}]}).fit(TEXTS, LABELS)
    pipeline.save(tmp_path / "m.reprkit")
    assert list(load(tmp_path / "m.reprkit").predict(TEXTS)) == LABELS


@pytest.mark.parametrize("classifier", [LogisticRegression(), BernoulliNB()])
def test_a_multilabel_task_may_have_one_class(classifier):
    labels, task = [[], ["sport"]] * 10, {"multilabel": {"classifier": classifier}}
    winner = compare(TEXTS, "tfidf", labels=labels, task=task, folds=2).winner
    assert list(map(list, winner.predict(TEXTS))) == labels
