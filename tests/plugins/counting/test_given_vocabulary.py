import pytest

from reprkit import ConfigError, InputError, Pipeline

TEXTS = [
    "They agreed: l'OTAN, the U.S. and Apple's C++ team e-mail 3.14 universities. Willing thé",
    "The accidental \ufb01nal in New York, in New York. İzmir ΟΔΟΣ ™ א' \u2764\ufe0f a\u202fb __x",
    "Il a donc été là, qu'elle n'est 我们喜欢喝绿茶 ฉันชอบอ่านหนังสือ 안녕하세요 \u0301a x\u0301 won't",
]


def fitted(steps, texts=TEXTS, **parameters):
    return Pipeline({"steps": [*steps, {"count": parameters}]}).fit(texts)


@pytest.mark.parametrize(
    ("steps", "term", "remedy"),
    [
        (["lowercase"], "Paris", "lowercase makes it 'paris'"),
        (["lowercase", "stem", "ngrams"], "in Paris", "lowercase makes it 'paris'"),
        (["tokenize", "strip_accents"], "café", "makes it 'cafe'"),
        (["stopwords"], "the", r"keep: \[the\]"),
        (["stopwords", "ngrams"], "cup of", r"keep: \[of\]"),
        ([], "new york", r"ngrams: \{max: 2\}"),
        (["stem"], "new york", r"ngrams: \{max: 2\}"),
        (["ngrams"], "new york city", "Let it give 3"),
        ([], "e-mail", r"cuts it into \['e', 'mail'\].*whitespace"),
        ([], "Apple's", "cuts it into"),
        ([], "?", "drops it"),
        ([{"tokenize": {"rule": "sklearn"}}], "c", "drops it"),
    ],
)
def test_a_term_that_can_never_match_is_named_with_a_way_to_keep_it(steps, term, remedy):
    with pytest.raises(ConfigError, match=f"can never match: .*{remedy}.*exact: true") as error:
        fitted(steps, vocabulary=["tea", term])
    assert f"'{term}' in the vocabulary" in str(error.value)
    kept = fitted(steps, vocabulary=["tea", term], exact=True)
    assert list(kept.get_feature_names_out()) == ["tea", term]


@pytest.mark.parametrize("rule", ["words", "unicode", "whitespace", "sklearn"])
@pytest.mark.parametrize(
    "steps",
    [
        [],
        ["lowercase"],
        ["lowercase", "stopwords", "stem"],
        ["stopwords", "strip_accents", {"ngrams": {"max": 3, "skip": 1}}],
        [{"stopwords": {"language": "fr"}}, "ngrams", "ngrams", "distinct"],
        ["lowercase", {"replace": {"pattern": r"\d+", "by": "A NUM"}}, "ngrams"],
        ["lowercase", {"strip_accents": {"rule": "unicode"}}],
        ["lowercase", "stopwords", "char_ngrams"],
        ["ngrams", {"char_ngrams": {"min": 1}}],
        ["lowercase", {"phrases": {"min_count": 1, "threshold": 0.1, "delimiter": " "}}],
        ["lowercase", "lemmatize"],
    ],
    ids=str,
)
def test_what_a_chain_learned_is_never_refused(rule, steps, mixed_texts, caplog):
    steps, texts = [{"tokenize": {"rule": rule}}, *steps], TEXTS + mixed_texts[:20]
    learned = fitted(steps, texts)
    given = fitted(steps, texts, vocabulary=list(learned.get_feature_names_out()))
    assert (learned.transform(texts) != given.transform(texts)).nnz == 0
    assert "vocabulary" not in caplog.text


def test_a_list_of_unstemmed_words_gets_a_warning(caplog):
    fitted(["stem"], vocabulary=["tea", "running"])
    assert "'running' arrives as 'run'" in caplog.text


def test_a_given_term_matches_as_the_tokenizer_spells_it():
    pipeline = fitted([], vocabulary=["\u2764\ufe0f", "\ufb01nal", "won’t"])
    assert pipeline.transform(["final \u2764 \u2764\ufe0f won't"]).toarray().tolist() == [[2, 1, 1]]


def test_only_a_learned_vocabulary_is_sorted_by_default():
    def names(**parameters):
        return "".join(fitted([], ["c a b"], **parameters).get_feature_names_out())

    assert (names(), names(order="first_seen")) == ("abc", "cab")
    assert names(vocabulary=["b", "a"]) == names(vocabulary=["b", "a"], min_count=0) == "ba"
    assert names(vocabulary=["b", "a"], order="alphabetical") == "ab"


@pytest.mark.parametrize(
    ("steps", "limits", "cause", "innocent"),
    [
        ([{"ngrams": {"min": 3, "max": 3}}], {}, "3 words that ngrams needs", "stopwords"),
        ([{"stopwords": {"words": ["red", "fox"]}}, "ngrams"], {}, "stopwords", "ngrams"),
        ([{"tokenize": {"pattern": r"\d+"}}], {"min_df": 2}, "pattern", "min_df"),
        ([], {"min_df": 5, "max_features": 9, "max_df": 7}, "min_df: 5", "max_"),
    ],
)
def test_an_empty_vocabulary_names_its_cause(steps, limits, cause, innocent):
    with pytest.raises(InputError, match=cause) as error:
        fitted(steps, ["red fox"], **limits)
    assert innocent not in str(error.value)
