"""Filling gaps from both sides and from every other column, with linear models."""

import functools
import itertools
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from numbers import Real
from typing import Any, ClassVar

import numpy as np

from skts._utils.estimators import COUNT, Interval, draw_seed, validate_params
from skts._utils.memory import check_memory
from skts._utils.types import Floats
from skts.imputation._autoregressive._blend import choose_weights
from skts.imputation._autoregressive._copula import Copula
from skts.imputation._autoregressive._draft import Draft
from skts.imputation._autoregressive._estimate import Estimate, balance, match_marginals
from skts.imputation._autoregressive._intervals import calibrate
from skts.imputation._autoregressive._marginals import round_to_reported
from skts.imputation._autoregressive._practice import Piece, make_piece, pick
from skts.imputation._autoregressive._profile import Profile, describe, find_idle
from skts.imputation._autoregressive._regression import Regression
from skts.imputation._autoregressive._smoother import Smoother
from skts.imputation._autoregressive._stacking import Practice, Stack, practise
from skts.imputation._imputer import Table, TableImputer
from skts.imputation._limits import find_wild
from skts.imputation._scaling import Channels, fit_by_series, for_series

# Long series are handled a piece at a time, so that memory does not grow with them.
_PIECE_ROWS = 8192
_MARGIN_ROWS = 1024
_FITTED_CELLS = 2**20
_FEW_ROWS = 3000
# Four times this practice gains about 1%. Cells limit narrow and wide tables.
_PRACTICE_ROWS, _PRACTICE_CELLS, _PRACTICE_ROUNDS = 50_000, (200_000, 2**21), 10
_PRACTICE_INTENSITY = 0.6  # about a quarter of the readings
# Until the search has settled, its steps depend on every gap in the table.
_FINAL_ITERATIONS = 60


class AutoregressiveImputer(TableImputer):
    """Fill gaps from both sides and from every other column, without a network.

    A vector autoregression gives a first fill. A regression of each column on the
    others and on the calendar corrects it, as far as that helped in gaps made for
    practice. This is the first stage of :class:`LSTMImputer`, with the same intervals
    and draws, and needs no TensorFlow. Readings come back unchanged, and fills stay
    within the range of the readings.

    Read more in the :ref:`guide <imputation>`.

    Parameters
    ----------
    columns : list, optional
        The columns to use and fill. By default, all that hold readings.
    time_column, id_column : label, list of labels, "auto" or None, default="auto"
        The columns or index levels that give each row's time and series. See
        :ref:`input`.
    circular : "auto", dict or None, default="auto"
        The columns that are angles, mapped to their periods. ``"auto"`` finds
        wind directions by name (``wd``, ``wind_dir``, ...).
    max_gap : int, str or timedelta, optional
        A longer gap stays missing, whole: a number of rows, or a duration such as
        ``"6h"``.
    bounds : (low, high) or dict, optional
        Limits for fills, intervals and draws. A dict gives them by column, and either
        end may be None.
    random_state : int, RandomState instance or None, default=None
        Seeds the gaps made for practice.

    Attributes
    ----------
    columns_ : list
        The columns that are filled.
    empty_columns_ : list
        Those that had no reading in ``fit``, and stay missing.
    circular_ : dict
        The period of each column of angles.
    ranges_ : ndarray of shape (len(columns_), 2)
        The lowest and highest reading of each column.
    spacing_, origin_, cycles_, time_column_, id_column_, input_columns_
        As in :class:`LSTMImputer`.
    n_features_in_ : int
        The number of columns seen in ``fit``.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if all are strings.

    See Also
    --------
    LSTMImputer : Adds a network, for a little less error in much more time.

    Examples
    --------
    >>> import numpy as np
    >>> from skts.datasets import make_station
    >>> from skts.imputation import AutoregressiveImputer, hide_gaps
    >>> truth = make_station(1000, random_state=0)
    >>> table, _ = hide_gaps(truth, random_state=0)
    >>> imputer = AutoregressiveImputer(random_state=0).fit(table)
    >>> draws = imputer.sample(table, 40, random_state=0)
    >>> hours = [(draw["PM2.5"] > 50).sum() for draw in draws]
    >>> low, high = np.quantile(hours, [0.05, 0.95])
    >>> bool(low <= (truth["PM2.5"] > 50).sum() <= high)
    True
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **TableImputer._parameter_constraints,
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        *,
        columns: Sequence[Hashable] | None = None,
        time_column: Any = "auto",
        id_column: Any = "auto",
        circular: str | Mapping[Hashable, float] | None = "auto",
        max_gap: Any = None,
        bounds: Any = None,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.columns = columns
        self.time_column = time_column
        self.id_column = id_column
        self.circular = circular
        self.max_gap = max_gap
        self.bounds = bounds
        self.random_state = random_state

    @validate_params(
        {"coverage": [Interval(Real, 0, 1, closed="neither")]},
        prefer_skip_nested_validation=True,
    )
    def transform_interval(self, X: Any, coverage: float = 0.9) -> tuple[Any, Any]:
        """Bound each missing reading from below and above.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_rows, n_columns)
            A table with the columns seen in ``fit``.
        coverage : float, default=0.9
            The share of missing readings that should lie within their bounds.

        Returns
        -------
        lower, upper : DataFrame or ndarray
            Tables like the result of :meth:`transform`. At a reading, both equal
            it. The bounds of an angle lie either side of its fill, and so may
            pass 0 or the period: -20 to 40 is the arc from 340 to 40 degrees.
        """
        table = self._read(X)
        lower, upper = table.readings.copy(), table.readings.copy()
        for rows, part in self._estimates(table):
            lower[rows], upper[rows] = part.interval(self._quantiles_, coverage)
        return self._write(table, lower), self._write(table, upper)

    @validate_params(
        {"n_samples": [COUNT], "random_state": ["random_state"]},
        prefer_skip_nested_validation=True,
    )
    def sample(
        self,
        X: Any,
        n_samples: int = 1,
        random_state: int | np.random.RandomState | None = None,
    ) -> list[Any]:
        """Draw complete tables, each a plausible truth.

        Fills are too smooth for counts of exceedances, and the bounds of single cells
        cannot be added up. Compute a statistic on each draw instead, to get its spread.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_rows, n_columns)
            A table with the columns seen in ``fit``.
        n_samples : int, default=1
            The number of tables. Forty or more give a 90% range.
        random_state : int, RandomState instance or None, default=None
            Seeds the draws.

        Returns
        -------
        list of DataFrame or ndarray
            Tables like the result of :meth:`transform`.
        """
        table = self._read(X)
        check_memory(
            24.0 * n_samples * table.readings.size,
            f"{n_samples:,} copies of the table",
            "Lower n_samples, and call sample several times.",
        )
        rng = np.random.default_rng(draw_seed(random_state))
        copula = Copula(**self._copula_)
        draws = np.repeat(table.readings[None], n_samples, axis=0)
        for rows, part in self._estimates(table):
            missing = np.isnan(table.readings[rows])
            drawn = part.draws(
                self._quantiles_, copula, self._mapping_, missing, n_samples, rng
            )
            for draw, values in zip(draws, drawn, strict=True):
                draw[rows] = self._wrap_angles(values)
            round_to_reported(draws[:, rows], table.readings[rows])
        return [self._write(table, draw) for draw in draws]

    def _fill(self, table: Table) -> Floats:
        filled = table.readings.copy()
        for rows, part in self._estimates(table):
            filled[rows] = part.fills
        return filled

    def _fit(self, table: Table) -> None:
        n_channels = len(self.columns_) + np.count_nonzero(self._periods)
        check_memory(
            1000.0 * n_channels * (n_channels + min(table.grid.n_steps, _PIECE_ROWS)),
            f"A model of {n_channels:,} channels",
            "Use fewer columns.",
        )
        rng = np.random.default_rng(draw_seed(self.random_state))
        pieces = self._learn_profiles(table, rng)
        fitted = list(pick(pieces, rng, _FITTED_CELLS))
        # On few rows the autoregression overfits, and would flatter the calibration.
        is_small = sum(len(piece.values) for piece in fitted) < _FEW_ROWS
        known = [
            (np.where(p.reserved & is_small, np.nan, p.values), p.waves) for p in fitted
        ]
        smoother = Smoother.fit(known, self._seconds_per_row)
        fills = [smoother.fill(piece.values, piece.waves) for piece in fitted]
        regression = Regression.fit(fitted, fills)
        practices = [
            practise(piece, smoother, regression, rng, _PRACTICE_INTENSITY)
            for piece in _schedule(pieces, rng, self._effort(pieces))
        ]
        self._stack_ = asdict(Stack.fit(practices, rng))
        self._regression_ = asdict(regression.merge_folds())
        self._fit_network(pieces, smoother, rng)
        self._calibrate(practices, rng)
        if is_small:
            smoother = smoother.refit([(p.values, p.waves) for p in fitted])
        self._smoother_ = asdict(replace(smoother, iterations=_FINAL_ITERATIONS))

    def _effort(self, pieces: list[Piece]) -> int:
        """Return how many times the usual practice to take."""
        return 1

    def _fit_network(
        self, pieces: list[Piece], smoother: Smoother, rng: np.random.Generator
    ) -> None:
        """Learn a further correction, in a subclass that has one."""

    def _terms(self, draft: Draft) -> tuple[Channels, Channels]:
        """Return straight lines and each stage's correction, then the widths."""
        fill, widths = Stack(**self._stack_).apply(draft)
        return np.array([draft.line, fill - draft.line]), widths

    @property
    def _seconds_per_row(self) -> float | None:
        return None if self.origin_ is None else self.spacing_

    def _profile(self, name: Hashable, readings: Floats, waves: Channels) -> Profile:
        """Return what ``fit`` learned of a series, or else what its readings show."""
        learn = functools.partial(describe, period=self._periods)
        known = for_series(self._profiles_, name, learn, readings)
        if "idle" not in known:
            known["idle"] = find_idle(known, readings, waves)
        return Profile(**known)

    def _learn_profiles(self, table: Table, rng: np.random.Generator) -> list[Piece]:
        """Describe each series, and return the pieces that have readings."""
        series = {name: _tame(table.readings[rows]) for name, rows in _series(table)}
        learn = functools.partial(describe, period=self._periods)
        self._profiles_ = fit_by_series(learn, series)
        pooled = self._profiles_[None]
        pooled["idle"] = find_idle(pooled, np.vstack([*series.values()]), table.waves)
        pieces = []
        for name, rows in _series(table):
            readings, waves = series[name], table.waves[rows]
            profile = self._profile(name, readings, waves)
            for part in _cut(len(readings)):
                values, start = profile.encode(readings[part]), rows.start + part.start
                if not np.isnan(values).all():
                    pieces.append(make_piece(profile, start, values, waves[part], rng))
        return pieces

    def _calibrate(self, practices: list[Practice], rng: np.random.Generator) -> None:
        """Weigh the stages and measure their errors, on the reserved readings."""
        results = [self._terms(practice.draft) for practice in practices]
        self._blend_weights_ = choose_weights(practices, [r[0] for r in results])
        parts = [
            Estimate.of(p.piece.profile, p.draft, self._blend(terms, p.draft), widths)
            for p, (terms, widths) in zip(practices, results, strict=True)
        ]
        self._gains_ = balance(practices, parts)
        parts = [part.scale_output(self._gains_) for part in parts]
        tables, errors, groups = [], [], []
        for practice, part in zip(practices, parts, strict=True):
            piece, columns = practice.piece, slice(len(self.columns_))
            error, hidden = part.errors(piece.values), practice.hidden[:, columns]
            tables.append((np.where(hidden, error, np.nan), part.gap_kind))
            group, units = part.distributions
            # Showers are too rare to reserve enough of, and a dry fill flatters none.
            measured = hidden & (piece.reserved[:, columns] | (units[0] == 1))
            errors.append(error[measured])
            groups.append(group[measured])
        self._quantiles_ = calibrate(
            np.concatenate(errors), np.concatenate(groups), self._periods
        )
        self._copula_ = asdict(Copula.fit(tables))
        self._mapping_ = match_marginals(practices, parts, self._quantiles_, rng)

    def _blend(self, terms: Channels, draft: Draft) -> Channels:
        return terms[0] + (self._blend_weights_[:, draft.gap_kind] * terms[1:]).sum(0)

    def _estimates(self, table: Table) -> Iterator[tuple[slice, Estimate]]:
        """Yield the steps of each piece that has gaps, with their estimate."""
        for name, series in _series(table):
            missing = np.isnan(table.readings[series])
            if not missing.any():
                continue
            readings, waves = _tame(table.readings[series]), table.waves[series]
            profile = self._profile(name, readings, waves)
            for rows in _cut(len(readings)):
                if missing[rows].any():
                    start = max(rows.start - _MARGIN_ROWS, 0)
                    around = slice(start, rows.stop + _MARGIN_ROWS)
                    inner = slice(rows.start - start, rows.stop - start)
                    yield (
                        slice(series.start + rows.start, series.start + rows.stop),
                        self._estimate(profile, readings[around], waves[around], inner),
                    )

    def _estimate(
        self, profile: Profile, readings: Floats, waves: Channels, rows: slice
    ) -> Estimate:
        values, regression = profile.encode(readings), Regression(**self._regression_)
        fitted = Smoother(**self._smoother_)
        draft = Draft.of(values, waves, fitted, regression)
        terms, widths = self._terms(draft)
        if profile.is_unfamiliar(readings):
            # Far from what they learned, the models do worse than straight lines.
            # An autoregression of these rows alone does better.
            smoother = Smoother.fit([(values, waves)], self._seconds_per_row)
            smoother = replace(smoother, iterations=fitted.iterations)
            own = Draft.of(values, waves, smoother, regression)
            seen = ~np.isnan(values).all(axis=0)
            terms[1:, :, seen] = 0
            terms[1][:, seen] = (own.fill - own.line)[:, seen]
            widths = np.maximum(widths, self._terms(own)[1] * seen)
        profile = profile.widen(readings, waves)
        part = Estimate.of(profile, draft, self._blend(terms, draft), widths, rows)
        part = part.scale_output(self._gains_)
        return replace(part, fills=self._wrap_angles(part.fills))


def _series(table: Table) -> Iterator[tuple[Hashable, slice]]:
    return zip(table.grid.ids, table.grid.series, strict=True)


def _tame(readings: Floats) -> Floats:
    """Hide wild readings from the models."""
    return np.where(find_wild(readings), np.nan, readings)


def _cut(n_rows: int) -> Iterator[slice]:
    """Cut a series into equal pieces."""
    edges = np.linspace(0, n_rows, -(-n_rows // _PIECE_ROWS) + 1).astype(int)
    return itertools.starmap(slice, itertools.pairwise(edges))


def _schedule(
    pieces: list[Piece], rng: np.random.Generator, effort: int
) -> Iterator[Piece]:
    """Yield the pieces to practise on, several times over if they are few."""
    least, most = _PRACTICE_CELLS
    cells = effort * max(_PRACTICE_ROWS * pieces[0].values.shape[1], least)
    return pick(pieces * _PRACTICE_ROUNDS * effort, rng, min(cells, most))
