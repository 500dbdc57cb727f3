import html
import re

import numpy as np

from reprkit import Step, Strings, Words, hookimpl
from reprkit.arrays import lengths_of

# No part can backtrack, and none looks past the next "<", so the time is linear.
_MARKUP = re.compile(
    r"""<(?: !--.*?(?:-->|\Z)
           | (?P<code>script|style)(?:\s[^<>]*+)?> .*? (?:</(?P=code)\s*>|\Z)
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
    signs = np.flatnonzero((texts.data == ord("<")) | (texts.data == ord("&")))
    rows = np.flatnonzero(lengths_of(np.searchsorted(signs, texts.offsets)))
    return texts.replaced(rows, map(_strip, texts.take(rows))) if len(rows) else texts


def _strip(text: str) -> str:
    if "<" in text:
        text = _MARKUP.sub(lambda match: _SPACING.get((match["tag"] or "b").lower(), " "), text)
    # Only whole entities: `html.unescape` alone turns a URL's "&copy=1" into "©=1".
    return _ENTITY.sub(lambda match: html.unescape(match[0]), text) if "&" in text else text


@hookimpl
def reprkit_steps() -> dict[str, type[Step]]:
    return {"strip_html": StripHtml}
