"""The start of a run: a corpus as the shards that suit a graph, here or on a cluster."""

import itertools
from collections.abc import Iterable, Sized
from numbers import Real
from typing import Any

from reprkit.corpus import CorpusStream
from reprkit.errors import ConfigError, InputError
from reprkit.running.cluster import ClusterShards
from reprkit.running.cutting import cut_unread, read
from reprkit.running.fitting import require_room
from reprkit.running.shards import Shards, Watcher
from reprkit.running.workers import Workers
from reprkit.steps import Node, StepGraph


def shards_for(
    graph: StepGraph,
    documents: Any,
    labels: Any,
    *,
    fit: bool,
    size: int | None,
    threads: int | None,
    client: Any,
    watch: Watcher | None = None,
) -> Shards:
    """The input of the graph. With `fit`, a corpus that it cannot learn from is refused."""
    if size is not None and (not isinstance(size, Real) or size < 1):
        raise ConfigError(f"shard_size must be a number of characters from 1 up, not {size!r}.")
    size = size or shard_size_for(graph)
    if fit and isinstance(documents, CorpusStream) and any(n.needs_whole_corpus for n in graph):
        require_room(graph, 2 * (documents.size or 0))  # its shards, and a joined copy
    if client is not None:
        return ClusterShards.of(Workers(client, graph), documents, labels, size, watch)
    source = cut_unread(documents, labels, size, threads)
    first = next(source)
    if fit and not len(first.batch):
        raise InputError("There are no documents to fit on. Was an iterator already used up?")
    on_disk = not isinstance(documents, Sized)  # a stream may be more than memory holds
    return Shards(itertools.chain([first], source), read, threads, on_disk, watch)


def shard_size_for(nodes: Iterable[Node]) -> int | None:
    """The smallest size of shard that a step asks for, if one does."""
    return min(filter(None, [node.step.shard_limit() for node in nodes]), default=None)
