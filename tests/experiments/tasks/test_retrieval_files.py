import pytest

from reprkit import InputError
from reprkit.experiments import compare

WORDS = {3: "apple", 1: "bread", 2: "chess", 4: "drums"}
CLEAN = {
    "corpus": ("c.csv", "id,text\n", "{id},{word} here\n"),
    "queries": ("q.csv", "id,text\n", "{id},find {word}\n"),
    "judgements": ("j.csv", "query_id,doc_id,relevance\n", "{id},{id},1\n"),
}


def retrieve(folder, role, form, encoding="utf-8"):
    paths = {}
    for key, (name, header, line) in (CLEAN | {role: form}).items():
        paths[key] = folder / name
        lines = (line.format(id=id, word=word) for id, word in WORDS.items())
        paths[key].write_text(header + "".join(lines), encoding if key == role else "utf-8")
    return compare(paths.pop("corpus"), "bm25", task={"retrieval": paths})


@pytest.mark.parametrize(
    ("role", "form"),
    [
        *(
            ("corpus", ("c.csv", f"{id},text\n", "{id},{word}\n"))
            for id in ("docno", "pid", "doc_id")
        ),
        ("queries", ("q.csv", "query_id,text\n", "{id},{word}\n")),
        ("queries", ("q.csv", "qid,query\n", "{id},{word}\n")),
        ("queries", ("q.csv", "num,title\n", "{id},{word}\n")),
        ("queries", ("q.jsonl", "", '{{"text": "{word}", "qid": {id}}}\n')),
        ("queries", ("q.tsv", "", "{id}\tfind, {word}\n")),
        ("queries", ("q.txt", "", "{id}\tfind {word}\n")),
        ("judgements", ("qrels.txt", "", "{id} 0 {id} 1\n")),
        ("judgements", ("test.qrels", "", "{id}\tQ0\t{id}\t1\n")),
        ("judgements", ("j.tsv", "", "{id}\t{id}\t1\n")),
        ("judgements", ("j.csv", "Query ID;Doc ID;Relevance\n", "{id};{id};1\n")),
    ],
)
def test_published_forms_give_the_same_score(tmp_path, role, form):
    result = retrieve(tmp_path, role, form)
    assert (result.entries[0].cv["ndcg_at_10"].mean, result.notes) == (1, [])


@pytest.mark.parametrize(
    ("role", "form", "message"),
    [
        ("corpus", ("c.csv", "nr,text\n", "{id},{word}\n"), "lacks 1 of the 4"),
        ("corpus", ("c.csv", "id,text\n", "d{id},{word}\n"), "lacks 4 of the 4"),
        ("queries", ("q.txt", "", "{word}\n"), "no query '4'"),
        ("queries", ("q.csv", "nr,text,year\n", "{id},{word},1\n"), "holds ids"),
    ],
)
def test_judgements_that_do_not_fit_the_ids_are_refused(tmp_path, role, form, message):
    with pytest.raises(InputError, match=message):
        retrieve(tmp_path, role, form)


@pytest.mark.parametrize("role", ["queries", "judgements"])
def test_no_error_advises_an_option_of_the_corpus(tmp_path, role):
    with pytest.raises(InputError, match="Give a UTF-8 table") as caught:
        retrieve(tmp_path, role, CLEAN[role], "utf-16")
    assert " --" not in str(caught.value)
