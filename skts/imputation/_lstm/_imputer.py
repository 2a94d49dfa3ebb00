"""Correcting the linear fill with a bidirectional network."""

from collections.abc import Hashable, Mapping, Sequence
from numbers import Real
from typing import Any, ClassVar

import numpy as np

from skts._neural import Network, Optimizer, train
from skts._utils.estimators import COUNT, TRAINING_CONSTRAINTS, Interval, StrOptions
from skts._utils.memory import check_memory
from skts.imputation._autoregressive._draft import Draft
from skts.imputation._autoregressive._imputer import AutoregressiveImputer
from skts.imputation._autoregressive._practice import Piece
from skts.imputation._autoregressive._regression import Regression
from skts.imputation._autoregressive._smoother import Smoother
from skts.imputation._autoregressive._stacking import Stack
from skts.imputation._imputer import Table
from skts.imputation._lstm import _network, _training
from skts.imputation._scaling import Channels

_WEIGHT_DECAY = 0.2
_STEPS_PER_LOSS = 100
# Beside a long training, more practice for the linear stage costs little.
_STEPS_PER_EFFORT, _MOST_EFFORT = 125, 8


class LSTMImputer(AutoregressiveImputer):
    """Fill gaps from both sides and from every other column.

    :class:`AutoregressiveImputer` gives a linear fill, and a bidirectional LSTM
    corrects it. The network learns by hiding readings of the table itself, so no
    complete table is needed. Readings come back unchanged, and fills stay within
    the range of the readings.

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
    window : int, default=48
        The rows that the network sees at once, rounded up to a multiple of 4.
    units : int, default=64
        The size of the LSTM in each direction.
    dropout : float, default=0.1
        The share of the LSTM's outputs dropped in training.
    steps : int or "auto", default="auto"
        The number of batches to train on. ``"auto"`` grows with the table, from
        30 to 3,000.
    batch_size : int, default=32
        The number of windows in a batch.
    learning_rate : float, default=0.004
        The peak rate of the Muon optimizer, which then falls along a cosine.
    random_state : int, RandomState instance or None, default=None
        Seeds the weights and the gaps hidden in training.
    verbose : bool, default=False
        Whether to show a progress bar.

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
    spacing_ : float or None
        The usual time between rows, in seconds if the times are dates.
    origin_ : Timestamp or None
        The first date, from which the calendar is counted.
    cycles_ : ndarray
        The periods of the calendar's cycles in seconds, or 0 where unused.
    time_column_, id_column_ : label, list or None
        The columns that were recognised.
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
    AutoregressiveImputer : The linear stage alone, which is far quicker.
    ForecastImputer : Uses earlier rows only, and so suits live data.

    Examples
    --------
    >>> from skts.datasets import make_station
    >>> from skts.imputation import LSTMImputer, hide_gaps
    >>> table, hidden = hide_gaps(make_station(300, random_state=0), random_state=0)
    >>> imputer = LSTMImputer(steps=20, units=8, random_state=0).fit(table)
    >>> int(imputer.transform(table).isna().sum().sum())
    0
    >>> imputer.circular_
    {'wind_dir': 360.0}
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **AutoregressiveImputer._parameter_constraints,
        **TRAINING_CONSTRAINTS,
        "window": [COUNT],
        "units": [COUNT],
        "dropout": [Interval(Real, 0, 1, closed="left")],
        "steps": [COUNT, StrOptions({"auto"})],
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
        window: int = 48,
        units: int = 64,
        dropout: float = 0.1,
        steps: int | str = "auto",
        batch_size: int = 32,
        learning_rate: float = 0.004,
        random_state: int | np.random.RandomState | None = None,
        verbose: bool = False,
    ) -> None:
        self.columns = columns
        self.time_column = time_column
        self.id_column = id_column
        self.circular = circular
        self.max_gap = max_gap
        self.bounds = bounds
        self.window = window
        self.units = units
        self.dropout = dropout
        self.steps = steps
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.random_state = random_state
        self.verbose = verbose

    def _fit(self, table: Table) -> None:
        self._size_network(len(self.columns_) + int(np.count_nonzero(self._periods)))
        super()._fit(table)

    def _count_steps(self, pieces: list[Piece]) -> int:
        return _enough_steps(pieces) if self.steps == "auto" else int(self.steps)

    def _effort(self, pieces: list[Piece]) -> int:
        return int(
            np.clip(self._count_steps(pieces) // _STEPS_PER_EFFORT, 1, _MOST_EFFORT)
        )

    def _fit_network(
        self,
        pieces: list[Piece],
        smoother: Smoother,
        rng: np.random.Generator,
    ) -> None:
        steps = self._count_steps(pieces)
        shape = (self.batch_size, int(self._architecture_["window"]))
        regression, stack = Regression(**self._regression_), Stack(**self._stack_)
        # Tracing a loop over steps takes longer than it saves in a short training.
        is_short = steps <= _STEPS_PER_LOSS
        self._weights_, losses = train(
            self._network,
            _training.batches(pieces, smoother, regression, stack, shape, rng),
            steps=steps,
            loss=_network.loss,
            optimizer=Optimizer(
                self.learning_rate,
                "Muon",
                weight_decay=_WEIGHT_DECAY,
                decay_steps=steps,
                warmup_steps=steps // 20,
            ),
            seed=int(rng.integers(2**31)),
            verbose=self.verbose,
            description=type(self).__name__,
            report_every=1 if is_short else _STEPS_PER_LOSS,
        )
        self.loss_curve_ = losses.mean(keepdims=True) if is_short else losses

    def _terms(self, draft: Draft) -> tuple[Channels, Channels]:
        terms, widths = super()._terms(draft)
        features = _network.describe_cells(draft, terms.sum(axis=0), widths)
        outputs = _network.run(self._network, self._weights_, features)
        outputs = np.moveaxis(outputs, -1, 0)
        return np.concatenate([terms, outputs[:1]]), widths * outputs[1:]

    @property
    def _network(self) -> Network:
        return Network(_network.build, **self._architecture_)

    def _size_network(self, n_channels: int) -> None:
        window = int(self.window + -self.window % _network.ROWS_PER_STEP)
        rows = max(self.batch_size, 64) * window
        check_memory(
            4.0 * rows * (200 * n_channels + 60 * self.units)
            + 400.0 * (n_channels**2 + self.units**2),
            f"Training on {n_channels:,} channels",
            "Use fewer columns, or a smaller window, batch_size or units.",
        )
        self._architecture_ = {
            "window": window,
            "n_channels": n_channels,
            "units": int(self.units),
            "dropout": float(self.dropout),
        }


def _enough_steps(pieces: list[Piece]) -> int:
    """Return about a step for every five rows, from few sizes that share a trace."""
    n_rows = sum((~np.isnan(piece.values).all(axis=1)).sum() for piece in pieces)
    return max([30] + [n for n in (100, 250, 500, 1000, 2000, 3000) if 5 * n <= n_rows])
