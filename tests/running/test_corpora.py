"""Named columns, test rows and classes, from a corpus to a model and its output."""

import json
import pickle

import pandas as pd
import pytest
from sklearn.datasets import load_svmlight_file

from reprkit import InputError, Pipeline, Texts, load, open_corpus, read_corpus

NEWS = pd.DataFrame(
    {
        "title": ["<b>Red</b> Fox", "", "Hen", "Secret"],
        "body": ["a fox", "Red hen", "", "Hidden fox"],
        "label": ["dog", "cat", "ant", "dog"],
        "split": ["train", "train", "dev", "test"],
    }
)
BRANCHES = {name: [{"column": name.upper()}, "count"] for name in ("title", "body")}
UNION = {"steps": ["strip_html", "lowercase", {"union": BRANCHES | {"both": ["count"]}}]}


@pytest.fixture
def news(tmp_path):
    NEWS.to_csv(tmp_path / "news.csv", index=False)
    return tmp_path / "news.csv"


def words(pipeline, X):
    names = pipeline.get_feature_names_out()
    return [set(names[row.indices]) for row in X]


@pytest.mark.parametrize("size", [None, 5])
@pytest.mark.parametrize("read", [read_corpus, open_corpus])
def test_each_branch_gets_its_column_and_no_test_row(news, read, size, tmp_path):
    pipeline = Pipeline(UNION, shard_size=size)
    rows = words(pipeline, pipeline.fit_transform(read(news)))
    assert rows[1:] == [
        {"body:red", "body:hen", "both:red", "both:hen"},
        {"title:hen", "both:hen"},
        {"body:fox", "both:fox"},
    ]
    pipeline.save(tmp_path / "model")
    model = load(tmp_path / "model")
    for documents in (read(news), NEWS[["title", "body"]], NEWS):
        assert words(model, model.transform(documents)) == rows
    assert "title:secret" in pipeline.fit(read(news).without_splits()).get_feature_names_out()


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
def test_a_supervised_step_learns_as_if_the_test_rows_were_gone(news, method):
    config, corpus = {"steps": ["count", "nb_ratio"]}, read_corpus(news)
    expected = Pipeline(config).fit(corpus.texts[:3], corpus.labels[:3]).transform(corpus.texts)
    for labels in (None, corpus.labels):
        pipeline = getattr(Pipeline(config), method)(open_corpus(news), labels)
        assert (pipeline.transform(corpus) != expected).nnz == 0


def test_a_missing_column_is_named(news):
    with pytest.raises(InputError, match=r"no column 'TITLE' \(they have 'body'\).*--text"):
        Pipeline(UNION).fit(read_corpus(news, text="body"))
    with pytest.raises(InputError, match="no column 'TITLE'"):
        Pipeline(UNION).fit(["plain texts"])


def test_columns_follow_their_texts_and_cost_nothing_until_asked_for():
    seen = []
    texts = Texts(["a b", "c d"], {"x": ["a", "c"]}).map(lambda t: seen.append(t) or t.upper())
    assert seen == ["a b", "c d"]
    swapped = Texts.concat([texts.part(1, 2), texts[:1]])
    assert swapped.column("x") == pickle.loads(pickle.dumps(texts[::-1])).column("x") == ["C", "A"]


def test_a_model_reads_the_columns_that_it_was_fitted_on(news, tmp_path):
    Pipeline("count").fit(open_corpus(news, text="body")).save(tmp_path / "model")
    model = load(tmp_path / "model")
    assert (model.transform(open_corpus(news)) != model.transform(NEWS["body"])).nnz == 0


def test_a_corpus_gives_the_models_columns_unless_it_names_its_own(news):
    model = Pipeline("count").fit(open_corpus(news, text="body").without_splits())
    assert words(model, model.transform(read_corpus(news)))[2] == set()
    named = read_corpus(news, text=["title", "body"])
    assert words(model, model.transform(named))[2] == {"hen"}


@pytest.mark.parametrize("read", [read_corpus, open_corpus, pd.read_csv])
def test_a_model_says_which_of_its_columns_is_missing(news, read, tmp_path, caplog):
    model = Pipeline("count").fit(open_corpus(news))
    pd.DataFrame({"body": ["a fox"]}).to_csv(later := tmp_path / "later.csv", index=False)
    model.transform(read(news))
    model.transform(open_corpus(later, text="body"))
    model.index(read_corpus(news)).search(read_corpus(later))
    assert not caplog.messages
    model.transform(read(later))
    (message,) = caplog.messages
    assert "fitted on title + body, but the text here is body, without 'title'" in message


def test_a_model_says_that_a_corpus_left_its_column_unread(caplog):
    table = pd.DataFrame({"text": ["red hen"], "body": ["a fox"]})
    Pipeline("count").fit(read_corpus(table, text="body")).transform(read_corpus(table))
    assert "the text here is text, without 'body'" in caplog.text


@pytest.mark.parametrize("config", ["count", "hashing"])
def test_a_class_has_one_svmlight_target_in_every_file(news, config, tmp_path, caplog):
    pipeline, out = Pipeline(config), tmp_path / "x.svm"
    pipeline.write(open_corpus(news), out, fit=True)
    assert load_svmlight_file(out)[1].tolist() == [2, 1, 0, 2]
    pipeline.save(tmp_path / "model")
    load(tmp_path / "model").write(["a", "b", "c", "d"], out, ["dog", "bee", None, "Dog"])
    assert load_svmlight_file(out)[1].tolist() == [2, 3, -1, 2]
    classes = json.loads((tmp_path / "x.svm.meta.json").read_text())["classes"]
    assert classes == ["ant", "cat", "dog", "bee"]
    (message,) = caplog.messages
    assert "does not know these classes: 'bee'. They are numbered from 3 on" in message


def test_svmlight_holds_numbers_and_sets(tmp_path):
    out = tmp_path / "x.svm"
    Pipeline().write(["a", "b", "c"], out, [0.5, -1.0, None], fit=True)
    assert load_svmlight_file(out)[1] == pytest.approx([0.5, -1, float("nan")], nan_ok=True)
    Pipeline().write(["a", "", "b"], out, [["y", "x"], [], []], fit=True)
    assert load_svmlight_file(out, multilabel=True)[1] == [(0, 1), (), ()]


def test_a_stream_that_was_read_before_gets_the_models_columns(tmp_path):
    (path := tmp_path / "a.csv").write_text("text,body\naa bb,cc dd\naa ee,cc ff\n")
    model, stream = Pipeline("count").fit(open_corpus(path, text="body")), open_corpus(path)
    assert stream.read().texts == ["aa bb", "aa ee"]
    assert model.transform(stream).toarray().tolist() == [[1, 1, 0], [1, 0, 1]]
