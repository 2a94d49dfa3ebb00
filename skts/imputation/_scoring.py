"""Hiding readings, and measuring how well they are filled."""

import copy
import functools
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextvars import copy_context
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from skts._input.frames import with_columns
from skts._utils.estimators import Interval, StrOptions, draw_seed, validate_params
from skts._utils.scorer import Scorer
from skts._utils.types import Floats
from skts._utils.wrappers import steps_of
from skts.imputation._base import TableTransformer
from skts.imputation._cleaning._cleaner import ReadingCleaner
from skts.imputation._cleaning._export import read_export, remove_markers, tally
from skts.imputation._cleaning._rules import Rules
from skts.imputation._gaps import PATTERNS, SCORING, draw_gaps
from skts.imputation._scaling import spread
from skts.imputation._table._angles import find_periods, wrap
from skts.imputation._table._cells import is_plain, read_column
from skts.imputation._table._columns import check_labels, read_ranges
from skts.imputation._table._reading import (
    TABLE_CONSTRAINTS,
    Table,
    tabulate,
    view_table,
    write_cells,
)
from skts.imputation._table._rows import read_rows

_NAMES = np.array(["", *PATTERNS], dtype=object)
_GAP_CONSTRAINTS = {
    "pattern": [StrOptions({"mixed", *PATTERNS})],
    "fraction": [Interval(Real, 0, 0.5, closed="right"), None],
    **TABLE_CONSTRAINTS,
    "random_state": ["random_state"],
}


class _Truth(NamedTuple):
    """A table's valid readings: row by row, and laid out."""

    numbers: dict[Hashable, Floats]
    table: Table

    @property
    def columns(self) -> list[Hashable]:
        return self.table.columns

    def varies(self, label: Hashable) -> bool:
        """Tell whether a column takes several values within any series."""
        column = self.table.readings[:, self.columns.index(label)]
        starts = [steps.start for steps in self.table.grid.series]
        low, high = np.fmin.reduceat(column, starts), np.fmax.reduceat(column, starts)
        return bool((high > low).any())


@validate_params(_GAP_CONSTRAINTS, prefer_skip_nested_validation=True)
def hide_gaps(
    X: Any,
    pattern: str = "mixed",
    *,
    fraction: float | None = None,
    columns: Sequence[Hashable] | None = None,
    time_column: Any = "auto",
    id_column: Any = "auto",
    random_state: int | np.random.RandomState | None = None,
) -> tuple[Any, Any]:
    """Hide readings in the patterns in which stations lose them.

    Parameters
    ----------
    X : DataFrame or array-like of shape (n_rows, n_columns)
        A table. Cells that hold no valid reading are never counted as hidden.
    pattern : {"mixed", "points", "blocks", "outages", "weeks"}, default="mixed"
        Single cells; 6 to 72 rows of one column; 3 to 24 rows of every column;
        or 168 rows of one column. ``"mixed"`` gives an equal share to each of
        these, and leaves out those that the table is too short for.
    fraction : float, optional
        Roughly the share of readings to hide: by default 0.16 for ``"mixed"``
        and 0.1 otherwise.
    columns : list, optional
        The columns to hide readings in. By default, all that hold readings.
    time_column, id_column : label, list of labels, "auto" or None, default="auto"
        The columns or index levels that give each row's time and series. See
        :ref:`input`.
    random_state : int, RandomState instance or None, default=None
        Seeds where the gaps fall.

    Returns
    -------
    X_hidden : DataFrame or ndarray
        ``X`` with the hidden cells missing.
    hidden : DataFrame or ndarray
        The name of the pattern that hides each cell, or ``""``.

    Examples
    --------
    >>> import numpy as np
    >>> from skts.imputation import hide_gaps
    >>> X_hidden, hidden = hide_gaps(np.ones((100, 2)), "points", random_state=0)
    >>> int(np.isnan(X_hidden).sum()), int((hidden == "points").sum())
    (20, 20)
    """
    roles = {"columns": columns, "time_column": time_column, "id_column": id_column}
    frame, seed = view_table(X), draw_seed(random_state)
    truth = _read_truth(frame, ReadingCleaner(**roles))
    codes = _choose_cells(truth, truth.columns, pattern, fraction, seed)
    hidden = np.zeros(frame.shape, dtype=np.int8)
    hidden[:, frame.columns.get_indexer(truth.columns)] = codes
    return _blank(X, frame, truth.columns, codes), write_cells(X, hidden, _NAMES)


def gap_error(
    X_true: Any,
    X_filled: Any,
    hidden: Any,
    *,
    time_column: Any = "auto",
    id_column: Any = "auto",
    circular: str | Mapping[Hashable, float] | None = "auto",
) -> pd.DataFrame:
    """Measure the error of fills, for each pattern of gaps and each column.

    The error is the mean absolute error over the hidden cells, divided by the
    standard deviation of their column and series in ``X_true``. Angles are
    compared the short way round.

    Parameters
    ----------
    X_true : DataFrame or array-like of shape (n_rows, n_columns)
        The table before readings were hidden.
    X_filled : DataFrame or array-like of shape (n_rows, n_columns)
        The table after they were filled.
    hidden : DataFrame or array-like of shape (n_rows, n_columns)
        The second result of :func:`hide_gaps`.
    time_column, id_column : label, list of labels, "auto" or None, default="auto"
        The columns or index levels that give each row's time and series. See
        :ref:`input`.
    circular : "auto", dict or None, default="auto"
        The columns that are angles, as in :class:`LSTMImputer`.

    Returns
    -------
    DataFrame
        A row per pattern, and a column for each that has hidden cells.

    Examples
    --------
    >>> from skts.imputation import gap_error
    >>> gap_error([[0], [2], [4]], [[0], [3], [4]], [[""], ["points"], [""]])
              0
    points  0.5
    """
    frame, labels = view_table(X_true), view_table(hidden)
    if labels.shape != frame.shape:
        raise ValueError(f"hidden has shape {labels.shape}, and X_true {frame.shape}.")
    labels = labels.set_axis(frame.columns, axis=1)
    labels = labels.loc[:, (labels != "").any().to_numpy()]
    number = pd.Index(_NAMES).get_indexer
    codes = np.array([number(column) for _, column in labels.items()]).T
    if (codes < 0).any() or not codes.any():
        raise ValueError(
            f'hidden must hold some of {list(PATTERNS)}, and "" elsewhere.'
        )
    parser = ReadingCleaner(
        columns=list(labels.columns), time_column=time_column, id_column=id_column
    )
    truth = _read_truth(frame, parser)
    return _errors(truth, truth.columns, X_filled, codes, circular)


@validate_params(
    {**_GAP_CONSTRAINTS, "circular": [StrOptions({"auto"}), Mapping, None]},
    prefer_skip_nested_validation=True,
)
def make_gap_scorer(
    pattern: str = "mixed",
    *,
    fraction: float | None = None,
    columns: Sequence[Hashable] | None = None,
    time_column: Any = "auto",
    id_column: Any = "auto",
    circular: str | Mapping[Hashable, float] | None = "auto",
    random_state: int | np.random.RandomState | None = 0,
) -> Callable[..., float]:
    """Make a scorer with which a search can rank any imputer or pipeline.

    The scorer hides gaps in its input, has the fitted estimator fill them, and
    returns the negated mean of :func:`gap_error`. Every candidate gets the same
    gaps, whatever its ``max_gap``. A pipeline's scalers are undone, so that errors
    are in the input's units.

    Parameters
    ----------
    pattern : {"mixed", "points", "blocks", "outages", "weeks"}, default="mixed"
        The kind of gaps, as in :func:`hide_gaps`.
    fraction : float, optional
        Roughly the share of readings to hide, as in :func:`hide_gaps`.
    columns : list, optional
        The columns to score. By default, all that the estimator fills and that vary.
    time_column, id_column : label, list of labels, "auto" or None, default="auto"
        The columns or index levels that give each row's time and series. By
        default, those that the estimator was given or recognises. See :ref:`input`.
    circular : "auto", dict or None, default="auto"
        The columns that are angles, as in :class:`LSTMImputer`.
    random_state : int, RandomState instance or None, default=0
        Seeds where the gaps fall.

    Returns
    -------
    callable
        ``scorer(estimator, X, y=None)``; greater is better.

    Examples
    --------
    >>> from sklearn.impute import SimpleImputer
    >>> from skts.datasets import make_station
    >>> from skts.imputation import make_gap_scorer
    >>> X = make_station(500, random_state=0)
    >>> make_gap_scorer()(SimpleImputer().fit(X), X) < 0
    True
    """
    if not isinstance(random_state, int | np.integer):
        random_state = draw_seed(random_state)  # so that copies hide the same gaps
    arguments = {
        "pattern": pattern,
        "fraction": fraction,
        "columns": columns,
        "time_column": time_column,
        "id_column": id_column,
        "circular": circular,
        "random_state": random_state,
    }
    return Scorer(functools.partial(_score, **arguments), make_gap_scorer, arguments)


def _score(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    pattern: str,
    fraction: float | None,
    columns: Sequence[Hashable] | None,
    circular: str | Mapping[Hashable, float] | None,
    random_state: int,
    **roles: Any,
) -> float:
    if any(map(_limits_gaps, steps_of(estimator))):
        estimator = copy.deepcopy(estimator)  # or long gaps could not be scored
        for step in filter(_limits_gaps, steps_of(estimator)):
            step.max_gap = None
    frame, steps = view_table(X), steps_of(estimator)
    truth = _read_truth(frame, _parser(steps, roles))
    if columns is None:
        labels = _filled_columns(steps, truth.columns)
        # Anything fills a station's latitude, so it would only dilute the errors.
        labels = [label for label in labels if truth.varies(label)] or labels
    else:
        check_labels("columns", chosen := list(columns), truth.columns)
        labels = [label for label in truth.columns if label in chosen]
    codes = _choose_cells(truth, labels, pattern, fraction, draw_seed(random_state))

    scoring = copy_context()
    scoring.run(SCORING.set, True)
    filled = scoring.run(estimator.transform, _blank(X, frame, labels, codes))
    for step in reversed(steps):
        # An imputer's inverse_transform puts the gaps back.
        if hasattr(step, "inverse_transform") and not hasattr(step, "indicator_"):
            filled = step.inverse_transform(filled)
    return -float(_errors(truth, labels, filled, codes, circular).mean(axis=1).mean())


def _limits_gaps(step: Any) -> bool:
    is_ours = isinstance(step, TableTransformer)
    return is_ours and getattr(step, "max_gap", None) is not None


def _parser(steps: list[Any], roles: dict[str, Any]) -> ReadingCleaner:
    """Read cells as the pipeline does, but let no rule drop the hard ones."""
    ours = [step for step in steps if isinstance(step, TableTransformer)]
    for name, value in roles.items():
        given = [value, *(getattr(step, name) for step in ours)]
        roles[name] = next((choice for choice in given if choice != "auto"), "auto")
    if not isinstance(first := steps[0], ReadingCleaner):
        return ReadingCleaner(columns=first.columns if first in ours else None, **roles)
    return copy.copy(first).set_params(zero_is_censored=False, **roles)


def _filled_columns(steps: list[Any], labels: list[Hashable]) -> list[Hashable]:
    """Leave out the columns that one of our imputers was told, or warned, to skip."""
    for step in steps:
        if hasattr(step, "empty_columns_") and set(step.columns_) <= set(labels):
            return getattr(step, "targets_", step.columns_)
    return labels


def _read_truth(frame: pd.DataFrame, parser: ReadingCleaner) -> _Truth:
    """Read a table by a cleaner's parameters, and keep only its valid readings."""
    rows = read_rows(frame, parser.time_column, parser.id_column)
    cells, rows = read_export(rows, Rules.of(parser), parser.columns)
    known = getattr(parser, "markers_", {})
    for series in rows.by_series() if parser.markers else []:
        remove_markers(cells, series, tally(cells, series, cells), known, {})
    ranges = read_ranges("valid_range", parser.valid_range, list(cells))
    valid = {
        label: np.where(is_plain(kinds) & (low <= v) & (v <= high), v, np.nan)
        for (label, (kinds, v)), (low, high) in zip(cells.items(), ranges, strict=True)
    }
    return _Truth(valid, tabulate(valid, rows))


def _choose_cells(
    truth: _Truth,
    labels: list[Hashable],
    pattern: str,
    fraction: float | None,
    seed: int,
) -> NDArray[np.int8]:
    """Return the code of the pattern that hides each cell of ``labels``, or 0."""
    if pattern == "mixed":
        shares = dict.fromkeys(PATTERNS, (fraction or 0.16) / len(PATTERNS))
    else:
        shares = {pattern: fraction or 0.1}
    grid, observed = truth.table.grid, ~np.isnan(list(truth.numbers.values())).T
    used = observed.any(axis=0)
    if not used.any():
        raise ValueError("The table has no reading to hide.")
    rng = np.random.default_rng(seed)
    places = [truth.columns.index(label) for label in labels]
    codes = np.zeros(observed.shape, dtype=np.int8)
    for _ in range(100):  # in a sparse table, gaps can miss every reading
        drawn = draw_gaps((grid.n_steps, used.sum()), shares, rng)
        codes[:, used] = grid.gather(drawn, 0) * observed[:, used]
        if codes[:, places].any():
            return codes[:, places]
    raise ValueError(
        f"A table of {len(codes)} rows is too short for {pattern!r} gaps. Use a "
        "shorter pattern or a larger fraction."
    )


def _blank(
    X: Any, frame: pd.DataFrame, labels: list[Hashable], codes: NDArray[np.int8]
) -> Any:
    masks = zip(labels, codes.T > 0, strict=True)
    return with_columns(X, {k: frame[k].mask(hide).array for k, hide in masks})


def _match_columns(
    filled: Any, frame: pd.DataFrame, labels: list[Hashable]
) -> pd.DataFrame:
    """Pick ``labels`` from an estimator's output, by name or else by position."""
    result = view_table(filled)
    if len(result) == len(frame):
        if set(labels) <= set(result.columns):
            return result[labels]
        if result.shape[1] >= frame.shape[1]:
            return result.iloc[:, frame.columns.get_indexer(labels)]
    raise ValueError(
        f"The filled table has shape {result.shape}, and the input {frame.shape}. "
        "An imputer must keep every row and column (see keep_empty_features)."
    )


def _errors(
    truth: _Truth,
    labels: list[Hashable],
    filled: Any,
    codes: NDArray[Any],
    circular: str | Mapping[Hashable, float] | None,
) -> pd.DataFrame:
    table, frame = truth.table, truth.table.frame
    filled = _match_columns(filled, frame, labels)
    if isinstance(circular, Mapping):
        check_labels("circular", circular, frame.columns)
        circular = {k: period for k, period in circular.items() if k in truth.columns}
    periods = find_periods(circular, table.columns, table.readings)
    stations = table.rows.by_series()
    errors = np.full((len(PATTERNS), len(labels)), np.nan)
    for j, label in enumerate(labels):
        true, fills = truth.numbers[label], read_column(filled.iloc[:, j])[1]
        rows = np.flatnonzero((codes[:, j] > 0) & ~np.isnan(true))
        if not np.isfinite(fills[rows]).all():
            raise ValueError(f"Hidden cells of column {label!r} were left unfilled.")
        error: Floats = fills[rows] - true[rows]
        if period := periods.get(label):
            error = wrap(error, period, -period / 2)
        units = [spread(true[one], period) for one in stations]
        error = np.abs(error) / np.take(units, table.rows.series[rows])
        for code in np.unique(codes[rows, j]):
            errors[code - 1, j] = error[codes[rows, j] == code].mean()
    result = pd.DataFrame(errors, list(PATTERNS), frame[labels].columns)
    return result.dropna(how="all").dropna(how="all", axis=1)
