"""Expands `matrix` into one list of steps per combination."""

import itertools
import math
import re
from collections.abc import Iterator, Mapping
from typing import Any

from reprkit.config.yaml_files import MOST_DEPTH
from reprkit.errors import ConfigError, suggest
from reprkit.located import Scalar, is_null, like, show, where
from reprkit.steps.values import convert

MOST_COMBINATIONS = 1000
MOST_EXPANDED_VALUES = 3_000_000
_VARIABLE = re.compile(r"\$[^\W\d][\w-]*")


def expand(steps: Any, matrix: Any, place: str) -> Iterator[tuple[str, dict[str, Any], Any]]:
    """Each combination's label, such as `tf=raw,window=3`, the same as a dict, and its steps."""
    if not is_null(matrix) and not isinstance(matrix, Mapping):
        raise ConfigError(
            f"matrix must map names to lists of values, not be {show(matrix)}.",
            where(matrix) or place,
        )
    axes = {} if is_null(matrix) else {key: _axis(key, matrix[key], place) for key in matrix}
    if (count := math.prod(map(len, axes.values()))) > MOST_COMBINATIONS:
        raise ConfigError(
            f"this sweep has {count:,} combinations, and the limit is {MOST_COMBINATIONS:,}. "
            "Split it, or shorten its lists.",
            where(matrix) or place,
        )
    filler = _Filler(place)
    unused, labels = list(axes), set()
    for picks in itertools.product(*axes.values()):
        picked = dict(zip(axes, picks, strict=True))
        filler.values = {name: axes[name][pick] for name, pick in picked.items()}
        filler.used.clear()
        filled = filler.fill(steps, 0)
        # A variable that only some choices mention makes no new combination for the others.
        used = {str(name): pick for name, pick in picked.items() if name in filler.used}
        label = ",".join(f"{name}={pick}" for name, pick in used.items())
        unused = [name for name in unused if name not in filler.used]
        if label not in labels:
            labels.add(label)
            yield label, {name: _typed(pick) for name, pick in used.items()}, filled
    if unused:
        name = unused[0]
        raise ConfigError(
            f"matrix defines '{name}', but no step uses it. Write ${name} where it belongs.",
            where(name) or place,
        )


def variable_name(value: Any) -> str | None:
    """`n`, if the value is `$n`."""
    return value[1:] if isinstance(value, str) and _VARIABLE.fullmatch(value) else None


def _typed(label: str) -> Any:
    """A label that spells a number or a flag is one, so that a table can sort by it."""
    return convert(Scalar.of(label), Any)


def _axis(name: str, values: Any, place: str) -> dict[str, Any]:
    if not isinstance(values, list | tuple | Mapping) or not values:
        raise ConfigError(
            f"give '{name}' a list of one or more values, such as {name}: [a, b].",
            where(name) or place,
        )
    return labelled(values)


def labelled(values: Any) -> dict[str, Any]:
    """A variable's values, by label. A map gives its own labels."""
    if isinstance(values, Mapping):
        return {str(label): value for label, value in values.items()}
    labels = [_label(value, 0) for value in values]
    unique = len(set(labels)) == len(labels)
    return {
        label if unique else f"{label}#{number}": value
        for number, (label, value) in enumerate(zip(labels, values, strict=True), 1)
    }


def _label(value: Any, depth: int) -> str:
    if depth > 3:
        return "..."
    if isinstance(value, Mapping):
        pairs = itertools.islice(value.items(), 4)
        return " ".join(f"{key}({_label(item, depth + 1)})" for key, item in pairs)
    if isinstance(value, list | tuple):
        return "+".join(_label(item, depth + 1) for item in value[:6]) or "none"
    return str(value)


class _Filler:
    """Copies a config's steps with each variable replaced, and notes which it met."""

    def __init__(self, place: str) -> None:
        self.place = place
        self.values: dict[str, Any] = {}
        self.used: set[str] = set()
        self.count = 0

    def fill(self, node: Any, depth: int) -> Any:
        self.count += 1
        if depth > MOST_DEPTH or (self.values and self.count > MOST_EXPANDED_VALUES):
            raise ConfigError(
                f"this is nested more than {MOST_DEPTH} deep, or expands to more than "
                f"{MOST_EXPANDED_VALUES:,} values. Does a variable refer to itself?",
                where(node) or self.place,
            )
        if isinstance(node, Mapping):
            return like(node, {key: self.fill(item, depth + 1) for key, item in node.items()})
        if isinstance(node, list | tuple):
            return like(node, [self.fill(item, depth + 1) for item in node])
        return self.look_up(node, depth) if self.values and variable_name(node) else node

    def look_up(self, variable: str, depth: int) -> Any:
        name = variable[1:]
        if name in self.values:
            self.used.add(name)
            return self.fill(self.values[name], depth + 1)
        if isinstance(variable, Scalar) and variable.quoted:
            return variable
        raise ConfigError(
            f"matrix does not define '{name}'. {suggest(name, self.values)}",
            where(variable) or self.place,
        )
