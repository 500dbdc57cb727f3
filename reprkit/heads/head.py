"""What all heads share: scaling, fitting, and tuning on held-out rows."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

import numpy as np

from reprkit.arrays import Array, Ints
from reprkit.batches import Matrix
from reprkit.errors import ConfigError, InputError
from reprkit.estimators import built, check_estimator, with_described
from reprkit.heads.models import Grid, Model, Predictor
from reprkit.heads.scaling import Scaling
from reprkit.heads.wrapped import Estimators, points_of
from reprkit.steps import Node, Range, Step, StepGraph
from reprkit.steps.parameters import spelled
from reprkit.strings import Strings
from reprkit.threads import in_threads

FOLDS = 5
ENOUGH_ROWS = 5000  # held out, to tune and calibrate on

Encode = Callable[[Ints, Ints], tuple[Matrix, Matrix] | None]
"""The matrices of some rows to fit on and of others to hold out, unless the first are too few."""


class HeldOut(NamedTuple):
    """Decisions on rows that neither the head nor a step before it had learned from."""

    setting: float
    decisions: Array
    """By row and output, for that value of the setting."""
    targets: Array
    """The truth in the same shape, from `Head.targets`."""


class Final(Step):
    """A step that can only stand last, and that `Pipeline.transform` stops before."""

    def transform(self, matrix: Matrix) -> Matrix:
        return matrix


class Head(Final):
    """The last step of a pipeline that predicts. It scales the matrix, and fits a model on it."""

    models: ClassVar[Mapping[str, Model]]
    target_type: ClassVar[Literal["class", "classes", "number"]]

    model: Any
    grid: dict[str, list[Any]] | None = None
    """For a scikit-learn estimator, the values of its parameters to tune over."""
    setting: Annotated[float, Range(0)] | None = None
    """The model's `C`, `alpha` or `k`. By default it is tuned by cross-validation."""
    seed: Annotated[int, Range(0)] = 0
    """For the order in which the solver visits documents, and for the folds that tune it."""

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**with_described(parameters, "model"))

    def check(self) -> None:
        if self._wraps:
            if self.setting is not None or not points_of(self.grid):
                raise ConfigError("an estimator has no setting. Give it a grid with some values.")
            for point in points_of(self.grid):
                check_estimator(self.model | point, "predict")
            return
        if self.grid:
            raise ConfigError(f"grid is for a scikit-learn estimator. {self.model} has its own.")
        whole = self.settings.name == "k"
        if self.setting is not None and (self.setting == 0 or (whole and self.setting % 1)):
            kind = "a whole number" if whole else "a number"
            raise ConfigError(
                f"setting is the {self.settings.name} of {self.model}: {kind} above 0."
            )

    # What each kind of head defines.

    def classes(self, labels: Sequence[Any]) -> list[Any]:
        """The outputs that these labels call for, in order."""
        raise NotImplementedError

    def targets(self, labels: Sequence[Any], classes: Sequence[Any]) -> Array:
        """The labels by row and output: a flag for each of `classes`, or the number."""
        raise NotImplementedError

    def quality(self, decisions: Array, targets: Array) -> float:
        """What tuning makes as high as it can."""
        raise NotImplementedError

    def calibrate(self, held_out: HeldOut) -> None:
        """Set the state that comes from held-out decisions."""

    def predictions(self, decisions: Array) -> Array:
        """A label for each row of the fitted head's decisions."""
        raise NotImplementedError

    def confidences(self, decisions: Array) -> Array | None:
        """The probability that each prediction is right, if the head can tell."""
        return None

    # Scoring, for a comparison. None of it changes the head.

    @property
    def settings(self) -> Grid:
        """What is tuned. For an estimator, the values number the points of its grid."""
        if not self._wraps:
            return self.models[self.model].grid
        points = points_of(self.grid)
        return Grid("", tuple(range(len(points))), None, tuple(map(spelled, points)))

    def decisions(
        self,
        fit: Matrix,
        labels: Sequence[Any],
        held: Matrix,
        values: Sequence[float],
        classes: Sequence[Any] | None = None,
    ) -> Array:
        """What heads fitted on `fit` decide for `held`, by value of the setting, row and output.

        The outputs follow `classes`, by default those of `labels`. One that `labels` lack gets
        minus infinity. A single value gives exactly what a fitted head gives; several start from
        each other's solutions, and so agree with it within the solver's tolerance.
        """
        if not self.classes(labels):  # a fold whose sets are all empty
            return np.full((len(values), len(held), len(classes or ())), -np.inf)
        own, scaling, predictor = self._solve(fit, labels, values)
        found = predictor.decide(scaling.apply(held) if scaling else held)
        if classes is None or list(classes) == own:
            return found
        places = {name: place for place, name in enumerate(classes)}
        decisions = np.full((*found.shape[:2], len(classes)), -np.inf, found.dtype)
        decisions[:, :, [places[name] for name in own]] = found
        return decisions

    # Fitting.

    def learn(self, matrix: Matrix, labels: Sequence[Any]) -> None:
        self._fit(matrix, labels, self.cross_validate(matrix, labels))

    def fitted(self, matrix: Matrix, labels: Sequence[Any], held_out: HeldOut) -> Self:
        """A new head with the setting of `held_out`, fitted on a matrix, with no further tuning."""
        if self._wraps:
            head = type(self)(model=self._at(held_out.setting), seed=self.seed)
            held_out = held_out._replace(setting=0)
        else:
            head = type(self)(model=self.model, setting=held_out.setting, seed=self.seed)
        head._fit(matrix, labels, held_out)
        return head

    def cross_validate(
        self,
        matrix: Matrix,
        labels: Sequence[Any],
        encode: Encode | None = None,
        threads: int | None = None,
    ) -> HeldOut:
        """Decisions for enough rows, at the head's setting or else the best one.

        Without `encode`, each fold takes its rows from the matrix.
        """
        if not (classes := self.classes(labels)):
            raise InputError("No document has a label, so there is nothing to predict.")
        targets = self.targets(labels, classes)
        encode = encode or (lambda fit, held: (matrix.take(fit), matrix.take(held)))
        splits = _splits(matrix, targets, self.seed)
        folds = [(*rows, *pair) for rows in splits if (pair := encode(*rows))]
        grid = self.settings
        if not folds:
            setting = self.setting or grid.values[grid.usual or 0]
            return HeldOut(setting, np.zeros((0, len(classes))), targets[:0])
        truth = np.concatenate([targets[fold[1]] for fold in folds])

        def tried(values: Sequence[float]) -> Iterable[HeldOut]:
            def decide(fold: tuple[Any, ...]) -> Array:
                rows, _, fit, held = fold
                return self.decisions(fit, [labels[row] for row in rows], held, values, classes)

            found = np.concatenate(list(in_threads(decide, folds, threads)), axis=1)
            return [HeldOut(value, own, truth) for value, own in zip(values, found, strict=True)]

        if self.setting is not None:
            return next(iter(tried([self.setting])))
        results: dict[float, tuple[float, HeldOut]] = {}
        best = grid.values[grid.usual or 0]
        while new := [value for value in grid.around(best) if value not in results]:
            for held_out in tried(new):
                results[held_out.setting] = self.quality(held_out.decisions, truth), held_out
            best = max(results, key=lambda value: results[value][0])  # the first, on a tie
        return results[best][1]

    # Predicting.

    def decide(self, matrix: Matrix) -> Array:
        """The fitted head's margins or predictions, by row and output."""
        rows = self._scaling.apply(matrix) if self._scaling else matrix
        decisions: Array = self._predictor.decide(rows)[0]
        return decisions

    def transform(self, matrix: Matrix) -> Matrix:
        decisions = self.decide(matrix)
        offsets = np.arange(0, decisions.size + 1, decisions.shape[1])
        return Matrix(decisions.ravel(), None, offsets, self._names, matrix.lengths)

    @cached_property
    def class_array(self) -> Array:
        """The classes, in an array that keeps their type."""
        kinds = set(map(type, self.classes_))
        return np.array(self.classes_, None if kinds in ({int}, {float}, {bool}) else object)

    def _solve(
        self, matrix: Matrix, labels: Sequence[Any], values: Sequence[float]
    ) -> tuple[list[Any], Scaling | None, Predictor]:
        targets = self.targets(labels, classes := self.classes(labels))
        if self._wraps:
            new = [built(self._at(value), self.seed) for value in values]
            return classes, None, Estimators.fit(new, matrix, labels, targets, self.target_type)
        scaling, model = Scaling.fit(matrix), self.models[self.model]
        return classes, scaling, model.fit(scaling.apply(matrix), targets, values, self.seed)

    @property
    def _wraps(self) -> bool:
        return isinstance(self.model, dict)

    def _at(self, setting: float) -> Any:
        return self.model | points_of(self.grid)[int(setting)]

    def _fit(self, matrix: Matrix, labels: Sequence[Any], held_out: HeldOut) -> None:
        self.classes_, scaling, predictor = self._solve(matrix, labels, [held_out.setting])
        self.setting_, self.scaling_ = held_out.setting, scaling and scaling._asdict()
        self.predictor_ = predictor._asdict()
        self.calibrate(held_out)

    @cached_property
    def _names(self) -> Strings:
        return Strings.of(map(str, self.classes_))

    @cached_property
    def _scaling(self) -> Scaling | None:
        return Scaling(**self.scaling_) if self.scaling_ else None

    @cached_property
    def _predictor(self) -> Predictor:
        kind: Any = Estimators if self._wraps else self.models[self.model].predictor
        predictor: Predictor = kind(**self.predictor_)
        return predictor


def split_head(graph: StepGraph) -> tuple[StepGraph, Node | None]:
    """The steps that make the matrix, and the head that follows them, if one does."""
    heads = [node for node in graph if isinstance(node.step, Final)]
    if not heads:
        return graph, None
    if heads[0].key != graph.end:
        raise ConfigError(f"'{heads[0].name}' is a head, so it must be the last of the steps.")
    return graph.until(heads[0].before), heads[0]


def _splits(matrix: Matrix, targets: Array, seed: int) -> list[tuple[Ints, Ints]]:
    """Rows to fit on and rows to hold out, stratified. A large corpus needs only the first few.

    Equal rows, which have the same projection, are held out together, unless they are empty.
    """
    random = np.random.default_rng(seed)
    products = matrix.data * random.random(matrix.width)[matrix.columns]
    keys = np.bincount(matrix.per_value(np.arange(len(matrix))), products, len(matrix))
    keys = np.where(keys, keys, random.random(len(keys)))
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
    strata = targets[firsts, 0] if targets.shape[1] == 1 else targets[firsts].argmax(axis=1)
    order = np.lexsort([random.permutation(len(firsts)), strata])
    folds = (np.argsort(order) % FOLDS)[groups]
    count = min(-(-ENOUGH_ROWS * FOLDS // len(groups)), FOLDS, len(firsts) * (len(firsts) > 1))
    return [(np.flatnonzero(folds != at), np.flatnonzero(folds == at)) for at in range(count)]
