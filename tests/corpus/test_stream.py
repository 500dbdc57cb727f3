import gzip
import pickle

import pytest

from reprkit.corpus import Corpus, open_corpus, read_corpus
from reprkit.discovery import Origin, Registry, hookimpl
from reprkit.errors import InputError


def test_parts_hold_the_corpus_in_order(save):
    texts = [f"{number:0100}" for number in range(1000)]
    paths = [save("b.txt", "\n".join(texts[:300])), save("a.txt", "\n".join(texts[300:]))]
    stream = open_corpus(paths)
    parts = list(stream.parts(10_000))
    assert all(8_000 < sum(map(len, part.texts)) < 12_000 for part in parts[:-1])
    assert Corpus.concat(parts) == Corpus(texts) == Corpus.concat(list(stream.parts(1)))
    assert (stream.paths, stream.size) == (paths, 101 * 1000 - 2)


@pytest.mark.parametrize(
    ("name", "line"),
    [("a.jsonl", '{"text": "%s"}\n'), ("a.csv", "%s,a\n"), ("a.tsv", "%s\ta\n"), ("a.txt", "%s\n")],
)
def test_memory_does_not_follow_the_file(save, name, line, peak_memory):
    def peak(rows):
        options = {} if name == "a.txt" else {"text": 1}
        stream = open_corpus(save(name, line % ("word " * 200) * rows), **options)

        def read():
            assert sum(map(len, stream.parts(50_000))) == rows

        return peak_memory(read)

    assert peak(5000) < 1.25 * peak(500)


def test_a_folder_of_documents(save, tmp_path):
    for name in (".DS_Store", "cats/Thumbs.db", ".git/config", "cats/~$a.txt"):
        save(name, b"\xff")
    save("cats/1.txt", "purr\r\npurr")
    save("cats/old/2", "")
    save("dogs/1.txt.gz", gzip.compress(b"woof"))
    (tmp_path / "dogs/loop").symlink_to(tmp_path)
    ids = ["cats/1.txt", "cats/old/2", "dogs/1.txt.gz"]
    expected = Corpus(["purr\npurr", "", "woof"], ids, ["cats", "cats", "dogs"])
    assert read_corpus(tmp_path) == read_corpus(tmp_path / "*") == expected
    assert read_corpus(tmp_path / "dogs/*.gz", format="documents") == Corpus(["woof"], ["1.txt.gz"])


def test_folders_for_splits(save, tmp_path):
    save("Train/good/1.txt", "a")
    save("test/bad/1.txt", "b")
    corpus = read_corpus(tmp_path)
    assert (corpus.labels, corpus.splits) == (["good", "bad"], ["train", "test"])


def test_a_folder_of_tables(save, tmp_path):
    save("1.csv", "text,label\na,x\n")
    save("2.jsonl", "")
    save("3.jsonl", '{"text": "b"}')
    save("_SUCCESS", "")
    assert read_corpus(tmp_path) == Corpus(["a", "b"], labels=["x", None])
    shares = pickle.loads(pickle.dumps(open_corpus(tmp_path).split_files()))
    assert [[part.texts for part in share.parts(100)] for share in shares] == [[["a"]], [], [["b"]]]
    save("README.md", "About")
    with pytest.raises(InputError, match="both tables"):
        open_corpus(tmp_path)


def test_documents_keep_their_labels_in_a_share(save, tmp_path):
    save("x/1.txt", "a")
    save("y/1.txt", "b")
    shares = pickle.loads(pickle.dumps(open_corpus(tmp_path).split_files()))
    parts = [part for share in shares for part in share.parts(100)]
    assert len(parts) == 2
    assert Corpus.concat(parts) == read_corpus(tmp_path)


def test_a_name_that_looks_like_a_glob(save):
    assert read_corpus(save("a[1].txt", "a")).texts == ["a"]


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("b.csv", {}, "no such file"),
        ("*.csv", {}, "no file matches"),
        ("a.pdf", {}, "no reader for '.pdf'.*--format"),
        ("a.pdf", {"encoding": "rot13"}, "not a text encoding"),
        ("a.pdf", {"separator": "::"}, "one character"),
    ],
)
def test_refused_on_opening(save, name, options, message):
    with pytest.raises(InputError, match=message):
        open_corpus(save("a.pdf", "").with_name(name), **options)


@pytest.mark.parametrize(
    "content",
    [
        b"review\nb, c\n",
        b'text,label\nreview,x\n"b, c",y\n',
        b"text\nreview\nb, c\n",
        b'["review", "b, c"]',
        gzip.compress(b'{"text": "review"}\n{"text": "b, c"}\n', mtime=0),
    ],
)
def test_standard_input(pipe_in, content):
    pipe_in(content)
    stream = open_corpus("-")
    assert (stream.paths, stream.size) == ([], None)
    assert [part.texts for part in stream.parts(100)] == [["review", "b, c"]]
    with pytest.raises(InputError, match="only once"):
        next(stream.parts(100))


def test_a_plugin_adds_a_format(save, monkeypatch):
    def read_tagged(file):
        for number, line in enumerate(file.lines(), 1):
            label, _, text = line.rstrip("\n").partition(" ")
            yield number, {"label": label, "text": text}

    class Plugin:
        @hookimpl
        def reprkit_readers(self):
            return {".tagged": read_tagged}

    own = Registry()
    own.add_plugin(Plugin(), Origin("test"))
    monkeypatch.setattr("reprkit.corpus.tables.registry", lambda: own)
    corpus = read_corpus(save("a.tagged.gz", gzip.compress(b"x a b\n")))
    assert corpus == Corpus(["a b"], labels=["x"])
    assert repr(corpus) == "Corpus(documents=1, labels=1)"
