import pickle

import pytest
import sklearn.exceptions

from reprkit import Pipeline, ReprkitError
from reprkit.errors import NotFittedError


def test_not_fitted_is_caught_as_ours_and_as_scikit_learns_also_from_another_process():
    with pytest.raises(sklearn.exceptions.NotFittedError, match="not fitted") as caught:
        Pipeline("tfidf").transform(["tea"])
    for error in caught.value, pickle.loads(pickle.dumps(caught.value)):
        assert {ReprkitError, NotFittedError, sklearn.exceptions.NotFittedError} < {
            *type(error).mro()
        }
        assert str(error) == str(caught.value)
