"""Filling and checking live data with forecasts from earlier rows."""

import zlib
from collections.abc import Hashable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from skts._neural import Network, Optimizer, train
from skts._utils.estimators import (
    COUNT,
    TRAINING_CONSTRAINTS,
    Interval,
    StrOptions,
    draw_seed,
)
from skts._utils.memory import check_memory
from skts._utils.types import Flags, Floats
from skts.imputation._forecast import _network
from skts.imputation._forecast._calibration import (
    FIRST_TOLERANCE,
    find_dead_zones,
    find_gap_weights,
    find_tolerance,
    settle,
)
from skts.imputation._forecast._profile import (
    UNKNOWN,
    Profile,
    Series,
    carried,
    learn_profile,
)
from skts.imputation._forecast._training import (
    batches,
    choose_steps,
    practice,
    training_readings,
)
from skts.imputation._forecast._walk import Walk, walk
from skts.imputation._imputer import Table, TableImputer
from skts.imputation._scaling import Channels, Statistics, fit_by_series, for_series
from skts.imputation._table._angles import difference
from skts.imputation._table._columns import check_labels

_CALIBRATION_INTENSITY = 0.6  # hides about a quarter of the readings


class ForecastImputer(TableImputer):
    """Fill each gap with forecasts, using earlier rows only.

    An LSTM forecasts each row from the ``lookback`` rows that end ``horizon``
    rows before it, after Freeman, Gharabaghi and Thé. A reading that
    :meth:`validate` flags is never carried into a gap. To forecast beyond a table,
    append empty rows to it.

    Boolean columns, such as the indicators of :class:`ReadingCleaner`, are extra
    inputs. Read more in the :ref:`guide <imputation>`.

    Parameters
    ----------
    columns : list, optional
        The columns to use. By default, all that hold readings.
    time_column, id_column : label, list of labels, "auto" or None, default="auto"
        The columns or index levels that give each row's time and series. See
        :ref:`input`.
    target : label or list, optional
        Those among them to forecast and fill. By default, all.
    circular : "auto", dict or None, default="auto"
        The columns that are angles, as in :class:`LSTMImputer`.
    max_gap : int, str or timedelta, optional
        A longer gap stays missing, whole: a number of rows, or a duration such as
        ``"6h"``.
    bounds : (low, high) or dict, optional
        Limits for fills and forecasts. A dict gives them by column, and either end may
        be None.
    lookback : int, default=24
        The rows that a forecast is made from.
    horizon : int, default=1
        How many rows ahead it is made.
    feedback : bool, default=False
        Whether a forecast stands in for a missing reading in the windows that
        follow, as in the paper. By default they hold the last reading and its age,
        which fills long gaps better.
    units : int, default=48
        The size of the LSTM.
    activation : {"tanh", "sigmoid"}, default="tanh"
        The LSTM's activation.
    dropout : float, default=0.1
        The share of the LSTM's outputs dropped in training.
    steps : int or "auto", default="auto"
        The number of batches to train on. ``"auto"`` grows with the table, from
        100 to 3,000.
    batch_size : int, default=64
        The number of windows in a batch.
    learning_rate : float, default=0.002
        The first rate of Nadam, which then falls along a cosine.
    validation_fraction : float, default=0.2
        The share at the end of each series that gives ``evaluation_``. Nothing is
        learned from it.
    false_alarm_rate : float, default=0.01
        The share of sound readings that :meth:`validate` should flag.
    random_state : int, RandomState instance or None, default=None
        Seeds the weights and the batches.
    verbose : bool, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    targets_ : list
        The columns that are forecast.
    evaluation_ : DataFrame
        For each, the errors of forecasts on the rows left out (``mae``, ``rmse``),
        beside those of carrying forward (``carry_mae``, ``carry_rmse``).
    tolerance_ : ndarray of shape (len(targets_),)
        How many times its recent error a reading may lie from its forecast.
    indicator_columns_ : list
        The Boolean columns used as inputs.
    ranges_ : ndarray of shape (len(columns_), 2)
        The lowest and highest reading of each column in the training rows.
    columns_, empty_columns_, circular_, spacing_, origin_, cycles_
        As in :class:`LSTMImputer`.
    time_column_, id_column_ : label, list or None
        The columns that were recognised.
    weights_ : list of ndarray
        The network's weights.
    loss_curve_ : ndarray
        The mean training loss of every 100 steps.
    input_columns_ : list
        The labels of all columns seen in ``fit``.
    n_features_in_ : int
        The number of columns seen in ``fit``.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if all are strings.

    See Also
    --------
    LSTMImputer : Also uses later rows, and so fills more accurately.

    Examples
    --------
    >>> from skts.datasets import make_station
    >>> from skts.imputation import ForecastImputer
    >>> table = make_station(500, random_state=0)
    >>> imputer = ForecastImputer(steps=20, units=8, random_state=0).fit(table)
    >>> table.loc["2020-01-10 12:00", "NO2"] = 900
    >>> bool(imputer.validate(table).loc["2020-01-10 12:00", "NO2"])
    True
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **TableImputer._parameter_constraints,
        **TRAINING_CONSTRAINTS,
        "target": [str, Integral, "array-like", None],
        "lookback": [COUNT],
        "horizon": [COUNT],
        "feedback": ["boolean"],
        "units": [COUNT],
        "activation": [StrOptions({"tanh", "sigmoid"})],
        "dropout": [Interval(Real, 0, 1, closed="left")],
        "steps": [COUNT, StrOptions({"auto"})],
        "validation_fraction": [Interval(Real, 0, 0.5, closed="right")],
        "false_alarm_rate": [Interval(Real, 0, 0.5, closed="neither")],
    }

    def __init__(
        self,
        *,
        columns: Sequence[Hashable] | None = None,
        time_column: Any = "auto",
        id_column: Any = "auto",
        target: Any = None,
        circular: str | Mapping[Hashable, float] | None = "auto",
        max_gap: Any = None,
        bounds: Any = None,
        lookback: int = 24,
        horizon: int = 1,
        feedback: bool = False,
        units: int = 48,
        activation: str = "tanh",
        dropout: float = 0.1,
        steps: int | str = "auto",
        batch_size: int = 64,
        learning_rate: float = 0.002,
        validation_fraction: float = 0.2,
        false_alarm_rate: float = 0.01,
        random_state: int | np.random.RandomState | None = None,
        verbose: bool = False,
    ) -> None:
        self.columns = columns
        self.time_column = time_column
        self.id_column = id_column
        self.target = target
        self.circular = circular
        self.max_gap = max_gap
        self.bounds = bounds
        self.lookback = lookback
        self.horizon = horizon
        self.feedback = feedback
        self.units = units
        self.activation = activation
        self.dropout = dropout
        self.steps = steps
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.validation_fraction = validation_fraction
        self.false_alarm_rate = false_alarm_rate
        self.random_state = random_state
        self.verbose = verbose

    def _fit(self, table: Table) -> None:
        self.targets_ = self._choose_targets()
        series = dict(zip(table.grid.ids, table.grid.series, strict=True))
        self._ids_ = {_checksum(table, rows): name for name, rows in series.items()}
        is_kept, readings = np.zeros(table.grid.n_steps, dtype=bool), {}
        for name, rows in series.items():
            count = int(self.validation_fraction * (rows.stop - rows.start))
            is_kept[rows.start : rows.stop - count] = True
            readings[name] = training_readings(table.readings[rows], is_kept[rows])
        indicators = table.frame.select_dtypes(["bool", "boolean"])
        self.indicator_columns_ = [
            label
            for label, column in indicators[table.grid.gather(is_kept, False)].items()
            if label not in self.columns_ and column.nunique() > 1
        ]
        self._model_: dict[str, Any] = {
            "lookback": int(self.lookback),
            "horizon": int(self.horizon),
            "feedback": bool(self.feedback),
            "activation": self.activation,
            "withholds": True,  # flagged readings from gaps; if not, only wild ones
        }
        self._profiles_ = fit_by_series(self._learn, readings)
        pooled = Profile(**self._profiles_[None])
        self.ranges_ = np.column_stack([pooled.low, pooled.high])
        is_target = np.isin(pooled.scaling.column_of_channel, self._targets)
        self._model_["targets"] = np.flatnonzero(is_target)

        extras, training = self._extras(table), []
        for name, rows in series.items():
            kept, profile = is_kept[rows], Profile(**self._profiles_[name])
            training.append(Series(readings[name][kept], extras[rows][kept], profile))
        seed = draw_seed(self.random_state)
        rng = np.random.default_rng(seed)
        self._train(training, seed, rng)
        self._calibrate(training, rng)
        self._evaluate(table, ~is_kept)

    def _calibrate(self, training: list[Series], rng: np.random.Generator) -> None:
        # Alarms bear on fills, so they too are calibrated on the training rows.
        self.tolerance_ = np.full(len(self.targets_), FIRST_TOLERANCE)
        walked = Walk(*np.hstack([self._walk(part) for part in training]))
        residuals = walked.residuals.T[self._targets]
        self.tolerance_ = np.array(
            [find_tolerance(r, self.false_alarm_rate) for r in residuals]
        )
        self._dead_zones_ = find_dead_zones(training, walked)
        truth, holed = zip(
            *practice(training, rng, _CALIBRATION_INTENSITY), strict=True
        )
        walked = Walk(*np.hstack([self._walk(part) for part in holed]))
        self._gap_weights_ = find_gap_weights(list(truth), walked)

    def _fill(self, table: Table) -> Floats:
        readings = table.readings[:, self._targets]
        return self._forecast(table)[0] if np.isnan(readings).any() else readings

    def predict(self, X: Any) -> Any:
        """Return the forecast that was made for each row, ``horizon`` rows before it.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_rows, n_columns)
            A table with the columns seen in ``fit``.

        Returns
        -------
        DataFrame or ndarray
            The same kind of table, with forecasts in the target columns. The first
            rows have nothing before them, and get the means seen in ``fit``.
        """
        table = self._read(X)
        return table.write(self.targets_, self._clip(self._forecast(table)[0]))

    def validate(self, X: Any) -> Any:
        """Flag readings that lie too far from their forecasts.

        After a jump such as a column hardly ever makes, the whole run is flagged: until
        the readings jump back, or have lasted long enough to be the new level.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_rows, n_columns)
            A table with the columns seen in ``fit``.

        Returns
        -------
        DataFrame or ndarray of bool, of shape (n_rows, n_columns)
            True at suspect readings: about ``false_alarm_rate`` of sound ones.
        """
        table = self._read(X)
        residuals = self._forecast(table)[1]
        return table.write_marks(self.targets_, residuals > self.tolerance_, False)

    @property
    def _filled_columns(self) -> list[Hashable]:
        return self.targets_

    @property
    def _targets(self) -> list[int]:
        return [self.columns_.index(label) for label in self.targets_]

    def _choose_targets(self) -> list[Hashable]:
        if self.target is None:
            return list(self.columns_)
        single = isinstance(self.target, str | Integral)
        chosen = [self.target] if single else list(self.target)
        check_labels("target", chosen or [None], self.columns_)
        return [label for label in self.columns_ if label in chosen]

    def _extras(self, table: Table) -> Channels:
        flags = table.frame[self.indicator_columns_].to_numpy(float, na_value=0)
        flags = np.nan_to_num(table.grid.spread(flags))
        return np.hstack([table.waves[:, :4], flags], dtype=np.float32)

    def _learn(self, readings: Floats) -> Statistics:
        return learn_profile(readings, self._periods, self._model_["horizon"])

    def _train(
        self, training: list[Series], seed: int, rng: np.random.Generator
    ) -> None:
        _, extras, profile = training[0]
        n_channels = len(profile.scaling.column_of_channel)
        n_inputs = _network.INPUTS_PER_CHANNEL * n_channels + extras.shape[1]
        check_memory(
            40.0 * self.batch_size * self.lookback * (n_inputs + 4 * self.units)
            + 100.0 * self.units**2,
            "Training",
            "Lower lookback, batch_size or units.",
        )
        network = Network(
            _network.build,
            lookback=int(self.lookback),
            n_inputs=n_inputs,
            n_outputs=len(self._model_["targets"]),
            units=int(self.units),
            activation=self.activation,
            dropout=float(self.dropout),
        )
        n_rows = sum(len(part.readings) for part in training)
        steps = choose_steps(n_rows) if self.steps == "auto" else int(self.steps)
        self.weights_, self.loss_curve_ = train(
            network,
            batches(training, self._model_, self.batch_size, rng),
            steps=steps,
            loss=_network.loss,
            optimizer=Optimizer(
                self.learning_rate, "Nadam", weight_decay=0.5, decay_steps=steps
            ),
            seed=seed,
            verbose=self.verbose,
            description=type(self).__name__,
        )
        self.weights_[-2:] = [_network.OUTPUT_GAIN * w for w in self.weights_[-2:]]

    def _forecast(self, table: Table) -> tuple[Floats, Floats]:
        """Return the targets' forecasts, and their standardised residuals."""
        extras = self._extras(table)
        results = np.empty((len(Walk._fields), *table.readings.shape))
        ids = self._profiles_.keys() - {None}
        for name, rows in zip(table.grid.ids, table.grid.series, strict=True):
            if name is None:  # X.loc[id] drops the id
                name = self._ids_.get(_checksum(table, rows))
            readings = table.readings[rows]
            if name in ids or not ids:
                profile = Profile(**self._profiles_[name if ids else None])
                results[:, rows] = self._walk(Series(readings, extras[rows], profile))
            else:
                results[:, rows] = self._walk_new_series(readings, extras[rows])
        walked, targets = Walk(*results), self._targets
        forecasts = settle(walked, self._dead_zones_, self._gap_weights_, self._periods)
        return self._wrap_angles(forecasts)[:, targets], walked.residuals[:, targets]

    def _walk(self, series: Series) -> Walk:
        # Columns that are not forecast are only watched for runs of wild readings.
        tolerance = np.full(len(self.columns_), np.finfo(float).max)
        tolerance[self._targets] = self.tolerance_
        return walk(series, self.weights_, self._model_, tolerance)

    def _walk_new_series(self, readings: Floats, extras: Channels) -> Floats:
        """Scale a series by its own past, afresh whenever that has doubled."""
        results, start = np.empty((len(Walk._fields), *readings.shape)), 0
        while start < len(readings):
            stop = 2 * start + 1
            in_run = np.isinf(Walk(*results).residuals[:start])
            past = np.where(in_run, np.nan, readings[:start])
            fitted = for_series(self._profiles_, None, self._learn, past)
            # What other series showed neither bounds nor judges this one.
            unseen = np.isnan(past).all(axis=0)
            blank = {k: np.where(unseen, v, fitted[k]) for k, v in UNKNOWN.items()}
            profile = Profile(**fitted | blank)
            walked = self._walk(Series(readings[:stop], extras[:stop], profile))
            results[:, start:stop], start = np.array(walked)[:, start:], stop
        return results

    def _evaluate(self, table: Table, held_out: Flags) -> None:
        targets = self._targets
        readings, periods = table.readings[:, targets], self._periods[targets]
        last = [carried(readings[rows], self.horizon) for rows in table.grid.series]
        errors = difference(readings, self._forecast(table)[0], periods)
        carry_errors = difference(readings, np.vstack(last), periods)
        compared = held_out[:, None] & ~np.isnan(carry_errors)
        unit = self._profiles_[None]["unit"][targets]  # keeps squares within floats
        scores = {}
        for prefix, values in [("", errors), ("carry_", carry_errors)]:
            frame = pd.DataFrame(values / unit).where(compared)
            scores[f"{prefix}mae"] = frame.abs().mean() * unit
            scores[f"{prefix}rmse"] = np.sqrt((frame**2).mean()) * unit
        self.evaluation_ = pd.DataFrame(scores).set_axis(pd.Index(self.targets_))


def _checksum(table: Table, rows: slice) -> int:
    return zlib.crc32(np.nan_to_num(table.readings[rows]).tobytes())
