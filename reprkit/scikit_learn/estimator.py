"""What makes a pipeline at home in scikit-learn."""

import importlib
import inspect
from collections.abc import Callable
from typing import Any, Self

from reprkit.config import build_chain
from reprkit.errors import ConfigError, suggest
from reprkit.memory import require_memory
from reprkit.scikit_learn.vectorizers import fitted_like, steps_of
from reprkit.steps import Step, Union, walk
from reprkit.steps.addresses import addresses, numbered


class Estimator:
    """The base class of `Pipeline`. It follows scikit-learn's protocol without importing it."""

    name: str
    config: Any
    steps: list[Step]
    _fitted: bool
    _ready: Callable[[], list[Step]]
    get_feature_names_out: Callable[..., Any]
    _container = "default"

    def __init__(self, config: Any) -> None:
        raise NotImplementedError

    @classmethod
    def from_sklearn(cls, vectorizer: Any) -> Self:
        """A pipeline with the output of a `CountVectorizer` or `TfidfVectorizer`, fitted or not.

        A fitted one keeps its vocabulary and `idf_` until it is fitted again.
        """
        pipeline = cls({"name": "sklearn", "steps": steps_of(vectorizer)})
        if hasattr(vectorizer, "vocabulary_"):
            pipeline.steps = [fitted_like(step, vectorizer) for step in pipeline.steps]
            pipeline._fitted = True
        return pipeline

    @property
    def named_steps(self) -> dict[str, Step]:
        """Every step by its address: `count`, `replace_2`, or `union__words__count`."""
        return dict(addresses(self.steps))

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments and, if `deep`, each step and its `step__parameter`s."""
        arguments = list(inspect.signature(type(self)).parameters)
        found = {name: getattr(self, name) for name in arguments}
        for address, step in self.named_steps.items() if deep else ():
            found.setdefault(address, step)
            found |= {f"{address}__{name}": value for name, value in step.parameters.items()}
        return found

    def set_params(self, **parameters: Any) -> Self:
        """Change what `get_params` lists. A step set to None is left out.

        A change to the config or to a step forgets what was learned. An error changes nothing.
        """
        own = self.get_params(deep=False)
        given = {name: parameters.pop(name) for name in own if name in parameters}
        changed = type(self)(**own | given) if "config" in given else self
        if parameters:
            known = changed.get_params()
            for name in parameters:
                if name not in known:
                    raise ConfigError(f"There is no parameter '{name}'. {suggest(name, known)}")
            changed = changed._rebuilt(parameters)
            steps = [step.to_config(defaults=False) for step in changed.steps]
            given["config"] = {"name": changed.name, "steps": steps}
        self.__dict__ = vars(changed) | given | {"_container": self._container}
        return self

    def set_output(self, *, transform: str | None = None) -> Self:
        """Have matrices returned as dense "pandas" or "polars" tables, or as by "default"."""
        if transform not in (None, "default", "pandas", "polars"):
            raise ConfigError(f"transform must be default, pandas or polars, not {transform!r}.")
        self._container = transform or self._container
        return self

    def _framed(self, encoded: Any, documents: Any) -> Any:
        """The output in the container that `set_output` chose."""
        if self._container == "default":
            return encoded
        if len(getattr(encoded, "shape", ())) != 2:
            raise ConfigError(f"A table cannot hold {type(encoded).__name__}, only a matrix.")
        if hasattr(encoded, "toarray"):
            size = encoded.shape[0] * encoded.shape[1] * encoded.dtype.itemsize
            require_memory(size, "A dense table", 'Prune, or set_output(transform="default").')
            encoded = encoded.toarray()
        library, names = importlib.import_module(self._container), self.get_feature_names_out()
        if self._container == "polars":
            return library.DataFrame(encoded, schema=list(names), orient="row")
        index = documents.index if isinstance(documents, library.Series) else None
        return library.DataFrame(encoded, index, names, copy=False)

    def _rebuilt(self, changes: dict[str, Any]) -> Self:
        """An unfitted pipeline of the same step classes, which a worker's registry may lack."""
        config = {"name": self.name, "steps": _with_changes(self.steps, changes)}
        return type(self)(**self.get_params(deep=False) | {"config": config})

    def __sklearn_clone__(self) -> Self:
        clone = self._rebuilt({})
        clone.config, clone._container = self.config, self._container
        return clone

    def __sklearn_is_fitted__(self) -> bool:
        return self._fitted or not any(step.learns for step in walk(self.steps))

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags

        return Tags(
            estimator_type=None,
            target_tags=TargetTags(required=any(step.needs_labels for step in self.steps)),
            transformer_tags=TransformerTags(preserves_dtype=[]),
            input_tags=InputTags(two_d_array=False, string=True),
        )


def _with_changes(chain: list[Step], changes: dict[str, Any], prefix: str = "") -> list[Any]:
    """A config's list for the chain, after the changes that `set_params` was given."""
    entries = []
    for address, step in numbered(chain, prefix):
        entry = changes.get(address, step)
        if entry is None or entry in ("passthrough", "drop"):
            continue
        if inside := {key: changes[key] for key in changes if key.startswith(f"{address}__")}:
            step = entry if isinstance(entry, Step) else build_chain([entry])[-1]
            entry = _changed_inside(step, inside, address)
        entries.append(entry.unfitted() if isinstance(entry, Step) else entry)
    return entries


def _changed_inside(step: Step, changes: dict[str, Any], address: str) -> Any:
    """A step with other parameters, or a union with changes to its branches."""
    if isinstance(step, Union):
        branches = {
            name: _with_changes(branch, changes, f"{address}__{name}__")
            for name, branch in step.branches.items()
        }
        return {"union": branches}
    given = {key.removeprefix(f"{address}__"): value for key, value in changes.items()}
    try:
        return type(step)(**step.parameters | given).named(step.name, trusted=False)
    except ConfigError as error:
        raise ConfigError(error.cause, address) from None
