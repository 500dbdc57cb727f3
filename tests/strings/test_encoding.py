import numpy as np
import pytest

from reprkit import Strings

WIDTHS = "a\x7f\x80\xff\u0100\u07ff\u0800\ud7ff\ue000\uffff\U00010000\U0010ffff"


@pytest.mark.parametrize("odd", WIDTHS, ids=ascii)
def test_bytes_equal_str_encode_around_every_run(odd):
    items = ["x" * before + odd + "\0" * after for before in range(66) for after in (0, 1, 31, 32)]
    items += [odd * size for size in range(66)]
    strings = Strings.of(items)
    assert strings.data.tobytes() == "".join(items).encode()
    assert strings == items


def test_subclasses_of_str_are_read():
    class Name(str):
        pass

    assert Strings.of([Name("é" * 40), np.str_("я"), Name()]) == ["é" * 40, "я", ""]


def test_no_strings_have_no_bytes():
    strings = Strings.of([])
    assert (strings.data.tolist(), strings.offsets.tolist()) == ([], [0])


@pytest.mark.parametrize("text", ["\ud800", "a" * 31 + "\udfff", "😀" * 32 + "\udc80"], ids=ascii)
def test_a_surrogate_is_refused(text):
    with pytest.raises(UnicodeEncodeError):
        Strings.of(["a", text, "b"])


@pytest.mark.parametrize("item", [None, b"a", 1.5, ["a"]])
def test_what_is_no_string_is_refused(item):
    with pytest.raises(TypeError):
        Strings.of(["a", item, "b"])
