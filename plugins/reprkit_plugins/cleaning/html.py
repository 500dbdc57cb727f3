import html
import re
from collections.abc import Callable
from functools import partial

import numpy as np

from reprkit import Step, Strings, Words, hookimpl, kernel
from reprkit.arrays import Bytes, Ints
from reprkit.compiled import bytes_equal, lowest_bit
from reprkit.strings import rewrite
from reprkit_plugins.tokenizing.scanner import room_for

# No part can backtrack, and none looks past the next "<", so the time is linear.
_MARKUP = re.compile(
    r"""<(?: !--.*?(?:-->|\Z)
           | (?P<code>(?a:script|style))(?:\s[^<>]*+)?> .*? (?:</(?P=code)\s*>|\Z)
           | /?(?P<tag>[a-z][a-z0-9-]*+(?::[a-z]\w*+)?)
             (?:\s(?:=\s*+"[^"<]*+"|=\s*+'[^'<]*+'|[^<>])*+|/)?>
           | (?:!doctype|\?xml)[^<>]*+> )""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
# A blank line ends a sentence, as a paragraph does. An inline tag may stand inside a word.
_BLOCKS = "p div li dt dd tr h1 h2 h3 h4 h5 h6 hr title table ul ol pre blockquote section article"
_INLINE = "a abbr b big code del em font i ins mark s small span strong sub sup tt u wbr"
_SPACING = (
    dict.fromkeys(_BLOCKS.split(), "\n\n") | dict.fromkeys(_INLINE.split(), "") | {"br": "\n"}
)
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|\w{2,31});")


class StripHtml(Step):
    """Remove tags, comments, scripts and styles, and read entities such as `&amp;`."""

    def transform(self, words: Words) -> Words:
        return words.map_strings(_strip_all)


def _strip_all(texts: Strings) -> Strings:
    texts = _rewritten(texts, b"<>", partial(_MARKUP.sub, _spacing))
    # Only whole entities: `html.unescape` alone turns a URL's "&copy=1" into "©=1".
    return _rewritten(texts, b"&;", partial(_ENTITY.sub, lambda match: html.unescape(match[0])))


def _spacing(markup: re.Match[str]) -> str:
    return _SPACING.get((markup["tag"] or "b").lower(), " ")


def _rewritten(texts: Strings, brackets: bytes, function: Callable[[str], str]) -> Strings:
    starts, ends = room_for([texts])
    count = _find_parts(texts.data, texts.offsets, brackets[0], brackets[1], starts, ends)
    return rewrite(texts, starts[:count], ends[:count], function)


@kernel
def _find_parts(
    data: Bytes, offsets: Ints, opening: int, closing: int, starts: Ints, ends: Ints
) -> int:
    """A part runs from an opening to the last closing before the next. Returns their number."""
    count = 0
    for row in range(len(offsets) - 1):
        first, last = offsets[row], offsets[row + 1]
        count = _append_parts(data, first, last, opening, closing, starts, ends, count)
    return count


@kernel(forceinline=True)
def _append_parts(
    data: Bytes, first: int, last: int, opening: int, closing: int,
    starts: Ints, ends: Ints, count: int,
) -> int:  # fmt: skip
    start = -1
    for block in range(first, last, 64):
        marks = bytes_equal(data, block, last, opening) | bytes_equal(data, block, last, closing)
        while marks:
            at = block + lowest_bit(marks)
            marks &= marks - np.uint64(1)
            if _encloses(data, at, last):  # all the rest of the text is one part
                starts[count], ends[count] = at, last
                return count + 1
            if data[at] == opening:
                start = at
            elif start >= 0:
                count += count == 0 or starts[count - 1] != start
                starts[count - 1], ends[count - 1] = start, at + 1
    return count


@kernel(forceinline=True)
def _encloses(data: Bytes, at: int, last: int) -> bool:
    """Whether a comment, a script or a style may start here, in which `<` is text."""
    if at + 4 > last or data[at] != ord("<"):
        return False
    first, second = data[at + 1] | 0x20, data[at + 2] | 0x20  # in lower case
    if first == ord("s"):
        return bool(second == ord("c") or (second == ord("t") and data[at + 3] | 0x20 == ord("y")))
    return bool(first == ord("!") and second == ord("-"))


@hookimpl
def reprkit_steps() -> dict[str, type[Step]]:
    return {"strip_html": StripHtml}
