"""What to do with the word vectors of a fitted pipeline."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Protocol, runtime_checkable

import numpy as np

from reprkit.arrays import Array, Flags, Ids
from reprkit.batches import Tokens
from reprkit.errors import InputError, ReprkitError
from reprkit.files import atomic_write
from reprkit.pipeline import Pipeline
from reprkit.strings import Strings, StringTable


@runtime_checkable
class HasVectors(Protocol):
    """A fitted step that gives each word one vector."""

    terms_: Strings
    vectors_: Array
    """A row for each term."""

    def vectors_of(self, words: Strings) -> tuple[Array, Flags]:
        """A row for each word, which need not be a term, and whether it has a vector."""


@runtime_checkable
class HasIds(Protocol):
    """A fitted step that gives its terms consecutive ids."""

    terms_: Strings

    @property
    def special_ids(self) -> tuple[int, int, int]:
        """The ids of the first term, of an unknown word and of padding."""


class WordVectors:
    """The word vectors of a fitted pipeline. If several branches have some, name the `branch`.

    A word that is not in the vocabulary is first taken through the pipeline's earlier steps, so
    `Movies` finds `movi` in a pipeline that lowercases and stems.
    """

    def __init__(self, pipeline: Pipeline, branch: str | None = None) -> None:
        graph = pipeline._ready()
        found = [
            (node.key.split("__")[1::2], node.before, node.step)  # with the branches that it is in
            for node in graph
            if isinstance(node.step, HasVectors)
        ]
        if not found:
            raise ReprkitError("This pipeline has no step that gives each word one vector.")
        chosen = [route for route in found if branch is None or branch in route[0]]
        if len(chosen) != 1:
            names = ", ".join(branches[-1] for branches, _, _ in found if branches)
            raise ReprkitError(
                f"Name one branch with word vectors: {names}."
                if names
                else "These word vectors are in no union, so name no branch."
            )
        _, before, self._step = chosen[0]
        self._before = graph.until(before)
        self.words: Strings = self._step.terms_
        self.matrix: Array = self._step.vectors_
        """A row for each of `words`."""

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: str) -> bool:
        """Whether the word has a vector."""
        return bool(self._look_up([word])[1][0])

    def __getitem__(self, word: str) -> Array:
        vector: Array = self._require([word])[0][0]
        return vector

    def __repr__(self) -> str:
        return f"WordVectors({len(self):,} words, {self.matrix.shape[1]:,} dimensions)"

    def similarity(self, first: str, second: str) -> float:
        """The cosine of the angle between two words."""
        one, other = _unit(self._require([first, second])[0])
        return float(np.clip(one @ other, -1, 1))

    def nearest(
        self, *words: str, minus: str | Iterable[str] = (), top: int = 10
    ) -> list[tuple[str, float]]:
        """The other words with the highest cosine to the sum of `words`, less those in `minus`."""
        minus = [minus] if isinstance(minus, str) else list(minus)
        if not words or top < 1:
            raise InputError("Give at least one word, and a `top` of 1 or more.")
        vectors, ids = self._require([*words, *minus])
        signs = np.repeat(np.array([1, -1], np.float32), [len(words), len(minus)])
        cosines = self.matrix @ _unit(signs @ _unit(vectors)) / self._norms
        others = np.delete(np.arange(len(self)), ids[ids >= 0])
        if top < len(others):
            others = others[cosines[others] >= np.partition(cosines[others], -top)[-top]]
        best = others[np.argsort(-cosines[others], kind="stable")[:top]]
        return list(zip(self.words.take(best), cosines[best].tolist(), strict=True))

    def analogy(self, a: str, b: str, c: str, top: int = 10) -> list[tuple[str, float]]:
        """`a` is to `b` as `c` is to what? The words nearest to b - a + c."""
        return self.nearest(b, c, minus=a, top=top)

    def embedding_matrix(self, ids: Pipeline) -> Array:
        """A row for each id that another pipeline gives: the weights of an embedding layer.

        Padding, the unknown word and any word without a vector get zeros.
        """
        *_, last = ids._ready()
        if not isinstance(step := last.step, HasIds):
            raise ReprkitError(f"That pipeline ends in '{last.name}', which gives no word ids.")
        first, size = step.special_ids[0], len(step.terms_)
        rows = max(first + size - 1, *step.special_ids) + 1
        matrix = np.zeros((rows, self.matrix.shape[1]), np.float32)
        matrix[first : first + size] = self._look_up(step.terms_)[0]
        return matrix

    def export(self, path: str | os.PathLike[str]) -> None:
        """Write word2vec's format: binary if the name ends in `.bin`, and otherwise text.

        The format has no room for white space in a word, which becomes `_`.
        """
        names: dict[bytes, str] = {}
        for word in self.words:
            name = b"_".join(word.encode().split()) or b"_"
            if names.setdefault(name, word) != word:
                raise ReprkitError(
                    f"{names[name]!r} and {word!r} would have the same name in word2vec's format. "
                    "Rewrite one of them in an earlier step."
                )
        name_given = str(path).lower()
        if name_given.endswith((".gz", ".bz2", ".zst", ".lz4", ".xz", ".zip")):
            raise ReprkitError(f"{path}: vectors are not compressed. End the name in .vec or .bin.")
        binary, dim = name_given.endswith(".bin"), self.matrix.shape[1]
        numbers = b" ".join([b"%.9g"] * dim)  # enough digits to read every float32 back
        with atomic_write(path) as file:
            file.write(b"%d %d\n" % (len(self), dim))
            for name, vector in zip(names, self.matrix.astype("<f4", copy=False), strict=True):
                row = vector.tobytes() if binary else numbers % tuple(vector.tolist())
                file.write(b"%s %s\n" % (name, row))

    def _look_up(self, words: Sequence[str]) -> tuple[Array, Flags, Ids]:
        """Each word's vector, whether it has one, and its place in `words`, or -1."""
        try:
            spelled = list(Strings.of(words))
        except (TypeError, ValueError):
            raise InputError(f"Pass each word as a str, not {words!r}.") from None
        missing = np.flatnonzero(self._table.find(Strings.of(spelled)) < 0)
        if len(missing):
            cleaned = self._before.encode([spelled[at] for at in missing])
            for at, tokens in zip(missing, cleaned, strict=True):
                if isinstance(cleaned, Tokens) and len(tokens) == 1:
                    spelled[at] = tokens[0]
        strings = Strings.of(spelled)
        return *self._step.vectors_of(strings), self._table.find(strings)

    def _require(self, words: Sequence[str]) -> tuple[Array, Ids]:
        vectors, known, ids = self._look_up(words)
        if not known.all():
            word = words[int(known.argmin())]
            raise InputError(f"'{word}' has no vector: it is not among the {len(self):,} words.")
        return vectors, ids

    @cached_property
    def _table(self) -> StringTable:
        return StringTable(self.words)

    @cached_property
    def _norms(self) -> Array:
        return _lengths(self.matrix)


def _lengths(vectors: Array) -> Array:
    """With 1 for a vector of zeros, so that its cosines are 0."""
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))
    return np.where(lengths > 0, lengths, 1)


def _unit(vectors: Array) -> Array:
    return vectors / _lengths(vectors)[..., None]
