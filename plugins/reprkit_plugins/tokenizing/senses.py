import threading
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np

from reprkit import ConfigError, Step, Texts, Tokens, cached, hookimpl, import_extra, require_memory

_BYTES_PER_CHARACTER = 10_000  # spaCy's own estimate for its parser
_ONE_AT_A_TIME = threading.Lock()  # a spaCy pipeline changes its vocabulary as it reads


class Spacy(Step):
    """Cut texts into tokens that carry their sense, such as `bank|NOUN`, or into lemmas.

    It takes the place of `tokenize`. A saved model names the spaCy pipeline, and does not hold it.
    """

    model: str = "en_core_web_sm"
    """An installed spaCy pipeline, or a folder that holds one."""
    path: Path | None = None
    """Such a folder, in place of `model`, relative to the config file."""
    form: Literal["lower", "text", "lemma"] = "lower"
    """The word in lower case, as it was written, or as its lemma."""
    tag: Literal["pos", "tag", "none"] | None = "pos"
    """What follows the `|`: the universal part of speech, the pipeline's finer tag, or nothing."""
    entities: bool = False
    """Whether a named entity is one token, tagged with its kind: `new_york|GPE`."""
    punctuation: bool = False
    """Whether punctuation marks are tokens."""

    @cached
    def transform(self, texts: Texts) -> Tokens:
        longest = int(texts.lengths.max(initial=0))
        require_memory(_BYTES_PER_CHARACTER * longest, "spaCy", "Split the longest documents.")
        with _ONE_AT_A_TIME:
            documents = [list(self._tokens(doc)) for doc in self._nlp.pipe(texts, batch_size=32)]
        tokens = Tokens.from_lists([word for word, _ in document] for document in documents)
        starts = np.array([start for document in documents for _, start in document], bool)
        tokens.distances[starts] = Tokens.APART
        return tokens

    def _tokens(self, doc: Any) -> Iterator[tuple[str, bool]]:
        """Each token that is kept, and whether it is the first of its sentence."""
        starts = False
        for token in doc:
            starts |= bool(token.is_sent_start)
            if token.is_space or (token.is_punct and not self.punctuation):
                continue
            word = "_".join(self._attribute(token, self.form).split())
            if self.tag not in (None, "none"):
                word += (
                    f"|{(self.entities and token.ent_type_) or self._attribute(token, self.tag)}"
                )
            yield word, starts
            starts = False

    def _attribute(self, token: Any, name: str) -> str:
        if value := getattr(token, name if name == "text" else f"{name}_"):
            return str(value)
        raise ConfigError(
            f"The spaCy pipeline {self.path or self.model} gives '{token.text}' no {name}. "
            "Choose a pipeline that does, or another form or tag."
        )

    @cached_property
    def _nlp(self) -> Any:
        spacy, source = import_extra("spacy", "spacy"), str(self.path or self.model)
        # spacy.load would import a package of any name, and a saved model can come from anyone.
        if source not in spacy.util.get_installed_models() and not Path(source).is_dir():
            raise ConfigError(
                f"The spaCy pipeline '{source}' is neither installed nor a folder. "
                f"Install it with: python -m spacy download {source}"
            )
        try:
            nlp = spacy.load(source, exclude=[] if self.entities else ["ner"])
        except (OSError, ValueError) as error:
            raise ConfigError(f"The spaCy pipeline '{source}' cannot be loaded: {error}") from error
        nlp.max_length = 2**30
        if self.entities:
            nlp.add_pipe("merge_entities", "whole_entities")
        return nlp


@hookimpl
def reprkit_steps() -> dict[str, type[Step]]:
    return {"spacy": Spacy}
