"""One networkx graph, as text, as a picture, or as a file for graph tools."""

from reprkit.outputs.graphs.files import graph_format, write_graph
from reprkit.outputs.graphs.picture import MOST_WORDS, draw_graph
from reprkit.outputs.graphs.text import adjacency_list

__all__ = ["MOST_WORDS", "adjacency_list", "draw_graph", "graph_format", "write_graph"]
