"""Finds the installed plugins, and what they offer by name."""

import logging
import threading
from collections.abc import Iterator, Mapping
from importlib import metadata
from typing import Any, NamedTuple

import pluggy

from reprkit.discovery import hookspecs
from reprkit.errors import PluginError
from reprkit.steps import Step, parameters_of, signature_of

logger = logging.getLogger("reprkit")


class Origin(NamedTuple):
    """Where a plugin comes from: a distribution, as a rule."""

    package: str
    version: str = ""

    @property
    def is_built_in(self) -> bool:
        return self.package == "reprkit"


class Offer(NamedTuple):
    """One thing that a plugin adds."""

    name: str
    thing: Any
    origin: Origin


class Catalog(Mapping[str, Any]):
    """Everything of one kind. A name that two plugins claim is an error once it is used."""

    def __init__(self, kind: str) -> None:
        self.kind = kind
        self._offers: dict[str, list[Offer]] = {}

    def add(self, name: str, thing: Any, origin: Origin) -> None:
        """Offer a thing. An origin may replace its own, as a notebook cell does when run again."""
        others = [offer for offer in self._offers.get(name, []) if offer.origin != origin]
        self._offers[name] = [*others, Offer(name, thing, origin)]

    def require_free(self, name: str, origin: Origin) -> None:
        """Raise an error if another origin has the name."""
        for offer in self._offers.get(name, []):
            if offer.origin != origin:
                raise self._clash(name, [offer.origin, origin])

    def origin(self, name: str) -> Origin:
        return self._only(name).origin

    def offers(self) -> list[Offer]:
        """Everything, also where names clash."""
        return [offer for offers in self._offers.values() for offer in offers]

    def unambiguous(self) -> dict[str, Any]:
        """Everything but the names that several plugins claim."""
        return {name: first.thing for name, (first, *rivals) in self._offers.items() if not rivals}

    def __getitem__(self, name: str) -> Any:
        return self._only(name).thing

    def __contains__(self, name: object) -> bool:
        return name in self._offers

    def __iter__(self) -> Iterator[str]:
        return iter(self._offers)

    def __len__(self) -> int:
        return len(self._offers)

    def _only(self, name: str) -> Offer:
        offers = self._offers[name]
        if len(offers) > 1:
            raise self._clash(name, [offer.origin for offer in offers])
        return offers[0]

    def _clash(self, name: str, origins: list[Origin]) -> PluginError:
        packages = " and ".join(sorted(origin.package for origin in origins))
        return PluginError(
            f"The {self.kind} '{name}' is defined by both {packages}. "
            "Rename it in one of them, or remove one."
        )


class Registry:
    """One catalog per hook."""

    def __init__(self) -> None:
        self.steps = Catalog("step")
        self.readers = Catalog("reader")
        self.writers = Catalog("writer")
        self.tasks = Catalog("task")
        self.measures = Catalog("measure")

    def add_plugin(self, plugin: object, origin: Origin, exclusive: bool = False) -> None:
        """Add everything that a module or object offers through its hooks, or nothing.

        With `exclusive`, a name that is taken is an error now, and stays with its owner.
        """
        # A manager of its own keeps one plugin's faults from the others.
        manager = pluggy.PluginManager("reprkit")
        manager.add_hookspecs(hookspecs)
        manager.register(plugin)
        manager.check_pending()
        offers = []
        for kind, catalog in vars(self).items():
            hook = f"reprkit_{kind}"
            answers = getattr(manager.hook, hook)()
            if hasattr(plugin, hook) and not (answers and isinstance(answers[0], Mapping)):
                raise PluginError(f"{hook} needs @hookimpl above it, and must return a dict.")
            offers += [(catalog, *offer) for answer in answers for offer in answer.items()]
        for catalog, name, thing in offers:
            if exclusive:
                catalog.require_free(name, origin)
            if catalog is self.steps and not origin.is_built_in:
                require_step(name, thing)
        for catalog, name, thing in offers:
            catalog.add(name, thing, origin)

    def add_installed(self) -> None:
        """Add every plugin under the `reprkit` entry point. A broken one is only reported."""
        origins: dict[metadata.Distribution | None, Origin] = {}
        for entry in metadata.entry_points(group="reprkit"):
            if entry.dist and entry.dist not in origins:
                about = entry.dist.metadata
                origins[entry.dist] = Origin(about["Name"], about["Version"])
            origin = origins.get(entry.dist, Origin(entry.module))
            try:
                self.add_plugin(entry.load(), origin)
            except (Exception, SystemExit) as error:
                logger.warning(
                    f"The reprkit plugin '{entry.name}' of {origin.package} failed to load, "
                    f"and is left out. {type(error).__name__}: {error}"
                )


def require_step(name: object, step: object) -> None:
    """Raise an error unless configs could use this as a step of that name."""
    if not (isinstance(step, type) and issubclass(step, Step)):
        raise PluginError(f"The step '{name}' must be a subclass of reprkit.Step, not {step!r}.")
    if not isinstance(name, str) or not name or name in ("union", "include"):
        raise PluginError(f"{step.__name__} cannot be named {name!r}. Choose another name.")
    signature_of(step)
    parameters_of(step)


_lock = threading.RLock()
_registry: Registry | None = None


def registry() -> Registry:
    """The registry of this process."""
    global _registry
    with _lock:
        if _registry is None:
            _registry = Registry()  # first, as a plugin may ask for it while being imported
            try:
                _registry.add_installed()
            except BaseException:  # Ctrl-C in a notebook must not leave it half filled
                _registry = None
                raise
        return _registry
