import random
import re
import sys
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reprkit import ConfigError, Pipeline
from reprkit_plugins.cleaning import html as markup


def clean(step, *texts):
    return list(Pipeline({"steps": [step]}).transform(list(texts)))


def test_lowercase_equals_python_for_every_cased_character():
    characters = map(chr, range(sys.maxunicode + 1))
    texts = [f"@AZ[`az{{ {c}A{c}" for c in characters if c.lower() != c or c.isascii()]
    assert clean("lowercase", *texts) == [text.lower() for text in texts]


@given(st.lists(st.text("ΣσΑa.' \u0301İȺẞ𐐀") | st.text(), min_size=1))
def test_lowercase_equals_python_in_context(texts):
    assert clean("lowercase", *texts) == [text.lower() for text in texts]


def test_lowercase_before_and_after_tokenize_differ_as_in_python():
    tokenize = {"tokenize": {"rule": "sklearn"}}
    before = Pipeline({"steps": ["lowercase", tokenize]}).transform(["İzmir ΟΔΟΣ.Α"])
    after = Pipeline({"steps": [tokenize, "lowercase"]}).transform(["İzmir ΟΔΟΣ.Α"])
    assert (before, after) == ([["zmir", "οδοσ"]], [["i̇zmir", "οδος"]])


@pytest.mark.parametrize("language", ["tr", "Turkish", "az", "tr-TR"])
def test_turkic_lowercase(language):
    texts = "DİYARBAKIR IRMAKLARI", "I\u0307ZMIR"
    assert clean({"lowercase": {"language": language}}, *texts) == ["diyarbakır ırmakları", "izmır"]


@pytest.mark.parametrize(
    ("text", "bare"),
    [
        ("Café Ångström niño", "Cafe Angstrom nino"),
        ("re\u0301sume\u0301 Vie\u0323\u0302t Việt", "resume Viet Viet"),
        ("Łódź søster đi", "Lodz soster di"),
        *[(t, t) for t in ["バス は\u3099", "мой ёж", "किताबें", "TVें", "ที่", "한국", "ά", "≠ ½ ℹ️ 1️⃣"]],
    ],
)
def test_strip_accents(text, bare):
    assert clean("strip_accents", text) == [bare]


def test_strip_accents_in_other_scripts_on_request():
    step = {"strip_accents": {"scripts": ["greek", "arabic"]}}
    assert clean(step, "καλημέρα كَتَبَ é") == ["καλημερα كتب é"]


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("good<br />film<BR><br>bad", "good\nfilm\n\nbad"),
        ("<p class='a'>un<b>real</b></p>", "\n\nunreal\n\n"),
        ("<td>a</td><td>b</td>", " a  b "),
        ('<a title="x > y" href=/z/>link</a>', "link"),
        ("a<script>if (x<y) z</script>b<style>p{}</style><!-- <p> -->c", "abc"),
        ("&lt;b&gt; caf&eacute; &#233;&#xE9; AT&T ?a=1&copy=2", "<b> café éé AT&T ?a=1&copy=2"),
        ('<script src="a.js"/>after<style/> text', "after text"),
        ('<img alt="<b>x</b>"><a onclick="if(a<b)go()">tea</a>', " tea"),
        ('<a href="x>link</a> and <a href="y">more</a>', "link and more"),
        ("<![CDATA[<b>tea</b> time]]> <![endif]><?php x ?>", "tea time "),
        ("one <!-- never <b>closed</b>", "one  never closed"),
        ("a&nbspb &amp c &#39 &notice &nosuch;", "a\xa0b & c ' &notice &nosuch;"),
        *[(t, t) for t in ['<a title="a>b" and more', "if a<b then"]],
        *[(t, t) for t in ["1 < 2 > 0", "I <3 it", "<ann@example.org>", "<https://example.org>"]],
    ],
)
def test_strip_html(html, text):
    assert clean("strip_html", html) == [text]


def test_stripping_tag_by_tag_equals_stripping_the_whole_text():
    rng = random.Random(0)
    parts = [*"<<>>&;é \"'=/", "a", "p", "br", "<b>", "</p>", "<a x='>'>", "x" * 70]
    parts += ["<!--", "-->", "<sCript>", "</script>", "<style ", "</style>"]
    parts += ["&amp;", "&am", "p;", "&#233;", "<a x=", "<![CDATA[", "]]>", "&nbsp"]
    texts = ["".join(rng.choices(parts, k=rng.randrange(14))) for _ in range(20_000)]
    expected = [markup._without_entities(markup._without_markup(text)) for text in texts]
    assert clean("strip_html", *texts) == expected


class VisibleText(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.text = ""
        self.feed(page)
        self.close()

    def handle_data(self, data):
        self.text += "" if self.cdata_elem in ("script", "style") else data


def test_strip_html_keeps_what_pythons_parser_keeps():
    rng = random.Random(0)
    parts = ["tea ", "é", " 1 < 2 ", " > ", "x = 'y' ", '"', "&amp;", "&lt ", "&#233 ", "&#x41;"]
    parts += ["<p>", "</p >", "<br/>", "<BR / >", "<o:p>", "<my_tag a>", "<a\nhref=/x/?a=b&c>"]
    parts += ['<a b="<i>">', "<a b='>' c=\"'<\">", '<a b="1"c="2">', "<a b=c<d>", "<a/b>"]
    parts += ["<script>a<b;'</p>'</script>", "<STYLE a='>'>p{}</style >", '<script src="a"/>']
    parts += ["<!-- <p> -- -->", "<!---->", "<!DOCTYPE html>", "<?xml a='1'?>", "<![endif]>"]
    pages = ["".join(rng.choices(parts, k=rng.randrange(9))) for _ in range(5000)]
    for page, text in zip(pages, clean("strip_html", *pages), strict=True):
        assert "".join(text.split()) == "".join(VisibleText(page).text.split()), page


@pytest.mark.parametrize(
    "part", ['x="<a " ', "<!--", "<![CDATA[", "<a ", "<a b='", "&", "<script "]
)
def test_markup_that_is_never_closed_loses_no_text(part):
    assert clean("strip_html", "<a " + part * 100_000 + " end")[0].endswith("end")


def test_replace_equals_python_for_any_pattern(random_pattern):
    rng = random.Random(1)
    texts = ["".join(rng.choices("aaAbbéÉ1. -\n。", k=rng.randrange(12))) for _ in range(100)]
    texts += ["a" * 63 + "b" * 70, " " * 130 + "1", "é" * 100 + "."]
    for _ in range(600):
        flags = rng.choice(["", "", "(?i)", "(?a)", "(?s)", "(?m)"])
        shape = rng.choice(["{}", "{}", "({})a?", "(?=({}))", r"(.)\1{}", "(?:{})b", r"\b{}\."])
        pattern, by = flags + shape.format(random_pattern(rng)), rng.choice(["", r"<\g<0>\n"])
        some = texts if len(pattern) < 25 else texts[:100]  # a long one may backtrack for ever
        expected = [re.sub(pattern, by, text) for text in some]
        assert clean({"replace": {"pattern": pattern, "by": by}}, *some) == expected, pattern


def test_replace_on_texts_and_on_tokens():
    step = {"replace": {"pattern": r"(\d)\d*", "by": r"\1#"}}
    assert clean(step, "a 123 b45") == ["a 1# b4#"]
    tokens = Pipeline({"steps": ["tokenize", {"replace": {"pattern": r"\d"}}]})
    assert tokens.transform(["a1 22 a"]) == [["a", "a"]]


@pytest.mark.parametrize(
    ("step", "word"),
    [
        ({"replace": {"pattern": "a", "by": r"\2"}}, "replacement"),
        ("replace", "pattern is required"),
        ({"lowercase": {"language": "turkisch"}}, "Did you mean 'turkish'"),
    ],
)
def test_mistakes_are_named(step, word):
    with pytest.raises(ConfigError, match=word):
        clean(step, "a")
