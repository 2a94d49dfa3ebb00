"""Standardising the channels of images and series."""

from collections.abc import Iterable

import numpy as np

from skts._input.series import Panel
from skts._utils.memory import check_memory
from skts._utils.types import Flags, Floats, Integers

_BLOCK_PIXELS = 2**20
# Beyond any ordinary value, yet small enough for a wild one to be trained on.
LARGEST_SCORE = 1e3
# A sample with this many times the range of most others would flatten them.
_WILD_RANGE = 1e3
# The range that this share of samples stay within is the usual one.
_USUAL_SHARE = 0.8
# A spread below this share of the largest value is what rounding left.
_ROUNDING, _FLOAT32_ROUNDING = 1e-14, 1e-6
# Series whose spreads differ by less than this share were normalised by the user.
_NORMALIZED_WITHIN = 0.05


def _blocks(images: Floats, rows: Integers) -> list[Integers]:
    most = max(_BLOCK_PIXELS // images[0].size, 1)
    return np.split(rows, range(most, len(rows), most))


def _is_ordinary(samples: Iterable[Floats]) -> Flags:
    """Tell which samples have no wild value, such as a file's mark for "missing"."""
    flat = (sample.reshape(len(sample), -1) for sample in samples)
    ranges = np.array([x.max(axis=1) / 2 - x.min(axis=1) / 2 for x in flat])
    usual = np.quantile(ranges, _USUAL_SHARE, axis=0, method="lower")
    is_wild = ((ranges / _WILD_RANGE > usual) & (usual > 0)).any(axis=1)
    return ~is_wild | is_wild.all()


def channel_moments(images: Floats, rows: Integers) -> tuple[Floats, Floats]:
    """Return each channel's mean and spread in ``images[rows]``, at any magnitude."""
    rows = rows[_is_ordinary(images[row] for row in rows)]
    blocks, axes = _blocks(images, rows), (0, 2, 3)
    unit = np.max([np.abs(images[b]).max(axes, keepdims=True) for b in blocks], axis=0)
    unit = np.where(unit > 0, unit, 1).astype(np.float64)
    count = len(rows) * images[0, 0].size
    mean = sum((images[b] / unit).sum(axes, keepdims=True) for b in blocks) / count
    squares = sum(np.square(images[b] / unit - mean).sum(axes) for b in blocks)
    spread = np.sqrt(squares / count)
    spread[spread < _ROUNDING] = 1
    return (mean * unit).ravel(), spread * unit.ravel()


def standardize(images: Floats, mean: Floats, scale: Floats) -> Floats:
    """Return standard scores with the channels last, as the networks take them."""
    check_memory(4 * images.size, "A scaled copy of the images", "Use smaller images.")
    pixels = np.moveaxis(images, 1, -1)
    scores = np.empty(pixels.shape, np.float32)
    for block in _blocks(images, np.arange(len(images))):
        scores[block] = _standard_scores(pixels[block], mean, scale)
    return scores


def _all_steps(panel: Panel) -> Floats:
    return np.concatenate(list(panel.series), axis=1)


def series_moments(panel: Panel) -> tuple[Floats, Floats]:
    """Return each channel's mean and spread over all series and steps."""
    panel = panel.take(np.flatnonzero(_is_ordinary(panel.series)))
    return channel_moments(_all_steps(panel)[None, :, None], np.arange(1))


def standardize_series(panel: Panel, mean: Floats, scale: Floats) -> Panel:
    """Return standard scores as float32."""

    def scores(block: Floats) -> Floats:
        return _standard_scores(block, mean[:, None], scale[:, None])

    if panel.length is None:
        return Panel([scores(series) for series in panel.series])
    return Panel(panel.map(scores, _block_size(panel)))


def normalize_each(block: Floats) -> Floats:
    """Give each channel of each standardised series zero mean and unit spread."""
    centred = block - block[..., :1]  # so that a flat series becomes exactly zero
    centred -= centred.mean(axis=-1, keepdims=True)
    spread = np.sqrt(np.mean(centred**2, axis=-1, keepdims=True))
    return centred / (spread + _FLOAT32_ROUNDING)


def is_normalized(panel: Panel) -> bool:
    """Tell whether standardised series each have about unit spread already."""
    spreads = panel.map(lambda block: block.std(axis=-1), _block_size(panel))
    return bool(np.abs(spreads - 1).mean() < _NORMALIZED_WITHIN)


def _block_size(panel: Panel) -> int:
    return max(_BLOCK_PIXELS // panel.series[0].size, 1)


def leading_components(panel: Panel, most: int) -> Floats:
    """Return a matrix that keeps the channels, or reduces them if there are many."""
    if panel.n_channels <= most:
        return np.eye(panel.n_channels, dtype=np.float32)
    steps = _all_steps(panel)
    _, vectors = np.linalg.eigh(steps @ steps.T)
    return vectors.T[::-1][:most].copy()


def _standard_scores(values: Floats, mean: Floats, scale: Floats) -> Floats:
    scores = (values - mean) / scale
    return scores.clip(-LARGEST_SCORE, LARGEST_SCORE).astype(np.float32)
