import random
import unicodedata

import pytest
import regex
from icu4py.breakers import WordBreaker

from reprkit import Pipeline
from reprkit_plugins.tokenizing import mending, unicode

WORD = regex.compile(r"[\p{L}\p{N}\p{Extended_Pictographic}]")


def words(*texts, rule="words"):
    return list(Pipeline({"steps": [{"tokenize": {"rule": rule}}]}).transform(list(texts)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("l'OTAN qu’elle d'énergie J'y L'HÔTEL", "l' OTAN qu' elle d' énergie J' y L' HÔTEL"),
        (
            "jusqu'à qu'aujourd'hui n'est l‘eau lʼeau",
            "jusqu' à qu' aujourd'hui n' est l' eau l' eau",
        ),
        ("dell'isola un'altra all'FBI quest'anno", "dell' isola un' altra all' FBI quest' anno"),
        (
            "the museum’s roof, APPLE'S, d'Arc's all's",
            "the museum 's roof APPLE 'S d' Arc 's all 's",
        ),
        (
            "Kranken\u00adhaus haus\u200e \u202bKran\ufeffken\u2060haus",
            "Krankenhaus haus Krankenhaus",
        ),
        ("Auf\u200clage a\u200db e\u00ad\u0301 one\u200btwo", "Auflage ab é one two"),
        ("\ufb01nal o\ufb03ce ＧＰＵ ２０２４ ｶﾞｲﾄﾞ ĳs", "final office GPU 2024 ガイド ijs"),
        ("جمـــيل ـــ \ufedf\ufe8e کتاب\u200c", "جميل لا کتاب"),
        ("\u2764\ufe0f \u2764\ufe0e \u2764", "\u2764 \u2764 \u2764"),
        ("C++, C#. F# g++ C/C++ C++17 (Notepad++)", "C++ C# F# g++ C C++ C++ 17 Notepad++"),
        ("私はC++とＣ＃が好き", "私 は C++ と C# が 好き"),
        ("a+b a++b C+++ 1++ page# x#1 #tag a#b C+", "a b a b C 1 page x 1 tag a b C"),
    ],
)
def test_one_word_is_one_term(text, expected):
    assert words(text) == [expected.split()]


@pytest.mark.parametrize(
    "word",
    [
        *["aujourd'hui", "O'Brien", "won't", "n't", "м'ясо", "o'clock", "ma'am", "c'mon", "y'all"],
        *["quelqu'un", "Hawai'i", "می\u200cخواهم", "क्\u200dष", "👨\u200d👩\u200d👧", "น้ำ", "œuf"],
        "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
    ],
)
def test_spelling_stays(word):
    assert words(word) == [[word]]


def test_icus_own_words_stay_on_offer():
    assert words("l'eau \ufb01n C++", rule="unicode") == [["l'eau", "\ufb01n", "C"]]


def test_any_number_of_cuts_fits():
    texts = ["l'a's " * 999, "", "a's", "l'" * 999 + "a", "b"]
    expected = [["l'", "a", "'s"] * 999, [], ["a", "'s"], ["l'"] * 999 + ["a"], ["b"]]
    assert words(*texts) == words(*(text.replace("'", "’") for text in texts)) == expected


def test_signs_do_not_cross_documents():
    assert words("C", "++ C+", "+", "", "C#") == [["C"], ["C"], [], [], ["C#"]]


def test_a_long_piece_keeps_its_signs(monkeypatch):
    monkeypatch.setattr(unicode, "_SEGMENTS", 2)
    assert words("茶" + "C++", "C++", "l'eau") == [["茶", "C++"], ["C++"], ["l'", "eau"]]


def test_the_shortcuts_equal_mending_the_whole_text():
    rng = random.Random(0)
    parts = [*"ldaseéXS1'''’ʼ‘ .-ａ１\ufb01\u00ad\u200e\u200c\u0301茶", "بـ", "qu", "dell", " "]
    alphabets = (rng.sample(parts, rng.randint(3, 8)) for _ in range(30_000))
    texts = ["".join(rng.choices(some, k=rng.randrange(10))) for some in alphabets]
    # An invisible character or a mark on no letter is a piece of its own to the scanner.
    texts = [text for text in texts if not regex.search(r"(^|[\W\d])[\p{Cf}\p{M}]", text)]
    texts = [text for text in texts if not regex.search(r"(?i)['’ʼ‘]s\p{Cf}*['’ʼ‘]", text)]  # 's's
    for text, found in zip(texts, words(*texts), strict=True):
        whole = mending.mend_segments(list(WordBreaker(mending.plain_form(text), "en")), False)
        assert found == list(filter(WORD.search, whole)), ascii(text)


def test_wide_and_stretched_text_reads_like_plain_text(mixed_texts):
    wide = {code: code + 0xFEE0 for code in range(0x30, 0x7B) if chr(code).isalnum()}
    plain = [unicodedata.normalize("NFC", text) for text in mixed_texts]
    assert words(*(text.translate(wide).replace("б", "б\u00ad") for text in plain)) == words(*plain)
