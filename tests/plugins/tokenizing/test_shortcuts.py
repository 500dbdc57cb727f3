"""The tokenizer's shortcuts change no result."""

import random
import re
import unicodedata

import numpy as np
import pytest

from reprkit import Strings, Texts, Tokens
from reprkit_plugins.tokenizing import unicode
from reprkit_plugins.tokenizing.scanner import kinds_of, room_for, scan
from reprkit_plugins.tokenizing.sentences import mark_sentences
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


def test_the_quick_look_misses_no_end_of_a_sentence():
    rng = random.Random(0)
    texts = Strings.of(["".join(rng.choices("aaя𐐀  .,\n\r。।\u2029\x85\u0301", k=50_000))])
    kinds = kinds_of(texts, unicode.RULE)
    spans = scan(texts, kinds, room_for([texts]))
    quick, thorough = (Tokens.one_sentence_each(spans.offsets) for _ in range(2))
    for seen, distances in (kinds, quick), (np.full_like(kinds, 0xFF), thorough):
        mark_sentences(texts.data, seen, spans.starts, spans.ends, unicode.RULE.values, distances)
    assert np.array_equal(quick, thorough)


def test_no_word_that_normalising_would_change_passes_as_plain():
    letters = [chr(code) for code in range(0xC0, 0x2000) if unicodedata.decomposition(chr(code))]
    forms = [form for letter in letters for form in (letter, unicodedata.normalize("NFD", letter))]
    marks = ["", "\u0301", "\u0323", "\u0316", "\u093c", "\u0cd5", "\u0dca"]
    texts = [f"a{form}{mark}" for form in forms for mark in marks]
    assert words_of(texts) == words_of([unicodedata.normalize("NFC", text) for text in texts])
