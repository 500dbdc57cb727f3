"""Corpora as people save them: files become rows of named cells, and rows become documents."""

from reprkit.corpus.corpus import Collection, Corpus
from reprkit.corpus.files import CorpusFile, Reader, Rows
from reprkit.corpus.fitted import as_fitted, recorded
from reprkit.corpus.formats import READERS
from reprkit.corpus.stream import CorpusStream, open_corpus, read_corpus, sources_of
from reprkit.corpus.tables import read_table
from reprkit.corpus.targets import Label, Target, TargetType, classes_of, label_text, typed_labels
from reprkit.discovery import hookimpl

__all__ = [
    "Collection",
    "Corpus",
    "CorpusFile",
    "CorpusStream",
    "Label",
    "Reader",
    "Rows",
    "Target",
    "TargetType",
    "as_fitted",
    "classes_of",
    "label_text",
    "open_corpus",
    "read_corpus",
    "read_table",
    "recorded",
    "sources_of",
    "typed_labels",
]


@hookimpl
def reprkit_readers() -> dict[str, Reader]:
    return READERS
