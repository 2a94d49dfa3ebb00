"""Spectrograms."""

import functools
import math
from numbers import Integral

import numpy as np
from scipy import fft

from skts._utils.estimators import Interval
from skts._utils.memory import check_memory
from skts._utils.types import Floats, Integers
from skts.encoding._aggregate import aggregate
from skts.encoding._base import pieces
from skts.encoding._spectral import SpectralEncoder

# Up to this many steps in a frame, a matrix product is faster than a taper and an FFT.
_LONGEST_DENSE_WINDOW = 128
# A shorter Hann window is a single sample.
_SHORTEST_WINDOW = 3
_BYTES_PER_STEP = 64  # of a frame, its halves, its taper and its spectrum


def _taper(lags: Integers, window: int) -> Floats:
    """Return a Hann window about its centre, scaled to give a one-sided density."""
    energy = 3 * window / 8  # the sum of its squares
    return np.cos(np.pi * lags / window) ** 2 * math.sqrt(2 / energy)


@functools.lru_cache(maxsize=32)
def _waves(window: int, n_bins: int) -> Floats:
    """Return the tapered cosines and sines that a frame's even and odd parts meet."""
    lags = np.arange((window + 1) // 2)
    phases = np.outer(np.arange(1, n_bins + 1), lags) * (np.pi / n_bins)
    waves = np.array([np.cos(phases), np.sin(phases)]) * _taper(lags, window)
    waves[..., 0] /= 2  # the centre is in both halves of the frame
    return waves[:, None]


def _power(
    series: Floats, scaling: Floats, centres: Integers, window: int, n_bins: int
) -> Floats:
    """Return ``(series, frequency, frame)``, at ``n_bins`` frequencies above zero."""
    from skts.encoding._kernels import fold_frames

    halves = np.empty((2, len(series), len(centres), (window + 1) // 2))
    fold_frames(series, scaling, centres, halves)
    if window <= _LONGEST_DENSE_WINDOW:
        parts = _waves(window, n_bins) @ halves.mT
        np.square(parts, out=parts)
        return np.add(parts[0], parts[1], out=parts[0])
    # An FFT needs whole frames, whose two sides are the parts' sum and difference.
    halves *= _taper(np.arange(halves.shape[-1]), window) / 2
    even, odd = halves
    frames = np.concatenate([(even - odd)[..., :0:-1], even + odd], axis=-1)
    spectra = fft.rfft(frames, 2 * n_bins)[..., 1:]
    return (np.square(spectra.real) + np.square(spectra.imag)).mT


def draw_spectrograms(
    series: Floats, scaling: Floats, window: int, images: Floats
) -> None:
    """Write the mean power in each of equal bands, over each of equal parts."""
    length, size = series.shape[1], images.shape[-1]
    # Frames overlap by half or more, so that no sample goes unseen.
    per_column = math.ceil(2 * length / (window * size))
    per_row = math.ceil(window / (2 * size))
    n_frames, n_bins = size * per_column, size * per_row
    centres = np.arange(1, 2 * n_frames, 2) * length // (2 * n_frames)
    centres = centres.reshape(size, per_column)
    for columns in pieces(size, 2 * n_bins * per_column):
        chosen = centres[columns]
        for some in pieces(len(series), 2 * n_bins * chosen.size):
            power = _power(series[some], scaling[some], chosen.ravel(), window, n_bins)
            if per_row > 1:
                power = power.reshape(len(power), size, per_row, -1).mean(axis=2)
            images[some, :, columns] = aggregate(power, len(chosen))


class Spectrogram(SpectralEncoder):
    """Draw the power of a series at evenly spaced frequencies, over time.

    The series' mean is removed, and the power spectral density of frames under a
    Hann window is taken, as by :class:`scipy.signal.ShortTimeFFT`. Rows rise in
    frequency up to half the sampling rate, and columns are equal parts of the
    series. Each channel gets its own image. It suits vibration and sound.

    Parameters
    ----------
    size : int, optional
        The number of rows and of columns. A long series is not shrunk first:
        its frames are averaged, so it keeps its high frequencies. By default it
        is the length of the series, which must all have the same.
    window_length : int, optional
        The steps in a frame. More resolve frequency better, and time worse. By
        default, twice ``size`` or twice the square root of the series' length,
        whichever is less.
    decibels : bool, default=True
        Whether to return ``10 log10(power)``, over a floor 120 dB below the square
        of the series' range. A constant series is -400.
    flatten : bool, default=False
        Whether to return one row per series, as ordinary classifiers need.
    data_format : {"channels_first", "channels_last"}, optional
        The order of the axes of ``X``. By default channels come before time, and
        :ref:`input that looks otherwise <input>` is refused.

    Attributes
    ----------
    frequencies_ : ndarray of shape (width,)
        The frequency of each row, in cycles per step. A row that averages a band
        has the band's highest.
    output_shape_ : tuple of int
        ``(channels, width, width)``.
    n_channels_in_ : int
        The number of channels seen in ``fit``.
    channel_names_in_ : list
        Their names, if they had any.
    n_features_in_ : int
        The length of the series seen in ``fit``, if they all had the same.

    References
    ----------
    Welch (1967), "The use of fast Fourier transform for the estimation of power
    spectra".

    Examples
    --------
    >>> import numpy as np
    >>> from skts.encoding import Spectrogram
    >>> cycles = np.repeat([0.125, 0.375], 64).cumsum()
    >>> encoder = Spectrogram(4)
    >>> image = encoder.fit_transform([np.sin(2 * np.pi * cycles)])[0, 0]
    >>> encoder.frequencies_[image.argmax(axis=0)]
    array([0.125, 0.125, 0.375, 0.375])
    """

    _parameter_constraints = {
        **SpectralEncoder._parameter_constraints,
        "window_length": [
            Interval(Integral, _SHORTEST_WINDOW, None, closed="left"),
            None,
        ],
    }

    def __init__(
        self,
        size: int | None = None,
        *,
        window_length: int | None = None,
        decibels: bool = True,
        flatten: bool = False,
        data_format: str | None = None,
    ) -> None:
        self.size = size
        self.window_length = window_length
        self.decibels = decibels
        self.flatten = flatten
        self.data_format = data_format

    def _frequencies(self, length: int, size: int) -> Floats:
        return np.arange(1, size + 1) / (2 * size)

    def _draw_power(self, series: Floats, scaling: Floats, images: Floats) -> None:
        length, size = series.shape[1], images.shape[-1]
        window = 2 * min(size, round(math.sqrt(length)))
        window = int(self.window_length or max(window, _SHORTEST_WINDOW))
        n_bytes = _BYTES_PER_STEP * window
        check_memory(
            n_bytes, f"Frames of {window:,} steps", "Set a lower window_length."
        )
        draw_spectrograms(series, scaling, window, images)
