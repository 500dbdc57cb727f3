"""Keeps an expensive step's output on disk, so that each document is encoded once.

`cached` is the decorator. keys.py says when two calls do the same work, and store.py keeps the
results.
"""

from reprkit.steps.caching.decorator import cached
from reprkit.steps.caching.store import cache_folder

__all__ = ["cache_folder", "cached"]
