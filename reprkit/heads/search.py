"""The head of a pipeline that searches."""

from reprkit.heads.head import Final
from reprkit.search.index import Choice


class Search(Final):
    """Choose how a search scores documents.

    Without it, `bm25` and `tw_idf` are summed, and all else is scored by the cosine.
    """

    scoring: Choice
    """`sum` adds up a document's weights for the query's terms. Dense rows have no terms, and
    always get the cosine."""
