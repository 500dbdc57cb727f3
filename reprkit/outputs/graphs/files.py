"""One networkx graph as a file: a picture, or a format that graph tools read."""

import json
import os
import re
from pathlib import Path
from typing import Any

from reprkit.errors import ReprkitError
from reprkit.files import atomic_write
from reprkit.outputs.graphs.picture import MOST_WORDS, save_picture

GRAPH_FORMATS = ("png", "svg", "pdf", "graphml", "gexf", "json")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def graph_format(path: str | os.PathLike[str]) -> str:
    if (kind := Path(path).suffix.lower()[1:]) not in GRAPH_FORMATS:
        raise ReprkitError(f"{path}: end the name in one of .{', .'.join(GRAPH_FORMATS)}.")
    return kind


def write_graph(graph: Any, path: str | os.PathLike[str], most_words: int = MOST_WORDS) -> None:
    """Write GraphML, GEXF or node-link JSON, or a picture of up to `most_words` words."""
    import networkx as nx

    kind = graph_format(path)
    with atomic_write(path) as file:
        if kind == "json":
            content = nx.node_link_data(graph, edges="edges")
            file.write(json.dumps(content, ensure_ascii=False).encode())
        elif kind in ("graphml", "gexf"):
            if word := next(filter(_NOT_XML.search, map(str, graph)), None):
                raise ReprkitError(
                    f"{path}: XML cannot hold the control character in {word!r}. Write .json."
                )
            getattr(nx, f"write_{kind}")(graph, file)
        else:
            save_picture(graph, file, kind, most_words)
