"""Names that tell the steps of a chain apart: `count`, `replace_2`, `union__words__count`."""

from collections import Counter
from collections.abc import Iterator

from reprkit.steps.step import Step
from reprkit.steps.union import Union


def numbered(chain: list[Step], prefix: str) -> Iterator[tuple[str, Step]]:
    """The second step of a name gets `_2` after it, and so on."""
    seen: Counter[str] = Counter()
    for step in chain:
        seen[step.name] += 1
        suffix = f"_{seen[step.name]}" if seen[step.name] > 1 else ""
        yield prefix + step.name + suffix, step


def addresses(chain: list[Step], prefix: str = "") -> Iterator[tuple[str, Step]]:
    """Every step, with those of a union's branches after the union."""
    for address, step in numbered(chain, prefix):
        yield address, step
        if isinstance(step, Union):
            for name, branch in step.branches.items():
                yield from addresses(branch, f"{address}__{name}__")
