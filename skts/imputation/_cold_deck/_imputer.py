"""Filling a gap with the readings of the most similar stretch."""

import functools
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import asdict
from typing import Any, ClassVar

import numpy as np

from skts._utils.estimators import COUNT
from skts._utils.types import Floats
from skts.imputation._cold_deck._donors import Deck, weigh_channels
from skts.imputation._cold_deck._overlap import blank_hidden
from skts.imputation._gaps import SCORING
from skts.imputation._imputer import Table, TableImputer
from skts.imputation._limits import find_wild
from skts.imputation._scaling import (
    Channels,
    Scaling,
    Statistics,
    fit_by_series,
    for_series,
)

# With fewer readings of its own, a series has too little choice of donors.
_FEWEST_OWN_READINGS = 100
_FADING = 0.3  # what a row of context counts for, beside the next nearer the gap


class ColdDeckImputer(TableImputer):
    """Fill each gap by copying the most similar stretch of the fitted table.

    Stretches are compared on the rows around the gap, on the most closely related
    columns during it, and on the calendar. Every fill is a real reading, and never
    a wild one. A gap of more than 48 rows is filled in parts.

    Each stacked series copies from itself. One that is new or short copies from
    all of them, and gets those of its own readings that lie at the same level.

    Read more in the :ref:`guide <imputation>`.

    Parameters
    ----------
    context : int, default=3
        The rows compared on each side of a gap.
    max_donors : int, default=2000
        The most stretches to compare with each gap: those that are nearest to it
        in the reading at its edge.
    columns : list, optional
        The columns to use and fill. By default, all that hold readings.
    time_column, id_column : label, list of labels, "auto" or None, default="auto"
        The columns or index levels that give each row's time and series. See
        :ref:`input`.
    circular : "auto", dict or None, default="auto"
        The columns that are angles, as in :class:`LSTMImputer`.
    max_gap : int, str or timedelta, optional
        A longer gap stays missing, whole: a number of rows, or a duration such as
        ``"6h"``.
    bounds : (low, high) or dict, optional
        Limits for fills. A dict gives them by column, and either end may
        be None.

    Attributes
    ----------
    deck_ : ndarray of shape (n_steps, len(columns_))
        The fitted readings, less wild ones, with empty rows around each series.
    time_column_, id_column_ : label, list or None
        The columns that were recognised.
    columns_, empty_columns_, circular_, ranges_, spacing_, origin_, cycles_
        As in :class:`LSTMImputer`.
    input_columns_ : list
        The labels of all columns seen in ``fit``.
    n_features_in_ : int
        The number of columns seen in ``fit``.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if all are strings.

    Examples
    --------
    >>> import numpy as np
    >>> from skts.imputation import ColdDeckImputer
    >>> X = np.array([[1, 7, 2, 5, 5, 1, np.nan, 2]]).T
    >>> ColdDeckImputer(context=1).fit_transform(X).ravel()
    array([1., 7., 2., 5., 5., 1., 7., 2.])
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **TableImputer._parameter_constraints,
        "context": [COUNT],
        "max_donors": [COUNT],
    }

    def __init__(
        self,
        *,
        context: int = 3,
        max_donors: int = 2000,
        columns: Sequence[Hashable] | None = None,
        time_column: Any = "auto",
        id_column: Any = "auto",
        circular: str | Mapping[Hashable, float] | None = "auto",
        max_gap: Any = None,
        bounds: Any = None,
    ) -> None:
        self.context = context
        self.max_donors = max_donors
        self.columns = columns
        self.time_column = time_column
        self.id_column = id_column
        self.circular = circular
        self.max_gap = max_gap
        self.bounds = bounds

    def _fit(self, table: Table) -> None:
        series = {
            name: _without_wild(table.readings[rows])
            for name, rows in zip(table.grid.ids, table.grid.series, strict=True)
        }
        self._scalings_ = fit_by_series(self._learn, series)
        edges = [rows.start for rows in table.grid.series] + [table.grid.n_steps]
        places = np.repeat(edges, self.context)
        self.deck_ = np.insert(np.vstack(list(series.values())), places, np.nan, axis=0)
        self._deck_waves_ = np.insert(self._calendar(table), places, 0, axis=0)
        self._is_donor_ = np.count_nonzero(~np.isnan(self.deck_), axis=1) > 0
        starts = edges + self.context * np.arange(len(edges))
        self._places_ = dict(zip(series, map(slice, starts, starts[1:]), strict=False))
        self._fading_ = _FADING ** np.arange(self.context)
        self._channel_weights_ = weigh_channels(
            self._encode(self.deck_, list(series))[1],
            Scaling(**self._scalings_[None]).column_of_channel,
        )

    def _fill(self, table: Table) -> Floats:
        fills, calendar = table.readings.copy(), self._calendar(table)
        deck = self._blind_deck(table) if SCORING.get() else self.deck_
        pool = functools.cache(lambda: self._sort(deck, list(self._places_)))
        for name, rows in zip(table.grid.ids, table.grid.series, strict=True):
            if not (missing := np.isnan(fills[rows])).any():
                continue
            readings = _without_wild(fills[rows])
            scaling = Scaling(
                **for_series(self._scalings_, name, self._learn, readings)
            )
            own = deck[self._places_.get(name, slice(0))]
            borrows = (~np.isnan(own)).sum(axis=0).min() < _FEWEST_OWN_READINGS
            donors = pool() if borrows else self._sort(deck, [name])
            seen = np.hstack([scaling.encode(readings), calendar[rows]])
            sources = donors.find_sources(
                missing,
                seen,
                self._channel_weights_,
                self._fading_,
                int(self.max_donors),
            )
            fills[rows] = np.take_along_axis(donors.readings, sources, axis=0)
            if borrows and None not in self._places_:
                scores = donors.channels[sources, np.arange(len(self.columns_))]
                _bring_to_level(
                    fills[rows], scores, np.vstack([own, readings]), scaling
                )
        return fills

    def _learn(self, readings: Floats) -> Statistics:
        return asdict(Scaling.standard(readings, self._periods))

    def _calendar(self, table: Table) -> Channels:
        return table.waves[:, np.repeat(self.cycles_ > 0, 2)]

    def _encode(self, deck: Floats, names: list[Hashable]) -> tuple[Floats, Channels]:
        """Return the readings and channels of these series, each at its own scale."""
        readings, channels = [], []
        for name in names:
            rows, scaling = self._places_[name], Scaling(**self._scalings_[name])
            readings.append(deck[rows])
            channels.append(
                np.hstack([scaling.encode(deck[rows]), self._deck_waves_[rows]])
            )
        return np.vstack(readings), np.vstack(channels)

    def _sort(self, deck: Floats, names: list[Hashable]) -> Deck:
        is_donor = np.concat([self._is_donor_[self._places_[name]] for name in names])
        return Deck(*self._encode(deck, names), is_donor, len(self._fading_))

    def _blind_deck(self, table: Table) -> Floats:
        """Return the deck without the readings that a scorer hid in this table."""
        deck = self.deck_.copy()
        for name, rows in zip(table.grid.ids, table.grid.series, strict=True):
            place = self._places_.get(name, slice(None))
            unit = self._scalings_.get(name, self._scalings_[None])["unit"]
            blank_hidden(deck[place], table.readings[rows], unit)
        return deck


def _without_wild(readings: Floats) -> Floats:
    return np.where(find_wild(readings), np.nan, readings)


def _bring_to_level(
    fills: Floats, scores: Channels, own: Floats, scaling: Scaling
) -> None:
    """Replace other series' readings by the ``own`` ones of the nearest scores."""
    levels = scaling.from_scores(scores.astype(float))
    for j in np.flatnonzero((scaling.period == 0) & ~np.isnan(own).all(axis=0)):
        known = np.unique(own[~np.isnan(own[:, j]), j])
        fills[:, j] = known[np.searchsorted((known[1:] + known[:-1]) / 2, levels[:, j])]
