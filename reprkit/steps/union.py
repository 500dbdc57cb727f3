"""Chains side by side."""

import copy
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Self

from reprkit.batches import Batch, Matrix
from reprkit.steps.step import Step
from reprkit.strings import Strings


class Union(Step, own_init=True):
    """Run branches on the same documents and put their columns side by side."""

    def __init__(self, branches: dict[str, list[Step]]) -> None:
        self._name, self._trusted = "union", True
        self.branches = branches
        self._names: Strings | None = None

    @property
    def learns(self) -> bool:
        return any(step.learns for step in walk(self.all_steps))

    @property
    def needs_labels(self) -> bool:
        return any(step.needs_labels for step in walk(self.all_steps))

    @property
    def all_steps(self) -> list[Step]:
        return [step for chain in self.branches.values() for step in chain]

    def unfitted(self) -> Self:
        union = copy.copy(self)
        union.branches = {name: [s.unfitted() for s in c] for name, c in self.branches.items()}
        union._names = None
        return union

    def to_config(self, defaults: bool = True, folder: Path | None = None) -> Any:
        branches = {
            name: [step.to_config(defaults, folder) for step in chain]
            for name, chain in self.branches.items()
        }
        return {"union": branches}

    def apply(self, batch: Batch[Any]) -> Matrix:
        return self.combine([apply_chain(chain, batch) for chain in self.branches.values()])

    def combine(self, matrices: Sequence[Any]) -> Matrix:
        """Join the branches' outputs. A branch's name prefixes its features."""
        if self._names is None:
            pairs = zip(self.branches, matrices, strict=True)
            self._names = Strings.concat([matrix.names.wrap(f"{name}:") for name, matrix in pairs])
        return Matrix.side_by_side(matrices, self._names)


def apply_chain(chain: Sequence[Step], batch: Batch[Any]) -> Batch[Any]:
    """Take one batch through fitted steps."""
    for step in chain:
        batch = step.apply(batch)
    return batch


def walk(chain: Sequence[Step]) -> Iterator[Step]:
    """Every step of a chain, with the steps of a union's branches in place of the union."""
    for step in chain:
        yield from walk(step.all_steps) if isinstance(step, Union) else [step]
