"""Exact search: the best documents for each query, in sparse, dense and hybrid matrices."""

from reprkit.search.ranker import Ranker, Scoring

__all__ = ["Ranker", "Scoring"]
