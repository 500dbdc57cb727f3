"""The words that several peers start from."""

import re

_WORD = re.compile(r"\b\w\w+\b")
_STOP_WORDS = {
    "en": "the of and to in is it that for on with as was be this",
    "ru": "и в на что с по как это за от для из но у",
    "hi": "के में की है और से को का पर यह हैं कि एक",
    "zh": "的 了 是 在 和 也 都 就",
}
STOP_WORDS = {language: frozenset(words.split()) for language, words in _STOP_WORDS.items()}


def words_of(text):
    """As scikit-learn cuts them."""
    return _WORD.findall(text.lower())


def prefix(word):
    """What a third party's step might do to each word."""
    return word[:5]
