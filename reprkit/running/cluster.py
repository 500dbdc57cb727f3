"""Shards on a Dask cluster. A task takes one share of the corpus through the local runner."""

import copy
import functools
import itertools
import math
import uuid
import weakref
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeAlias

from reprkit.corpus import CorpusStream
from reprkit.errors import InputError
from reprkit.running.cutting import cut
from reprkit.running.shards import Shard, Shards, Watcher, with_ids
from reprkit.running.workers import Workers

SHARES_PER_THREAD = 8
FAN_IN = 4  # of the tree in which tallies merge

_Tallied: TypeAlias = tuple[list[int], list[Any]]
"""The documents in each of some shares, and their one merged tally, unless they had no shards."""


class Share:
    """Consecutive files of a corpus, or else consecutive shards that the client has cut."""

    def __init__(self, number: int, documents: CorpusStream | list[Shard], size: int | None):
        self.number, self.documents, self.size = number, documents, size

    def read(self) -> Shards:
        given = self.documents
        source = cut(given, size=self.size) if isinstance(given, CorpusStream) else given
        return Shards(source, threads=1, on_disk=True)


class _Store(dict[int, Shards]):
    """What a worker keeps of one pass, by share. It lives as long as the future that holds it."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _Store, ()  # the shards stay here: another worker reads the files again


_STORES: weakref.WeakValueDictionary[str, _Store] = weakref.WeakValueDictionary()


@dataclass(frozen=True, kw_only=True)
class ClusterShards(Shards):
    """`source` lists the shares. No function here may refer to `self`, which holds the client."""

    source: list[Share] = field(kw_only=False)
    workers: Workers
    plan: Callable[[Share], Shards] = Share.read
    """What a worker does to get a share's shards, with their pending work."""
    stores: tuple[Any, ...] = ()
    rows: dict[int, int] = field(default_factory=dict)
    """The documents in each share, once a pass has counted them."""

    @classmethod
    def of(
        cls, workers: Workers, documents: Any, labels: Any, size: int | None, watch: Watcher | None
    ) -> Self:
        most = SHARES_PER_THREAD * workers.threads
        groups: list[Any]
        if isinstance(documents, CorpusStream) and labels is None:
            groups = documents.split_files(most)
        else:
            shards = list(cut(documents, labels, size, workers.threads))
            step = math.ceil(len(shards) / most)
            groups = [shards[at : at + step] for at in range(0, len(shards), step)]
        shares = [Share(number, group, size) for number, group in enumerate(groups)]
        return cls(shares, on_disk=True, watch=watch, workers=workers)

    def map(self, function: Callable[[Shard], Shard]) -> Self:
        plan = self.plan
        return replace(self, plan=lambda share: plan(share).map(function))

    def tally(
        self, stage: str, tally: Callable[[Shard], Any], merge: Callable[[Any, Any], Any]
    ) -> tuple[Self, Any]:
        plan, key = self.plan, uuid.uuid4().hex
        stores = self.workers.on_each(_open_store, key)

        def tally_share(share: Share) -> _Tallied:
            sizes: list[int] = []
            shards = replace(plan(share), watch=lambda _, size: sizes.append(size))
            kept, total = shards.tally(stage, tally, merge)
            _open_store(key)[share.number] = kept
            return [sum(sizes)], [total] if sizes else []

        def merge_shares(*results: _Tallied) -> _Tallied:
            totals = [total for _, some in results for total in some]
            # Copies, as Dask may run a task again on the same inputs.
            merged = [functools.reduce(merge, map(copy.deepcopy, totals))] if totals else []
            return [size for sizes, _ in results for size in sizes], merged

        level = list(self._submit(stage, tally_share))
        merging = self.workers.task(f"merge-{stage}", merge_shares)
        while len(level) > 1:
            level = [merging(*level[at : at + FAN_IN]) for at in range(0, len(level), FAN_IN)]
        sizes, totals = self.workers.result(level[0])
        self._note(stage, sizes)

        def kept(share: Share) -> Shards:
            return _open_store(key).get(share.number) or plan(share)

        return replace(self, plan=kept, stores=stores), totals[0]

    def sizes(self) -> list[int]:
        """The documents in each share. If no pass has counted them, the files are read for it."""
        if not self.rows:
            self._note("read", self.workers.result(list(self._submit("read", _count))))
        return list(self.rows.values())

    def each(self, function: Callable[[int, Iterator[Shard]], Any]) -> list[Any]:
        """Runs on the workers, for each share that has documents."""
        plan, rows = self.plan, self.sizes()
        starts = [0, *itertools.accumulate(rows)]  # for the ids that are row numbers

        def run(share: Share) -> list[Any]:
            shards = with_ids(plan(share), starts[share.number])
            return [function(share.number, shards)] if rows[share.number] else []

        results = self.workers.result(list(self._submit("encode", run)))
        self._note("encode", rows)
        return [result for some in results for result in some]

    def __iter__(self) -> Iterator[Shard]:
        return with_ids(self._fetch())

    def _fetch(self) -> Iterator[Shard]:
        plan, sizes = self.plan, []
        futures = self._submit("encode", lambda share: list(plan(share)))
        running = deque(itertools.islice(futures, 2 * self.workers.threads))
        while running:
            running.extend(itertools.islice(futures, 1))
            shards = self.workers.result(running.popleft())
            sizes.append(sum(len(shard.batch) for shard in shards))
            yield from shards
        self._note("encode", sizes)

    def _submit(self, stage: str, function: Callable[[Share], Any]) -> Iterator[Any]:
        task = self.workers.task(stage, function)
        return (task(share, near=share.number) for share in self.source)

    def _note(self, stage: str, sizes: list[int]) -> None:
        in_memory = isinstance(self.source[0].documents, list)
        if not any(sizes) and not (in_memory and stage == "encode"):  # `transform([])` is fine
            raise InputError("The corpus has no documents.")
        self.rows.update(enumerate(sizes))
        if self.watch:
            self.watch(stage, sum(sizes))


def _open_store(key: str) -> _Store:
    """On a worker that joined late no future holds it, so it keeps nothing."""
    return _STORES.setdefault(key, _Store())


def _count(share: Share) -> int:
    return sum(len(shard.batch) for shard in share.read())
