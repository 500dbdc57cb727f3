"""Working with scikit-learn: its estimator protocol, and its vectorizers as reprkit's steps."""

from reprkit.scikit_learn.estimator import Estimator
from reprkit.scikit_learn.predictor import Predictor

__all__ = ["Estimator", "Predictor"]
