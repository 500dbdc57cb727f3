import re

import pytest

from reprkit import ConfigError, Pipeline
from reprkit.strings import patterns


def test_this_pythons_parser_is_understood():
    inside, is_required = patterns.piece_test(r"\b[a-c]+\d"), patterns.required_test(r"[a-z]+@")
    assert [bool(inside(one)) for one in "a1z -"] == [True, True, True, False, False]
    assert [bool(is_required(one)) for one in "a@"] == [False, True]
    assert patterns.piece_test("^a") is None
    found = map(patterns.may_find_nothing, ["a+", "a*", "(a)b", "(a?)b", "(a)|b"])
    assert list(found) == [False, True, False, True, True]


def test_patterns_work_without_the_parser(monkeypatch):
    monkeypatch.setattr(patterns, "_RE", object())
    assert patterns.piece_test("a") is None
    text = "ab12 c3. De 456"
    steps = [{"replace": {"pattern": "[1-5]{2,7}", "by": "x"}}, {"tokenize": {"pattern": "[a-y]+"}}]
    expected = re.findall("[a-y]+", re.sub("[1-5]{2,7}", "x", text))
    assert Pipeline({"steps": steps}).transform([text]) == [expected]


@pytest.mark.parametrize("step", ["replace", "tokenize"])
def test_a_backspace_from_double_quotes_is_named(step, tmp_path):
    (tmp_path / "c.yaml").write_text(f'steps: [{step}: {{pattern: "\\bcat\\b"}}]')
    with pytest.raises(ConfigError, match=r"c\.yaml:1: .*backspace"):
        Pipeline(tmp_path / "c.yaml")
