"""Working with scikit-learn: its estimator protocol, and its vectorizers as reprkit's steps."""

from reprkit.scikit_learn.estimator import Estimator

__all__ = ["Estimator"]
