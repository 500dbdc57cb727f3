"""Heads: the classifiers and regressors that a comparison scores, and that a pipeline ends in."""

from reprkit.heads.calibration import Threshold
from reprkit.heads.head import Final, Head, HeldOut
from reprkit.heads.kinds import Classifier, MultiLabel, Regressor
from reprkit.heads.models import Grid

__all__ = ["Classifier", "Final", "Grid", "Head", "HeldOut", "MultiLabel", "Regressor", "Threshold"]
