"""From YAML to checked graphs of steps: parse, expand the sweep, build."""

from reprkit.config.chain import build_graph
from reprkit.config.source import ConfigSource, bundled_configs, load_config, read_graphs

__all__ = [
    "ConfigSource",
    "build_graph",
    "bundled_configs",
    "load_config",
    "read_graphs",
]
