"""From paths, globs, folders and archives to the files to read."""

import glob
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from reprkit.corpus.columns import SPLIT_NAMES
from reprkit.corpus.compression import Archive
from reprkit.corpus.corpus import Collection
from reprkit.corpus.files import CorpusFile
from reprkit.corpus.layouts import Place, document_cells, split_in, table_cells
from reprkit.corpus.options import ReadOptions
from reprkit.corpus.tables import reader_for, readers
from reprkit.errors import InputError

PathLike = str | os.PathLike[str]
Source = PathLike | Iterable[PathLike]

DOCUMENTS = ".documents"  # the format in which each file is one document
LITTER = {"thumbs.db", "desktop.ini", "__macosx", "icon\r", "_success", "_metadata",
          "_common_metadata"}  # fmt: skip
# What a published data set keeps beside its splits.
PAPERS = {"readme", "license", "licence", "dataset_info", "dataset_infos", "dataset_dict", "state"}


def find_files(source: Source, options: ReadOptions) -> tuple[list[CorpusFile], Collection | None]:
    """The files of a source in order, each with a reader, and a BEIR folder's other files."""
    names = [source] if isinstance(source, str | os.PathLike) else list(source)
    paths = [path for name in names for path in _matches(os.fspath(name))]
    if not paths:
        raise InputError("The corpus has no documents: no file was given.")
    if len(paths) == 1 and paths[0] and (beir := _beir_files(paths[0])):
        options = replace(options, usual_texts=("title", "text"))
        return [CorpusFile(beir[0], options)], beir[1]
    files: list[CorpusFile] = []
    for path in paths:
        if path is not None and (path.is_dir() or path.suffix.lower() == ".zip"):
            files += _contents(path, options)
        else:
            files.append(CorpusFile(path, options, is_document=options.format == DOCUMENTS))
    for is_document, cells_of in ((True, document_cells), (False, table_cells)):
        if some := [file for file in files if file.is_document == is_document]:
            folders = [path for path in paths if path and path.is_dir()]
            for file, cells in zip(some, cells_of(places_of(some, folders)), strict=True):
                file.cells = cells
    for file in files:
        if not file.is_document:
            reader_for(file)
    _refuse_idle_options(files, options)
    return files, None


def places_of(files: list[CorpusFile], folders: Iterable[Path] = ()) -> list[Place]:
    """Each file's path below the folder that holds them all, and any given `folders` too."""
    paths = [os.path.abspath(file.name) for file in files]  # noqa: PTH100
    try:
        root = os.path.commonpath([*map(os.path.dirname, paths), *map(os.path.abspath, folders)])
    except ValueError:  # they are on several drives
        root = ""
    return [path[len(root) :].lstrip(os.sep).split(os.sep) for path in paths]  # noqa: PTH206


def _matches(name: str) -> list[Path | None]:
    if name == "-":
        return [None]
    pattern = os.path.expanduser(name)  # noqa: PTH111 (Path would read "" as ".")
    if os.path.exists(pattern):  # noqa: PTH110 (Path raises on a name that is too long)
        return [Path(pattern)]
    if glob.escape(pattern) == pattern:
        raise InputError(f"{name[:200]}: there is no such file or folder.")
    found = list(map(Path, glob.glob(pattern, recursive=True)))  # noqa: PTH207
    found.sort(key=lambda path: path.parts)  # on Windows, paths compare without letter case
    if "**" in pattern:  # it matches folders and also what is in them
        found = [path for path in found if not path.is_dir()]
    if matches := [path for path in found if not _is_litter(path.name)]:
        return [*matches]
    raise InputError(f"{name[:200]}: no file matches.")


def _beir_files(folder: Path) -> tuple[Path, Collection] | None:
    """The documents and the rest, if this is a folder with `corpus`, `queries` and `qrels/`."""
    corpus, queries, judgements = (
        sorted(folder.glob(pattern), key=lambda path: path.name) if folder.is_dir() else []
        for pattern in ("corpus.*", "queries.*", "qrels/[!.]*")
    )
    if not (corpus and queries and judgements):
        return None
    by_split = {split_in(path.name) or path.name.partition(".")[0]: path for path in judgements}
    return corpus[0], Collection(queries[0], by_split)


def _contents(path: Path, options: ReadOptions) -> list[CorpusFile]:
    """The files in a folder or a .zip archive, marked as documents or as tables."""
    if path.is_dir():
        files = [CorpusFile(each, options) for each in _walk(path)]
    else:
        archive = Archive(str(path), path.absolute())
        places = sorted(member.split("/") for member in archive.members())
        members = ["/".join(place) for place in places if not any(map(_is_litter, place))]
        files = [CorpusFile(path, options, member=(archive, member)) for member in members]
    if not files:
        raise InputError(f"{path}: the folder has no documents.")
    data = [file for file in files if _stem(file) not in PAPERS]
    if data and _is_data_set(data):
        files = data
    if options.format != DOCUMENTS and len(files) == 1 and files[0].member:
        return files  # a file that was zipped is that file
    is_document = _holds_documents(path, files, options)
    return [replace(file, is_document=is_document) for file in files]


def _stem(file: CorpusFile) -> str:
    return Path(file.name).name.partition(".")[0].lower()


def _is_data_set(files: list[CorpusFile]) -> bool:
    """Whether the files are those of a published data set: named for splits, or Arrow's."""
    if all(file.suffix in (".arrow", ".feather", ".parquet") for file in files):
        return True
    return all(file.suffix in readers() and split_in(_stem(file)) for file in files)


def _is_litter(name: str) -> bool:
    """Whether it is hidden, or something that a system or an editor left."""
    return name.startswith((".", "~$")) or name.endswith("~") or name.lower() in LITTER


def _walk(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    if (real := folder.resolve()) in above:  # a link back up
        return
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        raise InputError(f"{folder}: cannot be read ({error.strerror}).") from None
    for entry in entries:
        if _is_litter(entry.name):
            continue
        if entry.is_dir():
            yield from _walk(folder / entry.name, (*above, real, *real.parents))
        else:
            yield folder / entry.name


def _holds_documents(folder: Path, files: list[CorpusFile], options: ReadOptions) -> bool:
    """Whether each file is a document, as against a table or a list of them."""
    if options.format:
        return options.format in (DOCUMENTS, ".txt")
    if all(_stem(file) in SPLIT_NAMES for file in files):
        return False
    suffixes = set(readers()) - {".txt"}
    tables = [Path(file.name) for file in files if file.suffix in suffixes]
    if 0 < len(tables) < len(files):
        other = next(Path(file.name) for file in files if file.suffix not in suffixes)
        raise InputError(
            f"{folder}: holds both tables ({tables[0].name}) and other files ({other.name}). "
            + "Unpack it. " * folder.is_file()
            + f"Pick the tables with a glob such as '{tables[0].parent}/*{tables[0].suffix}', "
            "or pick files that are one document each with a glob and --format documents."
        )
    return not tables


def _refuse_idle_options(files: list[CorpusFile], options: ReadOptions) -> None:
    """Refuse an option that would change nothing, since the user expects something of it."""
    formats = {DOCUMENTS if f.is_document else options.format or f.suffix for f in files}
    binary = {".parquet", ".arrow", ".feather", ".ipc"}
    books = {".xlsx", ".xlsm", ".xls", ".ods"}
    unruled = {".json", ".jsonl", ".ndjson", ".fasttext", DOCUMENTS, *binary}
    idle_for = {
        "sheet": {".csv", ".tsv", ".tab", ".rawtsv", ".txt", "", *unruled},
        "separator": unruled | books,
        "header": unruled,
        "encoding": binary | books,
    }
    for option, idle in idle_for.items():
        if getattr(options, option) is not None and formats <= idle:
            format = min(formats).lstrip(".") or "txt"
            raise files[0].error(f"--{option} means nothing for the format {format}. Leave it out.")
