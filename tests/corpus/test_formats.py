import datetime
import gzip
import json

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from reprkit.corpus import Corpus, read_corpus, read_table
from reprkit.errors import InputError

FRAME = pd.DataFrame(
    {
        "ID": [7, 8, 9],
        "Text": ["café\u2028\x85au lait", "007", ""],
        "Label": [1.0, None, 2.0],
        "split": ["Train ", "test", "TEST"],
    }
)
EXPECTED = Corpus(list(FRAME["Text"]), ["7", "8", "9"], ["1", None, "2"], ["train", "test", "test"])
WRITERS = [
    ("a.csv", lambda path: FRAME.to_csv(path)),
    ("a.tsv.gz", lambda path: FRAME.to_csv(path, sep="\t", index=False)),
    ("a.parquet", FRAME.to_parquet),
    ("a.xlsx", lambda path: FRAME.to_excel(path, startrow=2, startcol=1)),
    ("a.jsonl", lambda path: FRAME.to_json(path, orient="records", lines=True, force_ascii=False)),
    ("a.json", lambda path: FRAME.to_json(path, orient="records", lines=True)),
    ("a.jsonl", lambda path: FRAME.to_json(path, orient="records", indent=2)),
    *[
        ("a.json", lambda path, orient=orient: FRAME.to_json(path, orient=orient))
        for orient in ("records", "columns", "split", "index", "table")
    ],
]


@pytest.mark.parametrize(("name", "write"), WRITERS)
def test_every_format_gives_the_same_corpus(tmp_path, name, write):
    write(tmp_path / name)
    assert read_corpus(tmp_path / name) == EXPECTED
    assert read_corpus(tmp_path / name, group="id").groups == ["7", "8", "9"]
    assert [row["id"] for row in read_table(tmp_path / name)] == ["7", "8", "9"]


@pytest.mark.parametrize(
    "value",
    [["a", "b"], {"text": ["a", "b"]}, {"train": [{"text": "a"}], "test": [{"text": "b"}]}],
)
def test_json_shapes(save, value):
    assert read_corpus(save("a.json", json.dumps(value))).texts == ["a", "b"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"text": "a"', "not valid JSON"),
        ('{"text": null}', "null or missing"),
        ('{"label": "a"}', "null or missing"),
        ('{"text": ["a"]}', "is a list"),
        (r'{"text": "a\ud83d"}', "lone surrogate"),
        (r'{"text": "a", "label": "\udc00"}', "lone surrogate"),
        ("12", "expected a JSON object"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_a_bad_json_line_is_named(save, line, message):
    with pytest.raises(InputError, match=f"line 3: .*{message}"):
        read_corpus(save("a.jsonl", f'{{"text": "fine"}}\n\n{line}\n'))


def test_a_key_that_first_appears_late(save):
    path = save("a.jsonl", '{"text": "a"}\n' * 3000 + '{"text": "b", "label": true}\n')
    assert read_corpus(path).labels == [None] * 3000 + ["true"]


def test_labels_that_differ_only_in_unicode_form_are_one(save):
    assert read_corpus(save("a.csv", "text,label\na,é\nb,e\u0301\n")).labels == ["é", "é"]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_document_per_line(save, end):
    texts = ["Review", "", 'a, "b"\tc\u2028d\x85e', "NA"]
    assert read_corpus(save("a.txt", end.join(texts) + end)).texts == texts


def test_a_stray_carriage_return_does_not_split_a_line(save):
    assert read_corpus(save("a.txt", "a\rb\nc")).texts == ["a\rb", "c"]


def test_parquet_errors(tmp_path, save):
    path = tmp_path / "a.parquet"
    pq.write_table(pa.table({"text": ["a", None]}), path)
    with pytest.raises(InputError, match=r"row 2: .*null"):
        read_corpus(path)
    with pytest.raises(InputError, match="not a whole Parquet file"):
        read_corpus(save("cut.parquet", path.read_bytes()[:-20]))
    pq.write_table(pa.table([["a"], ["b"]], names=["text", "text"]), path)
    with pytest.raises(InputError, match="several columns named 'text'"):
        read_corpus(path, text=1)
    pq.write_table(pa.table({"text": [b"a", b"\xff"]}), path)
    with pytest.raises(InputError, match=r"row 2: .*not valid Unicode"):
        read_corpus(path)


def workbook(path, merge=None, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        if merge:
            sheet.merge_cells(merge)
    book.save(path)
    return path


def test_workbook_cells_read_as_they_show(tmp_path):
    cells = [datetime.date(2024, 3, 1), datetime.datetime(2024, 3, 1, 9, 30), True, 12.0, "#N/A"]
    path = workbook(tmp_path / "a.xlsx", data=[["text"], *([cell] for cell in cells)])
    assert read_corpus(path).texts == ["2024-03-01", "2024-03-01 09:30:00", "TRUE", "12", "#N/A"]


def test_a_merged_label_belongs_to_each_row(tmp_path):
    rows = [["label", "text"], ["x", "a"], [None, "b"], [None, "c"]]
    assert read_corpus(workbook(tmp_path / "a.xlsx", "A2:A3", data=rows)).labels == ["x", "x", None]


def test_choosing_a_sheet(tmp_path):
    path = workbook(tmp_path / "a.xlsx", About=[["Made in March"]], Data=[["text"], ["a"]])
    assert read_corpus(path).texts == ["a"]
    workbook(path, Train=[["text"], ["a"]], Test=[["text"], ["b"]])
    with pytest.raises(InputError, match=r"Train, Test.*--sheet"):
        read_corpus(path)
    assert read_corpus(path, sheet="test").texts == read_corpus(path, sheet=3).texts == ["b"]


@pytest.mark.parametrize(
    ("encoding", "line"), [("cp1252", 3002), ("utf-16", 1), ("utf-16-le", 1), ("utf-16-be", 1)]
)
def test_other_encodings_need_the_option(save, encoding, line):
    path = save("a.csv", ("text\n" + "tea and cake\n" * 3000 + "café\n").encode(encoding))
    with pytest.raises(InputError, match=rf"a\.csv, line {line}: .*--encoding"):
        read_corpus(path)
    assert read_corpus(path, encoding=encoding).texts[-1] == "café"


def test_nul_bytes_are_kept_once_the_encoding_is_given(save):
    path = save("a.csv", "\ufefftext\na\0b\n")
    with pytest.raises(InputError, match=r"line 2: .*NUL"):
        read_corpus(path)
    assert read_corpus(path, encoding="utf-8").texts == ["a\0b"]


@pytest.mark.parametrize("name", ["a.jsonl.gz", "a.csv.gz", "a.txt.gz"])
def test_a_truncated_gzip_is_never_a_shorter_corpus(save, name):
    packed = gzip.compress(b'"text"\n"one"\n"two"\n')
    for size in range(len(packed)):
        with pytest.raises(InputError):
            read_corpus(save(name, packed[:size]))
