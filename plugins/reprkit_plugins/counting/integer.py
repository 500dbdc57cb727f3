from collections.abc import Iterable
from functools import cached_property
from typing import Annotated, Literal

import numpy as np

from reprkit import InputError, Range, Sequences, Step, Strings, Tokens, hookimpl
from reprkit_plugins.counting.vocabulary import Vocabulary

UNKNOWN, PADDING = "<unk>", "<pad>"


class Integer(Vocabulary):
    """Replace each token by its id.

    The V known words get 0 to V-1, an unknown word V, and padding V+1.
    """

    length: Annotated[int, Range(1, 1_000_000)] | None = None
    """Cut or pad every document, at its end, to this many ids."""
    layout: Literal["words_first", "keras"] = "words_first"
    """With `keras`, padding is 0, an unknown word 1, and the known words start at 2."""

    def transform(self, tokens: Tokens) -> Sequences:
        first, unknown, padding = self.special_ids
        tokens = self.as_given(tokens)
        ids = self.look_up(tokens).astype(np.int64)
        values = np.where(ids < 0, unknown, ids + first)
        return Sequences(tokens, values, self._names, ids >= 0, length=self.length, padding=padding)

    def decode(self, documents: Iterable[Iterable[int]]) -> list[list[str]]:
        """The words behind each document's ids. Padding is left out."""
        first, unknown, padding = self.special_ids
        words = dict(enumerate(self.terms_, first)) | {unknown: UNKNOWN}
        try:
            return [
                [words[i] for i in np.asarray(ids).tolist() if i != padding] for ids in documents
            ]
        except (KeyError, TypeError) as error:
            raise InputError(
                f"Pass a list of ids from 0 to {len(words)} for each document ({error!r})."
            ) from None

    @cached_property
    def _names(self) -> Strings:
        """The words, each at the index of its id."""
        special = [Strings.of([PADDING, UNKNOWN])] if self.layout == "keras" else []
        return Strings.concat([*special, self.terms_])

    @property
    def special_ids(self) -> tuple[int, int, int]:
        """The ids of the first known word, of an unknown word and of padding."""
        size = len(self.terms_)
        return (2, 1, 0) if self.layout == "keras" else (0, size, size + 1)


@hookimpl
def reprkit_steps() -> dict[str, type[Step]]:
    return {"integer": Integer}
