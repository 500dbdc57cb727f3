import html
import re
from functools import partial

import numpy as np

from reprkit import Step, Strings, Words, hookimpl
from reprkit.arrays import Ints
from reprkit.strings import rewrite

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
_OPENINGS = b"!--", b"scr", b"sty"
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|\w{2,31});")


class StripHtml(Step):
    """Remove tags, comments, scripts and styles, and read entities such as `&amp;`."""

    def transform(self, words: Words) -> Words:
        return words.map_strings(_strip_all)


def _strip_all(texts: Strings) -> Strings:
    texts = rewrite(texts, *_markup_in(texts), partial(_MARKUP.sub, _spacing))
    # Only whole entities: `html.unescape` alone turns a URL's "&copy=1" into "©=1".
    unescape = partial(_ENTITY.sub, lambda match: html.unescape(match[0]))
    starts, ends, _ = _between(texts, "&", ";")
    return rewrite(texts, starts[starts < ends], ends[starts < ends], unescape)


def _spacing(markup: re.Match[str]) -> str:
    return _SPACING.get((markup["tag"] or "b").lower(), " ")


def _markup_in(texts: Strings) -> tuple[Ints, Ints]:
    """Each tag, or all the rest of a text from what may open a comment, a script or a style."""
    starts, ends, lasts = _between(texts, "<", ">")
    heads = texts.data.take(starts[:, None] + np.arange(1, 4), mode="clip")
    ends = np.where(np.isin((heads | 0x20).view("S3")[:, 0], _OPENINGS), lasts, ends)
    kept = starts < ends
    kept[1:] &= starts[1:] >= np.maximum.accumulate(ends[:-1])
    return starts[kept], ends[kept]


def _between(texts: Strings, opening: str, closing: str) -> tuple[Ints, Ints, Ints]:
    """Each opening, the end of the last closing before the next, and the end of their text."""
    starts = np.flatnonzero(texts.data == ord(opening))
    if not len(starts):
        return starts, starts, starts
    closings = np.append(0, np.flatnonzero(texts.data == ord(closing)) + 1)
    lasts = texts.offsets[np.searchsorted(texts.offsets, starts, "right")]
    limits = np.minimum(np.append(starts[1:], len(texts.data)), lasts)
    return starts, closings[np.searchsorted(closings, limits, "right") - 1], lasts


@hookimpl
def reprkit_steps() -> dict[str, type[Step]]:
    return {"strip_html": StripHtml}
