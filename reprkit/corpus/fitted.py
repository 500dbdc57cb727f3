"""What a model remembers of the corpus it was fitted on, to treat later ones alike.

The record is a dict of plain values: `text` lists the text columns, and `classes` the classes in
alphabetical order. `titles` is False for a model from before titles were read by default.
"""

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


def as_fitted(documents: Any, record: dict[str, Any]) -> Any:
    """A stream or table with the text columns that the model was fitted on, if it has them."""
    texts = record.get("text")
    if isinstance(documents, CorpusStream):
        titles = record.get("titles", True)
        return documents.with_options(titles=titles, **({"usual_texts": texts} if texts else {}))
    if texts and is_frame(documents):
        names = {fold(name): name for name in frame_columns(documents)}
        if len(names) > 1 and names.keys() >= set(map(fold, texts)):
            chosen = [names[fold(name)] for name in texts]
            return documents.select(chosen) if hasattr(documents, "select") else documents[chosen]
    return documents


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
