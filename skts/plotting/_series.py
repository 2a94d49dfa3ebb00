"""How a series becomes an image, and which steps decided its class."""

from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import CenteredNorm
from mpl_toolkits.axes_grid1 import make_axes_locatable
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from skts._input.series import read_series
from skts._utils.estimators import COUNT, validate_params
from skts._utils.types import Floats
from skts.encoding import (
    GramianAngularField,
    ImageUnion,
    MarkovTransitionField,
    RecurrencePlot,
    Scalogram,
    Spectrogram,
    embed,
    rescale,
)

_MOST_PIXELS = 256
_BAND = 0.4  # how far a channel's line may stray from the middle of its band
_DARKEST = 0.2  # the share of a spectrum's pixels that get the darkest colour


def _one_series(series: Any, *, several_channels: bool = False) -> Floats:
    """Return ``(channels, time)``."""
    shape = np.shape(series)
    if len(shape) not in (1, 2) or 0 in shape:
        raise ValueError(f"Pass one series, such as X[0], not shape {shape}.")
    values = read_series([series]).series[0]
    if len(values) > 1 and not several_channels:
        raise ValueError(f"Pass one channel of one series, not shape {shape}.")
    return values


def _axes(ax: Axes | None, **figure: Any) -> Axes:
    return plt.subplots(layout="constrained", **figure)[1] if ax is None else ax


def _draw_path(ax: Axes, x: Floats, y: Floats) -> None:
    """Draw a line whose colour tells the step."""
    points = np.column_stack([x, y])
    segments = np.stack([points[:-1], points[1:]], axis=1)
    line = LineCollection(list(segments), array=np.arange(len(segments)), linewidth=1.8)
    ax.add_collection(line)
    ax.figure.colorbar(line, ax=ax, label="step", shrink=0.8)


def _spectral_channels(encoder: Any, n_channels: int) -> list[bool]:
    """Tell which of a fitted encoder's images have a row per frequency."""
    if isinstance(encoder, Pipeline):
        return _spectral_channels(encoder[-1], n_channels)
    if not isinstance(encoder, ImageUnion):
        return [isinstance(encoder, Spectrogram | Scalogram)] * n_channels
    parts = zip(encoder.encoders_, encoder.channels_per_encoder_, strict=True)
    return [flag for (_, part), n in parts for flag in _spectral_channels(part, n)]


def plot_images(
    series: Any, encoders: Mapping[str, Any] | None = None, *, ax: Axes | None = None
) -> Axes:
    """Plot a series beside its images.

    Parameters
    ----------
    series : array-like of shape (time,)
        One channel of one series.
    encoders : dict of str to encoder, optional
        Titles and encoders, copies of which are fitted on the series. By default,
        a recurrence plot, both Gramian fields, a Markov field, a spectrogram and a
        scalogram. The last two have their lowest frequency at the bottom.
    ax : matplotlib Axes, optional
        The space to draw in. By default, a new figure.

    Returns
    -------
    ax : matplotlib Axes
        The axes with the series, narrowed to make room for the images.

    Examples
    --------
    >>> from skts.plotting import plot_images
    >>> len(plot_images([0, 1, 3, 2]).figure.axes)
    7
    """
    values = _one_series(series)
    if encoders is None:
        size = min(values.shape[1], _MOST_PIXELS)
        encoders = {
            "Recurrence": RecurrencePlot(size),
            "Summation": GramianAngularField(size),
            "Difference": GramianAngularField(size, method="difference"),
            "Markov": MarkovTransitionField(size),
            "Spectrogram": Spectrogram(size),
            "Scalogram": Scalogram(size),
        }
    images = []
    for title, encoder in encoders.items():
        drawn = (encoder := clone(encoder)).fit_transform(values)
        if drawn.ndim != 4:
            raise ValueError(f"{title!r} gives shape {drawn.shape}, not images.")
        kinds = zip(drawn[0], _spectral_channels(encoder, drawn.shape[1]), strict=True)
        images += [(title, image, is_spectral) for image, is_spectral in kinds]

    if ax is None:
        # Automatic layouts cut off the titles of appended axes.
        width = 2.2 * len(images) + 3
        margins = {"left": 0.9 / width, "right": 0.99, "bottom": 0.17, "top": 0.88}
        _, ax = plt.subplots(figsize=(width, 3), gridspec_kw=margins)
    ax.plot(values[0])
    ax.set(xlabel="step", ylabel="value")
    divider = make_axes_locatable(ax)
    for title, image, is_spectral in images:
        side = divider.append_axes("right", size="100%", pad=0.1)
        if is_spectral:
            # A few deep troughs would take up most of the colours.
            side.imshow(image, origin="lower", vmin=np.quantile(image, _DARKEST))
        else:
            side.imshow(image)
        side.set_title(title, parse_math=False)
        side.set_axis_off()
    return ax


def plot_polar(series: Any, *, ax: Axes | None = None) -> Axes:
    """Plot the polar view behind a Gramian field.

    The angle is the arc cosine of the series scaled to ``[0, 1]``, and the radius
    grows with time.

    Parameters
    ----------
    series : array-like of shape (time,)
        One channel of one series.
    ax : matplotlib PolarAxes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    ax : matplotlib PolarAxes
        The axes drawn on.

    Examples
    --------
    >>> from skts.plotting import plot_polar
    >>> plot_polar([0, 1, 3, 2]).name
    'polar'
    """
    (values,) = _one_series(series)
    ax = _axes(ax, subplot_kw={"projection": "polar"})
    if ax.name != "polar":
        raise ValueError("ax must be made with projection='polar'.")
    angles = np.arccos(rescale(values, values.min(), values.max(), 0))
    _draw_path(ax, angles, np.arange(len(values), dtype=float))
    ax.set(xlim=(0, np.pi / 2), ylim=(0, len(values)))
    return ax


@validate_params({"delay": [COUNT]}, prefer_skip_nested_validation=True)
def plot_phase_space(series: Any, *, delay: int = 1, ax: Axes | None = None) -> Axes:
    """Plot the path of states behind a recurrence plot with ``dimension=2``.

    Parameters
    ----------
    series : array-like of shape (time,)
        One channel of one series.
    delay : int, default=1
        The steps between a state's two values.
    ax : matplotlib Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    ax : matplotlib Axes
        The axes drawn on.

    Examples
    --------
    >>> from skts.plotting import plot_phase_space
    >>> plot_phase_space([0, 1, 3, 2], delay=2).get_ylabel()
    'x[i + 2]'
    """
    (values,) = _one_series(series)
    if delay > len(values) - 2:
        raise ValueError(f"delay={delay} leaves no path in {len(values)} steps.")
    ax = _axes(ax)
    _draw_path(ax, *embed(values, 2, delay))
    ax.set(xlabel="x[i]", ylabel=f"x[i + {delay}]", aspect="equal")
    ax.autoscale_view()
    return ax


def plot_explanation(
    series: Any,
    evidence: Any,
    *,
    names: Sequence[str] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot a series over the evidence for its predicted class.

    Red steps speak for the class and blue steps against it.

    Parameters
    ----------
    series : array-like of shape (time,) or (channels, time)
        One series.
    evidence : array-like of shape (time,) or (channels, time)
        Its row of :meth:`skts.classification.ImagingClassifier.explain`. Evidence
        by channel gives each channel a band, in which it is scaled to fit.
    names : sequence of str, optional
        The channels' names. By default, the columns of a frame.
    ax : matplotlib Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    ax : matplotlib Axes
        The axes drawn on.

    Examples
    --------
    >>> from skts.plotting import plot_explanation
    >>> len(plot_explanation([0, 1, 3, 2], [0, 0.1, 2, 0.3]).lines)
    1
    """
    values = _one_series(series, several_channels=True)
    strength = _one_series(evidence, several_channels=True)
    n_channels, length = values.shape
    if strength.shape not in [(1, length), values.shape]:
        raise ValueError(
            f"The series has {length} steps in {n_channels} channel(s), but evidence "
            f"has {strength.shape[1]} in {len(strength)}."
        )
    if names is None:
        names = read_series([series]).channel_names
    elif len(names) != n_channels:
        raise ValueError(f"There are {n_channels} channels, but {len(names)} names.")
    ax = _axes(ax, figsize=(7, max(3, 0.6 * len(strength))))
    if len(strength) > 1:
        heights = rescale(values, values.min(1)[:, None], values.max(1)[:, None], -1)
        ax.plot(np.arange(n_channels) - _BAND * heights.T, color="black", linewidth=1)
        labels = list(map(str, range(n_channels) if names is None else names))
        ax.set_yticks(range(n_channels), labels, parse_math=False)
        ax.set(ylim=(n_channels - 0.5, -0.5), ylabel="channel")
    else:
        lines = ax.plot(values.T, color="black" if n_channels == 1 else None)
        ax.set(ylabel="value")
        if names is not None:
            for text in ax.legend(lines, list(map(str, names))).get_texts():
                text.set_parse_math(False)
    extent = (-0.5, length - 0.5, *ax.get_ylim())
    shading = ax.imshow(
        strength,
        "RdBu_r",
        CenteredNorm(),
        aspect="auto",
        interpolation="nearest",
        alpha=0.6,
        extent=extent,
    )
    ax.figure.colorbar(shading, ax=ax, label="log odds")
    ax.set(xlabel="step")
    return ax
