import pickle
import random

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.model_selection import GridSearchCV, cross_val_score
from threadpoolctl import threadpool_info

import reprkit
from reprkit import ConfigError, InputError, Pipeline, ReprkitError
from reprkit.heads import Classifier, MultiLabel, Regressor

RANDOM = random.Random(0)
TOPICS = [("art", "law", "sea")[row % 3] for row in range(120)]
TEXTS = [" ".join([topic, *(f"w{RANDOM.randrange(40)}" for _ in range(6))]) for topic in TOPICS]
NEW = ["sea", "art", "law"]
LABELS = {
    "classifier": TOPICS,
    "multilabel": [[topic] if topic == "sea" else [topic, "land"] for topic in TOPICS],
    "regressor": [{"art": 10, "law": 20.5, "sea": 30}[topic] for topic in TOPICS],
}
EXPECTED = {
    "classifier": ["sea", "art", "law"],
    "multilabel": [["sea"], ["art", "land"], ["land", "law"]],
    "regressor": pytest.approx([30, 10, 20.5], abs=4.5),
}
KINDS = {"classifier": Classifier, "multilabel": MultiLabel, "regressor": Regressor}


def fitted(head="classifier", labels=None, steps=("count",), **parameters):
    labels = LABELS[head] if labels is None else labels
    return Pipeline({"steps": [*steps, {head: parameters}]}).fit(TEXTS, labels)


@pytest.mark.parametrize(("head", "model"), [(h, m) for h, k in KINDS.items() for m in k.models])
def test_every_head_predicts_the_same_once_saved(head, model, tmp_path):
    pipeline = fitted(head, model=model)
    assert pipeline.predict(NEW).tolist() == EXPECTED[head]
    assert len(pipeline.predict([])) == 0
    assert len(pipeline.predict(["", "unseen"])) == 2
    pipeline.save(tmp_path / "model")
    for other in reprkit.load(tmp_path / "model"), pickle.loads(pickle.dumps(pipeline)):
        other.shard_size = 50
        assert other.predict(TEXTS).tolist() == pipeline.predict(TEXTS).tolist()
        if head != "regressor":
            np.testing.assert_array_equal(other.predict_proba(TEXTS), pipeline.predict_proba(TEXTS))


def test_transform_still_gives_the_matrix():
    plain, pipeline = Pipeline("count").fit(TEXTS), fitted()
    assert (pipeline.transform(NEW) != plain.transform(NEW)).nnz == 0
    assert (clone(pipeline).fit_transform(TEXTS, TOPICS) != plain.transform(TEXTS)).nnz == 0
    assert list(pipeline.get_feature_names_out()) == list(plain.get_feature_names_out())


@pytest.mark.parametrize(
    "spelling", [{"art": 10, "law": 2, "sea": -1}, {"art": True, "law": False, "sea": False}]
)
def test_labels_keep_their_type_and_order(spelling):
    pipeline = fitted(labels=pd.Series(TOPICS).map(spelling))
    assert pipeline.classes_.tolist() == sorted(set(spelling.values()))
    assert pipeline.predict(NEW).dtype == np.array([spelling["art"]]).dtype
    chances = pipeline.predict_proba(NEW)
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    likeliest = pipeline.classes_[chances.argmax(axis=1)].tolist()
    assert (
        likeliest == pipeline.predict(NEW).tolist() == [spelling[t] for t in ("sea", "art", "law")]
    )


def test_an_indicator_matrix_comes_back_as_one(tmp_path):
    marks = np.array([[t == "art", False, t != "sea"] for t in TOPICS], int)
    fitted("multilabel", marks).save(tmp_path / "model")
    pipeline = reprkit.load(tmp_path / "model")
    assert pipeline.predict(NEW).tolist() == [[0, 0, 0], [1, 0, 1], [0, 0, 1]]
    assert ((pipeline.decision_function(NEW) > 0) == pipeline.predict(NEW)).all()
    assert pipeline.predict_proba(NEW).shape == (3, len(pipeline.classes_)) == (3, 3)
    assert pipeline.score(TEXTS, marks) == 1


def test_unlabelled_documents_teach_only_the_steps():
    pipeline = Pipeline({"steps": ["count", "classifier"]})
    pipeline.fit([*TEXTS, "novel", "newer"], [*TOPICS, None, float("nan")])
    assert pipeline.classes_.tolist() == ["art", "law", "sea"]
    assert "novel" in pipeline.get_feature_names_out()


@pytest.mark.parametrize("head", KINDS)
@pytest.mark.parametrize("size", [1, 2, 4])
def test_a_handful_of_documents_is_enough(head, size):
    pipeline = Pipeline({"steps": ["tfidf", head]}).fit(TEXTS[:size], LABELS[head][:size])
    assert len(pipeline.predict(NEW)) == 3


@pytest.mark.parametrize("copies", [1, 3])
def test_neither_supervised_steps_nor_copies_make_it_sure_of_noise(copies):
    texts = [" ".join(f"w{RANDOM.randrange(3000)}" for _ in range(30)) for _ in range(600)]
    labels = [RANDOM.choice("ab") for _ in range(300)]
    pipeline = Pipeline({"steps": ["count", "nb_ratio", "normalize", "classifier"]})
    pipeline.fit(texts[:300] * copies, labels * copies)
    assert pipeline.predict_proba(texts[300:]).max(axis=1).mean() < 0.6


def test_a_branch_in_large_units_does_not_drown_the_others():
    def margins(weight):
        branches = {"words": ["tfidf"], "topics": ["count", {"svd": {"dim": 3}}]}
        scaled = {name: {"steps": steps, "weight": weight} for name, steps in branches.items()}
        return fitted(steps=[{"union": scaled}], setting=1).decision_function(NEW)

    np.testing.assert_allclose(margins(1), margins(1000), atol=1e-3)


def test_scikit_learn_takes_it_for_a_predictor():
    classifier, regressor = (Pipeline({"steps": ["count", h]}) for h in ("classifier", "regressor"))
    assert is_classifier(classifier)
    assert is_regressor(regressor)
    assert not hasattr(regressor, "predict_proba")
    assert not hasattr(classifier, "classes_")
    assert cross_val_score(regressor, TEXTS, LABELS["regressor"], cv=2).min() > 0.9
    assert cross_val_score(classifier, TEXTS, TOPICS, cv=2, scoring="roc_auc_ovr").min() == 1
    search = GridSearchCV(classifier, {"classifier__setting": [0.1, 1]}, cv=2).fit(TEXTS, TOPICS)
    assert search.predict(NEW).tolist() == EXPECTED["classifier"]


def test_mistakes_are_named():
    with pytest.raises(ReprkitError, match="no head"):
        Pipeline("count").fit(TEXTS).predict(NEW)
    assert not hasattr(Pipeline("count"), "predict")
    with pytest.raises(ConfigError, match="must be the last"):
        Pipeline({"steps": ["count", "classifier", "normalize"]})
    pipeline = Pipeline({"steps": ["hashing", "regressor"]})
    with pytest.raises(ReprkitError, match="not fitted"):
        pipeline.predict(NEW)
    with pytest.raises(InputError, match="there are none"):
        pipeline.fit(TEXTS)
    with pytest.raises(InputError, match="'art' is not a number"):
        pipeline.fit(TEXTS, TOPICS)
    with pytest.raises(ReprkitError, match="Use fit"):
        pipeline.partial_fit(TEXTS, LABELS["regressor"])


@pytest.mark.parametrize("steps", [["tfidf"], ["char_ngrams", "hashing"], ["count", "svd"]])
def test_explain_names_the_word_that_decided(steps):
    explanation = fitted(steps=["lowercase", *steps]).explain("w1 w2, Sea! w3")
    assert explanation.prediction.label == "sea"
    assert next(iter(explanation.prediction.words["sea"])) == "sea"
    assert "for sea" in repr(explanation)
    assert "for sea" in explanation._repr_html_()


def test_a_words_effect_is_what_the_prediction_loses_without_it():
    pipeline = fitted("regressor", steps=["tfidf"])
    whole, without = pipeline.predict(["w1 art w2 art", "w1 w2"])
    for document in "w1 art w2 art", ["w1", "art", "w2", "art"]:
        effects = pipeline.explain(document).prediction.words["prediction"]
        assert effects["art"] == pytest.approx(whole - without)
    assert list(fitted("multilabel").explain("art").prediction.words) == ["art", "land"]
    assert fitted().explain("").prediction.words.popitem()[1] == {}


@pytest.mark.parametrize("model", MultiLabel.models)
def test_a_label_may_be_so_rare_that_a_fold_has_none(model):
    pipeline = fitted("multilabel", [["rare"], *[[]] * (len(TEXTS) - 1)], model=model)
    assert pipeline.predict(["law"]).tolist() == [[]]
    with pytest.raises(InputError, match="No document has a label"):
        pipeline.fit(TEXTS, [[]] * len(TEXTS))


@pytest.mark.parametrize("model", Classifier.models)
def test_threads_and_shards_change_nothing(model):
    config, pools = {"steps": ["tfidf", {"classifier": {"model": model}}]}, threadpool_info()
    one, other = Pipeline(config, threads=1), Pipeline(config, threads=3, shard_size=300)
    chances = [pipeline.fit(TEXTS, TOPICS).predict_proba(TEXTS) for pipeline in (one, other)]
    np.testing.assert_array_equal(*chances)
    assert all(pool in threadpool_info() for pool in pools)


def test_test_rows_teach_the_head_nothing():
    splits = ["train"] * len(TEXTS) + ["test"]
    corpus = reprkit.Corpus([*TEXTS, "secret"], labels=[*TOPICS, "hidden"], splits=splits)
    pipeline = Pipeline({"steps": ["count", "classifier"]}).fit(corpus)
    np.testing.assert_array_equal(pipeline.predict_proba(NEW), fitted().predict_proba(NEW))


def test_joined_classes_are_not_taken_for_one():
    joined = ["art;sea" if topic == "art" else topic for topic in TOPICS]
    with pytest.raises(InputError, match=r"'art;sea' may be several.*--label-separator ';'"):
        fitted("multilabel", joined)
    assert fitted("multilabel", [[y] for y in joined]).predict(["art"]).tolist() == [["art;sea"]]
    assert fitted("classifier", joined).predict(["art"]).tolist() == ["art;sea"]


def test_the_classes_of_a_corpus_come_back_as_strings():
    codes = [NEW.index(topic) for topic in TOPICS]
    assert fitted(labels=codes).predict(NEW).tolist() == [0, 1, 2]
    corpus = reprkit.read_corpus(pd.DataFrame({"text": TEXTS, "label": codes}))
    model = Pipeline({"steps": ["count", "classifier"]}).fit(corpus)
    assert model.predict(NEW).tolist() == ["0", "1", "2"]
