import csv
import json
from html.parser import HTMLParser

import pytest

from reprkit import Corpus, Pipeline, ReprkitError, Step, Tokens, load, read_corpus
from reprkit.experiments import compare


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.texts = [], [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.texts.append(data)


def test_the_files_agree_and_the_winner_never_saw_the_test_part(topics_file, tmp_path):
    result = compare(topics_file, ["count", "bigrams"], output=tmp_path / "out")
    saved = json.loads((tmp_path / "out/results.json").read_text())
    rows = list(csv.DictReader((tmp_path / "out/results.csv").read_text().splitlines()))
    assert saved["best"] == result.best == rows[0]["name"]
    assert {"seed", "versions", "corpus_hash"} <= saved.keys()
    for entry, row in zip(saved["representations"], rows, strict=True):
        for part in ("cv", "test"):
            assert entry[part] == {m: float(row[f"{part}_{m}"]) for m in ("accuracy", "macro_f1")}
    assert "-m winner.reprkit" in (tmp_path / "out/report.html").read_text("utf-8")
    texts, labels = read_corpus(topics_file).texts, read_corpus(topics_file).labels
    expected = (
        Pipeline(tmp_path / "out/winner.yaml").fit(texts[:180], labels[:180]).transform(texts)
    )
    assert (load(tmp_path / "out/winner.reprkit").transform(texts) != expected).nnz == 0


def test_the_report_is_offline_keeps_text_as_text_and_shows_a_leak(topics, tmp_path):
    odd = {"art": "</script><i>x</i>", "law": "$x^$ & 法律", "sea": "=1+1 بحر"}
    texts = [f"{t} leak{c} <img>" for t, c in zip(topics.texts, topics.labels, strict=True)]
    corpus = Corpus(texts[:60], labels=[odd[label] for label in topics.labels[:60]])
    (words := tmp_path / "words.txt").write_text("w1")
    configs = [{"name": "=<i>$y$", "steps": [{"stopwords": {"file": words}}, "hashing"]}, "tfidf"]
    result = compare(corpus, configs, output=tmp_path)
    page = Page(html := (tmp_path / "report.html").read_text("utf-8"))
    assert not {"img", "i", "link"} & {*page.tags, *Page(result._repr_html_()).tags}
    assert page.tags.count("script") == 1
    assert all(value[0] == "#" for name, value in page.attributes if name.endswith(("href", "src")))
    for label in odd.values():
        assert page.texts.count(label) == 3  # in the map, the classes and the confusions
    assert {"leakart", "leaklaw", "leaksea"} <= set(page.texts)
    assert "words.txt" in html
    assert str(tmp_path) not in html
    assert "\n'=<i>$y$," in (tmp_path / "results.csv").read_text()
    assert ",'=1+1 بحر," in (tmp_path / "predictions.csv").read_text("utf-8")


def test_a_nested_union_and_a_dense_matrix_can_win(topics, tmp_path):
    union = {"union": {"a": ["count", "nb_ratio"], "b": [{"union": {"c": ["count"]}}]}}
    texts, labels = topics.texts[:30], topics.labels[:30]
    for steps in ([union], ["count", {"svd": {"dim": 5}}]):
        compare(texts, {"steps": steps}, labels=labels, output=tmp_path)
        expected = Pipeline({"steps": steps}).fit_transform(texts, labels)
        assert abs(load(tmp_path / "winner.reprkit").transform(texts) - expected).max() < 1e-9


def test_without_labels_there_is_a_report_and_no_winner(topics, tmp_path):
    (tmp_path / "winner.reprkit").write_text("of an earlier run")
    result = compare(topics.texts[:30], ["count", "tfidf"], output=tmp_path)
    assert result.best is None
    assert not (tmp_path / "winner.reprkit").exists()
    assert "The corpus's clusters" in Page((tmp_path / "report.html").read_text("utf-8")).texts


def test_a_winner_that_cannot_be_saved_is_noted_everywhere(topics, tmp_path):
    class Unregistered(Step):
        def transform(self, tokens: Tokens) -> Tokens:
            return tokens

    config = {"steps": [Unregistered(), "count"]}
    result = compare(topics.texts[:30], config, labels=topics.labels[:30], output=tmp_path)
    note = result.notes[-1]
    report = "".join(Page((tmp_path / "report.html").read_text("utf-8")).texts)
    assert note.startswith("The winner is not saved.")
    assert note in json.loads((tmp_path / "results.json").read_text())["notes"]
    assert note in report
    assert "winner.reprkit" not in report
    assert not (tmp_path / "winner.reprkit").exists()


def test_an_input_is_never_overwritten(topics_file, tmp_path):
    corpus = topics_file.rename(tmp_path / "results.csv")
    with pytest.raises(ReprkitError, match="also an input"):
        compare(corpus, "count", output=tmp_path)
    (tmp_path / "winner.yaml").write_text("steps: [count]")
    with pytest.raises(ReprkitError, match=r"winner\.yaml is also an input"):
        compare(["a", "b", "c", "d"], tmp_path / "winner.yaml", output=tmp_path)
    with pytest.raises(ReprkitError, match="cannot be used as a folder"):
        compare(corpus, "count", output=corpus)
