"""What a step gets when its config leaves it out: its chain's language, and a seed."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from reprkit.errors import ConfigError
from reprkit.languages import CODES, language_name
from reprkit.steps import Step, parameters_of

Named = tuple[str, str]
"""A step's name, and the English name of the language that it was given."""


@dataclass(frozen=True)
class Inherited:
    """The languages on offer to a chain's steps, in order of precedence, and a seed."""

    configured: str | None = None
    """The config's own `language`."""
    named: tuple[Named, ...] = ()
    """Those that steps name, the innermost chain's first."""
    fallback: str | None = None
    """That of the corpus."""
    seed: int | None = None
    _said: set[str] = field(default_factory=set)

    def within(self, named: Iterable[Named]) -> Self:
        """For a chain whose steps name these."""
        return replace(self, named=(*named, *self.named))

    def chosen(self, name: str) -> str | None:
        """What the config says. A second step of one name is there for another language."""
        return self.configured or next((one for by, one in self.named if by != name), None)

    def leave_out(self, name: str) -> None:
        """Say, once, that a step is not run for lack of the corpus's language."""
        if name not in self._said:
            self._said.add(name)
            message = f"The step '{name}' has nothing for {self.fallback}, so it is left out."
            logging.getLogger("reprkit").warning(message)


def wants_language(step: type[Step], given: Mapping[Any, Any]) -> bool:
    """Whether the step has a `language`, and was given neither it nor anything in its place."""
    others = getattr(step, "in_place_of_language", ())
    return "language" in parameters_of(step) and not any(
        name in given for name in ("language", *others)
    )


def spelled_for(step: type[Step], language: str) -> str:
    """The English name, or the ISO code for a step whose own default is one."""
    default = parameters_of(step)["language"].default
    return CODES[language] if default in CODES.values() else language


def known_language(value: Any) -> str | None:
    """The English name, if the value is a language at all: a plugin's may be `python`."""
    try:
        return language_name(value) if isinstance(value, str) else None
    except ConfigError:
        return None
