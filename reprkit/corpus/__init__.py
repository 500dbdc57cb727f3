"""Corpora as people save them: files become rows of named cells, and rows become documents."""

from reprkit.corpus.corpus import Corpus
from reprkit.corpus.files import CorpusFile, Reader, Rows
from reprkit.corpus.formats import READERS
from reprkit.corpus.stream import CorpusStream, open_corpus, read_corpus, sources_of
from reprkit.corpus.tables import read_table
from reprkit.discovery import hookimpl

__all__ = [
    "Corpus",
    "CorpusFile",
    "CorpusStream",
    "Reader",
    "Rows",
    "open_corpus",
    "read_corpus",
    "read_table",
    "sources_of",
]


@hookimpl
def reprkit_readers() -> dict[str, Reader]:
    return READERS
