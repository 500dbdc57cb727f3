from typing import Literal

from reprkit import Matrix, Sequences, Step, Tokens, hookimpl
from reprkit.arrays import offsets_of
from reprkit_plugins.counting.vocabulary import Vocabulary


class OneHot(Vocabulary):
    """A sparse matrix per document: a row per token, with one value in that word's column.

    An unknown word gets a row of zeros.
    """

    value: Literal["one", "count"] = "one"
    """With `count`, the word's count in the fitted corpus stands in place of the 1."""

    @property
    def learns(self) -> bool:
        return super().learns or self.value == "count"

    def transform(self, tokens: Tokens) -> Sequences:
        tokens = self.as_given(tokens)
        ids = self.look_up(tokens)
        known = ids >= 0
        values = self.counts_[ids[known]] if self.value == "count" else known[known].astype(int)
        rows = Matrix(values, ids[known], offsets_of(known), self.terms_, known).values
        return Sequences(tokens, rows, self.terms_, known)


@hookimpl
def reprkit_steps() -> dict[str, type[Step]]:
    return {"one_hot": OneHot}
