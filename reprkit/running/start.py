"""The start of a run: a corpus as the shards that suit a chain, here or on a cluster."""

import itertools
from collections.abc import Sequence, Sized
from numbers import Real
from typing import Any

from reprkit.corpus import CorpusStream
from reprkit.errors import ConfigError, InputError
from reprkit.running.cluster import ClusterShards
from reprkit.running.cutting import cut_unread, read
from reprkit.running.fitting import needs_all, require_room
from reprkit.running.shards import Shards, Watcher
from reprkit.running.workers import Workers
from reprkit.steps import Step, walk


def shards_for(
    chain: Sequence[Step],
    documents: Any,
    labels: Any,
    *,
    fit: bool,
    size: int | None,
    threads: int | None,
    client: Any,
    watch: Watcher | None = None,
) -> Shards:
    """The input of the chain. With `fit`, a corpus that it cannot learn from is refused."""
    if size is not None and (not isinstance(size, Real) or size < 1):
        raise ConfigError(f"shard_size must be a number of characters from 1 up, not {size!r}.")
    limit = shard_size_for(chain)
    size = size or limit
    if fit and isinstance(documents, CorpusStream) and any(map(needs_all, walk(chain))):
        require_room(chain, 2 * (documents.size or 0))  # its shards, and a joined copy
    if client is not None:
        return ClusterShards.of(Workers(client, chain), documents, labels, size, watch)
    source = cut_unread(documents, labels, size, threads)
    first = next(source)
    if fit and not len(first.batch):
        raise InputError("There are no documents to fit on. Was an iterator already used up?")
    on_disk = not isinstance(documents, Sized)  # a stream may be more than memory holds
    frugal = fit and bool(limit) and not on_disk  # large shards wait in memory
    return Shards(itertools.chain([first], source), read, threads, on_disk, watch, frugal)


def shard_size_for(chain: Sequence[Step]) -> int | None:
    """The smallest size of shard that a step asks for, if one does."""
    return min(filter(None, [step.shard_limit() for step in walk(chain)]), default=None)
