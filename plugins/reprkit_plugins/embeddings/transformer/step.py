from functools import cached_property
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
    Texts,
    hookimpl,
)
from reprkit.arrays import Bytes
from reprkit.languages import language_name
from reprkit_plugins.embeddings.transformer import settings
from reprkit_plugins.embeddings.transformer.encoder import Encoder
from reprkit_plugins.embeddings.transformer.exporting import read_network, read_tokenizer
from reprkit_plugins.embeddings.transformer.quantizing import quantized
from reprkit_plugins.embeddings.transformer.repository import Repository

_MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_DEFAULT_MODELS = {"english": "Xenova/all-MiniLM-L6-v2", "other": _MULTILINGUAL}
Pooling = Literal["mean", "cls", "max", "lasttoken", "weightedmean", "mean_sqrt_len_tokens"]


class Transformer(Step):
    """Vectors from a pretrained network, for each token in its context or for each document.

    The tokens are the network's own: pieces of words, and marks such as `[CLS]`. A saved model
    holds the network.
    """

    model: str | dict[str, str] | None = None
    """A name on Hugging Face or a folder; or a map from languages, and `other`, to those. By
    default, all-MiniLM-L6-v2 for English, and paraphrase-multilingual-MiniLM-L12-v2 for others."""
    path: Path | None = None
    """A folder, in place of `model`, relative to the config file."""
    revision: str | None = None
    """A branch, tag or commit on Hugging Face. By default, the newest."""
    language: str = "english"
    """The texts' language, which chooses among the models of a map."""
    per: Literal["token", "document"] = "token"
    """`document` gives the model's own vector for each text: its pooling, then its last layers."""
    pooling: Pooling | None = None
    """How the tokens' vectors become a document's, if not as the model declares. It implies
    `per: document`."""
    prompt: str | None = None
    """What goes before each document. By default, the model's own."""
    query_prompt: str | None = None
    """What goes before each query of a search. By default, the model's own."""
    symmetric: bool = False
    """Whether documents get the prompt of queries, which suits E5 in any task but search."""
    max_length: Annotated[int, Range(4)] | None = None
    """The most tokens that the network reads at once. By default, the model's own limit."""
    long: Literal["windows", "truncate"] = "windows"
    """Whether a longer document is cut into equal windows, or loses its end as in other tools."""
    precision: Literal["float32", "int8"] = "float32"
    """`int8` is faster, and changes the vectors a little."""

    network_: Bytes
    tokenizer_: Bytes
    length_: int
    # A model saved in format 1 lacks the rest, and these values keep its numbers.
    settings_: dict[str, Any] | None = None
    """More keywords of `Encoder`."""
    prompts_: tuple[str, str] = ("", "")
    revisions_: dict[str, str] | None = None
    """The commit of each repository that was read."""

    def check(self) -> None:
        if self.revision and self.path:
            raise ConfigError("revision is for a model on Hugging Face, and path names a folder.")
        if self.symmetric and self.prompt is not None:
            raise ConfigError("with symmetric, documents get query_prompt. Leave out prompt.")
        self._source()

    def gives(self, arriving: type[Batch[Any]]) -> type[Batch[Any]] | None:
        return Matrix if arriving is Texts and self._pools else super().gives(arriving)

    def shard_limit(self) -> int:
        """A token's vector takes hundreds of times the room and the time of its text."""
        return 1 << 16

    def prepare(self) -> None:
        source = self._source()
        if self.path or (Path(source).is_dir() and not self.revision):
            repository = Repository.in_folder(Path(source))
        else:
            repository = Repository.on_hub(source, self.revision)
        try:
            self._read(repository)
            self._encoder.check()
        except (ValueError, LookupError, OSError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise InputError(f"{source} cannot be used: {cause}") from error

    def transform(self, texts: Texts) -> Sequences:
        return self._encode(texts, self.prompts_[0])  # type: ignore[return-value]

    def transform_queries(self, texts: Texts) -> Batch[Any]:
        return self._encode(texts, self.prompts_[1])

    def _source(self) -> str:
        if self.path or isinstance(self.model, str):
            return str(self.path or self.model)
        models = {
            key if key == "other" else language_name(key): model
            for key, model in (self.model or _DEFAULT_MODELS).items()
        }
        if found := models.get(language_name(self.language), models.get("other")):
            return found
        raise ConfigError(f"model names none for the language {self.language}. Add it, or `other`.")

    def _read(self, repository: Repository) -> None:
        original = settings.original(repository)
        self.revisions_ = {one.source: one.commit for one in (repository, original) if one.commit}
        self.length_ = self.max_length or settings.read_length(original)
        prompt, query_prompt = settings.read_prompts(original)
        prompt = prompt if self.prompt is None else self.prompt
        query_prompt = query_prompt if self.query_prompt is None else self.query_prompt
        self.prompts_ = query_prompt if self.symmetric else prompt, query_prompt
        self.settings_ = {"lowercase": settings.read_lowercase(original)}
        if self._pools:
            self.settings_ |= settings.read_pooling(original)
            self.settings_ |= {"pooling": [self.pooling]} if self.pooling else {}
        self.tokenizer_ = np.frombuffer(read_tokenizer(repository), np.uint8)
        network = read_network(repository)
        self.network_ = np.frombuffer(
            quantized(network) if self.precision == "int8" else network, np.uint8
        )

    def _encode(self, texts: Texts, prompt: str) -> Batch[Any]:
        encode = self._encoder.documents if self._pools else self._encoder.tokens
        encoded = encode(texts, prompt)
        if self.settings_:
            _require_readable(texts, encoded)
        return encoded

    @property
    def _pools(self) -> bool:
        return self.per == "document" or self.pooling is not None

    @cached_property
    def _encoder(self) -> Encoder:
        truncate = self.long == "truncate"
        return Encoder(
            self.network_, self.tokenizer_, self.length_, truncate, **self.settings_ or {}
        )


def _require_readable(texts: Texts, encoded: Batch[Any]) -> None:
    """Refuse texts of which most are in a script that the model lacks. One alone is no corpus."""
    counts = zip(texts, encoded.lengths, np.asarray(encoded.unknown_counts), strict=True)
    unread = [text for text, *own in counts if not text.isascii() and _is_unread(text, *own)]
    if len(unread) > max(np.count_nonzero(encoded.lengths) / 2, 1):
        raise InputError(
            f"The model cannot read {len(unread):,} of {len(texts):,} texts, such as "
            f"{unread[0][:30]!r}: much of them is unknown to it. Use one for their language, such "
            f"as the multilingual model: {_MULTILINGUAL}"
        )


def _is_unread(text: str, tokens: int, unknown: int) -> bool:
    """Whether a text in another script is much unknown, or is spelled out letter by letter.

    Emoji are unknown too, but no sign of a language.
    """
    letters = [character for character in text[:1000] if character.isalpha()]
    if 2 * sum(map(str.isascii, letters)) >= len(letters):
        return False
    is_alphabetic = max(letters) < "\u2e80"  # from there on, a character may well be a token
    return 5 * unknown > tokens or (is_alphabetic and tokens > 8 + 0.7 * len("".join(text.split())))


@hookimpl
def reprkit_steps() -> dict[str, type[Step]]:
    return {"transformer": Transformer}
