"""The runner: cuts a corpus into shards, and takes them through a graph, here or on a cluster.

`start` reads the `documents` and has `cutting` make `shards` of them, or `cluster` on Dask's
`workers`. `fitting` and `partial` pass over those, and between passes they may wait in a `spool`.
A comparison fits many graphs on the same shards, through a `cache` of what they have in common.
"""

from reprkit.running.cache import Cache
from reprkit.running.cluster import ClusterShards
from reprkit.running.cutting import cut
from reprkit.running.fitting import fit_graph
from reprkit.running.heads import fit_with_head
from reprkit.running.partial import add_piece, has_tallies, relearn
from reprkit.running.shards import Shard, Shards, Watcher, with_ids
from reprkit.running.spool import Spool
from reprkit.running.start import shard_size_for, shards_for
from reprkit.running.workers import Workers, connect

__all__ = [
    "Cache",
    "ClusterShards",
    "Shard",
    "Shards",
    "Spool",
    "Watcher",
    "Workers",
    "add_piece",
    "connect",
    "cut",
    "fit_graph",
    "fit_with_head",
    "has_tallies",
    "relearn",
    "shard_size_for",
    "shards_for",
    "with_ids",
]
