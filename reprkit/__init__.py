"""Turn text into numbers, fast, and find the representation that suits your corpus."""

# For users.
from reprkit.corpus import Corpus, open_corpus, read_corpus
from reprkit.errors import ConfigError, InputError, ModelError, PluginError, ReprkitError
from reprkit.experiments import compare, run
from reprkit.outputs.graphs import adjacency_list, draw_graph, write_graph
from reprkit.pipeline import Pipeline, load, sweep
from reprkit.search import Index
from reprkit.vectors import WordVectors

# isort: split
# For plugins.
from reprkit.batches import Batch, Branch, Graphs, Matrix, Sequences, Texts, Tokens, Words
from reprkit.compiled import kernel
from reprkit.corpus import classes_of, typed_labels
from reprkit.discovery import hookimpl, load_plugin, register, registry
from reprkit.errors import import_extra, suggest
from reprkit.files import atomic_write, read_text
from reprkit.memory import require_memory
from reprkit.steps import ANOTHER_PASS, Range, Step, Tally, Upstream
from reprkit.steps.caching import cache_folder, cached
from reprkit.strings import Strings, StringTable

from_sklearn = Pipeline.from_sklearn

__all__ = [
    "ANOTHER_PASS",
    "Batch",
    "Branch",
    "ConfigError",
    "Corpus",
    "Graphs",
    "Index",
    "InputError",
    "Matrix",
    "ModelError",
    "Pipeline",
    "PluginError",
    "Range",
    "ReprkitError",
    "Sequences",
    "Step",
    "StringTable",
    "Strings",
    "Tally",
    "Texts",
    "Tokens",
    "Upstream",
    "WordVectors",
    "Words",
    "adjacency_list",
    "atomic_write",
    "cache_folder",
    "cached",
    "classes_of",
    "compare",
    "draw_graph",
    "from_sklearn",
    "hookimpl",
    "import_extra",
    "kernel",
    "load",
    "load_plugin",
    "open_corpus",
    "read_corpus",
    "read_text",
    "register",
    "registry",
    "require_memory",
    "run",
    "suggest",
    "sweep",
    "typed_labels",
    "write_graph",
]
