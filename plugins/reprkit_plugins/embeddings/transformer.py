import json
import math
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np

from reprkit import (
    Batch,
    ConfigError,
    InputError,
    Matrix,
    Range,
    Sequences,
    Step,
    Strings,
    Texts,
    Tokens,
    hookimpl,
    import_extra,
    read_text,
    require_memory,
)
from reprkit.arrays import Array, Bytes, Ints, lengths_of, offsets_of
from reprkit.threads import in_threads
from reprkit_plugins.embeddings.combining import combine
from reprkit_plugins.embeddings.word_table import dimension_names

_RUN = 1024  # tokens given to the network at once
_USUAL_LENGTH = 512
_LENGTHS = {
    "sentence_bert_config.json": "max_seq_length",
    "tokenizer_config.json": "model_max_length",
    "config.json": "max_position_embeddings",
}


class Transformer(Step):
    """A vector for each token in its context, from a pretrained network. A saved model holds it.

    The tokens are the network's own: pieces of words, and marks such as `[CLS]`.
    """

    model: str = "Xenova/all-MiniLM-L6-v2"
    """A name on Hugging Face, or a folder, with `tokenizer.json` and `onnx/model.onnx`."""
    path: Path | None = None
    """Such a folder, in place of `model`, relative to the config file."""
    per: Literal["token", "document"] = "token"
    """`document` gives the mean, as `pool` would, without ever holding all the tokens' vectors."""
    max_length: Annotated[int, Range(4)] | None = None
    """A longer document is cut into equal windows. By default, the network's limit."""

    network_: Bytes
    tokenizer_: Bytes
    length_: int

    def gives(self, arriving: type[Batch[Any]]) -> type[Batch[Any]] | None:
        return Matrix if arriving is Texts and self.per == "document" else super().gives(arriving)

    def shard_limit(self) -> int:
        """A token's vector takes hundreds of times the room of its text."""
        return 1 << 17

    def prepare(self) -> None:
        source = str(self.path or self.model)
        find = _finder(source, local=bool(self.path) or Path(source).is_dir())
        tokenizer = find("tokenizer.json")
        network = tokenizer and (find("onnx/model.onnx") or find("model.onnx"))
        if not tokenizer or not network:
            raise InputError(
                f"{source} needs tokenizer.json, and onnx/model.onnx or model.onnx. "
                "Choose a model that was exported to ONNX."
            )
        self.network_, self.tokenizer_ = (np.fromfile(f, np.uint8) for f in (network, tokenizer))
        try:
            files = ((find(name), key) for name, key in _LENGTHS.items())
            stated = [json.loads(read_text(file)).get(key) for file, key in files if file]
            # A tokenizer without a limit states 10 ** 30.
            limit = min((n for n in stated if n and n < 10**6), default=None)
            self.length_ = self.max_length or limit or _USUAL_LENGTH
            _ = self._dim  # runs the network, so that a damaged file shows now
        except ValueError as error:
            raise InputError(f"{source} cannot be used: {error}") from error

    def transform(self, texts: Texts) -> Sequences:
        ids, windows, offsets = self._cut(texts)
        names, bounds = dimension_names(self._dim), windows[offsets]
        per_token, lengths = self.per == "token", lengths_of(windows)
        shape = len(ids) if per_token else len(lengths), self._dim
        require_memory(8 * shape[0] * shape[1], "These vectors", "Set per: document.")
        values = np.empty(shape, np.float32)

        def run(chosen: Ints) -> None:
            places = windows[chosen, None] + np.arange(lengths[chosen[0]])
            vectors = self._run(ids[places])
            if per_token:
                values[places] = vectors
            else:
                values[chosen] = vectors.mean(axis=1)

        list(in_threads(run, _equal_lengths(lengths)))
        if not per_token:
            means = combine(values, np.arange(len(values)), offsets, lengths.astype(float))
            return Matrix.of(means, names, lengths_of(bounds))  # type: ignore[return-value]
        pieces = Strings.of(self._tokenizer.decode_tokens(ids.tolist()))
        return Sequences(Tokens.from_strings(pieces, bounds), values, names, per_token=True)

    def _cut(self, texts: Texts) -> tuple[Ints, Ints, Ints]:
        """All the ids, the windows' offsets among them, and the documents' among the windows."""
        opening, closing = self._marks
        room = self.length_ - len(opening) - len(closing)
        if room < 1:
            raise ConfigError(f"max_length ({self.length_}) leaves no room for words. Raise it.")
        windows, counts = [], []
        for text in texts:
            ids = self._encode(text)
            count = math.ceil(len(ids) / room)
            parts = (ids[len(ids) * i // count : len(ids) * (i + 1) // count] for i in range(count))
            windows += [opening + part + closing for part in parts]
            counts.append(count)
        flat = np.fromiter(chain.from_iterable(windows), np.int64)
        return flat, offsets_of([len(window) for window in windows]), offsets_of(counts)

    def _encode(self, text: str, marks: bool = False) -> list[int]:
        options = {"add_special_tokens": marks, "padding": None, "truncation": None}
        return list(self._tokenizer.encode(text, **options).ids)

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
                f"The network fails on {ids.shape[1]:,} tokens. It must be a text "
                f"encoder, and max_length within its limit. {error}"
            ) from error
        for output in outputs:
            if output.ndim == 3:
                return np.asarray(output, np.float32)
        raise InputError("The network gives no vector for each token.")

    @cached_property
    def _dim(self) -> int:
        return int(self._run(np.array([self._encode("a", marks=True)])).shape[2])

    @cached_property
    def _marks(self) -> tuple[list[int], list[int]]:
        """The ids that the tokenizer puts before and after a text."""
        bare, marked = self._encode("a"), self._encode("a", marks=True)
        start = marked.index(bare[0])
        return marked[:start], marked[start + len(bare) :]

    @cached_property
    def _tokenizer(self) -> Any:
        tokenizers = import_extra("tokenizers", "transformer")
        return tokenizers.Tokenizer.from_str(self.tokenizer_.tobytes().decode()).compile()

    @cached_property
    def _session(self) -> Any:
        runtime = import_extra("onnxruntime", "transformer")
        options = runtime.SessionOptions()
        options.intra_op_num_threads = 1  # the threads are reprkit's
        options.log_severity_level = 4
        try:
            return runtime.InferenceSession(
                self.network_.tobytes(), options, ["CPUExecutionProvider"]
            )
        except Exception as error:
            raise InputError(f"Its network is not one whole ONNX file. {error}") from error


def _finder(source: str, local: bool) -> Callable[[str], Path | None]:
    """A function from the name of one of the model's files to its path, if it has that file."""
    if local:
        return lambda name: Path(source, name) if Path(source, name).is_file() else None
    hub = import_extra("huggingface_hub", "transformer")
    errors = import_extra("huggingface_hub.errors", "transformer")

    def download(name: str) -> Path | None:
        try:
            return Path(hub.hf_hub_download(source, name))
        except errors.EntryNotFoundError as error:
            if name != "tokenizer.json":
                return None
            cause: Exception = error
        except (OSError, ValueError) as error:
            cause = error
        raise InputError(f"'{source}' is no folder, and Hugging Face does not give it: {cause}")

    return download


def _equal_lengths(lengths: Ints) -> Iterator[Ints]:
    """Groups of windows of one length. Without padding, none can affect another."""
    order = np.argsort(lengths, kind="stable")
    for group in np.split(order, np.flatnonzero(np.diff(lengths[order])) + 1):
        if len(group):
            size = max(_RUN // lengths[group[0]], 1)
            yield from (group[start : start + size] for start in range(0, len(group), size))


@hookimpl
def reprkit_steps() -> dict[str, type[Step]]:
    return {"transformer": Transformer}
