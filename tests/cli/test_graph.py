import csv
import json
from pathlib import Path

import networkx as nx
import pyarrow.parquet as pq
import pytest

import reprkit


@pytest.fixture
def run(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("c.csv").write_text("text,label\nRed fox runs,wild\nRed hen,tame\nred fox,wild\n")
    return lambda *line: cli(*line).stdout


def test_a_text_or_a_file_becomes_an_adjacency_list(run):
    assert run("graph", "The town I live in", "--window", "2").startswith("the: town, i\ntown: i,")
    Path("a.txt").write_text("a b", "utf-8-sig")
    assert run("graph", "a.txt", "--undirected") == "a: b\nb: a\n"
    assert run("graph", "a. b " * 200, "-c", "tw-idf") == "a: b\nb: a\n"


def test_a_picture_is_written(run):
    assert run("graph", "a b c", "-o", "g.png") == "Wrote g.png: 3 words, 3 edges\n"
    assert Path("g.png").read_bytes().startswith(b"\x89PNG")


def test_the_graph_of_a_corpus_or_a_label(run):
    assert run("corpus-graph", "c.csv", "--only", "tame") == "red: hen\nhen:\n"
    run("corpus-graph", "c.csv", "--window", "1", "-o", "g.graphml")
    edges = sorted(nx.read_graphml("g.graphml").edges.data("weight"))
    assert edges == [("fox", "runs", 1), ("red", "fox", 2), ("red", "hen", 1)]


def test_keywords_are_printed_or_written(run):
    assert run("keywords", "c.csv") == "0: Red fox runs\n1: Red hen\n2: red fox\n"
    options = "-c", "keywords", "--method", "textrank", "--window", "1", "--top", "1"
    assert run("keywords", "c.csv", *options) == "0: fox\n1: red\n2: red\n"
    run("keywords", "c.csv", *options, "-o", "k.jsonl")
    assert json.loads(Path("k.jsonl").read_text().splitlines()[0])["tokens"] == ["fox"]


FRENCH = "Le prix de l'énergie et les impôts sont dans le débat que nous avons avec l'OTAN.\n"


def test_keywords_are_in_the_language_of_the_corpus(run, cli):
    Path("fr.txt").write_text(FRENCH, "utf-8")
    result = cli("keywords", "fr.txt")
    assert result.stdout == "0: prix, énergie, impôts, débat, OTAN\n"
    assert "are in French" in result.stderr
    assert " les " in run("keywords", "fr.txt", "--language", "en")
    assert "unclear" in cli("keywords", "c.csv").stderr

    Path("c.yaml").write_text("steps: [{stopwords: {language: en}}, {keywords: {top: 99}}]")
    assert "c.yaml names another" in cli("keywords", "fr.txt", "-c", "c.yaml").stderr
    assert "les" not in run("keywords", "fr.txt", "-c", "c.yaml", "--language", "fr")


def test_keywords_read_a_pipe_once(command):
    done = command("keywords", "-", "--format", "txt", "--top", "1", input=FRENCH)
    assert done.stdout == "0: prix\n", done.stderr


def test_a_language_without_a_stop_list_is_said_to_have_none(run, caplog):
    Path("cy.txt").write_text("Mae'r ceffylau yn pori yn y cae, ac mae'r ffermwr yn gweithio.\n")
    assert "ceffylau" in run("keywords", "cy.txt")
    assert "'stopwords' has nothing for welsh" in caplog.text


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("graph a -o g.txt", r"\.graphml"),
        ("graph a -c tfidf", "makes no graphs"),
        ("graph a --window 0", "--window: window must be"),
        ("graph a --words 0 -o g.png", "from 1 to"),
        ("corpus-graph c.csv --only wilde", "Did you mean 'wild'"),
        ("keywords c.csv --method textrnk", "Did you mean 'textrank'"),
        ("keywords c.csv --language frnch", "--language: .*Did you mean 'french'"),
        ("keywords c.csv -c tw-idf", "makes no"),
        ("keywords c.csv -o c.csv", "also an input"),
    ],
)
def test_mistakes_are_explained(run, line, message):
    with pytest.raises(reprkit.ReprkitError, match=message):
        run(*line.split())


def test_encode_previews_and_writes_graphs(run):
    encode = "encode", "c.csv", "-c", "graph-of-words"
    assert "red: fox, runs" in run(*encode)
    for name in "g.jsonl", "g.csv", "g.parquet":
        run(*encode, "-o", name)
    expected = {"nodes": ["red", "hen"], "counts": [1, 1], "positions": [0, 1], "directed": True}
    expected |= {"sources": ["red"], "targets": ["hen"], "weights": [1]}
    cells = list(csv.DictReader(Path("g.csv").read_text("utf-8-sig").splitlines()))[1]
    for row in (
        json.loads(Path("g.jsonl").read_text().splitlines()[1]),
        pq.read_table("g.parquet").to_pylist()[1],
        {key: json.loads(cells[key]) for key in expected},
    ):
        assert {key: row[key] for key in expected} == expected


@pytest.mark.parametrize(
    "line", ["graph fox -o s.json", "corpus-graph example -o s.json", "keywords example -o s.csv"]
)
def test_a_file_that_the_config_reads_is_not_overwritten(line, command, tmp_path):
    (stops := tmp_path / line.split()[-1]).write_text("the\n")
    (tmp_path / "c.yaml").write_text(f"steps: [stopwords: {{file: {stops.name}}}, keywords]")
    assert "also an input" in command(*line.split(), "-c", "c.yaml").stderr
    assert stops.read_text() == "the\n"
