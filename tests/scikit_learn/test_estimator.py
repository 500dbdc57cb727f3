import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import sklearn
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline, make_union
from sklearn.utils import estimator_html_repr
from sklearn.utils.validation import check_is_fitted

from reprkit import ConfigError, Pipeline

UNION = {"union": {"words": ["tfidf"], "chars": ["char_ngrams", "count"]}}


@pytest.fixture
def corpus(mixed_texts):
    return mixed_texts, [len(text) % 2 for text in mixed_texts]


def names(pipeline, *texts):
    return list(pipeline.fit(texts).get_feature_names_out())


def test_scores_equal_those_of_scikit_learn_in_worker_processes(corpus):
    ours = make_pipeline(Pipeline("sklearn-tfidf"), LogisticRegression())
    theirs = make_pipeline(TfidfVectorizer(), LogisticRegression())
    options = {"cv": 2, "n_jobs": 2, "scoring": "neg_log_loss", "error_score": "raise"}
    np.testing.assert_allclose(*(cross_val_score(m, *corpus, **options) for m in (ours, theirs)))
    grids = {
        ours: {"pipeline__tfidf__tf": ["raw", "sublinear"], "pipeline__count__min_df": np.r_[1, 3]},
        theirs: {"tfidfvectorizer__sublinear_tf": [False, True], "tfidfvectorizer__min_df": [1, 3]},
    }
    searches = [GridSearchCV(model, grid, **options).fit(*corpus) for model, grid in grids.items()]
    scores = [search.cv_results_["mean_test_score"] for search in searches]
    np.testing.assert_allclose(*scores)
    assert len(set(scores[0])) == 4


def test_column_transformer_and_feature_union():
    table = pd.DataFrame({"body": ["red cat", "red dog"], "age": [3, 4]})
    columns = ColumnTransformer([("text", Pipeline("count"), "body")], remainder="passthrough")
    assert columns.fit_transform(table).tolist() == [[1, 0, 1, 3], [0, 1, 1, 4]]
    assert list(columns.get_feature_names_out())[:2] == ["text__cat", "text__dog"]
    union = make_union(Pipeline("count"), TfidfVectorizer())
    assert union.fit_transform(table["body"]).shape == (2, 6)


def test_a_clone_has_the_parameters_and_nothing_learned(tmp_path):
    (tmp_path / "config.yaml").write_text("steps: [{count: {min_df: 2}}]")
    fitted = Pipeline(tmp_path / "config.yaml", threads=1).fit(["a b", "a"])
    (tmp_path / "config.yaml").unlink()
    check_is_fitted(fitted)
    copy = clone(fitted)
    with pytest.raises(NotFittedError):
        check_is_fitted(copy)
    assert copy.get_params(deep=False) == fitted.get_params(deep=False)
    assert not copy.graph["count"].state
    assert names(copy, "c d", "d") == ["d"]
    assert list(fitted.get_feature_names_out()) == ["a"]


def test_addresses_of_implied_repeated_and_branch_steps():
    replace = {"replace": {"pattern": "x"}}
    pipeline = Pipeline({"steps": [replace, replace, UNION]}).set_params(
        replace_2__pattern="b",
        tokenize__rule="whitespace",
        union__words__count__min_df=2,
        union__chars__char_ngrams__min=6,
        union__chars__char_ngrams__max=6,
    )
    expected = ["words:a!", "chars: a! ", "chars: c "]
    assert names(pipeline, "xab! c", "a!") == expected
    assert names(Pipeline(**pipeline.get_params(deep=False)), "xab! c", "a!") == expected
    assert names(clone(pipeline).set_params(**pipeline.get_params()), "xab! c", "a!") == expected


def test_a_step_or_the_config_can_be_replaced():
    pipeline = Pipeline({"steps": ["lowercase", "stem", "count"]})
    assert names(clone(pipeline).set_params(stem=None), "Cats") == ["cats"]
    assert names(clone(pipeline).set_params(stem="ngrams", lowercase=None), "A b")[1] == "A b"
    assert names(pipeline.set_params(config="bigrams", ngrams__min=2), "a b") == ["a b"]


def test_only_a_change_to_the_steps_forgets_the_fit():
    pipeline = Pipeline("count").fit(["a b"])
    check_is_fitted(pipeline.set_params(threads=1))
    with pytest.raises(ConfigError, match="Did you mean 'count__min_df'"):
        pipeline.set_params(count__mindf=2)
    with pytest.raises(ConfigError, match="count: min_df must be"):
        pipeline.set_params(count__min_df="two", threads=2)
    assert pipeline.threads == 1 and pipeline.transform(["a"]).sum() == 1
    with pytest.raises(NotFittedError):
        check_is_fitted(pipeline.set_params(count__min_df=2))


@pytest.mark.parametrize("form", [np.array, pd.DataFrame, list, lambda y: y[:, 0]])
def test_regression_and_several_outputs(form):
    y = form(np.array([[0.5, 1], [1.5, 2], [2.5, 4]]))
    model = make_pipeline(Pipeline(), Ridge()).fit(["a", "b", "c"], y)
    assert model.predict(["a", "b", "c"]).shape == np.shape(y)


def test_sparse_labels_are_accepted():
    assert Pipeline().fit_transform(["a", "b"], scipy.sparse.eye(2).tocsr()).shape == (2, 2)


def test_labels_reach_a_step_under_metadata_routing(corpus):
    with sklearn.config_context(enable_metadata_routing=True):
        model = make_pipeline(Pipeline({"steps": ["nb_ratio"]}), LogisticRegression())
        assert model.fit(*corpus).score(*corpus) > 0.7


def test_a_fitted_pipeline_pickles(mixed_texts):
    pipeline = Pipeline({"steps": ["lowercase", "stopwords", "stem", UNION]})
    expected = pipeline.fit_transform(mixed_texts)
    assert (pickle.loads(pickle.dumps(pipeline)).transform(mixed_texts) != expected).nnz == 0


def test_notebook_display_keeps_text_as_text():
    pipeline = Pipeline({"steps": [{"replace": {"pattern": "<b>"}}, UNION]})
    page = pipeline._repr_html_()
    assert "&lt;b&gt;" in page and "<b>" not in page
    assert "union__chars__count" in page and "not fitted" in page
    assert "Pipeline" in estimator_html_repr(make_pipeline(pipeline, Ridge()))


def test_scikit_learn_is_not_imported_for_parameters():
    script = "import reprkit, sys; reprkit.Pipeline().get_params(); print('sklearn' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


def test_tables_as_output_and_labels_as_y():

    table = pd.DataFrame({"body": ["b a b", "a"], "n": [1, 2]}, index=[7, 3])
    pipe = Pipeline({"steps": ["count"]})
    columns = ColumnTransformer([("t", pipe, "body")], remainder="passthrough")
    found = columns.set_output(transform="pandas").fit_transform(table)
    assert found.loc[7].to_dict() == {"t__b": 2, "t__a": 1, "remainder__n": 1}
    assert pipe.set_output(transform="polars").fit(["a"], y=[0]).transform(["a"]).rows() == [(1,)]
    assert pipe.set_output(transform="default").fit_transform(["a"], y=[0]).nnz == 1


def test_scikit_learns_own_setting_of_the_output_holds():
    with sklearn.config_context(transform_output="pandas"):
        table = Pipeline("lsa").fit_transform(["red cat", "red dog", "hot dog"])
    assert list(table.columns)[:2] == ["svd0", "svd1"]
