import numpy as np

from reprkit import Step, StringTable, Tokens, hookimpl, kernel, require_memory
from reprkit.arrays import Bytes, Ints
from reprkit.strings import read_character
from reprkit_plugins.words.ngrams import Size, check_sizes


class CharNgrams(Step):
    """Runs of characters within each token, which is padded with a space at both ends.

    This is scikit-learn's `char_wb`: a token shorter than `min` is kept whole.
    """

    min: Size = 3
    """The fewest characters in an n-gram."""
    max: Size = 5
    """The most characters in an n-gram."""
    pad: bool = True
    """If false, no spaces are added, and a token shorter than `min` is dropped."""

    def check(self) -> None:
        check_sizes(self.min, self.max)

    def transform(self, tokens: Tokens) -> Tokens:
        padded = tokens.types.wrap(" ", " ") if self.pad else tokens.types
        most = len(padded.data) * (self.max - self.min + 1)
        require_memory(20 * most, "These character n-grams", "Narrow min and max.")
        starts, ends = np.empty(most, np.int64), np.empty(most, np.int64)
        bounds = np.empty(len(padded) + 1, np.int64)
        source = padded.data, padded.offsets
        count = _find_runs(*source, self.min, self.max, self.pad, starts, ends, bounds)
        table = StringTable()
        parts = table.add_spans(padded.data, starts[:count], ends[:count])
        return tokens.expand_types(table.strings, parts, bounds)

    def shard_limit(self) -> int:
        """A word becomes a dozen tokens or more."""
        return 1_100_000

    def explain(self, before: Tokens, after: Tokens) -> tuple[str, dict[str, str]]:
        short = [] if self.pad else [word for word in before[0] if len(word) < self.min]
        return "", dict.fromkeys(short, f"shorter than {self.min} characters")


@kernel
def _find_runs(
    data: Bytes, offsets: Ints, smallest: int, largest: int, keep_short: bool,
    starts: Ints, ends: Ints, bounds: Ints,
) -> int:  # fmt: skip
    count = bounds[0] = 0
    for word in range(len(offsets) - 1):
        first, last = offsets[word], offsets[word + 1]
        for size in range(smallest, largest + 1):
            start = end = first
            lacking = size
            while lacking and end < last:
                end += read_character(data, end)[1]
                lacking -= 1
            if lacking and not keep_short:
                break
            while True:
                starts[count], ends[count] = start, end
                count += 1
                if end == last:
                    break
                start += read_character(data, start)[1]
                end += read_character(data, end)[1]
            if start == first:  # the whole word, which longer runs would only repeat
                break
        bounds[word + 1] = count
    return count


@hookimpl
def reprkit_steps() -> dict[str, type[Step]]:
    return {"char_ngrams": CharNgrams}
