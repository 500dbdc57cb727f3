from itertools import chain

import numpy as np
import regex

from reprkit import Step, Texts, Tokens, hookimpl
from reprkit_plugins.tokenizing.tokenize import Tokenize
from reprkit_plugins.tokenizing.unicode import segments

_LINK = regex.compile(
    r"""(?<![a-z0-9.+_-])
        (?: (?: [a-z]++:// | www\. | (?:[a-z0-9-]++\.)++ (?!js)[a-z]{2,4}/ )
            [^\s\p{Han}\p{Hiragana}\p{Katakana}，。]*+
          | [a-z0-9.+_-]*+ @ [a-z0-9._-]++ )""",
    regex.IGNORECASE | regex.VERBOSE,
)
# A carriage return stands between two segments. These are those within a compound or a possessive.
_SEAM = regex.compile(
    r"\r (?: (?<=[\w+\#]\r) ([-‐‑&]) \r(?=\w) | (?<=\p{Lu}\r) (/) \r(?=\p{Lu}) | (?='[sS]\r) )",
    regex.VERBOSE,
)
_LETTER = regex.compile(r"\p{L}")
_CONTRACTED = regex.compile(r"(?:n't|'(?:d|ll|m|re|ve)?)$", regex.IGNORECASE)


class Compounds(Step):
    """Cut texts into words as they are written, with compounds such as `T-cell` and `R&D` whole.

    It takes the place of `tokenize` before `keyphrases`. Punctuation, links, bare numbers,
    contractions and elided words are dropped, and each leaves a gap.
    """

    def transform(self, texts: Texts) -> Tokens:
        pieces = Tokenize(rule="whitespace").transform(texts)
        lines = _LINK.sub(",", "\n".join(pieces.types))
        cut = _SEAM.sub(r"\1\2", "\r".join(chain.from_iterable(segments(lines, mend=True))))
        rows = cut.split("\n")[: len(pieces.types)]
        parts = Tokens.from_lists(row.strip("\r").split("\r") for row in rows)
        tokens = pieces.expand_types(parts.types, parts.ids, parts.offsets)
        return tokens.keep_types(np.array(list(map(_is_word, parts.types)), np.bool_), gaps=True)


def _is_word(part: str) -> bool:
    return part.isalpha() or bool(_LETTER.search(part) and not _CONTRACTED.search(part))


@hookimpl
def reprkit_steps() -> dict[str, type[Step]]:
    return {"compounds": Compounds}
