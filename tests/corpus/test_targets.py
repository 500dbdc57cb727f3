import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

from reprkit.corpus import open_corpus, read_corpus, typed_labels
from reprkit.errors import InputError

SETS = [{"a", "b"}, {"a", "b"}, {"b"}, set()]


@pytest.fixture
def labelled(save):
    def read(cells, **options):
        table = pd.DataFrame({"text": "hello", "label": list(cells)})
        return read_corpus(save("a.csv", table.to_csv(index=False)), **options)

    return read


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("a.jsonl", '{"text":"t","labels":%s}\n' * 4 % ('["a","b"]', '["b","a"]', '"b"', "[]"), {}),
        ("a.csv", "text,labels\nt,\"['a', 'b']\"\nt,['b' 'a']\nt,\"[\"\"b\"\"]\"\nt,[]\n", {}),
        ("a.csv", "text,label\nt,a|b\nt,b | a|\nt,b\nt,\n", {"label_separator": "|"}),
        ("a.csv", "text,a,b\nt,1,1\nt,1.0,True\nt,0,1\nt,0,0\n", {"label": ["a", "b"]}),
    ],
)
def test_sets_of_classes(save, name, content, options):
    corpus = read_corpus(save(name, content), **options)
    assert (corpus.target_type, corpus.labels) == ("classes", SETS)
    assert corpus.with_target("class").labels == ["a;b", "a;b", "b", "(none)"]


def test_rows_of_an_indicator_matrix_in_a_file(labelled):
    assert labelled([[1, 0, 1], [0, 0, 0]]).labels == [{"0", "2"}, set()]


def test_several_label_columns_must_hold_marks(save):
    with pytest.raises(InputError, match=r"line 2: .*'b' holds 'x'"):
        read_corpus(save("a.csv", "text,a,b\nt,1,x\n"), label=["a", "b"])


def test_fasttext(save):
    corpus = read_corpus(save("a.txt", "__label__a __label__b one, two\nthree __label__b\n"))
    assert (corpus.texts, corpus.labels) == (["one, two", "three"], [{"a", "b"}, {"b"}])
    assert read_corpus(save("b", "__label__a one\n__label__b two\n")).labels == ["a", "b"]


@pytest.mark.parametrize(
    ("cells", "target_type"),
    [
        (["0", "1", "2.0"], "class"),
        (["-1", "1"], "class"),
        (["1.1", "1.10", "1.2"], "class"),
        (["1.5", "other"], "class"),
        ([str(code) for code in range(150)] * 3, "class"),
        ([str(code * 70) for code in range(30)] * 3, "class"),
        ([f"{code:05}" for code in range(0, 900, 9)], "class"),
        (["3", "4.5"], "number"),
        (["1e-05", "NA", ".5"], "number"),
        ([str(year) for year in range(1900, 2000)] * 3, "number"),
        ([str(price * 7) for price in range(30)], "number"),
        (["", ""], None),
    ],
)
def test_classes_or_numbers(labelled, cells, target_type):
    corpus = labelled(cells)
    assert corpus.target_type == typed_labels(cells).type == target_type
    assert {type(y) for y in corpus.labels} <= {
        float if target_type == "number" else str,
        type(None),
    }


def test_a_task_reads_the_target_again(labelled):
    assert labelled(["1", "5", "", "2,5"]).with_target("number").labels == [1.0, 5.0, None, 2.5]
    assert labelled(["1", "2.5"]).with_target("class").labels == ["1", "2.5"]
    assert labelled(["a", ""]).with_target("classes").labels == [{"a"}, None]
    for cell in ("good", "1,234", "inf"):
        with pytest.raises(InputError, match=f"Row 1 .*'{cell}' is not a number"):
            labelled(["1", cell]).with_target("number")


@pytest.mark.parametrize("separator", [";", "|", ", "])
def test_joined_labels_are_in_doubt(labelled, separator):
    corpus = labelled(["tea", f"tea{separator}milk", "milk"])
    for ask in (corpus.check_target, lambda: corpus.with_target("classes")):
        with pytest.raises(InputError, match=rf"--label-separator '\{separator[0]}'.*--task class"):
            ask()
    assert corpus.with_target("class").labels == corpus.labels
    labelled([f"news{separator}sport", f"news{separator}world", "other"]).check_target()


@pytest.mark.parametrize("stray", ["about 3", "#DIV/0!", "3,5", "３．５"])
def test_numbers_with_a_stray_are_in_doubt(labelled, stray):
    with pytest.raises(InputError, match=f"'{stray}'.*--task regression"):
        labelled(["1.5", stray, "4"]).check_target()
    labelled(["1", "2", "3", "other"]).check_target()


def test_two_possible_labels_are_in_doubt(save):
    path = save("a.csv", "text,topic,sentiment\na,tea,good\n")
    with pytest.raises(InputError, match=r"'topic' or 'sentiment'.*--label"):
        read_corpus(path).check_target()
    read_corpus(path, label="topic").check_target()


def test_a_guessed_label_that_is_nearly_empty_is_in_doubt(labelled):
    with pytest.raises(InputError, match="empty in 98 of 100"):
        labelled(["a", "b"] + [""] * 98).check_target()
    labelled(["a", "b"] + [""] * 98, label="label").check_target()


def test_a_class_has_its_commonest_spelling(labelled, tmp_path):
    corpus = labelled(["SPAM", "Ham", "spam", "Ham", "ham", "spam"])
    assert corpus.labels == ["spam", "Ham", "spam", "Ham", "Ham", "spam"]
    assert "'SPAM' as 'spam'" in corpus.notes[0]
    stream = open_corpus(tmp_path / "a.csv")
    assert next(stream.parts(10_000)).labels == corpus.labels
    assert stream.notes == corpus.notes
    assert len({y for part in open_corpus(tmp_path / "a.csv").parts(1) for y in part.labels}) == 2


@pytest.mark.parametrize("form", [list, iter, np.array, pd.Series, pd.DataFrame, pl.Series])
@pytest.mark.parametrize("values", [[7, 3, 7], ["b", "B", "a"], [True, False, True]])
def test_classes_from_python_keep_their_values(form, values):
    labels, target_type, originals = typed_labels(form(values))
    restored = [originals[label] for label in labels]
    assert (target_type, restored) == ("class", values)
    assert list(map(type, restored)) == list(map(type, values))


MARKS = [[1, 0, 1], [0, 0, 0], [0, 0, 1]]


@pytest.mark.parametrize(
    "labels",
    [
        MARKS,
        np.array(MARKS, bool),
        sparse.csr_matrix(MARKS),
        sparse.coo_array(MARKS),
        pd.DataFrame(MARKS),
        [[2, 0], [], [2]],
        pd.Series([{0, 2}, (), np.array([2])]),
    ],
)
def test_sets_from_python(labels):
    target = typed_labels(labels)
    assert target.type == "classes"
    assert [{target.originals[name] for name in y} for y in target.labels] == [{0, 2}, set(), {2}]


@pytest.mark.parametrize("table", [pd.DataFrame, pl.DataFrame])
def test_an_indicator_table_names_every_class(table):
    target = typed_labels(table({"z": [1, 0], "never": [0, 0], "a": [1, 1]}))
    assert (target.labels, list(target.originals)) == ([{"z", "a"}, {"a"}], ["z", "never", "a"])


def test_numbers_from_python():
    assert typed_labels(np.array([0.1, np.nan, 1e-9])) == ([0.1, None, 1e-9], "number", {})
    assert typed_labels([1, 5], "number").labels == [1.0, 5.0]
