"""A corpus as a series of batches, with work on them put off until someone reads them."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self, TypeAlias

from reprkit.arrays import Flags
from reprkit.batches import Batch
from reprkit.running.spool import Spool
from reprkit.threads import in_threads

Watcher: TypeAlias = Callable[[str, int], None]
"""Told the name of a pass, and how many more documents it has been through."""


class Shard(NamedTuple):
    """Consecutive documents of a corpus."""

    batch: Batch[Any]
    labels: Sequence[Any] | None = None
    ids: Sequence[str] | None = None
    held_out: Flags | None = None
    """Which documents are only encoded, and never learned from."""
    outputs: Mapping[str, Batch[Any]] = {}
    """While a graph is fitted, the batches that its later nodes read. `batch` is the latest."""

    @classmethod
    def concat(cls, shards: Iterable["Shard"]) -> "Shard":
        shards = list(shards)
        batches = [shard.batch for shard in shards]
        labels, ids = _joined(shards, "labels"), _joined(shards, "ids")
        return cls(type(batches[0]).concat(batches), labels, ids)


@dataclass(frozen=True)
class Shards:
    """One or more shards, in corpus order. These few operations are all that fitting needs."""

    source: Iterable[Any]
    finish: Callable[[Any], Shard] = lambda shard: shard
    """The pending work, which turns an item of `source` into a shard."""
    threads: int | None = None
    on_disk: bool = False
    """Whether shards wait for the next pass in a temporary file, as a stream's must."""
    watch: Watcher | None = None

    def map(self, function: Callable[[Shard], Shard]) -> Self:
        """These shards with `function` applied to each."""
        before = self.finish
        rest = self.threads, self.on_disk, self.watch
        return type(self)(self.source, lambda item: function(before(item)), *rest)

    def tally(
        self, stage: str, tally: Callable[[Shard], Any], merge: Callable[[Any, Any], Any]
    ) -> tuple[Self, Any]:
        """One pass. Returns the finished shards, kept for later passes, and the merged tallies."""

        def work(item: Any) -> tuple[Shard, Any]:
            shard = self.finish(item)
            return shard, tally(shard)

        spooled = isinstance(self.source, Spool) and self.finish is Shards.finish
        kept: Spool | deque[Shard] = Spool() if self.on_disk else deque()
        total = None
        for number, (shard, part) in enumerate(in_threads(work, self.source, self.threads)):
            if not spooled:
                kept.append(shard)
            total = merge(total, part) if number else part
            if isinstance(kept, deque) and getattr(total, "overflowed", False):
                kept = Spool(kept)  # or the shards would hold the terms that the tally let go
            if self.watch:
                self.watch(stage, len(shard.batch))
        return self if spooled else replace(self, source=kept, finish=Shards.finish), total

    def last_pass(self) -> Self:
        """Kept shards that will be read only once more, and can be let go one by one."""
        kept = self.source
        if not isinstance(kept, deque):
            return self
        return replace(self, source=(kept.popleft() for _ in range(len(kept))))

    def each(self, function: Callable[[int, Iterator[Shard]], Any]) -> list[Any]:
        """What `function` makes of each numbered share of the shards. One machine has one share."""
        return [function(0, with_ids(self))]

    def __iter__(self) -> Iterator[Shard]:
        for shard in in_threads(self.finish, self.source, self.threads):
            if self.watch:
                self.watch("encode", len(shard.batch))
            yield shard


def with_ids(shards: Iterable[Shard], start: int = 0) -> Iterator[Shard]:
    """Give each document that has no id its row number."""
    for shard in shards:
        if not (shard.ids and all(shard.ids)):
            ids = enumerate(shard.ids or [""] * len(shard.batch), start)
            shard = shard._replace(ids=[given or str(row) for row, given in ids])
        yield shard
        start += len(shard.batch)


def _joined(shards: list[Shard], field: str) -> list[Any] | None:
    parts = [(getattr(shard, field), len(shard.batch)) for shard in shards]
    if all(values is None for values, _ in parts):
        return None
    return [value for values, size in parts for value in values or [None] * size]
