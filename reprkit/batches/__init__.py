"""What flows between steps. Each type holds a batch of documents in a few flat arrays."""

from typing import TypeVar

from reprkit.batches.batch import Batch
from reprkit.batches.graphs import Graphs
from reprkit.batches.matrix import Branch, Matrix
from reprkit.batches.sequences import Sequences
from reprkit.batches.texts import Texts
from reprkit.batches.tokens import Tokens

Words = TypeVar("Words", Texts, Tokens)
"""Annotates a step that takes either texts or tokens, and gives the same kind."""

__all__ = ["Batch", "Branch", "Graphs", "Matrix", "Sequences", "Texts", "Tokens", "Words"]
