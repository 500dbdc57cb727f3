import csv
from pathlib import Path

import pytest

from reprkit import Pipeline, ReprkitError

FIRMS = "code,name,city\nx1,IBM,Armonk\nx2,=Walmart,Bentonville\nx3,I.B.M.,Paris\n"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("firms.csv").write_text(FIRMS)
    Path("asked.csv").write_text("note,name\nfirst of all,Wal-Mart\nnothing at all,Qux\n")


def table(name):
    return list(csv.reader(Path(name).read_text("utf-8").splitlines()))


def test_the_last_argument_is_the_query(cli):
    Path("a.txt").write_text("red apple\ngreen pear\n")
    Path("b.txt").write_text("a red red rose\n")
    lines = cli("search", "a.txt", "b.txt", "red", "--top", 10**12).stdout.splitlines()[2:]
    assert [line.split()[-1] for line in lines] == ["rose", "apple"]
    for query in "", "zebra":
        assert cli("search", "a.txt", query).stdout == "No document matches the query.\n"


def test_a_model_is_not_fitted_again(cli):
    Pipeline().fit(["ibm"]).save("model")
    line = "search", "firms.csv", "--text", "name", "-m", "model"
    assert "IBM" in cli(*line, "ibm").stdout
    assert "No document" in cli(*line, "walmart").stdout


def test_two_tables_are_matched_and_no_query_is_dropped(cli):
    reading = "firms.csv", "--text", "name", "--id", "code"
    cli("search", *reading, "--queries", "asked.csv", "-c", "names", "-o", "pairs.csv")
    assert table("pairs.csv") == [
        ["query_id", "query", "rank", "score", "id", "text"],
        ["0", "Wal-Mart", "1", "1", "x2", "'=Walmart"],
        ["1", "Qux", "", "", "", ""],
    ]


def test_duplicates_are_listed_in_groups(cli):
    line = "duplicates", "firms.csv", "--text", "name", "--id", "code"
    assert "No two documents" in cli(*line).stdout
    assert "2 of 3 documents" in cli(*line, "-c", "names", "--threshold", 1, "-o", "g.csv").stdout
    assert table("g.csv") == [["group", "id", "text"], ["1", "x1", "IBM"], ["1", "x3", "I.B.M."]]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("search firms.csv", "Give either a query"),
        ("search firms.csv ibm -o firms.csv", "firms.csv"),
        ("search firms.csv --queries asked.csv -o asked.csv", "asked.csv"),
        ("search firms.csv --queries asked.csv --query-text title", "asked.csv.*title"),
        ("search firms.csv ibm -o out.npz", "end the name in"),
        ("search firms.csv ibm -c integer", "one row of numbers"),
        ("duplicates firms.csv -o firms.csv", "firms.csv"),
        ("duplicates firms.csv --threshold 90", "up to 1"),
        ("duplicates firms.csv -c one-hot", "one row of numbers"),
    ],
)
def test_mistakes_get_a_message_and_lose_nothing(cli, line, message):
    with pytest.raises(ReprkitError, match=message):
        cli(*line.split(), "--text", "name")
    assert Path("firms.csv").read_text() == FIRMS


def test_the_queries_have_their_own_options_and_errors_name_those(cli):
    Path("old.csv").write_text("text\nWalmärt\n", "cp1252")
    line = "search", "firms.csv", "--text", "name", "--queries", "old.csv", "-c", "names"
    with pytest.raises(ReprkitError, match="--query-encoding"):
        cli(*line)
    assert "=Walmart" in cli(*line, "--query-encoding", "cp1252").stdout


def test_an_option_for_queries_needs_their_file(cli):
    with pytest.raises(ReprkitError, match="--query-text describes a file"):
        cli("search", "firms.csv", "--text", "name", "ibm", "--query-text", "name")


@pytest.mark.parametrize(("query", "name"), [("I. B. M.", "IBM"), ("H & M", "H&M"), ("hm", "H M")])
def test_initials_are_one_word_however_they_are_spaced(query, name):
    rows, scores = Pipeline("names").index(["Acme", name]).search([query], 1)
    assert (rows[0, 0], scores[0, 0]) == (1, pytest.approx(1))
