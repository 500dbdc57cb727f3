"""ELMo (Peters et al., 2018): a CNN on each word's bytes, then LSTMs in both directions."""

import json
from pathlib import Path
from typing import Any, Literal

import numpy as np

from reprkit import (
    InputError,
    Sequences,
    Step,
    Tokens,
    cached,
    hookimpl,
    import_extra,
    read_text,
    require_memory,
)
from reprkit.arrays import Array, Ints
from reprkit_plugins.embeddings.word_table import dimension_names

# The characters beyond the 256 bytes.
_SENTENCE_START, _SENTENCE_END, _WORD_START, _WORD_END, _PADDING = range(256, 261)
_AT_ONCE = 256  # words in the CNN, and sentences in an LSTM


class Elmo(Step):
    """A vector for each token in its sentence, from a pretrained ELMo. A saved model holds it."""

    path: Path
    """A folder with `options.json` and one HDF5 file of weights, relative to the config file."""
    layers: Literal["top", "mean", "all"] = "mean"
    """The last LSTM layer; the mean of the word's own layer and the LSTM layers; or all of them,
    side by side."""

    options_: dict[str, Any]
    weights_: dict[str, Array]

    def shard_limit(self) -> int:
        """A token's vector takes thousands of times the room of its text."""
        return 1 << 16

    def prepare(self) -> None:
        h5py = import_extra("h5py", "elmo")
        # The published files have the name of the model before these.
        options, weights = (self._only(*names) for names in [["*options.json"], ["*.hdf5", "*.h5"]])
        try:
            self.options_ = json.loads(read_text(options))
            with h5py.File(weights) as file:
                names: list[str] = []
                file.visit(names.append)
                datasets = (name for name in names if isinstance(file[name], h5py.Dataset))
                self.weights_ = {name: np.asarray(file[name], np.float32) for name in datasets}
            self._layers(Tokens.from_lists([["a"]]))  # so that a mismatch shows now
        except (OSError, ValueError, LookupError, TypeError) as error:
            cause = f"{error} is missing" if isinstance(error, KeyError) else error
            raise InputError(f"{self.path} holds no whole ELMo model: {cause}") from error

    @cached
    def transform(self, tokens: Tokens) -> Sequences:
        layers = self._layers(tokens)
        if self.layers == "all":
            values = layers.reshape(len(layers), layers.shape[1] * layers.shape[2])
        else:
            values = layers[:, -1].copy() if self.layers == "top" else layers.mean(axis=1)
        return Sequences(tokens, values, dimension_names(values.shape[1]), per_token=True)

    def _only(self, *patterns: str) -> Path:
        found = sorted(file for pattern in patterns for file in self.path.glob(pattern))
        found = [file for file in found if "weights" in file.name] or found
        if len(found) != 1:
            names = ", ".join(file.name for file in found) or "none"
            raise InputError(
                f"{self.path} must hold one file named {patterns[0]}, and has {names}."
            )
        return found[0]

    def _layers(self, tokens: Tokens) -> Array:
        """Tokens x layers x dimensions, of which the first half is the forward direction's."""
        depth, width = (self.options_["lstm"][key] for key in ("n_layers", "projection_dim"))
        shape = len(tokens.ids), depth + 1, 2, width
        require_memory(8 * np.prod(shape), "These vectors", "Split the longest documents.")
        layers = np.empty(shape, np.float32)
        used, ids = np.unique(tokens.ids, return_inverse=True)
        spellings = [list(word.encode()) for word in tokens.types.take(used)]
        spellings += [[_SENTENCE_START], [_SENTENCE_END]]
        chunks = (spellings[at : at + _AT_ONCE] for at in range(0, len(spellings), _AT_ONCE))
        words = np.vstack([self._word_vectors(chunk) for chunk in chunks])
        layers[:, 0] = words[ids, None]

        starts = np.flatnonzero(tokens.distances == Tokens.APART)
        lengths = np.diff(starts, append=len(ids))
        order = np.argsort(-lengths, kind="stable")
        for at in range(0, len(order), _AT_ONCE):
            first, sizes = starts[order[at : at + _AT_ONCE]], lengths[order[at : at + _AT_ONCE]]
            self._read(layers[:, :, 0], 0, words[-2:-1], first, sizes)
            self._read(layers[:, :, 1], 1, words[-1:], first + sizes - 1, sizes)
        return layers.reshape(len(ids), depth + 1, 2 * width)

    def _word_vectors(self, spellings: list[list[int]]) -> Array:
        """What the CNN, the highway layers and the projection make of each word."""
        options, weights = self.options_["char_cnn"], self.weights_
        longest = options["max_characters_per_token"]
        characters = np.full((len(spellings), longest), _PADDING)
        for row, spelling in zip(characters, spellings, strict=True):
            marked = [_WORD_START, *spelling[: longest - 2], _WORD_END]
            row[: len(marked)] = marked
        embedded, features = weights["char_embed"][characters], []
        for index, (size, _) in enumerate(options["filters"]):
            windows = np.lib.stride_tricks.sliding_window_view(embedded, size, axis=1)
            responses = np.tensordot(windows, weights[f"CNN/W_cnn_{index}"][0], ([3, 2], [0, 1]))
            features.append(responses.max(axis=1) + weights[f"CNN/b_cnn_{index}"])
        x = _ACTIVATIONS[options["activation"]](np.hstack(features))

        def linear(group: str, name: str) -> Any:
            return x @ weights[f"{group}/W_{name}"] + weights[f"{group}/b_{name}"]

        for index in range(options["n_highway"]):
            gate = _sigmoid(linear(f"CNN_high_{index}", "carry"))
            x = gate * _relu(linear(f"CNN_high_{index}", "transform")) + (1 - gate) * x
        return np.asarray(linear("CNN_proj", "proj"))

    def _read(self, layers: Array, direction: int, mark: Array, first: Ints, sizes: Ints) -> None:
        """Fill in one direction's `layers` for some sentences, the longest first.

        Each starts from a zero state, reads the `mark` of its edge, and then its `first` token.
        """
        options = self.options_["lstm"]
        zeros = np.zeros_like(mark), np.zeros((1, options["dim"]), np.float32)
        states = [zeros] * options["n_layers"]
        self._advance(mark, direction, states)
        states = [(h.repeat(len(first), 0), c.repeat(len(first), 0)) for h, c in states]
        for time in range(sizes[0]):
            places = first[sizes > time] + (-time if direction else time)
            layers[places, 1:] = self._advance(layers[places, 0], direction, states)

    def _advance(self, x: Array, direction: int, states: list[tuple[Array, Array]]) -> Array:
        """Each layer's output for one more token of the first sentences. Updates `states`."""
        options, outputs = self.options_["lstm"], []
        for layer, (hidden, cell) in enumerate(states):
            name = f"RNN_{direction}/RNN/MultiRNNCell/Cell{layer}/LSTMCell"
            weight, bias, projection = (self.weights_[f"{name}/{k}"] for k in ("W_0", "B", "W_P_0"))
            gates = np.hstack([x, hidden[: len(x)]]) @ weight + bias
            write, new, keep, show = np.split(gates, 4, axis=1)
            # TensorFlow adds 1 to the forget gate as it runs, so the file's bias lacks it.
            cell = _sigmoid(keep + 1) * cell[: len(x)] + _sigmoid(write) * np.tanh(new)
            cell = _clipped(cell, options.get("cell_clip"))
            hidden = _clipped(
                (_sigmoid(show) * np.tanh(cell)) @ projection, options.get("proj_clip")
            )
            states[layer] = hidden, cell
            x = hidden + x if layer and options.get("use_skip_connections") else hidden
            outputs.append(x)
        return np.stack(outputs, axis=1)


def _sigmoid(x: Array) -> Any:
    return 0.5 + 0.5 * np.tanh(0.5 * x)  # which, unlike exp, never overflows


def _relu(x: Array) -> Any:
    return np.maximum(x, 0)


_ACTIVATIONS: dict[str, Any] = {"relu": _relu, "tanh": np.tanh}


def _clipped(x: Array, limit: float | None) -> Array:
    return x.clip(-limit, limit) if limit else x


@hookimpl
def reprkit_steps() -> dict[str, type[Step]]:
    return {"elmo": Elmo}
