import html
import re
from html.entities import html5

import numpy as np

from reprkit import Step, Strings, Words, hookimpl, kernel
from reprkit.arrays import Bytes, Ints
from reprkit.compiled import bytes_equal, lowest_bit
from reprkit.strings import rewrite
from reprkit_plugins.tokenizing.scanner import room_for

# A quote that is never closed must not swallow text, so a value that holds "<" has to end cleanly.
_ATTRIBUTES = r"""(?: =\s*+ (?: "[^"<]*+" | '[^'<]*+' | (?:"[^"]*+"|'[^']*+')(?=[\s/>]) )
                    | =[^\s"'>]*+ | [^<>] )*+"""
# What has been read is matched even if it is never closed, so the time is linear.
_MARKUP = re.compile(
    rf"""<(?: !-- (?: -?> | (?P<comment>.*?) (?:--!?>|(?P<open>\Z)) )
            | !\[CDATA\[ (?P<data>.*?) (?:\]\]>|\Z)
            | (?: ![a-z\[] | \?[a-z] ) [^<>]*+ >
            | (?: / | (?=(?P<code>(?a:script|style))[\s/>]) )?
              (?P<tag>[a-z][\w-]*+(?::[a-z][\w-]*+)?) (?=[\s>]|/(?!/)) {_ATTRIBUTES}
              (?P<end> > (?(code) (?: (?<=/>) | .*? (?:</(?P=code)(?:[\s/][^<>]*+)?>|\Z) ) ) )?
         )""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_OPENING = re.compile(r"<!--|<!\[CDATA\[", re.IGNORECASE)
# A blank line ends a sentence, as a paragraph does. An inline tag may stand inside a word.
_BLOCKS = "p div li dt dd tr h1 h2 h3 h4 h5 h6 hr title table ul ol pre blockquote section article"
_INLINE = "a abbr b big code del em font i ins mark s small span strong sub sup tt u wbr"
_SPACING = (
    dict.fromkeys(_BLOCKS.split(), "\n\n") | dict.fromkeys(_INLINE.split(), "") | {"br": "\n"}
)
_ENTITY = re.compile(r"&(?:#[0-9]{1,7}(?![0-9])|#[xX][0-9a-fA-F]{1,6}|nbsp|[a-zA-Z0-9]++)[;=]?")


class StripHtml(Step):
    """Remove tags, comments, scripts and styles, and read entities such as `&amp;`."""

    def transform(self, words: Words) -> Words:
        return words.map_strings(_strip_all)


def _strip_all(texts: Strings) -> Strings:
    starts, ends = room_for([texts])
    count = _find_tags(texts.data, texts.offsets, starts, ends)
    texts = rewrite(texts, starts[:count], ends[:count], _without_markup)
    starts, ends = room_for([texts])
    count = _find_entities(texts.data, texts.offsets, starts, ends)
    return rewrite(texts, starts[:count], ends[:count], _without_entities)


def _without_markup(text: str) -> str:
    return _MARKUP.sub(_in_place_of, text)


def _in_place_of(markup: re.Match[str]) -> str:
    if markup["tag"]:
        spacing = "" if markup["code"] else _SPACING.get(markup["tag"].lower(), " ")
        return spacing if markup["end"] else markup[0]
    text = markup["data"] if markup["open"] is None else markup["comment"]
    return _without_markup(_OPENING.sub(" ", text)) if text else ""


def _without_entities(text: str) -> str:
    return _ENTITY.sub(_character, text)


def _character(entity: re.Match[str]) -> str:
    """Only a whole name counts: `html.unescape` alone turns a URL's "&copy=1" into "©=1"."""
    name = entity[0][1:]
    return html.unescape(entity[0]) if name in html5 or name[0] == "#" else entity[0]


@kernel
def _find_tags(data: Bytes, offsets: Ints, starts: Ints, ends: Ints) -> int:
    """Note the parts of the texts that hold all their markup, and return how many there are."""
    count = 0
    for row in range(len(offsets) - 1):
        count = _append_tags(data, offsets[row], offsets[row + 1], starts, ends, count)
    return count


@kernel(forceinline=True)
def _append_tags(data: Bytes, first: int, last: int, starts: Ints, ends: Ints, count: int) -> int:
    """A part is a bare tag, or all the rest of the text from where "<" and ">" may be content."""
    start = -1
    for block in range(first, last, 64):
        marks = bytes_equal(data, block, last, ord("<")) | bytes_equal(data, block, last, ord(">"))
        marks |= bytes_equal(data, block, last, ord("="))
        while marks:
            at = block + lowest_bit(marks)
            marks &= marks - np.uint64(1)
            start = at if data[at] == ord("<") else start
            if start >= 0 and (data[at] == ord("=") or _encloses(data, at, last)):
                starts[count], ends[count] = start, last
                return count + 1
            if start >= 0 and data[at] == ord(">"):
                starts[count], ends[count] = start, at + 1
                count, start = count + 1, -1
    return count


@kernel(forceinline=True)
def _encloses(data: Bytes, at: int, last: int) -> bool:
    """Whether a comment, a script, a style or CDATA may start here."""
    if at + 4 > last or data[at] != ord("<"):
        return False
    first, second = data[at + 1] | 0x20, data[at + 2] | 0x20  # in lower case
    if first == ord("s"):
        return bool(second == ord("c") or (second == ord("t") and data[at + 3] | 0x20 == ord("y")))
    return bool(first == ord("!"))


@kernel
def _find_entities(data: Bytes, offsets: Ints, starts: Ints, ends: Ints) -> int:
    """A part is a "&" and the ASCII after it, up to a space, a ";" or the next "&"."""
    count = 0
    for row in range(len(offsets) - 1):
        last = offsets[row + 1]
        for block in range(offsets[row], last, 64):
            marks = bytes_equal(data, block, last, ord("&"))
            while marks:
                start = block + lowest_bit(marks)
                marks &= marks - np.uint64(1)
                end = start + 1
                while end < last and 0x20 < data[end] < 0x80 and data[end] != ord("&"):
                    end += 1
                    if data[end - 1] == ord(";"):
                        break
                starts[count], ends[count] = start, end
                count += end > start + 1
    return count


@hookimpl
def reprkit_steps() -> dict[str, type[Step]]:
    return {"strip_html": StripHtml}
