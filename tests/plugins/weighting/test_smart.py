from itertools import product

import pytest
from numpy.testing import assert_allclose

from reprkit import ConfigError, Pipeline

CODES = ["".join(letters) for letters in product("nbldaL", "nftp", "ncub")]
CASES = [(code, {}) for code in [*CODES, "txx"]] + [
    (f"lp{norm}", {"pivot": 7.0, "slope": 0.6}) for norm in "ncub"
]


@pytest.mark.filterwarnings("ignore:divide by zero")
@pytest.mark.parametrize(("code", "options"), CASES)
def test_equals_gensim(encode, documents, gensim_matrix, code, options, gensim):
    expected = gensim_matrix(
        lambda dictionary, _: gensim.models.TfidfModel(
            dictionary=dictionary, smartirs=code, **options
        )
    )
    assert_allclose(encode(documents, {"smart": {"code": code, **options}}), expected, atol=1e-12)


@pytest.mark.parametrize("code", ["lt", "ltz", "lnc.ltc"])
def test_a_wrong_code_is_explained(code):
    with pytest.raises(ConfigError, match="one letter from each"):
        Pipeline({"steps": [{"smart": {"code": code}}]})
