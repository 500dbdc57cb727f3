"""The base class of every step."""

import copy
import inspect
from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Any, ClassVar, Final, Self, cast

import numpy as np

from reprkit.batches import Batch
from reprkit.errors import ConfigError, InputError, PluginError, ReprkitError, suggest
from reprkit.located import where
from reprkit.steps.parameters import Parameter, parameters_of
from reprkit.steps.state import cached_names, class_values, is_state, is_unchanged, own_copy
from reprkit.steps.subclassing import adopt, batch_types, factory_fields, takes_labels
from reprkit.steps.tally import merge

ANOTHER_PASS: Final = "another pass"
"""What `learn` returns to have the corpus tallied again."""

BatchType = type[Batch[Any]]


class Step:
    """One stage of a pipeline.

    Annotated fields are its parameters. Attributes that fitting sets, or whose names end in `_`,
    are its state, which is saved with the model. The annotations of `transform` say where it fits
    in a chain.

    A step that learns defines `tally`, for one batch, and `learn`, from the merged tallies. One
    that cannot merge defines `learn` alone, and gets the whole corpus as one batch. Whichever of
    the two takes the batch also gets the documents' labels, if it has a `labels` argument.
    """

    bridge: ClassVar[bool] = False
    """Whether to insert this step wherever a chain needs its output and has its input."""

    follows: ClassVar[str | None] = None
    """The step to insert before this one when its input is missing, in place of a bridge."""

    _set_by_fitting: frozenset[str] = frozenset()
    _before_fitting: Mapping[str, Any] = MappingProxyType({})  # what a refit puts back

    def __init_subclass__(cls, own_init: bool = False) -> None:
        if not own_init:
            adopt(cls)
        for name in inspect.get_annotations(cls):
            if name in vars(Step) and name not in ("bridge", "follows"):
                raise PluginError(
                    f"{cls.__name__} cannot have a field '{name}': Step uses that name."
                )

    def __init__(self, **parameters: Any) -> None:
        self._name: str
        self._trusted: bool
        own = vars(self)  # not by assignment, which a frozen dataclass refuses
        own.update(factory_fields(self), _name=type(self).__name__, _trusted=False)
        if self.merges and type(self).learn is Step.learn:
            raise PluginError(f"{self._name} defines tally, and needs learn to use the tallies.")
        known = self.schema()
        for name in parameters:
            if name not in known:
                cause = f"there is no parameter '{name}'. {suggest(name, known)}"
                raise ConfigError(cause, where(name))
        given = {str(key): (value, where(value) or where(key)) for key, value in parameters.items()}
        for name, parameter in known.items():
            own[name] = parameter.read(*given[name]) if name in given else parameter.fallback()
        if hasattr(self, "__post_init__"):
            self.__post_init__()
        own["_before_fitting"] = self.state
        self.check()

    # What a subclass may define.

    def check(self) -> None:
        """Raise a `ConfigError` if the parameters do not go together."""

    def prepare(self) -> None:
        """Read into the state whatever lies elsewhere, such as a file. Runs before fitting."""

    def tally(self, *batch_and_labels: Any, **_: Any) -> Any:
        """Sum up one batch. Runs in many threads or processes, so it must not change the step."""
        raise NotImplementedError

    def merge(self, total: Any, tally: Any, /) -> Any:
        """Add the tally of later documents to `total`, which may be changed in place."""
        return merge(total, tally)

    def learn(self, *tally: Any, **_: Any) -> Any:
        """Set the state. Return `ANOTHER_PASS` to tally the corpus again with that state."""
        raise NotImplementedError

    def transform(self, batch: Any, /) -> Batch[Any]:
        """Make a new batch with the same documents. Each must come out as it would alone."""
        raise NotImplementedError

    def explain(self, before: Any, after: Any, /) -> tuple[str, Mapping[str, str]]:
        """The step's rule, and a note for any word or feature, given one document's batches."""
        return "", {}

    def gives(self, arriving: BatchType) -> BatchType | None:
        """What `transform` gives for one type. Overridden where a parameter decides that."""
        return self.signature().get(arriving)

    @property
    def preserves(self) -> str:
        """What of an output feature depends neither on other features nor on what was learned:
        "nothing", its "presence" in a document, or its "values" too. For `partial_fit`."""
        return "nothing"

    @property
    def tallies(self) -> str:
        """What a `Tally` reads of each feature: its "presence", its "values", or "anything"."""
        return "anything"

    def unpruned(self) -> Self | None:
        """If the step chooses the features, a copy that keeps them all. For `partial_fit`."""
        return None

    def slimmed(self, batch: Any, /) -> Batch[Any]:
        """The batch without what this step never reads, to wait in memory while it learns."""
        whole: Batch[Any] = batch
        return whole

    def shard_limit(self) -> int | None:
        """The most characters in a shard, if the usual size would take too much memory."""
        return None

    # What the core reads off a step.

    @property
    def name(self) -> str:
        """The name that configs use."""
        return self._name

    @property
    def learns(self) -> bool:
        return type(self).learn is not Step.learn

    @property
    def merges(self) -> bool:
        """Whether it learns from tallies, so that the corpus need not fit in memory."""
        return type(self).tally is not Step.tally

    @property
    def needs_labels(self) -> bool:
        return self.learns and takes_labels(type(self).tally if self.merges else type(self).learn)

    @property
    def parameters(self) -> dict[str, Any]:
        return {name: self._before_fitting.get(name, getattr(self, name)) for name in self.schema()}

    @property
    def state(self) -> dict[str, Any]:
        learned = self._set_by_fitting
        return {name: v for name, v in vars(self).items() if is_state(name) or name in learned}

    @classmethod
    def schema(cls) -> dict[str, Parameter]:
        """The parameters, by name."""
        return parameters_of(cast(type, cls))

    @classmethod
    def signature(cls) -> dict[BatchType, BatchType]:
        """What `transform` gives for each batch type that it takes."""
        return batch_types(cast(type, cls))

    def to_config(self, defaults: bool = True, folder: Path | None = None) -> Any:
        """The step as a config in `folder` writes it, with or without the parameters' defaults."""
        written = {
            name: Parameter.write(value, folder)
            for name, value in self.parameters.items()
            if defaults or value != self.schema()[name].default
        }
        return {self.name: written} if written else self.name

    # How the core copies, fits and runs a step.

    def named(self, name: str, trusted: bool) -> Self:
        """A copy with its registry name. Only a trusted step's output goes unchecked."""
        if "_name" not in vars(self):
            raise PluginError(f"{type(self).__name__}.__init__ must call super().__init__.")
        step = copy.copy(self)
        vars(step).update(_name=name, _trusted=trusted)
        return step

    def unfitted(self) -> Self:
        """A copy that has the parameters and no state."""
        step = copy.copy(self)
        for name in self.state:
            del vars(step)[name]
        vars(step).update(self._before_fitting, _set_by_fitting=frozenset())
        return step

    def restore(self, state: dict[str, Any]) -> None:
        """Take on a saved state."""
        for name in state:
            reserved = name in ("_name", "_trusted") or hasattr(Step, name)
            if not is_state(name) and (self._trusted or reserved):
                raise ValueError(f"{name} is not a name of state")
        self._note_state(set(state), vars(self))
        vars(self).update(state)

    def fit_with(self, method: Any, *arguments: Any) -> Any:
        """Run `prepare` or `learn`. Whatever a plugin sets or fills there becomes its state."""
        if self._trusted or not (self.learns or type(self).prepare is not Step.prepare):
            return method(*arguments)
        own = self.__getstate__()
        before = class_values(type(self)) | own
        copies: dict[int, Any] = {}
        for name in before.keys() - self._set_by_fitting - vars(Step).keys():
            if (copied := own_copy(before[name], copies)) is not before[name]:
                vars(self)[name] = copied
        result = self.call(method, *arguments)
        changed = {
            name
            for name, value in self.__getstate__().items()
            if name not in before or not is_unchanged(value, before[name])
        }
        self._note_state(changed | self.state.keys(), own)
        return result

    def _note_state(self, names: set[str], before: Mapping[str, Any]) -> None:
        """Count these attributes as state, and remember the values that a refit puts back."""
        new = (names - self._set_by_fitting) & before.keys()
        replaced = {name: before[name] for name in new if not is_state(name)}
        vars(self).update(
            _set_by_fitting=self._set_by_fitting | names,
            _before_fitting={**self._before_fitting, **replaced},
        )

    def apply(self, batch: Batch[Any]) -> Batch[Any]:
        """`transform`, with the checks that keep a plugin's mistake from reaching a kernel."""
        if not (expected := self.gives(type(batch))):
            signature = self.signature()
            if self.bridge and type(batch) in signature.values():
                return batch  # such as `tokenize`, when the user passes tokens
            takes = " or ".join(kind.__name__ for kind in signature)
            raise InputError(f"Step '{self.name}' takes {takes}, not {type(batch).__name__}.")
        if self._trusted:
            return self.transform(batch)
        result: Batch[Any] = self.call(self.transform, batch)
        self._check_output(result, batch, expected)
        return result

    def _check_output(self, result: Batch[Any], batch: Batch[Any], expected: BatchType) -> None:
        if type(result) is not expected:
            fault: str | None = f"it is a {type(result).__name__}, not {expected.__name__}"
        else:
            fault = self.call(result.fault) or _misfit(result, batch)
        if fault:
            raise PluginError(f"The output of step '{self.name}' is malformed: {fault}.")
        given, names = vars(self).setdefault("_first_names", (batch.names, result.names))
        if names != result.names and given == batch.names:
            raise PluginError(
                f"Step '{self.name}' gave different feature names for different batches. "
                "Choose the names once, in learn, and give the same ones from every transform."
            )

    def call(self, method: Any, *arguments: Any) -> Any:
        """Run one of the step's methods, so that a plugin's failure names the step."""
        try:
            return method(*arguments)
        except Exception as error:
            if self._trusted or isinstance(error, ReprkitError | MemoryError):
                raise
            raise PluginError(
                f"Step '{self.name}' failed in {method.__name__}. {type(error).__name__}: {error}"
            ) from error

    def __getstate__(self) -> dict[str, Any]:
        # Cached properties stay behind: they may not pickle, and a copy may learn anew.
        state = vars(self).copy()
        for name in cached_names(cast(type, type(self))):
            state.pop(name, None)
        return state

    def __copy__(self) -> Self:
        # Not by way of pickling, which for a step from a local file reads that file again.
        step = object.__new__(type(self))
        vars(step).update(self.__getstate__())
        return step

    def __repr__(self) -> str:
        config = self.to_config(defaults=False)
        changed = config[self.name] if isinstance(config, dict) else {}
        return f"{self.name}({', '.join(f'{key}={value!r}' for key, value in changed.items())})"


def _misfit(result: Batch[Any], given: Batch[Any]) -> str | None:
    """The faults that a batch of any type can have."""
    if len(result) != len(given):
        return f"it holds {len(result)} documents instead of {len(given)}"
    if result.names is not None and result.names is not given.names and not result.names.is_valid():
        return "its names are not valid Strings"
    if result.unknown_counts is not None and np.shape(result.unknown_counts) != (len(result),):
        return "it needs one of unknown_counts for each document"
    return None
