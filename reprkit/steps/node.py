"""A step in its place in a graph. The runner copies, calls and checks a step only through this."""

import copy
from collections.abc import Container, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from reprkit.batches import Batch
from reprkit.errors import InputError, PluginError, ReprkitError
from reprkit.steps.clock import clock
from reprkit.steps.parameters import parameter_values, spelled, written_parameters
from reprkit.steps.state import check_changes, is_state, state_of
from reprkit.steps.step import BatchType, Step, has_argument, signature_of

if TYPE_CHECKING:
    from reprkit.steps.graph import Upstream

Outputs = Mapping[str, Batch[Any]]
"""What nodes gave for the same documents, by their keys."""


@dataclass(eq=False, repr=False)
class Node:
    name: str
    """What configs call the step."""
    template: Step
    """The step as it was configured. It is never fitted."""
    step: Step
    """The instance that is fitted and run."""
    trusted: bool = False
    """Whether it is built in, so that its output needs no check."""
    key: str = ""
    """Tells it from the graph's other nodes: `count`, `replace_2`, `union__words__count`."""
    before: str = ""
    """The key of the node before it in its chain."""
    branches: Mapping[str, str] = field(default_factory=dict)
    """For a union, the key of the last node of each branch."""
    seconds: float = field(default=0.0, init=False)
    """The time that this instance has spent fitting and transforming."""
    _names: Any = field(default=None, init=False)  # of its first input and output

    @property
    def inputs(self) -> tuple[str, ...]:
        """The keys of the nodes whose output it reads."""
        return tuple(self.branches.values()) if self.branches else (self.before,)

    @property
    def state(self) -> dict[str, Any]:
        return state_of(self.step)

    @property
    def parameters(self) -> dict[str, Any]:
        return parameter_values(self.template)

    @property
    def needs_whole_corpus(self) -> bool:
        """Whether the step learns from all documents in one batch, and not from tallies."""
        return self.step.learns and type(self.step).tally is Step.tally

    def config(
        self, defaults: bool = True, folder: Path | None = None, always: Container[str] = ()
    ) -> Any:
        """The step as a config in `folder` writes it, with all `defaults` or those in `always`."""
        written = written_parameters(self.template, defaults, folder, always)
        return {self.name: written} if written else self.name

    def unfitted(self) -> Self:
        """The node with a new instance, which shares nothing with an earlier fit."""
        parameters = self.parameters
        if not self.trusted and self.template.learns:
            try:
                parameters = copy.deepcopy(parameters)
            except Exception as error:
                raise PluginError(
                    f"Step '{self.name}' learns, so each fit needs its own copy of the parameters, "
                    f"and one cannot be copied ({error}). Pass its settings, and make it in learn."
                ) from error
        return replace(self, step=type(self.template)(**parameters))

    def prepared(self, upstream: "Upstream") -> Self:
        """The node with a new instance that is ready to learn, or to run if it learns nothing."""
        node = self.unfitted()
        wanted = has_argument(type(node.step).prepare, "upstream")
        node.fit_with(node.step.prepare, *[upstream] * wanted)
        return node

    def restored(self, state: Mapping[str, Any]) -> Self:
        """The node with a new instance that has this state."""
        for name in state:
            # Format 1 let a plugin's state have any name.
            if not is_state(name) and (self.trusted or hasattr(Step, name)):
                raise ValueError(f"{name} is not a name of state")
        node = self.unfitted()
        vars(node.step).update(state)
        return node

    def fit_with(self, method: Any, *arguments: Any) -> Any:
        """Call `prepare` or `learn`, which may set nothing but state."""
        before = vars(self.step).copy()
        result = self.call(method, *arguments)
        self.call(check_changes, self.step, before, method.__name__)
        return result

    def run(self, outputs: Outputs, keep: Container[str]) -> Outputs:
        """The outputs with this node's own added. Only those in `keep` remain."""
        result = self.apply(*[outputs[key] for key in self.inputs])
        return {key: batch for key, batch in outputs.items() if key in keep} | {self.key: result}

    def apply(self, batch: Batch[Any], *others: Batch[Any], queries: bool = False) -> Batch[Any]:
        """`transform`, with the checks that keep a plugin's mistake from reaching a kernel."""
        step = self.step
        if not (expected := step.gives(type(batch))):
            signature = signature_of(type(step))
            if step.bridge and type(batch) in signature.values():
                return batch  # such as `tokenize`, when the user passes tokens
            takes = " or ".join(taken.__name__ for taken in signature)
            raise InputError(f"Step '{self.name}' takes {takes}, not {type(batch).__name__}.")
        result: Batch[Any] = self.call(
            step.transform_queries if queries else step.transform, batch, *others
        )
        if not self.trusted:
            self._check_output(result, batch, expected)
        return result

    def call(self, method: Any, *arguments: Any) -> Any:
        """Run one of the step's methods, so that a failure names the step."""
        start = clock()
        try:
            return method(*arguments)
        except ReprkitError as error:
            error.args = (f"Step '{self.name}': {error}",)
            raise
        except Exception as error:
            if self.trusted or isinstance(error, MemoryError):
                raise
            raise PluginError(
                f"Step '{self.name}' failed in {method.__name__}. {type(error).__name__}: {error}"
            ) from error
        finally:
            self.seconds += clock() - start

    def _check_output(self, result: Batch[Any], batch: Batch[Any], expected: BatchType) -> None:
        if type(result) is not expected:
            fault: str | None = f"it is a {type(result).__name__}, not {expected.__name__}"
        else:
            fault = self.call(result.validation_error) or _mismatch(result, batch)
        if fault:
            raise PluginError(f"The output of step '{self.name}' is malformed: {fault}.")
        given, names = self._names = self._names or (batch.names, result.names)
        if names != result.names and given == batch.names:
            raise PluginError(
                f"Step '{self.name}' gave different feature names for different batches. "
                "Choose the names once, in learn, and give the same ones from every transform."
            )

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_names": None}

    def __repr__(self) -> str:
        changed = {} if self.branches else written_parameters(self.template, defaults=False)
        return f"{self.name}({spelled(changed)})"


def _mismatch(result: Batch[Any], given: Batch[Any]) -> str | None:
    """The faults that a batch of any type can have."""
    if len(result) != len(given):
        return f"it holds {len(result)} documents instead of {len(given)}"
    if result.names is not None and result.names is not given.names and not result.names.is_valid():
        return "its names are not valid Strings"
    if result.unknown_counts is not None and np.shape(result.unknown_counts) != (len(result),):
        return "it needs one of unknown_counts for each document"
    return None
