from typing import Annotated

import numpy as np

from reprkit import Range, Step, Tokens, hookimpl, kernel, require_memory
from reprkit.arrays import Array, aligned_rows, offsets_of
from reprkit.threads import in_threads
from reprkit_plugins.embeddings.rows import prefetch_row
from reprkit_plugins.embeddings.word_table import Trained
from reprkit_plugins.graphs.windows import cooccurrences

_JOB = 1 << 17  # pairs
_PAIR = np.dtype([("word", "i4"), ("context", "i4"), ("target", "f4"), ("weight", "f4")])


class Glove(Trained):
    """Train vectors whose dot products fit the logarithms of co-occurrence counts.

    After Pennington, Socher and Manning (2014). A word gets the sum of its two vectors.
    """

    epochs: Annotated[int, Range(1)] = 15
    """Passes over the pairs of words."""
    x_max: Annotated[float, Range(1e-3)] = 10.0
    """The count from which a pair has full weight. Billions of words call for 100."""
    learning_rate: Annotated[float, Range(1e-6, 1)] = 0.05
    """The size of the first steps of AdaGrad."""

    def learn(self, tokens: Tokens) -> None:
        word_of, _ = self.choose_words(tokens)
        known, size = word_of >= 0, len(self.terms_)
        words = tokens.expand_types(self.terms_, word_of[known], offsets_of(known))
        counts = cooccurrences(words, self.window).tocoo()
        need = 32 * counts.nnz + 24 * size * (self.dim + 16)
        require_memory(need, "These vectors", "Lower dim or window, or raise min_count.")
        random = np.random.default_rng(self.seed)
        pairs = np.empty(counts.nnz, _PAIR)
        pairs["word"], pairs["context"] = counts.row, counts.col + size
        pairs["target"] = np.log(counts.data)
        pairs["weight"] = np.minimum(counts.data / self.x_max, 1) ** 0.75
        pairs = pairs.take(random.permutation(len(pairs)))

        vectors, squares = aligned_rows(2 * size, self.dim), aligned_rows(2 * size, self.dim)
        vectors[:, : self.dim] = (random.random((2 * size, self.dim), np.float32) - 0.5) / self.dim
        squares[:] = 1
        biases = np.tile(np.array([0, 1], np.float32), (2 * size, 1))

        def run(start: int) -> None:
            _train(pairs[start : start + _JOB], self.learning_rate, vectors, squares, biases)

        jobs = (start for _ in range(self.epochs) for start in range(0, len(pairs), _JOB))
        for _ in in_threads(run, jobs, self.threads):
            pass
        self.keep_vectors(vectors[:size, : self.dim] + vectors[size:, : self.dim])


@kernel(fastmath=True)
def _train(pairs: Array, rate: float, vectors: Array, squares: Array, biases: Array) -> None:
    """`squares` sums each number's squared steps. A row of `biases` holds one and its sum."""
    for at in range(len(pairs)):
        ahead, pair = pairs[min(at + 3, len(pairs) - 1)], pairs[at]
        for row in (ahead["word"], ahead["context"]):
            prefetch_row(vectors, row)
            prefetch_row(squares, row)
        word, context = np.uint64(pair["word"]), np.uint64(pair["context"])
        error = biases[word, 0] + biases[context, 0] - pair["target"]
        for column in range(vectors.shape[1]):
            error += vectors[word, column] * vectors[context, column]
        error *= pair["weight"]
        scale = np.float32(rate) * error
        for column in range(vectors.shape[1]):
            mine, other = vectors[word, column], vectors[context, column]
            my_sum, other_sum = squares[word, column], squares[context, column]
            my_step, other_step = scale * other, scale * mine
            vectors[word, column] = mine - my_step / np.sqrt(my_sum)
            vectors[context, column] = other - other_step / np.sqrt(other_sum)
            squares[word, column] = my_sum + my_step * my_step
            squares[context, column] = other_sum + other_step * other_step
        for row in (word, context):
            biases[row, 0] -= error / np.sqrt(biases[row, 1])
            biases[row, 1] += error * error


@hookimpl
def reprkit_steps() -> dict[str, type[Step]]:
    return {"glove": Glove}
