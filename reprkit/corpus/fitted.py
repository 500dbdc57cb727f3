"""What a model remembers of the corpus it was fitted on, to treat later ones alike.

The record is a dict of plain values: `text` lists the text columns, and `classes` the classes in
alphabetical order. `titles` is False for a model from before titles were read by default.
"""

import logging
from collections.abc import Iterable, Sized
from dataclasses import replace
from typing import Any

from reprkit.corpus.cells import is_missing
from reprkit.corpus.columns import fold
from reprkit.corpus.corpus import Corpus
from reprkit.corpus.frames import frame_columns, is_frame
from reprkit.corpus.stream import CorpusStream
from reprkit.corpus.survey import MOST_LABELS
from reprkit.corpus.targets import classes_of, each_label, is_number, label_text
from reprkit.display import printable


def recorded(documents: Any, labels: Any, record: dict[str, Any]) -> Any:
    """The same documents, with what they hold added to `record`: for a stream, once it is read."""
    if isinstance(labels, Sized):
        _add_classes(record, each_label(labels))
    if is_frame(documents):
        record["text"] = list(frame_columns(documents))
    elif isinstance(documents, Corpus):
        _add_texts(record, documents.text_names, documents)
        if labels is None and documents.labels is not None:
            _add_classes(record, each_label(documents.labels))
    elif isinstance(stream := documents, CorpusStream):

        def on_read(description: str, notes: list[str]) -> None:
            _add_texts(record, stream.survey.columns("text"), stream)
            _add_classes(record, stream.survey.labels if labels is None else ())
            if stream.on_read:
                stream.on_read(description, notes)

        return replace(stream, on_read=on_read)
    return documents


def as_fitted(documents: Any, record: dict[str, Any], *, warn: bool = True) -> Any:
    """A corpus or table with the text columns that the model was fitted on, if it has them.

    Columns that the user named stay as they are. To `warn` is to say if only some are there.
    """
    texts = record.get("text", [])
    if isinstance(documents, CorpusStream):
        titles = record.get("titles", True)
        stream = documents.with_options(titles=titles, **({"usual_texts": texts} if texts else {}))
        is_named = "text" in stream.files[0].options.columns
        return _noting(stream, texts) if texts and warn and not is_named else stream
    if not texts:
        return documents
    if isinstance(documents, Corpus) and not documents.survey.text_is_named:
        names, unused, said = documents.text_names, documents.survey.unused, documents.notes
    elif is_frame(documents):
        names, unused, said = list(frame_columns(documents)), [], []
    else:
        return documents
    if warn and (note := _lack(texts, names, unused)) and note not in said:
        logging.getLogger("reprkit").warning(note)
    here = {fold(name): name for name in names}
    if len(here) < 2 or not here.keys() >= set(map(fold, texts)):
        return documents
    chosen = [here[fold(name)] for name in texts]
    if not isinstance(documents, Corpus):
        return documents.select(chosen) if hasattr(documents, "select") else documents[chosen]
    if chosen == names or not documents.columns:
        return documents
    own = Corpus.of_columns({name: documents.columns[name] for name in chosen})
    return replace(documents, texts=own.texts, columns=own.columns, text_names=chosen)


def _noting(stream: CorpusStream, texts: list[str]) -> CorpusStream:
    """A stream's columns are known only once it is read."""

    def on_read(description: str, notes: list[str]) -> None:
        if note := _lack(texts, stream.survey.columns("text"), stream.survey.unused):
            notes.append(note)
        if stream.on_read:
            stream.on_read(description, notes)
        elif note:
            logging.getLogger("reprkit").warning(note)

    return replace(stream, on_read=on_read)


def _lack(texts: list[str], read: list[str], unused: list[str]) -> str | None:
    """Which of a model's columns are not read. Where none exists, they just have other names."""
    missing = [name for name in texts if fold(name) not in map(fold, read)]
    if not missing or set(map(fold, texts)).isdisjoint(map(fold, [*read, *unused])):
        return None
    return printable(
        f"The model was fitted on {' + '.join(texts)}, but the text here is {' + '.join(read)}, "
        f"without {' and '.join(map(repr, missing))}. Name the columns with --text or text=."
    )


def _add_texts(record: dict[str, Any], names: list[str], corpus: Corpus | CorpusStream) -> None:
    """A lone column that had no rival was no choice, so it does not bind a later corpus."""
    if len(names) > 1 or (names and corpus.survey.unused):
        record["text"] = names


def _add_classes(record: dict[str, Any], labels: Iterable[Any]) -> None:
    found: set[Any] = set()
    for label in labels:
        found.update(name for name in classes_of(label) if isinstance(name, str | int | float))
    names = {label_text(name) or "" for name in found if not is_missing(name)}
    names.update(record.get("classes", ()))
    # Numbers stand for themselves, and very many labels are data, not classes.
    if len(names) < MOST_LABELS and not all(map(is_number, names)):
        record["classes"] = sorted(names)
