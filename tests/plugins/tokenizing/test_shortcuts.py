"""The tokenizer's shortcuts change no result."""

import random
import re
import unicodedata
from itertools import pairwise, product

import pytest
from icu4py.breakers import WordBreaker

from reprkit import Strings, Texts, Tokens
from reprkit_plugins.tokenizing.tokenize import Tokenize


def words_of(texts, **parameters):
    return list(Tokenize(**parameters).transform(Texts(Strings.of(texts))))


@pytest.mark.parametrize("word", ["word", "can't", "3.14", "я'я", "𐐀𐐀", "हिन्दी"])
def test_a_word_may_cross_a_block_or_end_the_text(word):
    for gap in range(48, 130):
        assert words_of([" " * gap + word]) == [[word]]
        assert words_of(["a" * gap + " " + word, word]) == [["a" * gap, word], [word]]


@pytest.mark.parametrize(
    "pattern", [r"\b\w\w+\b", r"(?<!\S)\w+", r"(?=(\S\S))", r"(?a)\W+", r"^\w+|\w$", r"(?i)k*"]
)
def test_a_pattern_over_pieces_equals_findall(pattern):
    rng = random.Random(0)
    texts = ["".join(rng.choices("ak\u212aя𐐀 .\n\0", k=size)) for size in range(140)]
    expected = [list(filter(None, re.findall(pattern, text))) for text in texts]
    assert words_of(texts, pattern=pattern) == expected


SPACE, NEWLINE = r"[^\S\n\r\x85\u2028]", r"(?:\r\n|\r(?!\n)|[\n\x85\u2028])"
SENTENCE_END = re.compile(rf"[。\u2029]|[.।]\s|{NEWLINE}{SPACE}*{NEWLINE}")


def test_sentences_end_where_a_pattern_finds_an_end_between_two_words():
    rng = random.Random(0)
    text = "".join(rng.choices("aaя𐐀  .,\n\r。।\u2029\x85\u0301", k=50_000))
    words = list(re.finditer(r"\w\w+", text))
    expected = [bool(SENTENCE_END.search(text[a.end() : b.start()])) for a, b in pairwise(words)]
    tokens = Tokenize(rule="sklearn").transform(Texts([text]))
    assert (tokens.distances[1:] == Tokens.APART).tolist() == expected


@pytest.mark.parametrize("letter", "aяक𐐀")
def test_a_lone_letter_is_dropped_wherever_a_block_ends(letter):
    texts = [" " * gap + f"{letter} {letter * 2} {letter}" for gap in range(130)]
    assert words_of(texts, rule="sklearn") == [[letter * 2]] * len(texts)


def test_links_join_what_icu_joins_wherever_a_block_ends():
    kinds = ["a", "1", "א", "я", "𝟏", "e\u0301", "_"]
    for word in map("".join, product(kinds, ".,:'\"’，·", kinds)):
        segments = WordBreaker(unicodedata.normalize("NFC", word).replace("’", "'"), "en")
        expected = [segment for segment in segments if any(map(str.isalnum, segment))]
        texts = [" " * gap + word for gap in range(50, 66)]
        assert words_of(texts, rule="unicode") == [expected] * 16, word


def test_no_word_that_normalising_would_change_passes_as_plain():
    letters = [chr(code) for code in range(0xC0, 0x2000) if unicodedata.decomposition(chr(code))]
    forms = [form for letter in letters for form in (letter, unicodedata.normalize("NFD", letter))]
    marks = ["", "\u0301", "\u0323", "\u0316", "\u093c", "\u0cd5", "\u0dca"]
    texts = [f"a{form}{mark}" for form in forms for mark in marks]
    assert words_of(texts) == words_of([unicodedata.normalize("NFC", text) for text in texts])
