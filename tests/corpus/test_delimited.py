import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reprkit.corpus import read_corpus, read_table
from reprkit.errors import InputError

ROWS = [
    ["Tea, then cake; lovely", "good"],
    ['He said "no"', "bad"],
    ["first\nsecond", "good"],
    ["NA", "1"],
    ["null", "bad"],
    ["007", "1"],
    ["", "bad"],
]
HEADER = ["text", "label"]


def written(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


def pairs(corpus):
    return [list(pair) for pair in zip(corpus.texts, corpus.labels, strict=True)]


LAYOUTS = {
    "clean": [HEADER, *ROWS],
    "header case and spaces": [[" Text ", "LABEL "], *ROWS],
    "other names": [["Review", "Sentiment"], *ROWS],
    "title": [["Survey of March"], HEADER, *ROWS],
    "title as wide as the table": [["Survey", "March"], HEADER, *ROWS],
    "padded title and a gap": [["Survey", ""], ["", ""], ["Text"], [], HEADER, *ROWS],
    "empty rows": [[], HEADER, ["", ""], *ROWS[:2], [" "], *ROWS[2:], [], []],
    "spaces around labels": [HEADER, *([text, f"{label} "] for text, label in ROWS)],
    "float labels": [HEADER, *([text, label.replace("1", "1.0")] for text, label in ROWS)],
    "trailing separators": [[*row, "", ""] for row in [HEADER, *ROWS]],
    "trailing in the header": [[*HEADER, ""], *ROWS],
    "trailing in the rows": [HEADER, *([*row, ""] for row in ROWS)],
    "unnamed index": [["", *HEADER], *([i, *row] for i, row in enumerate(ROWS))],
    "unused duplicate": [[*HEADER, "x", "x"], *([*row, 1, 2] for row in ROWS)],
    "joined files": [HEADER, *ROWS[:3], HEADER, *ROWS[3:]],
}


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts_read_as_a_clean_file(save, layout, separator):
    assert pairs(read_corpus(save("a.csv", written(LAYOUTS[layout], delimiter=separator)))) == ROWS


@pytest.mark.parametrize("name", ["a.csv", "A.TSV", "a.txt", "no_suffix"])
@pytest.mark.parametrize("start", ["", "\ufeff", "sep=;\r\n"])
@pytest.mark.parametrize("end", ["\r", "\n", "\r\n"])
def test_starts_and_line_ends(save, name, start, end):
    content = written([HEADER, *ROWS], delimiter=";").replace("\r\n", end)
    assert pairs(read_corpus(save(name, start + content))) == ROWS


def test_a_space_after_each_separator(save):
    corpus = read_corpus(save("a.csv", 'label, text\na, "x, y"\nb, z\n'))
    assert corpus.texts == ["x, y", "z"]


def test_a_cell_of_many_megabytes(save):
    text = "word, " * 500_000
    assert read_corpus(save("a.csv", written([HEADER, [text, "a"]]))).texts == [text]


def test_one_column_keeps_its_commas_and_semicolons(save):
    corpus = read_corpus(save("a.csv", 'text\nyes, please\nno, thanks; bye\n"a, ""b"""\n'))
    assert corpus.texts == ["yes, please", "no, thanks; bye", 'a, "b"']


def test_one_column_under_an_unknown_first_row_is_ambiguous(save):
    path = save("a.csv", "fine\nyes, please\nno\n")
    with pytest.raises(InputError, match="--no-header"):
        read_corpus(path)
    assert read_corpus(path, header=False).texts == ["fine", "yes, please", "no"]
    assert read_corpus(path, text="FINE").texts == ["yes, please", "no"]


def test_positions_keep_the_first_row_unless_it_is_a_header(save):
    rows = "review\tgood\nnews\tbad, sadly\nreview\tfine\n"
    for content in (rows, "kind\tmessage\n" + rows):
        corpus = read_corpus(save("a.tsv", content), text=2, label="1")
        assert corpus.texts == ["good", "bad, sadly", "fine"]
    assert read_corpus(save("b.csv", "p,q\nr,s\n"), text=2, header=True).texts == ["s"]


def test_a_known_word_in_a_cell_does_not_make_titles_of_the_rows_above(save):
    with pytest.raises(InputError, match="1 'p', 2 'q'"):
        read_corpus(save("a.csv", "p,q\none,x\ntext,y\ntwo,z\n"))
    corpus = read_corpus(save("b.csv", "text,kind\none,x\nreview,topic\ntwo,z\n"))
    assert corpus.texts == ["one", "review", "two"]


def test_two_possible_separators(save):
    path = save("a.csv", "a, b;x\nc, d;y\n")
    with pytest.raises(InputError, match="--separator"):
        read_corpus(path, text=1)
    assert read_corpus(path, text=1, separator=";").texts == ["a, b", "c, d"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('text,label\n"a\nb",x\nc, d,y\ne,z\n', "line 4: has 3 cells"),
        ("text,label\na,x\nb\nc,y\n", "line 3: has 1 cell,"),
        ("text,label\na,x\nb, c,\nd,y\n", "line 3: has 3 cells"),
        ("text,label,\na,x\nb, c,y\nd,y\n", "line 3: has 3 cells"),
        ('text,label\na,x\n"b,y\nc,z\n', "line 3: a cell opens with a double quote"),
        ('text,label\n"Hi" she said,x\n', "line 2: a cell opens with a double quote"),
        ("text,text,label\na,b,c\n", "2 columns named 'text'"),
        ("body,comment,label\na,b,c\n", "--text.*1 'body', 2 'comment', 3 'label'"),
        ("text,label\n", "no documents"),
        ("", "no documents"),
    ],
)
def test_errors_say_where(save, content, message):
    with pytest.raises(InputError, match=rf"a\.csv.*{message}"):
        read_corpus(save("a.csv", content))


@pytest.mark.parametrize(
    "texts",
    [
        ["hi", '"never closed', "bye"],
        ['"Hi" she said', '"whole"', "bye"],
        ['"opens', "between", 'closes" midway'],
        ['a 5" nail', '"whole"'],
    ],
)
def test_quotes_in_message_data_are_text(save, texts):
    content = "label\ttext\n" + "".join(f"a\t{text}\n" for text in texts)
    assert read_corpus(save("a.tsv", content)).texts == texts


def test_a_quote_that_happens_to_close_in_a_later_row(save):
    path = save("a.tsv", 'label\ttext\na\tfine\nb\t"opens\n\nc\tcloses"\n')
    with pytest.raises(InputError, match=r"line 3.*--format rawtsv.*--format csv"):
        read_corpus(path)
    assert read_corpus(path, format="rawtsv").texts == ["fine", '"opens', 'closes"']
    assert read_corpus(path, format="csv").texts == ["fine", "opens\n\nc\tcloses"]


def test_a_quoted_tsv_cell_may_end_in_a_line_break(save):
    assert read_corpus(save("a.tsv", 'label\ttext\na\t"hi\n"\n')).texts == ["hi\n"]


@given(st.lists(st.text('ab ",;\t\r\né', max_size=8), min_size=1), st.sampled_from(",;\t"))
def test_whatever_the_csv_module_writes_comes_back(save, texts, separator):
    rows = [[text, "x"] for text in texts]
    path = save("a.csv", written([HEADER, *rows], delimiter=separator))
    assert pairs(read_corpus(path, format="csv")) == rows


@given(st.lists(st.text('a" ', max_size=4), min_size=1))
def test_an_unquoted_tsv_never_loses_a_row(save, texts):
    path = save("a.tsv", "label\ttext\n" + "".join(f"x\t{text}\n" for text in texts))
    try:
        assert len(read_corpus(path)) == len(texts)
    except InputError as error:
        assert "--format rawtsv" in str(error)
    assert read_corpus(path, format="rawtsv").texts == texts


@given(st.lists(st.sampled_from(["text", "label", "a", '"', ",", ";", "\t", "\n", "\r", " ", "{"])))
def test_any_content_gives_a_corpus_or_a_clear_error(save, pieces):
    for name in ("a.csv", "a.tsv", "a.json", "a"):
        path = save(name, "".join(pieces))
        for options in ({}, {"text": 1}, {"header": False}, {"header": True}):
            try:
                assert len(read_corpus(path, **options)) > 0
            except InputError as error:
                assert str(error).startswith(str(path))


def test_a_table_without_text(save):
    path = save("qrels.tsv", "Judgements\n\nQuery_ID\tdoc_id\trelevance\n1\t007\t2\n")
    assert read_table(path) == [{"query_id": "1", "doc_id": "007", "relevance": "2"}]
    with pytest.raises(InputError, match="same name"):
        read_table(save("a.csv", "a,A\n1,2\n"))


@pytest.mark.parametrize("options", [{}, {"text": 1, "label": 2}])
@pytest.mark.parametrize(
    "content",
    [
        "Beitrag,Art\nhello,a\nsecond,b\n\nmore,topic\nlast,b\n",
        "Beitrag,Art\nhello,a\nreview,topic\nlast,b\n",
        "hello,\nworld,\nnice,review\nlast,\nend,x\n",
    ],
)
def test_documents_are_not_dropped_as_titles(save, content, options):
    path = save("a.csv", content)
    with pytest.raises(InputError, match=r"header or a document.*--no-header"):
        read_corpus(path, **options)
    assert len(read_corpus(path, text=1, header=False)) == len(content.split())


def test_a_known_word_as_the_first_label(save):
    with pytest.raises(InputError, match="--no-header"):
        read_corpus(save("a.csv", "great tea,review\nwhere is it,question\n"), text=1, label=2)


@pytest.mark.parametrize("title", ["March\n", "March,\n", "March,\n,\n", "March\nby us\n\n"])
def test_titles_above_one_known_name(save, title):
    assert read_corpus(save("a.csv", title + "review,stars\nfine,5\n")).texts == ["fine"]
