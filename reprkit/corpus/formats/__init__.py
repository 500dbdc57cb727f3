"""The built-in readers. Each takes a `CorpusFile`, and yields numbered rows of named cells."""

from reprkit.corpus.files import Reader
from reprkit.corpus.formats.arrow import read_arrow, read_parquet
from reprkit.corpus.formats.delimited import read_delimited
from reprkit.corpus.formats.json import read_json, read_json_lines
from reprkit.corpus.formats.plain import read_fasttext, read_plain
from reprkit.corpus.formats.workbook import read_workbook

READERS: dict[str, Reader] = {
    **dict.fromkeys([".csv", ".tsv", ".tab", ".rawtsv"], read_delimited),
    **dict.fromkeys([".jsonl", ".ndjson"], read_json_lines),
    **dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods"], read_workbook),
    **dict.fromkeys([".arrow", ".feather", ".ipc"], read_arrow),
    ".fasttext": read_fasttext,
    ".json": read_json,
    ".parquet": read_parquet,
    ".txt": read_plain,
}
