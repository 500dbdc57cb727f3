"""Showing a user's text in a terminal, a notebook or a paper, so that it stays text."""

import re
from collections.abc import Iterable, Sequence
from html import escape
from itertools import islice
from typing import Any

# `tex2jax_ignore` and its successor keep a notebook from reading "$5 to $6" as mathematics.
_TABLE = '<table class="tex2jax_ignore mathjax_ignore" style="margin-left:0">'
_STYLE = 'style="text-align:left;white-space:pre-wrap"'
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ufffe\uffff]")
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": "$<$", ">": "$>$", "|": "$|$", "±": r"$\pm$", "†": r"$\dagger$", "[": "{[}", "`": ""}
)


def printable(text: object) -> str:
    """A text with its control characters spelled out."""
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], str(text))


def shortened(items: Iterable[str], total: int, most: int | None, between: str) -> str:
    """Up to `most` of `total` items, and how many are left out: `a, b, (+7)`."""
    shown = list(islice(items, most))
    if total > len(shown):
        shown.append(f"(+{total - len(shown):,})")
    return between.join(shown)


def text_table(rows: Sequence[Sequence[str]]) -> str:
    """A header and rows, in aligned columns."""
    rows = [list(map(printable, row)) for row in rows]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    lines = ["  ".join([name.ljust(first), *map(str.rjust, rest, widths)]) for name, *rest in rows]
    return "\n".join(map(str.rstrip, [lines[0], "─" * len(lines[0]), *lines[1:]]))


def markdown_table(caption: str, rows: Sequence[Sequence[str]], notes: Iterable[str]) -> str:
    def plain(text: str) -> str:
        return re.sub(r"[\\`*_<>|&$]|\](?=[(\[])", r"\\\g<0>", printable(text))

    lines = [f"| {' | '.join(map(plain, row))} |" for row in rows]
    lines.insert(1, "|---|" + "--:|" * (len(rows[0]) - 1))
    return "\n".join([f"## {plain(caption)}", "", *lines, "", *map(plain, notes), ""])


def latex_table(caption: str, rows: Sequence[Sequence[str]], notes: Iterable[str]) -> str:
    def plain(text: str) -> str:
        return printable(text).translate(_LATEX)

    header, *lines = (" & ".join(map(plain, row)) + r" \\" for row in rows)
    return "\n".join([
        r"\begin{table}", r"\centering", rf"\caption{{{plain(' '.join([f'{caption}.', *notes]))}}}",
        rf"\begin{{tabular}}{{l{'r' * (len(rows[0]) - 1)}}}", r"\toprule", header, r"\midrule",
        *lines, r"\bottomrule", r"\end{tabular}", r"\end{table}", "",
    ])  # fmt: skip


def html_table(caption: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    def line(tag: str, cells: Sequence[Any]) -> str:
        return f"<tr>{''.join(f'<{tag} {_STYLE}>{escape(str(c))}</{tag}>' for c in cells)}</tr>"

    body = "".join(line("td", row) for row in rows)
    return (
        f"{_TABLE}<caption {_STYLE}>{escape(caption)}</caption>"
        f"<thead>{line('th', header)}</thead><tbody>{body}</tbody></table>"
    )
