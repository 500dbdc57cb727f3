"""Expressions of several tokens, such as e + mail, and where they stand in a batch."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from reprkit import Strings, StringTable, Tokens
from reprkit.arrays import Flags, Ints


class Matches(NamedTuple):
    """The matches of one length."""

    size: int
    starts: Ints
    """Where each starts among the batch's tokens."""
    rows: Ints
    """Which of the listed expressions it is."""


class Expressions:
    """A trie of token sequences, given as one document each. Among equal ones the first counts."""

    def __init__(self, listed: Tokens) -> None:
        self._words = StringTable(listed.types)
        # For each depth: its edges in order, as node and word in one number, and what ends there.
        self._levels: list[tuple[Ints, Ints]] = []
        lengths = listed.lengths
        rows = np.flatnonzero(lengths)[::-1]
        nodes = np.zeros(len(rows), np.int64)
        while len(rows):
            depth = len(self._levels)
            words = listed.ids[listed.offsets[rows] + depth]
            edges, nodes = np.unique(nodes << 32 | words, return_inverse=True)
            ends, ending = np.full(len(edges), -1), lengths[rows] == depth + 1
            ends[nodes[ending]] = rows[ending]
            self._levels.append((edges, ends))
            rows, nodes = rows[~ending], nodes[~ending]

    def find(self, tokens: Tokens, types: Strings) -> Iterator[Matches]:
        """Every match, shortest first, with the tokens read as `types`. They may overlap."""
        words = self._words.find(types)
        starts = np.flatnonzero((words >= 0)[tokens.ids])
        nodes = np.zeros(len(starts), np.int64)
        follows = np.append(tokens.distances == 1, False)
        for size, (edges, ends) in enumerate(self._levels, 1):
            if not len(starts):
                return
            wanted = nodes << 32 | words[tokens.ids[starts + size - 1]]
            nodes = np.minimum(edges.searchsorted(wanted), len(edges) - 1)
            found = edges[nodes] == wanted
            whole = found & (ends[nodes] >= 0)
            yield Matches(size, starts[whole], ends[nodes[whole]])
            found &= follows[starts + size]
            starts, nodes = starts[found], nodes[found]

    def covered(self, tokens: Tokens, types: Strings) -> Flags:
        """Whether each token is part of a match."""
        flags = np.zeros(len(tokens.ids), np.bool_)
        for size, starts, _ in self.find(tokens, types):
            flags[starts[:, None] + np.arange(size)] = True
        return flags


def without(tokens: Tokens, dropped: Flags, gaps: bool = False) -> Tokens:
    """Drop the flagged tokens, as `keep_types` drops whole types."""
    spare = len(tokens.types)
    types = Strings.concat([tokens.types, Strings.of([""])])
    marked = replace(tokens, types=types, ids=np.where(dropped, np.int32(spare), tokens.ids))
    return marked.keep_types(np.arange(spare + 1) < spare, gaps)
