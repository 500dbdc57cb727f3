import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import f1_score

from reprkit import ConfigError, InputError, Matrix
from reprkit.heads import Classifier, HeldOut, MultiLabel, Regressor, Threshold
from reprkit.heads.calibration import Sigmoid, Softmax

HEADS = [kind(model=name) for kind in (Classifier, MultiLabel, Regressor) for name in kind.models]
each_head = pytest.mark.parametrize("head", HEADS, ids=lambda h: f"{type(h).__name__}-{h.model}")

CODES = np.arange(150) % 3
RANDOM = np.random.default_rng(0)
COUNTS = sparse.csr_array(RANDOM.poisson(0.1 + 0.6 * (np.arange(60) % 6 == CODES[:, None])))
VECTORS = RANDOM.normal(2 * np.eye(3)[CODES])
FIT, HELD = np.arange(100), np.arange(100, 150)


def matrix(values):
    return Matrix.of(values, map(str, range(values.shape[1])))


def labels_for(head):
    if isinstance(head, MultiLabel):
        return [frozenset({"abc"[code], "z" if code else "a"}) for code in CODES]
    return [float(code) if isinstance(head, Regressor) else "abc"[code] for code in CODES]


def decisions(head, whole):
    value = head.settings.values[head.settings.usual]
    return head.decisions(whole.take(FIT), labels_for(head)[:100], whole.take(HELD), [value])[0]


@each_head
@pytest.mark.parametrize("values", [COUNTS, VECTORS], ids=["sparse", "dense"])
def test_a_fitted_head_decides_what_was_scored(head, values):
    whole, labels = matrix(values), labels_for(head)
    scored, targets = decisions(head, whole), head.targets(labels[100:], head.classes(labels))
    held_out = HeldOut(head.settings.values[head.settings.usual], scored, targets)
    fitted = head.fitted(whole.take(FIT), labels[:100], held_out)
    np.testing.assert_array_equal(fitted.decide(whole.take(HELD)), scored)
    np.testing.assert_array_equal(fitted.decide(whole.take(HELD[:1])), scored[:1])
    assert head.quality(scored, targets) > (-0.45 if isinstance(head, Regressor) else 0.7)


@each_head
def test_the_units_of_the_matrix_do_not_matter(head):
    for values, other in [(COUNTS, COUNTS / 64), (VECTORS, VECTORS * 4096 + 1e6)]:
        found = [decisions(head, matrix(one)) for one in (values, other)]
        np.testing.assert_allclose(*found, atol=0.02)


@pytest.mark.parametrize("name", Classifier.models)
@pytest.mark.parametrize("labels", ["ac" * 50, "c" * 100])
def test_a_class_that_the_fit_lacks_is_never_chosen(name, labels):
    whole = matrix(COUNTS)
    (found,) = Classifier(model=name).decisions(whole.take(FIT), labels, whole, [1], "cba")
    assert np.isfinite(found).all(axis=0).tolist() == [letter in labels for letter in "cba"]
    assert not (found.argmax(axis=1) == 1).any()


def test_tuning_climbs_to_the_best_setting():
    random = np.random.default_rng(0)
    noise, head = matrix(random.normal(size=(400, 50))), Regressor()
    head.learn(noise, random.normal(size=400))
    assert head.setting_ > 3
    head = Regressor()
    head.learn(matrix(VECTORS), VECTORS.sum(axis=1))
    assert head.setting_ < 0.3


@pytest.mark.parametrize("always", [True, False])
def test_no_threshold_has_a_better_micro_f1(always):
    random = np.random.default_rng(1)
    truth = random.random((80, 5)) < 0.2
    truth[~truth.any(axis=1), 0] = always
    margins = random.normal(truth - 1.0, 0.6).round(1)
    threshold = Threshold.tune(margins, truth)
    assert threshold.at_least_one == always == threshold.apply(margins - 9).any()
    rivals = [threshold._replace(value=value) for value in np.unique(margins)]
    ours, *others = (
        f1_score(truth, t.apply(margins), average="micro") for t in [threshold, *rivals]
    )
    assert ours == max(others)


def test_calibration_finds_the_probabilities_behind_the_margins():
    random = np.random.default_rng(0)
    margins = random.normal(size=(6000, 4))
    odds = np.exp(3 * margins)
    truth = (3 * margins + random.gumbel(size=margins.shape)).argmax(axis=1)[:, None] == range(4)
    found = Softmax.fit(margins * 50, truth).apply(margins * 50)
    assert abs(found - odds / odds.sum(axis=1, keepdims=True)).max() < 0.05
    truth = random.random(margins.shape) < odds / (1 + odds)
    assert abs(Sigmoid.fit(margins - 1, truth).apply(margins - 1) - odds / (1 + odds)).max() < 0.03


def test_labels_and_settings_of_the_wrong_kind_are_named():
    with pytest.raises(InputError, match="'a' is not one"):
        Regressor().learn(matrix(COUNTS), labels_for(Classifier()))
    with pytest.raises(InputError, match="multilabel"):
        Classifier().learn(matrix(COUNTS), labels_for(MultiLabel()))
    with pytest.raises(ConfigError, match="whole number"):
        Classifier(model="knn", setting=0.5)
