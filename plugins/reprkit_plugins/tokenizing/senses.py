import threading
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np

from reprkit import (
    ConfigError,
    Step,
    Strings,
    Texts,
    Tokens,
    hookimpl,
    import_extra,
    require_memory,
)
from reprkit.arrays import offsets_of
from reprkit.strings import distinct_rows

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

    def transform(self, texts: Texts) -> Tokens:
        longest = int(texts.lengths.max(initial=0))
        require_memory(_BYTES_PER_CHARACTER * longest, "spaCy", "Split the longest documents.")
        with _ONE_AT_A_TIME:
            documents = self._nlp.pipe(texts, batch_size=32)
            tables = [document.to_array(self._attributes) for document in documents]
            table = np.concatenate([np.empty((0, len(self._attributes)), np.uint64), *tables])
            # A token is a row of numbers, and only the distinct rows are spelled out.
            rows, ids = distinct_rows(table[:, 1:])
            words = [self._spell(*row) for row in rows.tolist()]
        offsets = offsets_of([len(part) for part in tables])
        distances = np.append(np.where(table[:, 0] == 1, Tokens.APART, 1), 1).astype(np.uint16)
        distances[offsets] = Tokens.APART
        numbered = Tokens(Strings.of(map(str, range(len(words)))), ids, offsets, distances[:-1])
        return numbered.map_strings(lambda _: words)

    @property
    def _attributes(self) -> list[str]:
        form = "ORTH" if self.form == "text" else self.form
        tag = "TAG" if self.tag == "tag" else "POS"
        return ["SENT_START", "ORTH", "IS_SPACE", "IS_PUNCT", form, tag, "ENT_TYPE"]

    def _spell(self, text: int, space: int, mark: int, form: int, tag: int, kind: int) -> str:
        """The token for the numbers of these attributes, or "" if it is not kept."""
        if space or (mark and not self.punctuation):
            return ""
        word = "_".join(self._string(form, self.form, text).split())
        if self.tag in (None, "none"):
            return word
        return f"{word}|{self._string((self.entities and kind) or tag, self.tag, text)}"

    def _string(self, number: int, name: str, text: int) -> str:
        strings = self._nlp.vocab.strings
        if number:
            return str(strings[number])
        raise ConfigError(
            f"The spaCy pipeline {self.path or self.model} gives '{strings[text]}' no {name}. "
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
