"""Fits a chain: one pass over the shards for each step that learns."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeAlias

from reprkit.batches import Matrix, Texts
from reprkit.errors import InputError, ReprkitError
from reprkit.memory import require_memory
from reprkit.running.shards import Shard, Shards
from reprkit.steps import ANOTHER_PASS, Step, Union, walk

StepFitter: TypeAlias = Callable[[Step, Shards], tuple[Step, Shards]]

_BYTES_PER_TOKEN, _BYTES_PER_VALUE = 6, 12


def fit_step(original: Step, shards: Shards) -> tuple[Step, Shards]:
    """A fitted copy of the step, and its output."""
    step = original.unfitted()
    step.fit_with(step.prepare)
    if step.learns:
        if not shards.on_disk:
            shards = shards.map(partial(step.call, step.slimmed))
        shards = _learn(step, shards).last_pass()
    return step, shards.map(step.apply)


def fit_chain(
    chain: Sequence[Step], shards: Shards, fit: StepFitter = fit_step
) -> tuple[list[Step], Shards]:
    """Fitted copies of the steps, and their output, which can be read once."""
    fitted = []
    for step in chain:
        if isinstance(step, Union):
            step, shards = _fit_union(step, shards, fit)
        else:
            step, shards = fit(step, shards)
        fitted.append(step)
    return fitted, shards


def needs_all(step: Step) -> bool:
    """Whether the step learns from the whole corpus in one batch."""
    return step.learns and not step.merges


def require_room(chain: Sequence[Step], size: float) -> None:
    """Refuse a corpus of `size` bytes if a step needs all of it in memory, and it cannot fit."""
    for step in filter(needs_all, walk(chain)):
        require_memory(
            size,
            f"Step '{step.name}' needs the whole corpus at once, which",
            "Fit on a sample, then encode the whole corpus with the saved model.",
        )


def tally_pass(step: Step, shards: Shards) -> tuple[Shards, Any]:
    """The step's input, kept, and its merged tally."""

    def merge(total: Any, tally: Any) -> Any:
        return step.call(step.merge, total, tally)

    if not step.needs_labels:
        return shards.tally(step.name, lambda shard: step.call(step.tally, shard.batch), merge)

    def tally(shard: Shard) -> tuple[bool, Any]:
        if shard.labels is not None:
            return True, step.call(step.tally, shard.batch, shard.labels)
        try:  # another file of the corpus may have labels
            return False, step.call(step.tally, shard.batch, [None] * len(shard.batch))
        except ReprkitError:
            raise _no_labels(step) from None

    shards, (labelled, total) = shards.tally(
        step.name, tally, lambda a, b: (a[0] or b[0], merge(a[1], b[1]))
    )
    if not labelled:
        raise _no_labels(step)
    return shards, total


def _fit_union(original: Union, shards: Shards, fit: StepFitter) -> tuple[Step, Shards]:
    union, outputs = original.unfitted(), []
    if union.learns:
        shards = shards.kept(union.name)
    for name, branch in original.branches.items():
        union.branches[name], output = fit_chain(branch, shards, fit)
        outputs.append(output)
    if not union.learns:
        return union, shards.map(union.apply)
    return union, outputs[0].zip(outputs[1:], union.combine)


def _learn(step: Step, shards: Shards) -> Shards:
    """Have the step learn, and return its input, kept."""
    if not step.merges:
        shards, whole = _gather(step, shards)
        if step.needs_labels and whole.labels is None:
            raise _no_labels(step)
        labels = [whole.labels] if step.needs_labels else []
        while step.fit_with(step.learn, whole.batch, *labels) is ANOTHER_PASS:
            pass
        return shards
    while True:
        shards, total = tally_pass(step, shards)
        if step.fit_with(step.learn, total) is not ANOTHER_PASS:
            return shards
        del total  # or it would stay in memory beside the next one


def _gather(step: Step, shards: Shards) -> tuple[Shards, Shard]:
    """Stops once the shards could no longer be joined: a stream's size may not be known before."""

    def sized(shard: Shard) -> tuple[int, list[Shard]]:
        if isinstance(batch := shard.batch, Matrix):
            return _BYTES_PER_VALUE * len(batch.data), [shard]
        each = 1 if isinstance(batch, Texts) else _BYTES_PER_TOKEN
        return each * int(batch.lengths.sum()), [shard]

    def merge(total: tuple[int, list[Shard]], more: tuple[int, list[Shard]]) -> Any:
        size = total[0] + more[0]
        require_room([step], size)
        total[1].extend(more[1])
        return size, total[1]

    shards, (_, parts) = shards.tally(step.name, sized, merge)
    return shards, Shard.concat(parts)


def _no_labels(step: Step) -> InputError:
    return InputError(
        f"Step '{step.name}' learns from labels, and there are none. "
        "Pass them to fit, or name their column with --label."
    )
