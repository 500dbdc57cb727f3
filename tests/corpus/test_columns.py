import json

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from reprkit.corpus import Corpus, open_corpus, read_corpus
from reprkit.errors import InputError

NEWS = {"Body": ["Thanks", None, "Late"], "Headline": ["Refund", "Lost", ""], "label": [*"aba"]}


@pytest.mark.parametrize("suffix", ["csv", "json", "parquet", "feather", "xlsx"])
def test_a_title_comes_before_the_text(tmp_path, suffix):
    frame, path = pd.DataFrame(NEWS), tmp_path / f"a.{suffix}"
    method = {"xlsx": "excel"}.get(suffix, suffix)
    getattr(frame, f"to_{method}")(path)
    corpus = read_corpus(path)
    assert corpus.texts == ["Refund\n\nThanks", "Lost", "Late"]
    assert corpus.columns == {"Headline": ["Refund", "Lost", ""], "Body": ["Thanks", "", "Late"]}
    assert not corpus.is_pairs
    assert Corpus.concat(list(open_corpus(path).parts(1))) == corpus
    assert read_corpus(path, text=["body", "headline"]).texts[0] == "Thanks\n\nRefund"
    assert read_corpus(path, text="headline").columns == {}


@pytest.mark.parametrize("table", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_table_in_memory_reads_as_a_file(save, table):
    path = save("a.json", json.dumps(NEWS))
    assert read_corpus(table(NEWS)) == read_corpus(path)
    assert read_corpus(table(NEWS), text=2).texts == NEWS["Headline"]


@pytest.mark.parametrize("subjects", [["maths", "art"] * 3, [f"S{n:02}" for n in range(6)]])
def test_a_subject_that_is_a_category_is_not_text(save, subjects):
    path = save("a.csv", "subject,text\n" + "".join(f"{name},hello\n" for name in subjects))
    corpus = read_corpus(path)
    assert corpus.texts == ["hello"] * 6
    assert "'subject'" in corpus.notes[0]
    assert read_corpus(path, text=["subject", "text"]).texts[0] == f"{subjects[0]}\n\nhello"


def test_every_file_and_share_goes_by_the_same_choice(save, tmp_path):
    save("1.csv", "subject,text\n" + "art,a\n" * 4)
    save("2.csv", "subject,text\nmaths,b\n")
    assert read_corpus(tmp_path).texts[-1] == "b"
    assert next(open_corpus(tmp_path).split_files()[1].parts(100)).texts == ["b"]


def test_a_title_that_first_appears_late(save):
    path = save("a.jsonl", '{"text": "a"}\n' * 3000 + '{"title": "T", "text": "b"}\n')
    corpus = read_corpus(path)
    assert (corpus.texts[-2:], corpus.columns["title"][-2:]) == (["a", "T\n\nb"], ["", "T"])


@pytest.mark.parametrize("names", ["sentence1,sentence2", "text_a,text_b", "premise,hypothesis"])
def test_pairs_with_a_score(save, names):
    corpus = read_corpus(save("a.csv", f"{names},score\nup,down,0.5\nin,on,4\n"))
    assert (corpus.is_pairs, corpus.labels) == (True, [0.5, 4.0])
    assert list(corpus.columns.values()) == [["up", "in"], ["down", "on"]]


@pytest.mark.parametrize(
    ("content", "ids"),
    [
        ("ticket_id,complaint\nT1,a\nT2,b\n", ["T1", "T2"]),
        ("text,PhraseId\na,8\nb,9\n", ["8", "9"]),
        ("user_id,post id,text\n7,p,a\n7,q,b\n", ["p", "q"]),
        ("user_id,text\n7,a\n7,b\n", ["0", "1"]),
        ("paid,label_id,text\n5,3,a\n6,4,b\n", ["0", "1"]),
    ],
)
def test_an_id_column_has_distinct_values(save, content, ids):
    corpus = read_corpus(save("a.csv", content))
    assert (corpus.texts, corpus.ids) == (["a", "b"], ids)


@pytest.mark.parametrize(
    ("rows", "doubt"),
    [
        ("call 1.wav,hello\nb/2.PDF,bye\n", "file names"),
        ("https://example.org/a,hello\n", "links"),
        ("12,hello\n13,bye\n", "numbers"),
        ("rare,hello\n" + ",bye\n" * 49, "empty in 49 of the first 50"),
    ],
)
def test_a_guess_that_the_content_contradicts(save, rows, doubt):
    path = save("a.csv", "document,words\n" + rows)
    with pytest.raises(InputError, match=f"'document' .*{doubt}.*--text.*2 'words'"):
        read_corpus(path)
    assert len(read_corpus(path, text="document")) == rows.count("\n")


@pytest.mark.parametrize(
    "content",
    [
        "Story,Desk\nRain,Sport\nBank,Money\nGoal,Sport\n",
        "Story,Stars\nRain,1\nBank,2\n",
        "Story,Desk\nRain stops play,Sport\nBank raises its rates,Money\n",
    ],
)
def test_positions_do_not_make_a_document_of_the_header(save, content):
    path = save("a.csv", content)
    with pytest.raises(InputError, match="--header or --no-header"):
        read_corpus(path, text=1, label=2)
    assert len(read_corpus(path, text=1, label=2, header=True)) == content.count("\n") - 1


@pytest.mark.parametrize("name", ["a.csv", "a.tsv"])
def test_one_column_has_the_rows_that_pandas_reads(save, name):
    path = save(name, 'text\n""\ntea\n\n""\ntrain\n""\n\n')
    assert read_corpus(path).texts == pd.read_csv(path)["text"].fillna("").tolist()


def test_the_description(save):
    rows = "k1,Hi,there,b,train,x\nk2,Bye,now,a,test,y\nk3,So,long,,train,z\n"
    path = save("a.csv", "key_id,title,body,topic,split,extra\n" + rows)
    stream = open_corpus(path)
    list(stream.parts(1)), list(stream.parts(1))
    assert read_corpus(path).description == stream.description
    assert stream.description == (
        f"{path}: 3 rows; text: title + body; label: topic (2 classes: a, b; 1 missing); "
        "split: split (train 2, test 1); id: key_id; not used: extra"
    )


def test_a_stream_of_whole_rows(tmp_path):
    rows = [{"n": 1, "text": "a", "label": "x"}, {"n": 2, "text": "b", "label": None}]
    pl.DataFrame(rows).write_parquet(tmp_path / "a.parquet")
    (part,) = open_corpus(tmp_path / "a.parquet").with_rows().parts(100)
    assert [list(row.items()) for row in part.labels] == [list(row.items()) for row in rows]


@pytest.mark.parametrize(
    ("name", "option"),
    [("a.csv", "sheet"), ("a.jsonl", "separator"), ("a.jsonl", "label_separator")],
)
def test_an_option_that_would_do_nothing_is_refused(save, name, option):
    with pytest.raises(InputError, match=f"--{option.replace('_', '-')}"):
        read_corpus(save(name, '"text"\n"a"\n'), **{option: ";"})
