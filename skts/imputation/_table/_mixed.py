"""The signs that a station table holds several series: its clock and its levels."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from skts._input.mixing import (
    FEWEST_SIGNS,
    NEARER,
    ROWS_PER_SERIES,
    Split,
    distances,
    repeats,
)
from skts._utils.types import Floats, Integers
from skts.imputation._table._calendar import DAY, HOUR

_SAMPLE = 150  # rows
_MOST = 0.75
_HICCUPS, _REPEATS_LEFT = 0.01, 0.1  # of the rows, and then of those repeats
_MULTIPLIED = 1.8  # distinct times, by a second series; by a chance label, 1.5
_TAKING_TURNS = 0.4  # the share of rows at which the label switches
_EXPLAINED = 0.1  # the share of a column's roughness that levels must account for
_WEEK = 7  # days: the shortest cycle of a calendar that has more than a few names
_LEAP = 10  # usual steps, from the last row of one station to the first of the next
_FEWEST_LEVELS = 24  # with fewer, rows may be the states of a switch
_LAGS = np.arange(2, 13)[:, None]  # rows after which a series has its turn again
_MUCH_NEARER = 20  # noise seldom comes back to a twentieth of its step
_ALTERNATING = 0.7  # the share of rows; a flickering last digit gives a third


@dataclass(frozen=True)
class SortedRows:
    """Rows in the order of their series, as far as known, and then of their times."""

    readings: Mapping[Hashable, Floats]
    order: Integers
    time: Floats
    series: Integers
    has_times: bool

    def could_be_ids(self, label: Hashable) -> bool:
        """Tell quickly whether a column of numbers is complete, and repeats itself."""
        values = self.readings[label]
        sample = values[self.order[:: len(self.order) // 100 + 1]]
        is_few = ROWS_PER_SERIES * len(set(sample.tolist())) <= len(sample)
        is_coarse = is_few or (sample == sample.round()).all()
        return bool(is_coarse) and not np.isnan(values[self.order]).any()

    def split(self, codes: Integers) -> Split:
        """Try a label for each row of the table."""
        return Split(codes[self.order], self.time, self.series)

    def are_split_by(self, split: Split, label: Hashable, is_text: bool) -> bool:
        """Tell whether a column names several series. Text needs less evidence."""
        if not split.switches.any() or (is_text and self._are_parts(split)):
            return False
        if self._settles_repeats(split, is_text):
            return True
        if split.switches.sum() < split.n_labels:  # one label after another
            return self._leap_between(split, label)
        return self._take_turns(split, label, is_text)

    def are_mixed(self) -> bool:
        """Tell whether the rows are several series, though no column says so."""
        return self._alternate() or self._are_logged_twice() or self._are_two_files()

    def _are_parts(self, split: Split) -> bool:
        """Tell whether rows hold other columns after each switch, and so one record."""
        rows = np.flatnonzero(split.switches)[:_SAMPLE]
        pairs = self.order[np.array([rows, rows + 1])]
        known = ~np.isnan([values[pairs] for values in self.readings.values()])
        is_complete = known.any(axis=0).all(axis=0).mean() >= _MOST
        return bool(is_complete and not known.all(axis=1).any())

    def _settles_repeats(self, split: Split, is_text: bool) -> bool:
        """Tell whether the labels tell apart the rows that share a time."""
        is_repeat, n_rows = repeats(self.time, self.series), len(self.order)
        if (n_repeats := is_repeat.sum()) <= max(_HICCUPS * n_rows, 2):
            return False
        most_at_once = np.diff(np.flatnonzero(np.r_[True, ~is_repeat, True])).max()
        if not is_text and split.n_labels > 2 * most_at_once:
            return False  # any fine reading tells rows apart
        left = split.count_repeats()
        # It may take a second column, as with stations and their quantities.
        is_first_of_two = n_rows - left > _MULTIPLIED * (n_rows - n_repeats)
        return bool(left < _REPEATS_LEFT * n_repeats or is_first_of_two)

    def _leap_between(self, split: Split, label: Hashable) -> bool:
        """Tell whether readings leap where one label ends and the next begins."""
        values = self._scaled(label)
        known = ~np.isnan(values).all(axis=1)
        steps = distances(values[known][1:], values[known][:-1])
        counted = (np.diff(self.series[known]) == 0) & ~np.isnan(steps)
        crosses = np.diff(split.codes[known]) != 0
        steps, leaps = steps[counted & ~crosses], steps[counted & crosses]
        return len(steps) * len(leaps) > 0 and bool(
            np.median(leaps) > max(_LEAP * steps.mean(), steps.max())
        )

    def _take_turns(self, split: Split, label: Hashable, is_text: bool) -> bool:
        """Tell whether the labels are series whose rows lie between each other's."""
        rows, previous = split.successions
        if not len(rows):
            return False
        lag = np.median(rows - previous)
        if not is_text and split.n_labels > ROWS_PER_SERIES * lag:
            return False  # a coarse reading has more values than take turns at a time

        own = self.time[rows] - self.time[previous]  # each label's own intervals
        usual = pd.Series(own).groupby(split.groups[rows]).transform("median")
        intervals = np.diff(self.time)[split.switches]
        interval, period = np.median(intervals), usual.min()
        is_often = split.switches.mean() >= _TAKING_TURNS
        if not is_often and interval >= _MOST * period:
            return False  # a status marks a few rows, on the table's own steps

        is_regular = np.mean(np.abs(own - usual) < usual / 2) >= _MOST
        # Labels that divide their period evenly may be its hours or its quarters.
        is_even = abs(split.n_labels * interval - period) < period / 4
        are_loggers = is_regular and self.has_times and usual.max() < DAY
        if are_loggers and (is_text or not is_even):
            return True
        if is_regular and not are_loggers and is_even and split.n_labels >= _WEEK:
            return False  # weekdays or months

        values = self._scaled(label)
        # Rows on no common steps are not one logger's.
        is_scattered = is_often and len(np.unique(intervals)) > _FEWEST_LEVELS
        if (are_loggers or is_scattered) and _differ_in_level(values, split):
            return True
        is_few = split.n_labels <= len(values) / ROWS_PER_SERIES
        return bool((is_text or is_regular) and is_few and split.takes_turns(values))

    def _alternate(self) -> bool:
        """Tell whether the readings go to and fro, between levels or courses."""
        time, series = self.time[:_SAMPLE], self.series[:_SAMPLE]
        # Rows a quarter of a day apart, or more, may alternate with the calendar.
        if len(time) < _FEWEST_LEVELS or np.median(np.diff(time)) >= DAY / 4:
            return False
        values, rows = self._scaled(None, _SAMPLE), np.arange(1, len(time))
        steps, earlier = distances(values[1:], values[:-1]), np.maximum(rows - _LAGS, 0)
        apart = distances(values[1:], values[earlier])
        apart[series[earlier] != series[rows]] = np.inf
        returns = (apart < steps / _MUCH_NEARER).any(axis=0)
        # Two or three in strict rotation are each nearer to their own last row.
        rotates = (apart[:2] < steps).sum(axis=1).max() > max(
            NEARER * len(time), 2 * _FEWEST_LEVELS
        )
        if not rotates and returns.sum() <= _ALTERNATING * len(time):
            return False
        return len(np.unique(np.nansum(values, axis=1).round(9))) > _FEWEST_LEVELS

    def _are_logged_twice(self) -> bool:
        """Tell whether time after time has two rows, as no clock's hiccup has."""
        ties = np.flatnonzero(repeats(self.time, self.series))
        if len(ties) < FEWEST_SIGNS:
            return False
        runs = np.split(ties, np.flatnonzero(np.diff(ties) > 2) + 1)
        return any(self._lasts(run) for run in runs if len(run) >= FEWEST_SIGNS)

    def _are_two_files(self) -> bool:
        """Tell whether the rows lie in a few blocks, of loggers that ran together."""
        steps = np.diff(self.order)[np.diff(self.series) == 0]
        if min(np.sum(steps < 0), np.sum(steps > 0)) < FEWEST_SIGNS:
            return False
        as_listed = np.argsort(self.order)
        ticks = np.sign(np.diff(self.time[as_listed]))
        restarts = ticks == (-1 if ticks.sum() > 0 else 1)
        if not 0 < restarts.sum() < len(ticks) / _FEWEST_LEVELS:
            return False
        files = np.empty_like(as_listed)
        files[as_listed] = np.append(0, np.cumsum(restarts))
        split = Split(files, self.time, self.series)
        if not self._lasts(np.flatnonzero(split.switches)):
            return False
        return self._settles_repeats(split, True) or self._take_turns(split, None, True)

    def _lasts(self, rows: Integers) -> bool:
        """Tell whether signs go on for longer than a change of clocks explains."""
        return len(np.unique(self.time[rows] // HOUR)) >= FEWEST_SIGNS

    def _scaled(self, left_out: Hashable, n_rows: int | None = None) -> Floats:
        """Return the other readings that vary, each in units of its range."""
        order = self.order[:n_rows]
        columns = [v[order] for label, v in self.readings.items() if label != left_out]
        # Halved, so that the range is a float too.
        values = np.reshape(columns, (-1, len(order))) / 2
        spans = np.fmax.reduce(values, axis=1) - np.fmin.reduce(values, axis=1)
        varies = (spans > 0) & (spans < np.inf)
        return values[varies].T / spans[varies]


def _differ_in_level(values: Floats, split: Split) -> bool:
    """Tell whether a label's rows keep lying above, or below, those around them."""
    bumps = pd.DataFrame(np.sign(np.diff(values, 2, axis=0)))
    means = bumps.groupby(split.codes[1:-1]).transform("mean").where(bumps.notna())
    # Chance explains about one row's worth for each label; ten leave a margin.
    chance = 10 * (split.n_labels - 1) / bumps.count()
    return bool((means.var() / bumps.var() > _EXPLAINED + chance).any())
