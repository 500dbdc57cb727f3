"""Runs a network on texts, with ONNX Runtime."""

import dataclasses
import json
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, takewhile
from typing import Any

import numpy as np

from reprkit import (
    ConfigError,
    InputError,
    Matrix,
    Sequences,
    Strings,
    Texts,
    Tokens,
    cached,
    import_extra,
    require_memory,
)
from reprkit.arrays import Array, Bytes, Ints, lengths_of, offsets_of, sum_runs
from reprkit.threads import in_threads

Layer = tuple[Any, ...]
"""A name in `LAYERS`, and then the layer's weights."""

_RUN = 512  # tokens given to the network at once


def _weighted_mean(x: Array, first: int) -> Any:
    return np.average(x[:, first:], axis=1, weights=np.arange(first, x.shape[1]) + 1)


def _erf(x: Array) -> Any:
    from scipy.special import erf

    return erf(x)


# Each takes windows x tokens x dimensions, and the place of the first token that counts.
POOLINGS: dict[str, Callable[[Array, int], Array]] = {
    "mean": lambda x, first: x[:, first:].mean(axis=1),
    "cls": lambda x, first: x[:, first],
    "max": lambda x, first: x[:, first:].max(axis=1),
    "lasttoken": lambda x, first: x[:, -1],
    "weightedmean": _weighted_mean,
    "mean_sqrt_len_tokens": lambda x, first: x[:, first:].sum(axis=1) / (x.shape[1] - first) ** 0.5,
}
LAYERS: dict[str, Callable[..., Array]] = {
    "Dense": lambda x, weight, bias: x @ weight.T + bias,
    "LayerNorm": lambda x, weight, bias: (
        (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5) * weight + bias
    ),
    "Normalize": lambda x: x / np.maximum(np.linalg.norm(x, axis=1, keepdims=True), 1e-12),
    "Truncate": lambda x, width: x[:, :width],
    "Dropout": lambda x: x,
    "Identity": lambda x: x,
    "Tanh": np.tanh,
    "ReLU": lambda x: np.maximum(x, 0),
    "GELU": lambda x: x * (1 + _erf(x / math.sqrt(2))) / 2,
    "Sigmoid": lambda x: (1 + np.tanh(x / 2)) / 2,
}


@dataclass(eq=False, repr=False)
class Encoder:
    """All that decides a text's vectors. Steps that agree in it share their cached results."""

    network: Bytes
    tokenizer: Bytes
    length: int
    truncate: bool
    lowercase: bool = False
    pooling: Sequence[str] = ("mean",)
    pools_prompt: bool = True
    layers: Sequence[Layer] = ()

    @cached
    def tokens(self, texts: Texts, prompt: str) -> Sequences:
        """A vector for each token."""
        ids, windows, offsets = self._cut(texts, prompt)
        require_memory(8 * len(ids) * self._width, "These vectors", "Set per: document.")
        values = np.empty((len(ids), self._width), np.float32)

        def run(chosen: Ints) -> None:
            places = _places(windows, chosen)
            values[places] = self._run(ids[places])

        list(in_threads(run, _equal_lengths(lengths_of(windows))))
        pieces = Strings.of(map(self._tokenizer.id_to_token, ids.tolist()))
        tokens = Tokens.from_strings(pieces, windows[offsets])
        return Sequences(tokens, values, _names(self._width), ids != self._unknown, per_token=True)

    @cached
    def documents(self, texts: Texts, prompt: str) -> Matrix:
        """A vector for each document: its windows' pooled vectors, joined, through the layers."""
        ids, windows, offsets = self._cut(texts, prompt)
        lengths, bounds = lengths_of(windows), windows[offsets]
        pooled = np.empty((len(lengths), len(self.pooling) * self._width))
        skips = bool(prompt) and not self.pools_prompt
        first = len(self._marks[0]) + len(self._encode(prompt)) if skips else 0

        def run(chosen: Ints) -> None:
            vectors = self._run(ids[_places(windows, chosen)])
            start = min(first, vectors.shape[1] - 1)
            pooled[chosen] = np.hstack([POOLINGS[mode](vectors, start) for mode in self.pooling])

        list(in_threads(run, _equal_lengths(lengths)))
        filled = lengths_of(offsets) > 0
        rows = self._through_layers(self._joined(pooled, lengths, offsets[:-1][filled]))
        values = np.zeros((len(texts), rows.shape[1]), np.float32)
        values[filled] = rows
        matrix = Matrix.of(values, _names(values.shape[1]), lengths_of(bounds))
        return dataclasses.replace(matrix, unknown_counts=sum_runs(ids == self._unknown, bounds))

    def check(self) -> None:
        """Raise a `ValueError` if a file is damaged, or the layers do not fit the network."""
        self._through_layers(np.zeros((1, len(self.pooling) * self._width)))

    def _joined(self, pooled: Array, lengths: Ints, starts: Ints) -> Array:
        """Each document's mean over its windows, by their lengths; for max pooling, the max."""
        sums = np.add.reduceat(pooled * lengths[:, None], starts)
        means: Array = sums / np.add.reduceat(lengths, starts)[:, None]
        largest = np.repeat([mode == "max" for mode in self.pooling], self._width)
        means[:, largest] = np.maximum.reduceat(pooled[:, largest], starts)
        return means

    def _through_layers(self, rows: Array) -> Array:
        for name, *weights in self.layers:
            rows = LAYERS[name](rows, *weights)
        return rows

    def _cut(self, texts: Texts, prompt: str) -> tuple[Ints, Ints, Ints]:
        """All the ids, the windows' offsets among them, and the documents' among the windows."""
        opening, closing = self._marks
        prompted = self._encode(prompt)
        if self.length <= len(opening) + len(prompted) + len(closing):
            raise ConfigError(f"max_length ({self.length}) leaves no room for words. Raise it.")
        windows, counts = [], []
        for text in texts:
            # The two are tokenized as one, since a piece may span the prompt's last space.
            ids = self._encode(prompt + text) if text else []
            shared = sum(takewhile(bool, map(int.__eq__, prompted, ids)))
            head, ids = opening + ids[:shared], ids[shared:]
            room = self.length - len(head) - len(closing)
            ids = ids[:room] if self.truncate else ids
            count = math.ceil(len(ids) / room)
            parts = (ids[len(ids) * i // count : len(ids) * (i + 1) // count] for i in range(count))
            windows += [head + part + closing for part in parts]
            counts.append(count)
        flat = np.fromiter(chain.from_iterable(windows), np.int64)
        return flat, offsets_of([len(window) for window in windows]), offsets_of(counts)

    def _encode(self, text: str, marks: bool = False) -> list[int]:
        text = text.lower() if self.lowercase else text
        return list(self._tokenizer.encode(text, add_special_tokens=marks).ids)

    def _run(self, ids: Ints) -> Array:
        """The vectors of windows of one length."""
        offered = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.tile(np.arange(ids.shape[1]), (len(ids), 1)),
        }
        session = self._session
        inputs = {i.name: offered[i.name] for i in session.get_inputs() if i.name in offered}
        try:
            outputs = session.run(None, inputs)
        except Exception as error:  # ONNX Runtime's errors have no common base
            raise InputError(
                f"The network fails on {ids.shape[1]:,} tokens. It must be a text encoder, and "
                f"max_length within its limit. {error}"
            ) from error
        for output in outputs:
            if output.ndim == 3:
                return np.asarray(output, np.float32)
        raise InputError("The network gives no vector for each token.")

    @cached_property
    def _width(self) -> int:
        return int(self._run(np.array([self._encode("a", marks=True)])).shape[2])

    @cached_property
    def _marks(self) -> tuple[list[int], list[int]]:
        """The ids that the tokenizer puts before and after a text."""
        bare, marked = self._encode("a"), self._encode("a", marks=True)
        start = marked.index(bare[0])
        return marked[:start], marked[start + len(bare) :]

    @cached_property
    def _unknown(self) -> int:
        """The id of an unknown piece. A tokenizer that falls back on bytes has none."""
        model = json.loads(self.tokenizer.tobytes())["model"]
        token = model.get("unk_token")
        found = self._tokenizer.token_to_id(token) if token else model.get("unk_id")
        return -1 if found is None else int(found)

    @cached_property
    def _tokenizer(self) -> Any:
        tokenizers = import_extra("tokenizers", "transformer")
        try:
            whole = json.loads(self.tokenizer.tobytes()) | {"padding": None, "truncation": None}
            tokenizer = tokenizers.Tokenizer.from_str(json.dumps(whole))
        except Exception as error:  # tokenizers raises a bare Exception
            raise InputError(f"Its tokenizer.json is damaged. {error}") from error
        return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer  # from 1.0 on

    @cached_property
    def _session(self) -> Any:
        return start_session(self.network.tobytes())


def start_session(network: bytes) -> Any:
    """An ONNX Runtime session that runs in the thread that calls it."""
    runtime = import_extra("onnxruntime", "transformer")
    options = runtime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    slower = ["SkipLayerNormFusion"]  # than the two operations that it would replace
    try:
        return runtime.InferenceSession(
            network, options, ["CPUExecutionProvider"], disabled_optimizers=slower
        )
    except Exception as error:
        raise InputError(f"Its network is not one whole ONNX file. {error}") from error


def _names(width: int) -> Strings:
    return Strings.of(f"dim{index}" for index in range(width))


def _equal_lengths(lengths: Ints) -> Iterator[Ints]:
    """Groups of windows of one length. Without padding, none can affect another."""
    order = np.argsort(lengths, kind="stable")
    for group in np.split(order, np.flatnonzero(np.diff(lengths[order])) + 1):
        if len(group):
            runs = math.ceil(len(group) * lengths[group[0]] / _RUN)
            yield from np.array_split(group, min(runs, len(group)))


def _places(windows: Ints, chosen: Ints) -> Ints:
    """Where the ids of some windows of one length lie."""
    return windows[chosen, None] + np.arange(windows[chosen[0] + 1] - windows[chosen[0]])
