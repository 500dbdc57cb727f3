from typing import Annotated, Literal

import numpy as np

from reprkit import ConfigError, Range, Step, Tokens, hookimpl, require_memory
from reprkit.arrays import Array, Ids, Ints, aligned_rows
from reprkit.threads import in_threads
from reprkit_plugins.embeddings.combining import combine
from reprkit_plugins.embeddings.negative_sampling import new_scratch, subsample, train
from reprkit_plugins.embeddings.subwords import hash_subwords, parts_of_words
from reprkit_plugins.embeddings.word_table import Trained

_JOB = 1 << 16  # tokens: few enough that threads stay level and Ctrl-C is heard
_COOLING = 0.25  # the share of the training over which the rate falls


class Word2Vec(Trained):
    """Train a vector for each word, so that words in like contexts get like vectors."""

    algorithm: Literal["skipgram", "cbow"] = "skipgram"
    """Predict a word from each word around it, or from their mean. `cbow` is faster, and needs
    more text."""
    epochs: Annotated[int, Range(1)] = 5
    """Passes over the corpus."""
    negative: Annotated[int, Range(1, 100)] = 5
    """How many noise words each word is contrasted with."""
    sample: Annotated[float, Range(0, 1)] = 1e-3
    """Words with more than this share of the corpus are often skipped. 0 skips none."""
    learning_rate: Annotated[float, Range(1e-6, 1)] = 0.025
    """The size of the steps. It falls evenly to 0 over the last quarter of the training."""

    def learn(self, tokens: Tokens) -> None:
        word_of, counts = self.choose_words(tokens)
        # Each word is its own only part.
        parts, bounds = np.arange(len(counts), dtype=np.int32), np.arange(len(counts) + 1)
        vectors, _ = self._train(tokens, word_of, counts, parts, bounds)
        self.keep_vectors(vectors)

    def _train(
        self, tokens: Tokens, word_of: Ids, counts: Ints, parts: Ids, bounds: Ints
    ) -> tuple[Array, Array]:
        """The vectors of the words and of the parts. Word `w` is the mean of the parts
        `parts[bounds[w]:bounds[w + 1]]`."""
        size, total, part_count = len(counts), len(tokens.ids), int(parts.max()) + 1
        need = 8 * (self.dim + 16) * (size + part_count)
        require_memory(need, "These vectors", "Lower dim, or raise min_count.")
        random = np.random.default_rng(self.seed)
        inputs = aligned_rows(part_count, self.dim)
        shape = part_count, self.dim
        inputs[:, : self.dim] = (random.random(shape, np.float32) * 2 - 1) / self.dim
        outputs = aligned_rows(size + 1, self.dim)  # the last row fills up a group of noise words
        chances = np.append(self._chances(counts), 0).astype(np.float32)[word_of]
        noise = _noise(counts, max(64 * size, 2 * min(_JOB, total) * self.negative), random)

        def run(job: tuple[int, int]) -> None:
            epoch, start = job
            random = np.random.default_rng([self.seed, epoch, start])
            ids, distances = (a[start : start + _JOB] for a in (tokens.ids, tokens.distances))
            words, sentences = np.empty((2, len(ids)), np.int32)
            draws = random.random(len(ids), np.float32)
            kept = subsample(ids, distances, word_of, chances, draws, words, sentences)
            reaches = random.integers(1, self.window + 1, kept, np.int32)
            first = random.integers(len(noise) - kept * self.negative)
            drawn = noise[first : first + kept * self.negative].reshape(kept, self.negative)
            done = (epoch + np.array([start, start + len(ids)]) / total) / self.epochs
            first_rate, last_rate = self.learning_rate * np.minimum((1 - done) / _COOLING, 1)
            train(
                words[:kept], sentences, reaches, drawn, self.window, self.algorithm == "cbow",
                first_rate, last_rate, parts, bounds, inputs, outputs,
                *new_scratch(size, self.dim, self.window, self.negative),
            )  # fmt: skip

        jobs = ((epoch, start) for epoch in range(self.epochs) for start in range(0, total, _JOB))
        for _ in in_threads(run, jobs, self.threads):
            pass
        return combine(inputs, parts, bounds)[:, : self.dim], inputs[:, : self.dim]

    def _chances(self, counts: Ints) -> Array:
        """How likely each word is to be kept."""
        rarity = self.sample * counts.sum() / counts
        return np.sqrt(rarity) + rarity if self.sample else np.ones(len(counts))


class FastText(Word2Vec):
    """word2vec with vectors for runs of characters too, which give one to a word never seen."""

    min_n: Annotated[int, Range(1, 20)] = 3
    """The fewest characters in a subword."""
    max_n: Annotated[int, Range(1, 20)] = 6
    """The most characters in a subword."""

    def check(self) -> None:
        if self.min_n > self.max_n:
            raise ConfigError(f"min_n ({self.min_n}) is above max_n ({self.max_n}).")

    def learn(self, tokens: Tokens) -> None:
        word_of, counts = self.choose_words(tokens)
        # Only the vocabulary's subwords get a row, so they need not share a few buckets.
        hashes, bounds = hash_subwords(self.terms_, self.min_n, self.max_n)
        keys, rows = np.unique(hashes, return_inverse=True)
        parts, bounds = parts_of_words(rows + len(counts), bounds)
        vectors, part_vectors = self._train(tokens, word_of, counts, parts.astype(np.int32), bounds)
        self.keep_vectors(vectors)
        if len(keys):
            self.subwords_ = {
                "sizes": (self.min_n, self.max_n),
                "buckets": 1 << 32,
                "keys": keys,
                "vectors": part_vectors[len(counts) :].copy(),
            }


def _noise(counts: Ints, size: int, random: np.random.Generator) -> Ids:
    """Words in random order, each in proportion to its count to the power of 3/4."""
    ends = np.cumsum(counts**0.75)
    copies = np.diff(np.rint(ends / ends[-1] * size).astype(np.int64), prepend=0)
    return random.permutation(np.repeat(np.arange(len(counts), dtype=np.int32), copies))


@hookimpl
def reprkit_steps() -> dict[str, type[Step]]:
    return {"word2vec": Word2Vec, "fasttext": FastText}
