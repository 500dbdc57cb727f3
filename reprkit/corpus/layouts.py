"""What the names of files and folders say: splits, labels, partitions and ids."""

import re
from collections.abc import Sequence
from pathlib import PurePath
from urllib.parse import unquote

from reprkit.corpus.columns import SPLIT_NAMES, TEST_NAMES
from reprkit.corpus.compression import unpacked_name

Place = Sequence[str]
"""The folders of a file below the corpus's own, and then its name."""
Cells = dict[str, str | None]

_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def split_in(name: str) -> str | None:
    """The split in a name such as `news-train` or `test.csv`, if it has just one."""
    splits = SPLIT_NAMES.intersection(re.findall(r"[^\W\d_]+", name.lower()))
    return splits.pop() if len(splits) == 1 else None


def is_test(split: object) -> bool:
    """Whether a split is one such as `test` or `test_matched`, which nothing may learn from."""
    return split_in(str(split)) in TEST_NAMES


def document_cells(places: list[Place]) -> list[Cells]:
    """For files that are one document each: an id, and the split and label of their folders."""
    cells: list[Cells] = [{"id": "/".join(place)} for place in places]
    levels = [
        [place[level] if level < len(place) - 1 else None for place in places]
        for level in range(max(map(len, places)) - 1)
    ]
    while len(levels) > 1 and len(set(levels[0])) == 1 and not _are_splits(levels[0]):
        del levels[0]  # a folder around everything
    if splits := next((names for names in levels[:2] if _are_splits(names)), None):
        levels.remove(splits)
        for found, name in zip(cells, splits, strict=True):
            found["split"] = name and split_in(name)
    for found, name in zip(cells, levels[0] if levels else (), strict=False):
        found["label"] = name
    return cells


def _are_splits(folders: list[str | None]) -> bool:
    """Folders such as `unit-test` and `load-test` are classes, since they name the same split."""
    names = {name.lower() for name in folders if name}
    splits = set(map(split_in, names))
    return names <= SPLIT_NAMES or (None not in splits and len(splits) > 1)


def table_cells(places: list[Place]) -> list[Cells]:
    """For tables: partitions such as `lang=en`, and the split, if the names hold several."""
    cells: list[Cells] = []
    for place in places:
        pairs = (unquote(folder).partition("=") for folder in place[:-1] if "=" in folder)
        cells.append({key: None if cell == _NULL_PARTITION else cell for key, _, cell in pairs})
    splits = [next(filter(None, map(split_in, reversed(place))), None) for place in places]
    if len(set(splits) - {None}) > 1:
        for found, split in zip(cells, splits, strict=True):
            found.setdefault("split", split)
    return cells


def table_labels(places: list[Place]) -> list[str] | None:
    """The class of each table, if words alone tell the paths apart, as in `train/spam.csv`."""
    if not all(PurePath(place[-1]).suffix for place in places):
        return None  # such as the xaa and xab of `split`
    folders = [" ".join(place[:-1]) for place in places]
    for names in (folders, [PurePath(unpacked_name(place[-1])).stem for place in places]):
        words = [re.findall(r"[^\s_.-]+", name) for name in names]
        shared = set(words[0]).intersection(*words)
        labels = [
            "_".join(word for word in some if word not in shared and not split_in(word))
            for some in words
        ]
        if len(set(labels)) > 1 and all(re.fullmatch(r"[^\d=]{3,}", name) for name in labels):
            return labels
    return None
