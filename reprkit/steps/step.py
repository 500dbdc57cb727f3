"""The base class of every step."""

import dataclasses
import functools
import inspect
import typing
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Final

from reprkit.batches import Batch
from reprkit.errors import PluginError
from reprkit.steps.parameters import read_parameters, spelled, written_parameters
from reprkit.steps.state import cached_names, check_class_attributes
from reprkit.steps.tally import merge

ANOTHER_PASS: Final = "another pass"
"""What `learn` returns to have the corpus tallied again."""

BatchType = type[Batch[Any]]


class Step:
    """One stage of a pipeline. A subclass needs only `transform`.

    Annotated fields are the step's parameters, and the keywords of its constructor. The
    annotations of `transform` say where it fits in a chain.

    Each fit starts from a new instance, and what is learned ends in `_`. Those attributes are
    the step's state, which is saved with the model.

    A step that learns defines `tally`, for one batch, and `learn`, from the merged tallies. One
    that cannot merge defines `learn` alone, and gets the whole corpus as one batch. Whichever of
    the two takes the batch also gets the documents' labels, if it has a `labels` argument.
    """

    bridge: ClassVar[bool] = False
    """Whether to insert this step wherever a chain needs its output and has its input."""

    follows: ClassVar[str | None] = None
    """The step to insert before this one when its input is missing, in place of a bridge."""

    def check(self) -> None:
        """Raise a `ConfigError` if the parameters do not go together."""

    def prepare(self, *upstream: Any, **_: Any) -> None:
        """Read whatever lies elsewhere, such as a file, into the state. Runs before learning.

        With an argument `upstream`, it gets a function that takes a list of texts through the
        earlier steps, and returns their batch.
        """

    def tally(self, *batch_and_labels: Any, **_: Any) -> Any:
        """Sum up one batch. Runs in many threads or processes, so it must not change the step."""
        raise NotImplementedError

    def merge(self, total: Any, tally: Any, /) -> Any:
        """Add the `tally` of later documents to `total`, which may be changed in place."""
        return merge(total, tally)

    def learn(self, *tally: Any, **_: Any) -> Any:
        """Set the state. Return `ANOTHER_PASS` to tally the corpus again with that state."""
        raise NotImplementedError

    def transform(self, batch: Any, /) -> Batch[Any]:
        """Make a new batch with the same documents. Each must come out as it would alone."""
        raise NotImplementedError

    def transform_queries(self, *batches: Any, **_: Any) -> Batch[Any]:
        """The same for the queries of a search, if they are encoded differently from documents."""
        return self.transform(*batches)

    def explain(self, before: Any, after: Any, /) -> tuple[str, Mapping[str, str]]:
        """The step's rule, and a note for any word or feature, given one document's batches."""
        return "", {}

    def gives(self, arriving: BatchType) -> BatchType | None:
        """The batch type that `transform` makes of another. Override it if a parameter decides."""
        return signature_of(type(self)).get(arriving)

    def shard_limit(self) -> int | None:
        """The most characters in a shard, if the usual size would take too much memory."""
        return None

    @property
    def learns(self) -> bool:
        """Whether the step needs a corpus. Override it if a parameter decides."""
        return type(self).learn is not Step.learn

    @property
    def needs_labels(self) -> bool:
        """Whether the step learns from labels. Override it if a parameter decides."""
        reader = type(self).learn if type(self).tally is Step.tally else type(self).tally
        return self.learns and has_argument(reader, "labels")

    def __init__(self, /, **parameters: Any) -> None:
        if type(self).tally is not Step.tally and type(self).learn is Step.learn:
            raise PluginError(f"{type(self).__name__} defines tally, and needs learn to use it.")
        fields: Any = dataclasses.fields(self) if dataclasses.is_dataclass(self) else ()
        made = {f.name: f.default_factory() for f in fields if callable(f.default_factory)}
        # Not by assignment, which a frozen dataclass refuses.
        vars(self).update(made | read_parameters(type(self), parameters), _initialised=True)
        if hasattr(self, "__post_init__"):
            self.__post_init__()
        self.check()

    def __init_subclass__(cls) -> None:
        _check_subclass(cls)
        check_class_attributes(cls)
        for name in ("__init__", "__repr__", "__eq__", "__hash__"):
            setattr(cls, name, getattr(cls, name))  # so that @dataclass does not write its own

    def __getstate__(self) -> dict[str, Any]:
        # Cached properties stay behind: they may not pickle.
        cached = cached_names(typing.cast(type, type(self)))
        return {name: value for name, value in vars(self).items() if name not in cached}

    def __repr__(self) -> str:
        return f"{type(self).__name__}({spelled(written_parameters(self, defaults=False))})"


@functools.cache
def has_argument(method: Callable[..., Any], name: str) -> bool:
    argument = inspect.signature(method).parameters.get(name)
    return argument is not None and argument.kind is not argument.VAR_POSITIONAL


def signature_of(step: type[Step]) -> dict[BatchType, BatchType]:
    """The batch type that `transform` gives for each that it takes, by its annotations."""
    return _signature(typing.cast(type, step))


@functools.cache
def _signature(step: Any) -> dict[BatchType, BatchType]:
    try:
        hints = typing.get_type_hints(step.transform)
    except NameError:
        hints = {}
    gives = hints.pop("return", None)
    takes = next(iter(hints.values()), None)
    # A type variable such as `Words`, a union, or a single type.
    types = getattr(takes, "__constraints__", None) or typing.get_args(takes) or (takes,)
    found: dict[Any, Any] = {taken: taken if gives == takes else gives for taken in types}
    if not all(inspect.isclass(t) and issubclass(t, Batch) for t in (*types, *found.values())):
        raise PluginError(
            f"{step.__name__}.transform needs annotations that name batch types, such as "
            "`def transform(self, tokens: Tokens) -> Matrix`."
        )
    return found


def _check_subclass(cls: type[Step]) -> None:
    if vars(cls).get("__slots__"):
        raise PluginError(f"{cls.__name__} cannot have slots: its state could not be saved.")
    _, *arguments = inspect.signature(cls.__init__).parameters.values()
    kinds = {argument.kind for argument in arguments} - {inspect.Parameter.VAR_POSITIONAL}
    if kinds != {inspect.Parameter.VAR_KEYWORD}:
        raise PluginError(
            f"{cls.__name__}.__init__ would bypass the reading of parameters. Remove it, write "
            "each parameter as a field such as `length: int = 1`, and set up the rest in prepare."
        )
    for name in inspect.get_annotations(cls).keys() & vars(Step).keys() - {"bridge", "follows"}:
        raise PluginError(f"{cls.__name__} cannot have a field '{name}': Step uses that name.")
