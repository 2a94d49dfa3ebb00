"""Figures of station tables: fills, gaps and autocorrelation."""

from collections.abc import Hashable, Sequence
from typing import Any

import matplotlib.dates as mdates
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import NDArray

from skts._input.frames import as_frame
from skts._input.numbers import read_numbers
from skts.imputation import Grid, read_table

_MOST_PIXELS = 2000
_MOST_NAMES = 12  # of series, that fit side by side
_FLAG_MARKERS = {"censored": "v", "outlier": "x", "stuck": "s", "suspect": "D"}


def plot_filled(
    X: Any,
    filled: Any,
    column: Hashable,
    *,
    interval: tuple[Any, Any] | None = None,
    flags: Any = None,
    time_column: Any = "auto",
    id_column: Any = "auto",
    ax: Axes | None = None,
) -> Axes:
    """Draw one column's readings, with the fills, their band and flagged cells.

    Parameters
    ----------
    X : DataFrame or array-like of shape (n_rows, n_columns)
        One station's table with gaps, as given to the imputer.
    filled : DataFrame or array-like of shape (n_rows, n_columns)
        The imputer's result.
    column : label
        The column to draw.
    interval : (lower, upper), optional
        The result of ``transform_interval``.
    flags : DataFrame or array-like of shape (n_rows, n_columns), optional
        The result of ``ReadingCleaner.flags`` or ``ForecastImputer.validate``.
    time_column, id_column : label, list of labels, "auto" or None, default="auto"
        The columns or index levels that give each row's time and series. See
        :ref:`input`.
    ax : Axes, optional
        Where to draw. By default, in a new figure.

    Returns
    -------
    Axes
        The axes drawn on.

    Examples
    --------
    >>> from skts.datasets import make_station
    >>> from skts.imputation import hide_gaps
    >>> from skts.plotting import plot_filled
    >>> table, _ = hide_gaps(make_station(200, random_state=0), random_state=0)
    >>> plot_filled(table, table.interpolate(), "O3").get_ylabel()
    'O3'
    """
    table = read_table(X, [column], time_column, id_column)
    frame, grid = table.frame, table.grid
    if len(grid.series) > 1:
        raise ValueError(f"X holds {len(grid.series)} series. Select one to draw.")

    def pick(result: Any) -> pd.Series:
        other = as_frame(result)
        if len(other) != len(frame):
            raise ValueError(
                f"X has {len(frame)} rows, and another table {len(other)}."
            )
        if column in other.columns:
            return other[column]
        return other.iloc[:, frame.columns.get_loc(column)]

    x = _positions(grid)
    seen, fills = table.readings[:, 0], grid.spread(read_numbers(pick(filled)))
    gap = np.isnan(seen) & ~np.isnan(fills)
    # A fill is joined to the readings at both of its ends.
    joined = np.convolve(gap, [1, 1, 1])[1:-1] > 0
    ax = ax or plt.subplots(figsize=(9, 3), layout="constrained")[1]
    ax.plot(x, np.where(joined, fills, np.nan), color="C1", lw=1.4, label="filled")
    alone = ~np.isnan(seen) & (np.convolve(~np.isnan(seen), [1, 0, 1])[1:-1] == 0)
    ax.plot(x, seen, ".-", color="C0", lw=1.4, ms=3, markevery=alone, label="readings")
    if interval is not None:
        lower, upper = (grid.spread(read_numbers(pick(bound))) for bound in interval)
        band: dict[str, Any] = {"color": "C1", "alpha": 0.25, "lw": 0}
        ax.fill_between(x, lower, upper, where=joined, label="interval", **band)
    if flags is not None:
        marks = pick(flags)
        if pd.api.types.is_bool_dtype(marks):
            marks = marks.map({True: "suspect"})
        for flag, marker in _FLAG_MARKERS.items():
            if (at := grid.spread((marks == flag).to_numpy(float)) == 1).any():
                ax.plot(x[at], fills[at], marker, color="C3", ms=5, label=flag)
    _label_time(ax, grid)
    ax.set_ylabel(str(column), parse_math=False)
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return ax


def plot_gaps(
    X: Any,
    *,
    columns: Sequence[Hashable] | None = None,
    time_column: Any = "auto",
    id_column: Any = "auto",
    ax: Axes | None = None,
) -> Axes:
    """Map where readings are missing, over time and columns.

    Absent rows count as gaps, however many. In a long table, a shade shows the share
    missing in its stretch of time. Several series follow one another.

    Parameters
    ----------
    X : DataFrame or array-like of shape (n_rows, n_columns)
        A table with gaps.
    columns : list, optional
        The columns to draw. By default, all that hold readings.
    time_column, id_column : label, list of labels, "auto" or None, default="auto"
        The columns or index levels that give each row's time and series. See
        :ref:`input`.
    ax : Axes, optional
        Where to draw. By default, in a new figure.

    Returns
    -------
    Axes
        The axes drawn on.

    Examples
    --------
    >>> from skts.plotting import plot_gaps
    >>> ax = plot_gaps([[1, None], [2, 5]])
    >>> [label.get_text() for label in ax.get_yticklabels()]
    ['0 (0%)', '1 (50%)']
    """
    table = read_table(X, columns, time_column, id_column)
    labels, grid, missing = table.columns, table.grid, np.isnan(table.readings)
    # A step inside a long absence stands for many sampling times.
    elapsed = np.append(0, np.cumsum(grid.weights))
    n_times = round(elapsed[-1])
    edges = np.linspace(0, n_times, min(n_times, _MOST_PIXELS) + 1).round()
    totals = (np.append(0, np.cumsum(grid.weights * gaps)) for gaps in missing.T)
    lost = np.array([np.interp(edges, elapsed, total) for total in totals])
    x = edges
    if _has_dates(grid):
        days, whole = _positions(grid), np.append(grid.weights == 1, True)
        days = np.append(days, days[-1] + (grid.spacing or 1) / mdates.SEC_PER_DAY)
        x = np.interp(edges, elapsed[whole], days[whole])

    size = (9, 1 + 0.25 * len(labels))
    ax = ax or plt.subplots(figsize=size, layout="constrained")[1]
    y, shades = np.arange(len(labels) + 1) - 0.5, np.diff(lost) / np.diff(edges)
    ax.pcolormesh(x, y, shades, cmap="Greys", vmin=0, vmax=1, rasterized=True)
    shares = zip(labels, lost[:, -1] / n_times, strict=True)
    names = [f"{label} ({share:.0%})" for label, share in shares]
    ax.set_yticks(range(len(labels)), names, parse_math=False)
    ax.set_ylim(len(labels) - 0.5, -0.5)
    _label_time(ax, grid)
    if len(grid.series) > 1:
        starts, stops = elapsed[[(rows.start, rows.stop) for rows in grid.series]].T
        ax.vlines(starts[1:], *ax.get_ylim(), color="C3", lw=1)
        if len(starts) <= _MOST_NAMES:
            ax.set_xticks(
                (starts + stops) / 2, list(map(str, grid.ids)), parse_math=False
            )
            ax.set_xlabel("series, each in time order")
    return ax


def plot_correlogram(correlations: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Draw each column's autocorrelation against the lag.

    Parameters
    ----------
    correlations : DataFrame
        The result of :func:`~skts.imputation.correlogram`.
    ax : Axes, optional
        Where to draw. By default, in a new figure.

    Returns
    -------
    Axes
        The axes drawn on.

    Examples
    --------
    >>> from skts.datasets import make_station
    >>> from skts.imputation import correlogram
    >>> from skts.plotting import plot_correlogram
    >>> plot_correlogram(correlogram(make_station(500))).get_xlim()
    (np.float64(0.0), np.float64(72.0))
    """
    if not isinstance(correlations, pd.DataFrame) or correlations.index.name != "lag":
        raise ValueError("correlations must be the result of correlogram(X).")
    ax = ax or plt.subplots(figsize=(8, 3.5), layout="constrained")[1]
    lines = [
        # The colours repeat after ten.
        ax.plot(column, linestyle=["-", "--", ":"][i // 10 % 3])[0]
        for i, (_, column) in enumerate(correlations.items())
    ]
    ax.axhline(0, color="grey", lw=0.8)
    ax.margins(x=0)
    ax.set(xlabel="lag (rows)", ylabel="autocorrelation")
    names = [str(label) for label in correlations.columns]
    legend = ax.legend(
        lines, names, loc="upper left", bbox_to_anchor=(1, 1), frameon=False
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
    return ax


def _has_dates(grid: Grid) -> bool:
    return isinstance(grid.times, pd.DatetimeIndex) and len(grid.series) == 1


def _positions(grid: Grid) -> NDArray[np.float64]:
    """Return where each step lies on the horizontal axis."""
    if grid.times is None or not _has_dates(grid):
        return np.arange(grid.n_steps, dtype=float)
    origin = grid.times.min()
    return mdates.date2num(origin) + grid.seconds_since(origin) / mdates.SEC_PER_DAY


def _label_time(ax: Axes, grid: Grid) -> None:
    if grid.times is None or not _has_dates(grid):
        ax.set_xlabel("row")
        return
    ax.xaxis_date(grid.times.tz)
    locator = mdates.AutoDateLocator(grid.times.tz)
    ax.xaxis.set_major_locator(locator)
    ax.xaxis.set_major_formatter(mdates.ConciseDateFormatter(locator, grid.times.tz))
