"""Saved models: one zip file that holds a JSON manifest and plain arrays."""

from reprkit.models.archive import load, save

__all__ = ["load", "save"]
