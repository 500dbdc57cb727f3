import numpy as np
import pytest
from scipy import stats

from reprkit.experiments.results.statistics import estimate, holm, tune

GAPS = np.array([0.02, 0.01, 0.03, -0.01, 0.025])


def test_independent_samples_get_the_plain_t_test():
    plain, ours = stats.ttest_1samp(GAPS, 0), estimate(GAPS)
    assert ours.p == pytest.approx(plain.pvalue)
    assert ours.mean + ours.margin == pytest.approx(plain.confidence_interval().high)


def test_five_overlapping_folds_widen_the_error_by_half():
    t = stats.ttest_1samp(GAPS, 0).statistic / 1.5  # the root of (1/5 + 1/4) / (1/5)
    assert estimate(GAPS, overlap=1 / 4).p == pytest.approx(2 * stats.t.sf(t, 4))


def test_folds_that_tie_give_no_certainty():
    assert estimate(np.zeros(5)).p == 1
    assert estimate(np.full(2, 0.5), overlap=1, grain=0.5).p > 0.3
    assert estimate(np.ones(5), overlap=0.25, grain=0.1).margin > 0.05


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([0.9, 0.8]) == [1, 1]
    assert holm([]) == []


def test_no_sample_picks_its_own_setting():
    best, choices = tune(np.array([[0.5, 0.5, 0.5], [0.9, 0.4, 0.4]]))
    assert (best, choices.tolist()) == (1, [0, 1, 1])
