"""Labels and values as users really have them."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from skts._input.series import Panel
from skts.classification import CNNClassifier, ImagingClassifier
from skts.features._markers import bridge_markers

Y = np.arange(40) % 2
NOISE = np.random.default_rng(0).normal(scale=0.3, size=(40, 30))
X = np.sin(np.outer(1 + Y, np.linspace(0, 6, 30))) + NOISE
NAMES = np.array(["slow", "fast"])[Y].tolist()


def model(**params):
    return ImagingClassifier(
        network_weight=0, n_filter_groups=8, random_state=0, **params
    )


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([np.nan, *NAMES[1:]], "sample 0 is missing"),
        ([*NAMES[:-1], " "], "sample 39 is missing"),
        (["slow ", *NAMES[1:]], "only in spaces or letter case"),
        (["Slow", *NAMES[1:]], "only in spaces or letter case"),
        (pd.Series([1, *NAMES[1:]]), "mixes text and numbers"),
    ],
)
def test_doubtful_labels_are_refused(y, message):
    with pytest.raises(ValueError, match=message):
        model().fit(X, y)


@pytest.mark.parametrize("y", [pd.Series(Y, dtype="Int64"), Y.astype(object)])
def test_integer_labels_stay_integers(y):
    predicted = model().fit(X, y).predict(X)
    assert predicted.dtype.kind == "i"
    assert_array_equal(predicted, Y)


def test_class_weight_is_keyed_by_the_labels_as_they_are():
    fitted = model(class_weight={"1": 3}).fit(X, Y.astype(str))
    assert_array_equal(fitted.class_weight_, [1, 3])
    with pytest.raises(ValueError, match=r"keys \[1\], but the classes"):
        model(class_weight={1: 3}).fit(X, Y.astype(str))


@pytest.mark.parametrize("marker", [-9999, 999.9, 2**32 - 1, 9.97e36])
@pytest.mark.parametrize("form", [np.float32, np.float64, list])
def test_markers_are_bridged_in_fit_and_in_predict(marker, form):
    marked, bridged = X.copy(), X.copy()
    marked[::3, 7], bridged[::3, 7] = marker, (X[::3, 6] + X[::3, 8]) / 2
    marked[1, :2], bridged[1, :2] = marker, X[1, 2]
    if form is list:
        marked, bridged = ([*rows[:-1], rows[-1, :-3]] for rows in (marked, bridged))
    found, expected = (
        model().fit(form(rows), Y).predict_proba(form(rows))
        for rows in (marked, bridged)
    )
    assert_allclose(found, expected, atol=0.01)
    assert marked[0][7] == marker


@pytest.mark.parametrize(
    "values", [[0, 400, 999, 700], [0, 1, 5000, 2], [0, 0, 1e200, 0], [999] * 4]
)
def test_readings_are_not_taken_for_markers(values):
    series = np.array([[values]], dtype=float)
    assert_array_equal(bridge_markers(Panel(series)).series, series)


@pytest.mark.parametrize("mark", [-12345, 1e9])
def test_one_wild_value_does_not_flatten_the_other_series(mark):
    marked = X[:20].copy()
    marked[3, 7] = mark
    assert model().fit(marked, Y[:20]).score(X[20:], Y[20:]) == 1
    network = CNNClassifier(filters=(4,), dense_units=16, epochs=1, random_state=0)
    assert_allclose(network.fit(marked, Y[:20]).scale_, np.delete(marked, 3, 0).std())


@pytest.mark.parametrize(
    ("images", "message"),
    [
        (np.ones((40, 16, 16, 3)), "channels last"),
        (np.ma.masked_greater(X, 1), "NaN"),
        (pd.DataFrame(X).add_prefix("t").assign(label=Y), "label"),
    ],
)
def test_doubtful_images_are_refused(images, message):
    with pytest.raises(ValueError, match=message):
        CNNClassifier(epochs=1).fit(images, Y)


@pytest.mark.parametrize(
    ("classifier", "shape"),
    [(CNNClassifier(), (4, 1, 600, 600)), (ImagingClassifier(), (2000, 30))],
)
def test_too_large_is_refused_before_training(classifier, shape, monkeypatch):
    monkeypatch.setattr("skts._utils.memory.memory_limit", lambda: 2**28)
    with pytest.raises(MemoryError, match="the limit here is 0.2 GiB"):
        classifier.fit(np.ones(shape, np.float32), np.arange(shape[0]) % 2)
    assert not hasattr(classifier, "classes_")
