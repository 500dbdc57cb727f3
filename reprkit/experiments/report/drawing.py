"""Figures as SVG whose words stay text, for the browser to set in its own fonts."""

import contextlib
import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from xml.etree import ElementTree

import matplotlib
from markupsafe import Markup
from matplotlib.figure import Figure

from reprkit.display import printable

BEST, CLOSE, BEHIND, TEST, INK = "#0b6e4f", "#4fa98a", "#98a2b0", "#c8551b", "#39424e"
COLOURS = (
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#6b4c9a", "#8c6d31",
    "#b5bd22", "#222222",
)  # fmt: skip
WIDTH = 5  # inches: two figures side by side on a desk, and one on a phone
_STYLE = {
    "svg.fonttype": "none", "svg.hashsalt": "reprkit", "text.parse_math": False, "font.size": 10,
    "text.color": INK, "axes.labelcolor": INK, "xtick.color": INK, "ytick.color": INK,
    "axes.edgecolor": "#c9cfd8", "axes.spines.top": False, "axes.spines.right": False,
    "axes.axisbelow": True, "axes.grid": True, "grid.color": "#e9ecf0", "legend.frameon": False,
    "figure.constrained_layout.use": True, "axes.formatter.useoffset": False,
}  # fmt: skip
_SVG = "http://www.w3.org/2000/svg"


@contextlib.contextmanager
def styled() -> Iterator[None]:
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE)
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        yield


def short(text: object, size: int) -> str:
    """On one line, without its middle if it is too long."""
    text = printable(" ".join(str(text).split()))
    return text if len(text) <= size else f"{text[: size // 2]}…{text[1 - size // 2 :]}"


def svg(figure: Figure, tips: Mapping[str, Sequence[str]] | None = None) -> Markup:
    """`tips` has what each marker says on hover, by the `gid` of its line."""
    drawn = io.StringIO()
    figure.savefig(
        drawn, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"])
    )
    ElementTree.register_namespace("", _SVG)
    ElementTree.register_namespace("xlink", "http://www.w3.org/1999/xlink")
    root = ElementTree.fromstring(drawn.getvalue())
    for group in root.iter(f"{{{_SVG}}}g"):
        if texts := (tips or {}).get(group.attrib.pop("id", "")):
            for marker, text in zip(group.iter(f"{{{_SVG}}}use"), texts, strict=True):
                ElementTree.SubElement(marker, f"{{{_SVG}}}title").text = text
    return Markup(ElementTree.tostring(root, encoding="unicode"))  # which escapes the texts
