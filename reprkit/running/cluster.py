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
from reprkit.corpus.survey import Survey
from reprkit.errors import InputError
from reprkit.running.cutting import cut
from reprkit.running.shards import Shard, Shards, Watcher, with_ids
from reprkit.running.workers import Workers

SHARES_PER_THREAD = 8
FAN_IN = 4  # of the tree in which tallies merge

_Found: TypeAlias = tuple[int, Survey | None]
"""The documents in a share, and what reading its files found."""
_Tallied: TypeAlias = tuple[list[_Found], list[Any]]
"""What was found in each of some shares, and their one merged tally, unless they had no shards."""


class Share:
    """Consecutive files of a corpus, or else consecutive shards that the client has cut."""

    def __init__(self, number: int, documents: CorpusStream | list[Shard], size: int | None):
        self.number, self.documents, self.size = number, documents, size

    def read(self) -> Shards:
        given = self.documents
        source = cut(given, size=self.size) if isinstance(given, CorpusStream) else given
        return Shards(source, threads=1, on_disk=True)

    def found(self, rows: int) -> _Found:
        return rows, self.documents.survey if isinstance(self.documents, CorpusStream) else None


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
    stream: CorpusStream | None = None
    """The whole corpus, if the workers read it. It is told what they found."""
    stores: tuple[Any, ...] = ()
    rows: dict[int, int] = field(default_factory=dict)
    """The documents in each share, once a pass has counted them."""

    @classmethod
    def of(
        cls, workers: Workers, documents: Any, labels: Any, size: int | None, watch: Watcher | None
    ) -> Self:
        most = SHARES_PER_THREAD * workers.threads
        groups: list[Any]
        stream = documents if isinstance(documents, CorpusStream) and labels is None else None
        if stream:
            groups = stream.split_files(most)
        else:
            shards = list(cut(documents, labels, size, workers.threads))
            step = math.ceil(len(shards) / most)
            groups = [shards[at : at + step] for at in range(0, len(shards), step)]
        shares = [Share(number, group, size) for number, group in enumerate(groups)]
        return cls(shares, on_disk=True, watch=watch, workers=workers, stream=stream)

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
            return [share.found(sum(sizes))], [total] if sizes else []

        def merge_shares(*results: _Tallied) -> _Tallied:
            totals = [total for _, some in results for total in some]
            # Copies, as Dask may run a task again on the same inputs.
            merged = [functools.reduce(merge, map(copy.deepcopy, totals))] if totals else []
            return [one for found, _ in results for one in found], merged

        level = list(self._submit(stage, tally_share))
        merging = self.workers.task(f"merge-{stage}", merge_shares)
        while len(level) > 1:
            level = [merging(*level[at : at + FAN_IN]) for at in range(0, len(level), FAN_IN)]
        found, totals = self.workers.result(level[0])
        if self._learn_of(found):
            return self.tally(stage, tally, merge)
        self._note(stage, [size for size, _ in found])

        def kept(share: Share) -> Shards:
            return _open_store(key).get(share.number) or plan(share)

        return replace(self, plan=kept, stores=stores), totals[0]

    def sizes(self) -> list[int]:
        """The documents in each share. If no pass has counted them, the files are read for it."""
        if not self.rows:
            found = self.workers.result(list(self._submit("read", _count)))
            self._learn_of(found)
            self._note("read", [size for size, _ in found])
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
        plan, found = self.plan, []

        def run(share: Share) -> tuple[list[Shard], _Found]:
            shards = list(plan(share))
            return shards, share.found(sum(len(shard.batch) for shard in shards))

        futures = self._submit("encode", run)
        running = deque(itertools.islice(futures, 2 * self.workers.threads))
        while running:
            running.extend(itertools.islice(futures, 1))
            shards, one = self.workers.result(running.popleft())
            found.append(one)
            yield from shards
        self._learn_of(found)
        self._note("encode", [size for size, _ in found])

    def _learn_of(self, found: list[_Found]) -> bool:
        """Add up the first pass's surveys. True if shares spelled a class differently until now."""
        stream, surveys = self.stream, [survey for _, survey in found if survey]
        if self.rows or not stream:
            return False
        self.rows.update(enumerate(size for size, _ in found))
        differed = stream.survey.add_up(surveys)
        for share in self.source:
            if isinstance(share.documents, CorpusStream):
                share.documents.survey.classes = dict(stream.survey.classes)
        if stream.on_read and stream.survey.rows:
            stream.on_read(stream.description, stream.notes)
        return differed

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


def _count(share: Share) -> _Found:
    return share.found(sum(len(shard.batch) for shard in share.read()))
