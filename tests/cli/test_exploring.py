import csv

import pytest

from reprkit import ConfigError

TOPICS = {"soup": "the hot soup and bread", "train": "the late train to the city"}


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = [f"{text} {word}{row}" for row in range(12) for word, text in TOPICS.items()]
    (tmp_path / "c.csv").write_text("\n".join(["text", *lines, "=the"]))
    return "c.csv"


def table(path):
    return list(csv.reader(path.read_text("utf-8").splitlines()))


def test_clusters_have_their_terms_and_every_row_is_accounted_for(corpus, cli, tmp_path):
    line = "cluster", corpus, "-k", 2, "--language", "en", "-o", "k.csv", "--members", "m.csv"
    assert "24 of 25 documents are in 2 clusters, and the rest" in cli(*line).stdout
    _, *rows = table(tmp_path / "k.csv")
    assert {frozenset(row[2].split(", ")[:3]) for row in rows} == {
        frozenset({"hot", "soup", "bread"}),
        frozenset({"late", "train", "city"}),
    }
    _, *members = table(tmp_path / "m.csv")
    assert members[-1] == ["24", "", "'=the"]
    for number, size, _, typical, text in rows:
        assert members[int(typical)][1:] == [number, text]
        assert sum(member[1] == number for member in members) == int(size) == 12


def test_the_vocabulary_is_that_of_a_config_or_a_model(corpus, cli, tmp_path):
    assert "the 37 25" in " ".join(cli("vocabulary", corpus, "-n", 1).stdout.split())
    cli("fit", corpus, "-c", "bigrams", "--set", "count.min_df=13", "-o", "model")
    cli("vocabulary", corpus, "-m", "model", "-o", "v.csv")
    assert table(tmp_path / "v.csv") == [["term", "count", "documents"], ["the", "37", "25"]]
    assert "the 37 25" in " ".join(cli("vocabulary", corpus, "-c", "hashing").stdout.split())
    with pytest.raises(ConfigError, match="counts no terms"):
        cli("vocabulary", corpus, "-c", "transformer")
