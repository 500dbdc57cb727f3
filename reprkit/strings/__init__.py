"""Many strings in one UTF-8 buffer, and the compiled operations on them."""

from reprkit.strings.characters import (
    LEAD,
    CharacterMap,
    CharacterTable,
    previous_start,
    read_character,
)
from reprkit.strings.rewriting import rewrite
from reprkit.strings.sorting import sort_order
from reprkit.strings.strings import Strings
from reprkit.strings.table import StringTable
from reprkit.strings.tuples import distinct_rows, join_distinct

__all__ = [
    "LEAD",
    "CharacterMap",
    "CharacterTable",
    "StringTable",
    "Strings",
    "distinct_rows",
    "join_distinct",
    "previous_start",
    "read_character",
    "rewrite",
    "sort_order",
]
