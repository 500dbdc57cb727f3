import pytest

from reprkit import Pipeline, ReprkitError, WordVectors


@pytest.fixture
def pipeline(tmp_path):
    (tmp_path / "v.txt").write_text("don’t 1 0\ncafe\u0301 2 0\ncafé 3 0\n\u095bरा 4 0\n", "utf-8")
    return Pipeline({"steps": [{"vectors": {"path": tmp_path / "v.txt"}}, "pool"]})


def test_a_files_words_are_found_as_the_tokenizer_spells_them(pipeline):
    assert pipeline.transform(["don’t", "cafe\u0301", "\u095bरा"])[:, 0].tolist() == [1, 3, 4]


def test_an_export_is_not_named_as_if_compressed(pipeline, tmp_path):
    with pytest.raises(ReprkitError, match="not compressed"):
        WordVectors(pipeline).export(tmp_path / "out.vec.gz")


def looked_up(folder, words, text, *before, **parameters):
    """The words of the file whose vectors the text gets, with ? for a row of zeros."""
    words = ["?", *words.split()]
    lines = [f"{word} {row}\n" for row, word in enumerate(words) if row]
    (folder / "v.txt").write_text("".join(lines) + "\n", "utf-8")
    steps = [*before, {"vectors": {"path": folder / "v.txt", **parameters}}]
    (rows,) = Pipeline({"steps": steps}).transform([text])
    return " ".join(words[int(row)] for row in rows[:, 0])


@pytest.mark.parametrize(
    ("words", "text", "expected"),
    [
        ("i do n't like", "I don't like it", "i do n't like ?"),
        ("ca n't we 're John 's", "Can't we’re John's", "ca n't we 're John 's"),
        ("don t l eau", "don't l'eau", "don t l eau"),
        ("don't do n't", "don't", "don't"),
        ("it it's l’eau", "it's l'eau", "it's l’eau"),
        ("it 's it's", "it's", "it 's"),
        (
            "ice cream ice_cream",
            "ice cream ice-cream ice. cream",
            "ice_cream ice_cream ice cream",
        ),
        ("a_b a_b_c b_c c_d d", "a b c d a b", "a_b_c d a_b"),
        ("of the of-the mail e-mail", "of the e-mail", "of the e-mail"),
        ("Paris PARIS tea Tea \ufb01n", "paris Tea TEA fin", "Paris Tea tea \ufb01n"),
        ("tea", "won't o'clock", "? ?"),
    ],
)
def test_a_word_is_found_under_the_files_spelling(tmp_path, words, text, expected):
    assert looked_up(tmp_path, words, text) == expected


def test_an_ngram_is_found_with_an_underscore(tmp_path):
    assert looked_up(tmp_path, "ice_cream", "ice cream", {"ngrams": {"min": 2}}) == "ice_cream"


def test_tokens_are_looked_up_as_they_are_on_request(tmp_path):
    assert looked_up(tmp_path, "do n't a a_b", "don't a b A", respell=False) == "? a ? ?"
