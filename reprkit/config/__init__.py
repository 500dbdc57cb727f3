"""From YAML to checked chains of steps: parse, expand the sweep, build."""

from reprkit.config.chain import build_chain, output_type
from reprkit.config.source import ConfigSource, bundled_configs, load_config, read_chains

__all__ = [
    "ConfigSource",
    "build_chain",
    "bundled_configs",
    "load_config",
    "output_type",
    "read_chains",
]
