"""Showing a user's text in a terminal or a notebook, so that it stays text."""

import re
from collections.abc import Iterable, Sequence
from html import escape
from itertools import islice
from typing import Any

# `tex2jax_ignore` and its successor keep a notebook from reading "$5 to $6" as mathematics.
_TABLE = '<table class="tex2jax_ignore mathjax_ignore" style="margin-left:0">'
_STYLE = 'style="text-align:left;white-space:pre-wrap"'
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ufffe\uffff]")


def printable(text: object) -> str:
    """A text with its control characters spelled out."""
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], str(text))


def shortened(items: Iterable[str], total: int, most: int | None, between: str) -> str:
    """Up to `most` of `total` items, and how many are left out: `a, b, (+7)`."""
    shown = list(islice(items, most))
    if total > len(shown):
        shown.append(f"(+{total - len(shown):,})")
    return between.join(shown)


def html_table(caption: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    def line(tag: str, cells: Sequence[Any]) -> str:
        return f"<tr>{''.join(f'<{tag} {_STYLE}>{escape(str(c))}</{tag}>' for c in cells)}</tr>"

    body = "".join(line("td", row) for row in rows)
    return (
        f"{_TABLE}<caption {_STYLE}>{escape(caption)}</caption>"
        f"<thead>{line('th', header)}</thead><tbody>{body}</tbody></table>"
    )
