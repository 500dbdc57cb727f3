import bz2
import gzip
import io
import json
import lzma
import pickle
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import feather

from reprkit.corpus import compression, open_corpus, read_corpus
from reprkit.errors import InputError

ROWS = [
    ("green tea", "food", "train"),
    ("late bus", "travel", "train"),
    ("fresh bread", "food", "test"),
    ("night ferry", "travel", "test"),
]
PACKERS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lambda content: lzma.compress(content, preset=0),
    "zst": lambda content: pa.compress(content, "zstd", asbytes=True),
}


def rows_of(corpus):
    return sorted(zip(corpus.texts, corpus.labels, corpus.splits, strict=True))


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize(
    ("place", "header", "line"),
    [
        ("news-{split}/{label}/{text}.txt", "", "{text}"),
        ("all/{label}/{split}/{text}", "", "{text}"),
        ("{split}.csv", "text,label\n", "{text},{label}\n"),
        ("data/Reviews_{split}-01.tsv", "text\tclass\n", "{text}\t{label}\n"),
        ("{split}.txt", "", "__label__{label} {text}\n"),
        ("{split}/{label}.csv", "text\n", "{text}\n"),
        ("{label}/{split}/part-0.csv", "text\n", "{text}\n"),
        ("news_{label}_{split}.jsonl", "", '"{text}"\n'),
        ("split={split}/topic={label}/part-0.csv", "words\n", "{text}\n"),
    ],
)
def test_splits_and_labels_in_paths(save, tmp_path, place, header, line, packed):
    files = {}
    for text, label, split in ROWS:
        name = place.format(text=text, label=label, split=split)
        files[name] = files.get(name, header) + line.format(text=text, label=label)
    if packed:
        source = save("a.zip", zipped(files | {"__MACOSX/._a": b"\xff"}))
    else:
        source = tmp_path
        for name, content in files.items():
            save(name, content)
    options = {"header": True} if header == "words\n" else {}
    assert rows_of(read_corpus(source, **options)) == sorted(ROWS)
    shares = pickle.loads(pickle.dumps(open_corpus(source, **options).split_files()))
    parts = [part for share in shares for part in share.parts(100)]
    assert sorted(row for part in parts for row in rows_of(part)) == sorted(ROWS)


def test_names_that_say_nothing(save, tmp_path):
    assert read_corpus(save("one/test.csv", "text\na\n")).splits is None
    save("two/labelled.csv", "text,label\na,x\n"), save("two/raw.csv", "text\nb\n")
    assert read_corpus(tmp_path / "two").labels == ["x", None]
    save("three/unit-test/1.txt", "a"), save("three/load-test/1.txt", "b")
    assert read_corpus(tmp_path / "three").labels == ["load-test", "unit-test"]
    save("four/part-1.csv", "text\na\n"), save("four/part-2.csv", "text\nb\n")
    assert read_corpus(tmp_path / "four").labels is None


def test_a_test_file_without_its_answers(save, tmp_path):
    save("train.csv", "text,mood\na,x\n"), save("test.csv", "text\nb\n"), save("README.md", "")
    assert read_corpus(tmp_path, label="mood").labels == [None, "x"]


def test_parquet_partitions(tmp_path):
    table = pa.table(dict(zip(["text", "label", "split"], zip(*ROWS, strict=True), strict=True)))
    pq.write_to_dataset(table, tmp_path, ["split", "label"])
    assert rows_of(read_corpus(tmp_path)) == sorted(ROWS)
    assert rows_of(read_corpus(tmp_path / "**/*.parquet", label="label")) == sorted(ROWS)


def write_stream(table, path):
    with pa.ipc.new_stream(path, table.schema) as writer:
        writer.write_table(table)


@pytest.mark.parametrize(
    ("suffix", "write"),
    [("parquet", pq.write_table), ("feather", feather.write_feather), ("arrow", write_stream)],
)
def test_hugging_face_class_names(save, tmp_path, suffix, write):
    names = {"_type": "ClassLabel", "names": ["food", "travel"]}
    features = {"label": names, "tags": {"_type": "Sequence", "feature": names}}
    table = pa.table({"text": [*"abc"], "label": [1, 0, -1], "tags": [[0, 1], [], [1]]})
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    write(table.replace_schema_metadata(metadata), tmp_path / f"data.{suffix}")
    save("dataset_info.json", "{}")
    assert read_corpus(tmp_path).labels == ["travel", "food", None]
    assert read_corpus(tmp_path, label="tags").labels == [{"food", "travel"}, set(), {"travel"}]


def test_a_beir_folder(save, tmp_path):
    rows = [{"_id": f"d{n}", "title": "Same", "text": "words", "metadata": {}} for n in range(4)]
    save("corpus.jsonl", "\n".join(map(json.dumps, rows)))
    queries, test = save("queries.jsonl", ""), save("qrels/test.tsv", "")
    corpus = read_corpus(tmp_path)
    assert (corpus.texts[0], corpus.ids[0]) == ("Same\n\nwords", "d0")
    assert corpus.collection == open_corpus(tmp_path).collection == (queries, {"test": test})
    assert test in corpus.sources


def test_a_glob_has_the_order_of_a_folder(save, tmp_path):
    for name in ("a/1.txt", "a-b/1.txt", "B/1.txt"):
        save(name, name)
    listed = read_corpus(tmp_path / "*/*.txt").texts
    assert listed == read_corpus(tmp_path).texts == ["B/1.txt", "a/1.txt", "a-b/1.txt"]


@pytest.mark.parametrize("suffix", [*PACKERS, "zip"])
def test_compressed_files(save, suffix):
    texts = [f"line {number}" for number in range(20_000)]
    content = "\n".join(["text", *texts]).encode()
    packed = PACKERS[suffix](content) if suffix in PACKERS else zipped({"a.csv": content})
    assert read_corpus(save(f"a.csv.{suffix}", packed)).texts == texts
    for size in (10, len(packed) // 2, len(packed) - 1):
        with pytest.raises(InputError, match="cut short"):
            read_corpus(save(f"a.csv.{suffix}", packed[:size]))


@pytest.mark.parametrize("suffix", [*PACKERS, "zip", "xlsx"])
def test_a_file_that_unpacks_too_far_is_refused(save, suffix, monkeypatch):
    monkeypatch.setattr(compression, "FREE_SIZE", 2_000_000)
    content = b'"a"\n' * 1_000_000
    packed = PACKERS[suffix](content) if suffix in PACKERS else zipped({"a.jsonl": content})
    with pytest.raises(InputError, match="unpacks to over 2 MB and over 200 times"):
        read_corpus(save(f"a.jsonl.{suffix}", packed))
