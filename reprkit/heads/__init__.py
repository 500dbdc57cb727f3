"""Heads: the classifiers and regressors that a comparison scores, and that a pipeline ends in."""

from reprkit.discovery import hookimpl
from reprkit.heads.calibration import Threshold
from reprkit.heads.head import Final, Head, HeldOut, split_head
from reprkit.heads.kinds import Classifier, MultiLabel, Regressor
from reprkit.heads.models import Grid
from reprkit.heads.search import Search
from reprkit.steps import Step

__all__ = [
    "Classifier",
    "Final",
    "Grid",
    "Head",
    "HeldOut",
    "MultiLabel",
    "Regressor",
    "Search",
    "Threshold",
    "split_head",
]


@hookimpl
def reprkit_steps() -> dict[str, type[Step]]:
    return {
        "classifier": Classifier,
        "multilabel": MultiLabel,
        "regressor": Regressor,
        "search": Search,
    }
