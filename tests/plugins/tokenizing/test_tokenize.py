import random
import re
import sys
import unicodedata

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st
from icu4py.breakers import WordBreaker

from reprkit import ConfigError, Pipeline, Tokens

# A character or two of every kind that the word rules and normalisation tell apart.
TRICKY = [
    *"aZé1٣ _.,:;'’\"-=#*·，：。！\n\r\t\0\x85\u00a0\u2000\u202f\u3000\u037e",
    *"\u0301\u0323\u0338\u200d\u200c\u200e\u200b\u00ad\ufe0f\u20e3\ufeff",
    *"אב׳״क़ि्क\u093c\u0958กัไ我喜欢の々アーﾞｱ゛한\u1100\u1161ⅷ½²ʰÅ\u212bⓐ©❤👍🏽🇫🇷𝐚",
    "  ",
]
WORD = regex.compile(
    r"[\p{L}\p{N}\p{Emoji_Modifier}\p{Regional_Indicator}\u20e3]|[©®™]\ufe0f"
    r"|[\p{Extended_Pictographic}--[©®™]]",
    regex.V1,
)


def tokenize(texts, **parameters):
    return Pipeline({"steps": [{"tokenize": parameters}]}).transform(texts)


def icu_words(text):
    text = unicodedata.normalize("NFC", text).replace("’", "'")
    return [segment for segment in WordBreaker(text, "en") if WORD.search(segment)]


def sentences_of(text, **parameters):
    tokens, sentences = tokenize([text], **parameters), []
    for token, distance in zip(tokens[0], tokens.distances, strict=True):
        sentences += [[]] * int(distance == Tokens.APART)
        sentences[-1] = [*sentences[-1], token]
    return [" ".join(sentence) for sentence in sentences]


def tricky_texts(count):
    rng = random.Random(1)
    alphabets = (rng.sample(TRICKY, rng.randint(2, 7)) for _ in range(count))
    return ["".join(rng.choices(letters, k=rng.randrange(14))) for letters in alphabets]


def assert_equal_to(oracle, texts, **parameters):
    pairs = zip(texts, tokenize(texts, **parameters), strict=True)
    assert [(text, ours, oracle(text)) for text, ours in pairs if ours != oracle(text)][:3] == []


def test_equals_icu_on_tricky_characters():
    assert_equal_to(icu_words, tricky_texts(60_000), rule="unicode")


@given(st.lists(st.text(), max_size=5))
def test_equals_icu_on_any_text(texts):
    assert_equal_to(icu_words, texts, rule="unicode")


def test_equals_icu_around_every_character():
    """All but the ideographs and unassigned code points, of which a sample stands for the rest."""
    alike = regex.compile(r"[\p{Han}\p{Hangul}\p{Tangut}\p{Cn}\p{Co}\p{Egyptian_Hieroglyphs}]")
    codes = (c for c in range(sys.maxunicode + 1) if not 0xD800 <= c < 0xE000)
    characters = [chr(code) for code in codes if code % 499 == 0 or not alike.match(chr(code))]
    texts = ["a?b ?? 1?2 ?' ?.? ?,? a.? 1,?".replace("?", c) for c in characters]
    assert_equal_to(icu_words, texts, rule="unicode")


@pytest.mark.parametrize(
    ("parameters", "oracle"),
    [
        ({"rule": "whitespace"}, str.split),
        ({"rule": "sklearn"}, re.compile(r"(?u)\b\w\w+\b").findall),
        ({"pattern": r"\w+|[^\w\s]"}, re.compile(r"\w+|[^\w\s]").findall),
        ({"pattern": r"(\w*)\."}, lambda text: [t for t in re.findall(r"(\w*)\.", text) if t]),
        ({"pattern": r"(?=(..))"}, re.compile(r"(?=(..))").findall),
        ({"pattern": r"(a)|\w"}, lambda text: ["a"] * text.count("a")),
    ],
)
def test_other_rules_equal_python(parameters, oracle):
    assert_equal_to(oracle, tricky_texts(5000), **parameters)


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("It rained. We left! Why? No idea", ["It rained", "We left", "Why", "No idea"]),
        ("pi is 3.14, see a.b or c?d", ["pi is 3.14 see a.b or c d"]),
        ("one\ntwo\r\nthree", ["one two three"]),
        ("one\n\ntwo\r\n \r\nthree\r\rfour\u2029five", ["one", "two", "three", "four", "five"]),
        ("one\n>\ntwo", ["one two"]),
        ("Wait... (what) now.\nGo", ["Wait", "what now", "Go"]),
        ("我喜欢。你好！茶，水", ["我 喜欢", "你好", "茶 水"]),
        ("यह है। वह था", ["यह है", "वह था"]),
        ("هل أنت؟ نعم. \u200fلا", ["هل أنت", "نعم", "لا"]),
        ("好。\ufe0f茶", ["好", "茶"]),
        ("Stop. __ Go", ["Stop", "Go"]),
    ],
)
def test_sentences(text, sentences):
    assert sentences_of(text) == sentences
    assert sentences_of(text, sentences=False) == [" ".join(sentences)]


def test_a_pile_of_marks():
    marks = random.Random(7).choices("\u0301\u0323\u0344\u0f73\u093f", k=500)
    assert_equal_to(icu_words, ["a" + "".join(marks)])
    (tokens,) = tokenize(["a" + "\u0301\u0323" * 300_000])
    assert tokens == ["ạ" + "\u0323" * 299_999 + "\u0301" * 300_000]


def test_a_text_is_cut_the_same_whatever_came_before_it():
    text = "゛ーกー喜"
    assert tokenize([text])[0] == tokenize(["喜欢", text])[1]


def test_a_mark_that_is_a_token_ends_its_own_sentence():
    assert sentences_of("a . b. c 。 d", rule="whitespace") == ["a .", "b.", "c 。", "d"]
    assert sentences_of("a. b", pattern=r"\w+|\.") == ["a .", "b"]
    assert sentences_of("aa. b cc", rule="sklearn") == ["aa", "cc"]


@pytest.mark.parametrize("rule", ["words", "unicode", "whitespace", "sklearn"])
def test_a_huge_token_stays_whole(rule):
    word = "ab" * 500_000
    assert tokenize([f"{word} {word}c {word}"], rule=rule).ids.tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    "parameters", [{"pattern": "("}, {"pattern": "(a)(b)"}, {"pattern": "a", "rule": "sklearn"}]
)
def test_a_bad_pattern_is_refused(parameters):
    with pytest.raises(ConfigError, match="pattern"):
        tokenize(["a"], **parameters)


def test_any_pattern_equals_python_and_keeps_its_sentences(random_pattern):
    rng = random.Random(2)
    texts = ["".join(rng.choices("aaAbbéÉ1. -\n。", k=rng.randrange(12))) for _ in range(100)]
    for _ in range(600):
        flags = rng.choice(["", "", "(?i)", "(?a)", "(?s)", "(?m)"])
        body = rng.choice(["{}", "{}", "({})a?", "(?=({}))"]).format(random_pattern(rng))
        tokens = tokenize(texts, pattern=flags + body)
        found = [re.findall(flags + body, text) for text in texts]
        assert tokens == [list(filter(None, matches)) for matches in found], body
        uncut = tokenize(texts, pattern=f"{flags}(?:^|)(?:{body})")
        assert tokens.distances.tolist() == uncut.distances.tolist(), body
