"""Each part of the features, against SciPy or a calculation by hand."""

import numba
import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal
from scipy.ndimage import correlate, correlate1d, gaussian_filter1d
from scipy.spatial.distance import cdist

from skts._input.series import Panel
from skts.features import _simd as simd
from skts.features._pretrained._layers import convolve, pack, summarize
from skts.features._pretrained._pictures import draw_recurrence, draw_scalogram
from skts.features._statistics._filters import draw_filters, filter_statistics
from skts.features._statistics._quantiles import interval_quantiles
from skts.features._statistics._shapelets import draw_shapelets, shapelet_distances


def noise(*shape):
    return np.random.default_rng(0).normal(size=shape).astype(np.float32)


def test_vectors_match_numpy():
    """They are built on numba's and llvmlite's low-level interfaces."""

    @numba.njit
    def compute(rows, out):
        a, b = simd.load(rows, (0, 1)), simd.load(rows, (1, 0))
        simd.store(out, (0, 0), a * b + simd.load_splat(rows, (1, 2)) - simd.splat(3))
        simd.store(out, (1, 0), simd.maximum(a, b) - simd.minimum(a, b))
        simd.store(out, (2, 0), simd.highest_lane(a) * simd.greater(a, b))
        simd.store(out, (3, 0), simd.equal(a, simd.lowest_lane(a)))

    rows, found = noise(2, 9), np.empty((4, 8), np.float32)
    compute(rows, found)
    a, b = rows[0, 1:], rows[1, :8]
    expected = [a * b + b[2] - 3, abs(a - b), a.max() * (a > b), a == a.min()]
    assert_allclose(found, expected, rtol=1e-6)


@pytest.mark.parametrize("length", [48, 50, 55])
@pytest.mark.parametrize("member", [2, 3])
def test_filter_statistics_match_scipy(length, member):
    series = noise(2, 3, length)
    filters = draw_filters(Panel(series[:1]), 6, np.random.default_rng(0))
    tables = filter_statistics(series[1:], filters)
    group, dilation = 3, filters["dilations"][3]
    signal = filters["mixes"][group] @ series[1]
    taps = np.zeros((8, 8 * dilation + 1))
    taps[:, ::dilation] = filters["weights"][group]
    slope = np.append(np.diff(signal), 0)
    responses = np.array([correlate1d(slope, row, mode="constant") for row in taps])
    margin = member % 2 * 4 * dilation  # odd members ignore where they overhang
    for level, value in enumerate(filters["levels"][group, member]):
        excess = responses[member, margin : length - margin] - value
        expected = {
            "share": np.mean(excess > 0),
            "excess": excess[excess > 0].mean(),
            "position": np.flatnonzero(excess > 0).mean() / len(excess),
            "crossings": np.diff(excess > 0).sum() / len(excess),
        }
        found = {n: tables[n].reshape(6, 8, 3)[group, member, level] for n in expected}
        assert found == pytest.approx(expected, 1e-4)
    partial = filter_statistics(series[1:], filters, complete=False)
    assert list(partial) == ["share", "excess"]
    assert all(np.array_equal(partial[name], tables[name]) for name in partial)
    lowest = np.isclose(responses, responses.min(axis=0)).sum(axis=1)
    assert_allclose(tables["wins"].reshape(6, 2, 8)[group, 1] ** 2, lowest, rtol=1e-5)


def test_interval_quantiles_by_hand():
    # Least, and greatest less the mean, of all four, then of each two neighbours.
    assert_array_equal(
        interval_quantiles(np.array([[4.0, 0, 2, 6]]), depth=2, most=2, fewest=2),
        [[0, 3, 0, 2, 0, 1, 2, 2]],
    )


@pytest.mark.parametrize("length", [5, 45, 700])
def test_shapelet_distances_match_scipy(length):
    groups = draw_shapelets(Panel(noise(3, 4, 45)), 130, np.random.default_rng(0))
    series, expected = noise(1, 4, length)[..., ::-1], []
    for channels, dilation, is_normalized, shapelets in groups:
        span = 10 * dilation + 1
        values = np.pad(series[0], [(0, 0), (0, max(span - length, 0))], mode="edge")
        windows = sliding_window_view(values[channels], span, axis=1)[..., ::dilation]
        if is_normalized:
            windows = windows - windows.mean(axis=2, keepdims=True)
            windows /= np.sqrt(np.sum(windows**2, axis=(0, 2), keepdims=True))
        pairs = cdist(np.hstack(windows), shapelets.reshape(33, -1).T)
        expected += pairs.min(axis=0).tolist()
    assert len(expected) == 130
    assert_allclose(shapelet_distances(series, groups)[0], expected, 1e-4, 1e-4)


def test_each_shapelet_is_found_in_the_series_that_it_came_from():
    series = noise(2, 2, 60)
    groups = draw_shapelets(Panel(series), 100, np.random.default_rng(0))
    assert_allclose(shapelet_distances(series, groups).min(axis=0), 0, atol=1e-5)


def bordered(images):
    return np.pad(images, [(0, 0), (1, 1), (1, 1), (0, 0)])


@pytest.mark.parametrize("stride", [1, 2])
def test_convolution_matches_scipy(stride):
    images, kernels, biases = noise(2, 4, 16, 3), noise(3, 3, 3, 32), noise(32)
    found = convolve(bordered(images), stride, pack(kernels.reshape(27, 32)), biases)
    for number, bias in enumerate(biases):
        full = correlate(images[1], kernels[..., number], mode="constant")[..., 1]
        expected = np.maximum(full[::stride, ::stride] + bias, 0)
        assert_allclose(found[1, ..., number], np.pad(expected, 1), atol=1e-5)


def test_pooling_by_hand():
    activations = np.arange(16, dtype=np.float32).reshape(1, 2, 8, 1)
    found = summarize(bordered(activations * np.arange(16, dtype=np.float32)))[0]
    assert_allclose(found**2 - 0.01, np.kron([15, 7.5], np.arange(16)), 1e-6, 1e-6)


def test_recurrence_picture_of_a_step():
    picture = draw_recurrence(np.repeat(np.float32([[3, 7]]), 64, axis=1))[0]
    # Standard scores are -1 and 1: distances less 1, then sums over the root of 2.
    assert_allclose(picture[0, [0, -1], :2], [[-1, -(2**0.5)], [1, 0]], atol=1e-5)


def test_scalogram_rows_are_derivatives_of_the_smoothed_series():
    series = noise(1, 128)
    picture, scale = draw_scalogram(series)[0], np.geomspace(0.7, 128 / 5, 32)[12]
    for plane, order, sign in [(0, 2, -1), (1, 1, 1)]:
        expected = sign * gaussian_filter1d(series[0], scale, order=order, truncate=8)
        assert np.corrcoef(picture[12, :, plane], expected)[0, 1] > 0.9999
