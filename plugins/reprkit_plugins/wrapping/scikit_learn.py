import inspect
from collections.abc import Sequence
from typing import Annotated, Any, ClassVar

import numpy as np

from reprkit import InputError, Matrix, Range, Step, Strings, Texts, hookimpl
from reprkit.estimators import as_input, built, check_estimator, tags_of, with_described

_TERMS_IN_NAME = 3


class Sklearn(Step):
    """Any scikit-learn transformer: `{class: sklearn.decomposition.NMF, n_components: 50}`.

    It gets what the step before it gives: texts for a vectorizer, and else a matrix. Saving it
    needs the extra `sklearn`.
    """

    runs_foreign_code: ClassVar[bool] = True

    transformer: dict[str, Any]
    """Its `class` and its parameters. They may also be written directly under `sklearn`."""
    seed: Annotated[int, Range(0, 2**32 - 1)] = 0
    """Its `random_state`, unless it is given one."""

    transformer_: Any
    names_: Strings

    def __init__(self, **parameters: Any) -> None:
        if "class" in parameters:
            seed = {"seed": parameters.pop("seed")} if "seed" in parameters else {}
            parameters = {"transformer": parameters, **seed}
        super().__init__(**with_described(parameters, "transformer"))

    def check(self) -> None:
        check_estimator(self.transformer, "transform")

    @property
    def needs_labels(self) -> bool:
        fitted = vars(self).get("transformer_")
        return _needs_labels(built(self.transformer, 0) if fitted is None else fitted)

    def learn(self, batch: Texts | Matrix, labels: Sequence[Any] | None = None) -> None:
        self.transformer_ = built(self.transformer, self.seed)
        if isinstance(batch, Texts) and not _takes_texts(self.transformer_):
            name = type(self.transformer_).__name__
            raise InputError(f"{name} takes a matrix. Put a step such as count or tfidf before it.")
        if labels is not None:
            rows = np.flatnonzero([label is not None for label in labels])
            self.transformer_.fit(
                self._input(batch.take(rows)), [labels[row] for row in rows.tolist()]
            )
        else:
            self.transformer_.fit(self._input(batch))
        self.names_ = self._names(batch)

    def transform(self, batch: Texts | Matrix) -> Matrix:
        values = self.transformer_.transform(self._input(batch))
        if isinstance(batch, Texts):
            return Matrix.of(values, self.names_)
        made = Matrix.of(values, self.names_, batch.lengths)
        made.unknown_counts = batch.unknown_counts
        return made

    def _input(self, batch: Texts | Matrix) -> Any:
        return (
            list(batch) if isinstance(batch, Texts) else as_input(self.transformer_, batch.values)
        )

    def _names(self, batch: Texts | Matrix) -> Strings:
        """Its own, if it has any. A topic or component also gets its heaviest terms."""
        fitted, terms = self.transformer_, batch.names and batch.names.tolist()
        try:
            names = list(map(str, fitted.get_feature_names_out(terms)))
        except AttributeError:
            return Matrix.of(fitted.transform(self._input(batch.part(0, 1)))).names
        weights = getattr(fitted, "components_", None)
        if terms and isinstance(weights, np.ndarray) and weights.shape == (len(names), len(terms)):
            heaviest = np.argsort(-weights, axis=1, kind="stable")[:, :_TERMS_IN_NAME]
            names = [
                f"{name} ({', '.join(terms[column] for column in columns)})"
                for name, columns in zip(names, heaviest, strict=True)
            ]
        return Strings.of(names)


def _needs_labels(transformer: Any) -> bool:
    """A selector's tags do not say so, as its scoring function decides."""
    parts = [*getattr(transformer, "steps", ()), *getattr(transformer, "transformer_list", ())]
    inner = [part for _, part in parts] + [getattr(transformer, "estimator", None)]
    if any(_needs_labels(part) for part in inner if hasattr(part, "fit")):
        return True
    _, *others = inspect.signature(transformer.fit).parameters.values()
    takes_y = any(one.name == "y" and one.default is one.empty for one in others)
    return (
        takes_y or hasattr(transformer, "score_func") or tags_of(transformer).target_tags.required
    )


def _takes_texts(transformer: Any) -> bool:
    """False only for those of scikit-learn that are known to take numbers."""
    module = type(transformer).__module__
    is_open = module.startswith(("sklearn.pipeline", "sklearn.preprocessing._function"))
    return is_open or not module.startswith("sklearn.") or tags_of(transformer).input_tags.string


@hookimpl
def reprkit_steps() -> dict[str, type[Step]]:
    return {"sklearn": Sklearn}
