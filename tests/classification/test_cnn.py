import numpy as np
import pytest
from estimators import make
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import is_classifier
from sklearn.model_selection import cross_val_score

from skts.classification import CNNClassifier
from skts.classification._cnn import hold_out

y = np.arange(40) % 2
IMAGES = np.random.default_rng(0).normal(size=(40, 8, 8))
IMAGES[y == 1, :4] += 2


def tiny(**params):
    return make("CNNClassifier", **params)


def test_default_is_the_published_network():
    model = CNNClassifier(epochs=1).fit(np.zeros((2, 32, 32)), [0, 1])
    # 32 -> 28 -> 14 -> 10 -> 5 pixels a side, and 5 * 5 * 32 = 800.
    kernels = [(5, 5, 1, 32), (5, 5, 32, 32), (800, 128), (128, 2)]
    assert [weight.shape for weight in model.weights_[::2]] == kernels


def test_learns_and_keeps_a_loss_for_each_epoch():
    model = tiny().fit(IMAGES[:20], y[:20])
    assert model.score(IMAGES[20:], y[20:]) == 1
    assert len(model.loss_curve_) == model.n_iter_ == 5
    assert model.loss_curve_[-1] < model.loss_curve_[0] / 2


def test_searches_stratify_and_roc_auc_works():
    assert is_classifier(CNNClassifier())
    order = np.argsort(y)
    scores = cross_val_score(tiny(), IMAGES[order], y[order], cv=2, scoring="roc_auc")
    assert_array_equal(scores, 1)


@pytest.mark.parametrize(("scale", "shift"), [(1e200, 0), (1e-200, 0), (1, 1e9)])
def test_units_do_not_matter(scale, shift):
    moved = IMAGES * scale + shift
    assert_allclose(
        tiny().fit(moved, y).predict_proba(moved),
        tiny().fit(IMAGES, y).predict_proba(IMAGES),
        atol=1e-3,
    )


def test_predicts_on_another_dtype_and_with_a_channel_axis():
    model = tiny().fit(IMAGES, y)
    other = IMAGES.astype(np.float32)[:, None]
    assert_allclose(model.predict_proba(other), model.predict_proba(IMAGES), atol=1e-5)
    with pytest.raises(ValueError, match=r"shape \(1, 8, 7\).*fitted on \(1, 8, 8\)"):
        model.predict(IMAGES[:, :, :7])


def test_class_weights_set_the_odds_where_images_say_nothing():
    blank = np.zeros((40, 8, 8))
    model = tiny(class_weight={0: 3, 1: 1}, epochs=40).fit(blank, y)
    assert_allclose(model.predict_proba(blank[:1]), [[0.75, 0.25]], atol=0.04)


def test_early_stopping_keeps_the_best_epoch():
    noise = np.random.default_rng(1).normal(size=IMAGES.shape)
    params = {"early_stopping": True, "n_iter_no_change": 3, "validation_fraction": 0.3}
    stopped = tiny(epochs=200, **params).fit(noise, y)
    best = stopped.validation_loss_curve_.argmin() + 1
    assert stopped.n_iter_ == best + 3 < 200
    at_best = tiny(epochs=best, **params).fit(noise, y)
    assert_array_equal(stopped.predict_proba(noise), at_best.predict_proba(noise))


def test_hold_out_is_stratified_and_spares_a_lone_member():
    codes = np.repeat([0, 1, 2], [20, 2, 1])
    held = hold_out(codes, 0.2, np.random.default_rng(0))
    assert_array_equal(np.bincount(codes, held), [4, 1, 0])


def test_a_diverged_network_raises_and_is_not_kept():
    model = tiny(learning_rate=1e30)
    with pytest.raises(FloatingPointError, match="Lower learning_rate"):
        model.fit(IMAGES, y)
    assert not hasattr(model, "classes_")


@pytest.mark.parametrize("name", ["CNNClassifier", "ImagingClassifier"])
@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (["a", None, "b", "a"], "label of sample 1 is missing"),
        ([0, 1, np.nan, 1], "label of sample 2 is missing"),
        ([0, 1, 0], "4 samples, but y has 3"),
        ([1, 1, 1, 1], "one class"),
        ([0.5, 1.5, 0.1, 2], "Unknown label type"),
    ],
)
def test_bad_labels(name, labels, message):
    with pytest.raises(ValueError, match=message):
        make(name).fit(IMAGES[:4, 0], labels)
