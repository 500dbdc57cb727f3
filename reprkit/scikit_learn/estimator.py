"""What makes a pipeline at home in scikit-learn."""

import importlib
import inspect
import sys
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Self

from reprkit.config import build_graph
from reprkit.errors import ConfigError, suggest
from reprkit.heads import Classifier, MultiLabel, Regressor
from reprkit.memory import require_memory
from reprkit.scikit_learn.vectorizers import fitted_like, steps_of
from reprkit.steps import Node, Step, StepGraph, Union


class Estimator:
    """The base class of `Pipeline`. It follows scikit-learn's protocol without importing it."""

    name: str
    config: Any
    graph: StepGraph
    head: Any
    _fitted: bool
    _ready: Callable[[], StepGraph]
    get_feature_names_out: Callable[..., Any]
    _container: str | None = None

    def __init__(self, config: Any) -> None:
        raise NotImplementedError

    @classmethod
    def from_sklearn(cls, vectorizer: Any) -> Self:
        """A pipeline with the output of a `CountVectorizer` or `TfidfVectorizer`, fitted or not.

        A fitted one keeps its vocabulary and `idf_` until it is fitted again.
        """
        pipeline = cls({"name": "sklearn", "steps": steps_of(vectorizer)})
        if hasattr(vectorizer, "vocabulary_"):
            pipeline.graph = fitted_like(pipeline.graph, vectorizer)
            pipeline._fitted = True
        return pipeline

    @property
    def steps(self) -> list[Any]:
        """The steps, nested as in a config."""
        return self.graph.entries(lambda node: node.step)

    @property
    def named_steps(self) -> dict[str, Step]:
        """Every step by its address: `count`, `replace_2`, or `union__words__count`."""
        return {node.key: node.step for node in self.graph}

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments and, if `deep`, each step and its `step__parameter`s."""
        arguments = list(inspect.signature(type(self)).parameters)
        found = {name: getattr(self, name) for name in arguments}
        for node in self.graph if deep else ():
            found.setdefault(node.key, node.step)
            found |= {f"{node.key}__{name}": value for name, value in node.parameters.items()}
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
            given["config"] = {"name": changed.name, "steps": changed.graph.config(defaults=False)}
        self.__dict__ = vars(changed) | given | {"_container": self._container}
        return self

    def set_output(self, *, transform: str | None = None) -> Self:
        """Have matrices returned as dense "pandas" or "polars" tables, or as by "default"."""
        if transform not in (None, "default", "pandas", "polars"):
            raise ConfigError(f"transform must be default, pandas or polars, not {transform!r}.")
        self._container = transform or self._container
        return self

    def _framed(self, encoded: Any, documents: Any) -> Any:
        """The output in the container that `set_output` chose, or else `sklearn.set_config`."""
        container, is_matrix = self._container, len(getattr(encoded, "shape", ())) == 2
        # Another thread may be halfway through importing it.
        if not container and (get := getattr(sys.modules.get("sklearn"), "get_config", None)):
            container = get()["transform_output"] if is_matrix else None
        if container is None or container == "default":
            return encoded
        if not is_matrix:
            raise ConfigError(f"A table cannot hold {type(encoded).__name__}, only a matrix.")
        if hasattr(encoded, "toarray"):
            size = encoded.shape[0] * encoded.shape[1] * encoded.dtype.itemsize
            require_memory(size, "A dense table", 'Prune, or set_output(transform="default").')
            encoded = encoded.toarray()
        library, names = importlib.import_module(container), self.get_feature_names_out()
        if container == "polars":
            return library.DataFrame(encoded, schema=list(names), orient="row")
        index = documents.index if isinstance(documents, library.Series) else None
        return library.DataFrame(encoded, index, names, copy=False)

    def _rebuilt(self, changes: dict[str, Any]) -> Self:
        """An unfitted pipeline of the same step classes, which a worker's registry may lack."""
        config = {"name": self.name, "steps": _with_changes(self.graph, changes)}
        return type(self)(**self.get_params(deep=False) | {"config": config})

    def __sklearn_clone__(self) -> Self:
        clone = self._rebuilt({})
        clone.config, clone._container = self.config, self._container
        return clone

    def __sklearn_is_fitted__(self) -> bool:
        return self._fitted or not self.graph.learns

    def __sklearn_tags__(self) -> Any:
        from sklearn import utils

        classifies = isinstance(self.head, Classifier | MultiLabel)
        regresses = isinstance(self.head, Regressor)
        multi_label = isinstance(self.head, MultiLabel)
        return utils.Tags(
            estimator_type="classifier" if classifies else "regressor" if regresses else None,
            classifier_tags=utils.ClassifierTags(multi_label=multi_label) if classifies else None,
            regressor_tags=utils.RegressorTags() if regresses else None,
            target_tags=utils.TargetTags(required=self.graph.needs_labels),
            transformer_tags=utils.TransformerTags(preserves_dtype=[]),
            input_tags=utils.InputTags(two_d_array=False, string=True),
        )


def _with_changes(graph: StepGraph, changes: dict[str, Any]) -> list[Any]:
    """A config's `steps` for the graph, after the changes that `set_params` was given."""
    nodes, replaced = [], {}
    for node in graph:
        given = {key.removeprefix(f"{node.key}__"): value for key, value in changes.items()}
        own = {name: given[name] for name in node.parameters if f"{node.key}__{name}" in changes}
        if isinstance(changes.get(node.key), Union):  # as `get_params` gave it, without branches
            node = replace(node, template=changes[node.key])
        elif node.key in changes:
            entry = None if changes[node.key] in ("passthrough", "drop") else changes[node.key]
            if entry is not None and own:
                *_, other = build_graph([entry])
                entry = _with_parameters(other, own, node.key)
            replaced[node.key] = entry
        nodes.append(_with_parameters(node, own, node.key) if own else node)
    return StepGraph(nodes).entries(lambda node: node, replaced)


def _with_parameters(node: Node, parameters: dict[str, Any], address: str) -> Node:
    try:
        return replace(node, template=type(node.template)(**node.parameters | parameters))
    except ConfigError as error:
        raise ConfigError(error.cause, address) from None
