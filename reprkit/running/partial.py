"""Fits a chain piece by piece, to the same result as one fit on everything.

Each step that learns keeps its merged tally, and learns from it anew after every piece. The steps
behind a vocabulary tally all the terms by name, since any may pass the pruning later.
"""

import copy
import functools
from collections.abc import Sequence

from reprkit.batches import Texts
from reprkit.errors import ConfigError
from reprkit.running.fitting import fit_chain, fit_step, needs_all, tally_pass
from reprkit.running.shards import Shard, Shards
from reprkit.steps import ANOTHER_PASS, Step, Union, walk

_KEPT = "partial_fit_"  # a learner's saved state: what it had before learning, and its tally
_LEVELS = ["nothing", "presence", "values", "anything"]


def has_tallies(chain: Sequence[Step]) -> bool:
    """Whether the steps have been through `add_piece`."""
    return any(hasattr(step, _KEPT) for step in walk(chain))


def add_piece(chain: Sequence[Step], shards: Shards) -> list[Step]:
    """Copies of the steps with the piece added to their tallies. They have yet to `relearn`."""
    leaders = [vocabulary for vocabulary, _ in _pairs(chain)]
    return fit_chain(chain, shards, functools.partial(_add, has_tallies(chain), leaders))[0]


def relearn(chain: Sequence[Step]) -> list[Step]:
    """Fitted copies of the steps. An empty text goes through them, to show the features."""
    followers = [learner for _, learner in _pairs(chain)]

    def learn(original: Step, shards: Shards) -> tuple[Step, Shards]:
        step = copy.copy(original)
        if step.learns:
            prepared, tally = copy.deepcopy(getattr(step, _KEPT))
            step.restore(prepared)
            if original in followers:
                shards = shards.kept(step.name)
                tally = tally.aligned(next(iter(shards)).batch.names)
            if step.fit_with(step.learn, tally) is ANOTHER_PASS:
                raise _refusal(f"'{step.name}' reads the corpus more than once")
        return step, shards.map(step.apply)

    return fit_chain(chain, Shards([Shard(Texts([""]))]), learn)[0]


def _add(
    resuming: bool, leaders: list[Step], original: Step, shards: Shards
) -> tuple[Step, Shards]:
    """The step with the piece in its tally, and what the steps behind it are to tally."""
    if not original.learns:
        return (original, shards.map(original.apply)) if resuming else fit_step(original, shards)
    step = original.unfitted()
    if resuming:
        step.restore(getattr(original, _KEPT)[0])
    else:
        step.fit_with(step.prepare)
    tallier = step.unpruned() or step
    shards, total = tally_pass(tallier, shards)
    shards = shards.last_pass()
    if original in leaders:  # any other learner changes nothing that a follower tallies
        tallier.fit_with(tallier.learn, total)
        shards = shards.map(tallier.apply)
    if resuming:
        total = step.call(tallier.merge, copy.deepcopy(getattr(original, _KEPT)[1]), total)
    setattr(step, _KEPT, (step.state, total))
    return step, shards


def _pairs(chain: Sequence[Step]) -> list[tuple[Step, Step]]:
    """Each vocabulary with each learner behind it. Refuses a chain whose tallies cannot be kept."""
    pairs = []
    for step in walk(chain):
        if needs_all(step):
            raise _refusal(f"'{step.name}' needs the whole corpus at once")
    for path in _paths(chain):
        learners = [at for at, step in enumerate(path) if step.learns]
        for at in learners[1:]:
            first, step = path[learners[0]], path[at]
            needed = _LEVELS.index(step.tallies)
            for earlier in path[learners[0] : at]:
                if not first.unpruned() or _LEVELS.index(earlier.preserves) < needed:
                    raise _refusal(
                        f"'{step.name}' learns from the output of '{earlier.name}', which later "
                        "pieces would change"
                    )
            pairs.append((first, step))
    return pairs


def _paths(chain: Sequence[Step]) -> list[list[Step]]:
    """Each way through the chain, taking one branch of every union."""
    paths: list[list[Step]] = [[]]
    for step in chain:
        ways = [[step]]
        if isinstance(step, Union):
            ways = [way for branch in step.branches.values() for way in _paths(branch)]
        paths = [path + way for path in paths for way in ways]
    return paths


def _refusal(cause: str) -> ConfigError:
    return ConfigError(
        f"partial_fit cannot give what fit would: {cause}. "
        "Call fit instead: it streams a generator or reprkit.open_corpus(path)."
    )
