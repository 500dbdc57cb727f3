import math

import numpy as np
import pytest
from scipy import stats

from reprkit.experiments.statistics import estimate, friedman

GAPS = np.array([0.02, 0.01, 0.03, -0.01, 0.025])


def test_independent_samples_get_the_plain_t_test():
    plain, ours = stats.ttest_1samp(GAPS, 0), estimate(GAPS)
    assert ours.p == pytest.approx(plain.pvalue)
    assert ours.high == pytest.approx(plain.confidence_interval().high)


def test_five_overlapping_folds_widen_the_error_by_half():
    t = stats.ttest_1samp(GAPS, 0).statistic / 1.5  # the root of (1/5 + 1/4) / (1/5)
    assert estimate(GAPS, overlap=1 / 4).p == pytest.approx(2 * stats.t.sf(t, 4))


def test_folds_that_tie_give_no_certainty():
    assert estimate(np.zeros(5)).p == 1
    assert estimate(np.full(2, 0.5), overlap=1, grain=0.5).p > 0.3
    assert estimate(np.ones(5), overlap=0.25, grain=0.1).low < 0.95


@pytest.mark.parametrize("tests", [1, 45])
def test_an_interval_leaves_out_zero_exactly_when_p_is_small(tests):
    found = [estimate(GAPS + shift, tests=tests) for shift in np.linspace(-0.2, 0.2, 99)]
    assert [not one.low <= 0 <= one.high for one in found] == [one.p < 0.05 for one in found]
    assert 0 < sum(one.p < 0.05 for one in found) < 99


def any_is_behind(scores, **options):
    """By system, fold and block."""
    best, pairs = scores[scores.mean(axis=(1, 2)).argmax()], math.comb(len(scores), 2)
    gaps = [best - other for other in scores]
    blocks = gaps if scores.shape[2] > 1 else [None] * len(gaps)
    tests = zip(gaps, blocks, strict=True)
    return any(
        estimate(g.mean(axis=1), tests=pairs, blocks=b, **options).p < 0.05 for g, b in tests
    )


@pytest.mark.parametrize(
    ("shape", "by_fold", "overlap"),
    [((50, 1), 0, 0), *(((5, 10), spread, 0.25) for spread in (0, 0.3, 0.6, 2))],
    ids=str,
)
def test_of_ten_equal_systems_one_is_seldom_called_behind(shape, by_fold, overlap):
    random = np.random.default_rng(0)

    def scores():
        return random.normal(size=(10, *shape)) + by_fold * random.normal(size=(10, shape[0], 1))

    assert np.mean([any_is_behind(scores(), overlap=overlap) for _ in range(600)]) <= 0.05


def test_blocks_find_a_gap_that_five_folds_alone_would_miss():
    blocks = np.random.default_rng(1).normal(0.9, 1, (5, 10))
    options = {"samples": blocks.mean(axis=1), "overlap": 0.25, "tests": 36}
    assert estimate(**options, blocks=blocks).p < 0.05 < estimate(**options).p


def test_friedman_agrees_with_scipy_on_many_corpora():
    scores = np.random.default_rng(0).normal(size=(4, 40)) + np.c_[[0, 0, 0.2, 0.5]]
    test = friedman(scores)
    assert test.ranks == pytest.approx(stats.rankdata(-scores, axis=0).mean(axis=1))
    assert test.p == pytest.approx(stats.friedmanchisquare(*scores).pvalue, abs=0.015)
    assert test.critical == pytest.approx(2.569 * np.sqrt(4 * 5 / (6 * 40)), rel=0.05)  # Nemenyi's


def test_three_corpora_cannot_tell_two_representations_apart():
    assert friedman(np.array([[1, 1, 1], [0, 0, 0]])).p == pytest.approx(0.25, abs=0.02)
