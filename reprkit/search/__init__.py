"""Exact search: the best documents for each query, in sparse, dense and hybrid matrices."""

from reprkit.search.duplicates import near_copies
from reprkit.search.index import Index, ranker_for, require_rows
from reprkit.search.ranker import Ranker, unit_rows

__all__ = ["Index", "Ranker", "near_copies", "ranker_for", "require_rows", "unit_rows"]
