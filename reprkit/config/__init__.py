"""From YAML to checked graphs of steps: parse, include, override, expand the sweep, build."""

from reprkit.config.chain import build_graph
from reprkit.config.graphs import Combination, read_graphs, read_sweep
from reprkit.config.including import resolved
from reprkit.config.overriding import overridden, read_overrides
from reprkit.config.source import Config, ConfigSource, bundled_configs, load_config, load_plugins

__all__ = [
    "Combination",
    "Config",
    "ConfigSource",
    "build_graph",
    "bundled_configs",
    "load_config",
    "load_plugins",
    "overridden",
    "read_graphs",
    "read_overrides",
    "read_sweep",
    "resolved",
]
