"""One networkx graph as lines of text."""

from typing import Any

from reprkit.display import printable, shortened


def adjacency_list(graph: Any, most: int | None = None) -> str:
    """A line per word, such as `town: live, where, in`, with up to `most` lines and neighbours."""

    def line(word: Any) -> str:
        neighbours = shortened(map(printable, graph[word]), len(graph[word]), most, ", ")
        return f"{printable(word)}: {neighbours}".rstrip()

    return shortened(map(line, graph), len(graph), most, "\n")
