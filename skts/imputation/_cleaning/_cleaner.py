"""From what a station exports to numbers and NaN."""

import re
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from skts._input.frames import with_columns
from skts._input.lazy import is_dask_frame
from skts._utils.estimators import Interval, StrOptions, fit_method
from skts._utils.types import Floats
from skts.imputation._base import TableTransformer
from skts.imputation._cleaning._export import (
    Tally,
    check_markers,
    read_export,
    remove_markers,
    tally,
)
from skts.imputation._cleaning._markers import may_hold_markers
from skts.imputation._cleaning._profiles import Profile, describe, for_strangers
from skts.imputation._cleaning._rules import Cells, Rules
from skts.imputation._cleaning._stuck import find_stuck
from skts.imputation._table import _cells
from skts.imputation._table._columns import (
    check_labels,
    names_a_direction,
    read_ranges,
)
from skts.imputation._table._reading import (
    TABLE_CONSTRAINTS,
    float_type,
    write_cells,
    write_readings,
)
from skts.imputation._table._rows import Rows, read_rows

_FLAGS = np.array(["valid", "missing", "censored", "outlier", "stuck"], dtype=object)
_VALID, _MISSING, _CENSORED, _OUTLIER, _STUCK = range(5)
_INDICATED = [_MISSING, _CENSORED, _OUTLIER]
_FLAG_OF_KIND = np.full(_cells.UNREADABLE, _VALID, dtype=np.int8)
_FLAG_OF_KIND[[_cells.BLANK, _cells.STATUS]] = _MISSING
_FLAG_OF_KIND[[_cells.BELOW, _cells.ABOVE]] = _CENSORED
_MARKS = [Real, str, re.Pattern, "array-like", Mapping, set, None]


class ReadingCleaner(TableTransformer):
    """Turn a station's export into numbers and NaN.

    Status words (``NoData``, ``Calib``, ...), infinities and markers (9999, -200,
    ...) become NaN. Censored readings (``<0.5``, ``ND``, ``>500``) become their
    limit, and compass points become degrees. Any other text among readings is an
    error. With the defaults no genuine reading changes. Times, ids, flag codes and
    text such as a station's name pass through.

    Read more in the :ref:`guide <imputation>`.

    Parameters
    ----------
    missing_values : number, str, compiled pattern, list or dict, optional
        Further marks of a missing reading. A pattern is searched for in text, so
        ``re.compile("[#*]$")`` rejects ``24.94#``. A dict gives them by column.
    markers : "auto" or None, default="auto"
        Whether to find markers from the data: values that lie far outside the
        rest of their series, with nothing in between, and that have a marker's
        form or repeat exactly; and directions beyond 360 degrees. ``fit`` refuses
        a value that may as well be a state, which a column keeps returning to.
    replace : dict, optional
        The number that some text stands for, such as ``{"NR": 0}`` for no rain,
        or such a dict for each column.
    status : dict or tuple, optional
        For a column of readings, the column that judges it and the verdicts that
        are valid: ``{"dust": ("check", ["Good"])}``, or the same as a triple.
        Other readings become missing. List None to accept a blank verdict.
    stuck : {"keep", "missing"}, default="keep"
        What becomes of a run of one value that is far longer than its column's
        other runs. :meth:`flags` says ``"stuck"`` either way.
    censored_values : number, str, compiled pattern, list or dict, optional
        Further marks of a reading below the detection limit, such as the
        constant that an instrument reports for it. A dict gives them by column.
    censored : {"limit", "half", "missing"}, default="limit"
        What a reading below the limit becomes. Where the cell states no limit,
        it is the smallest positive reading of its column and series in ``fit``.
    valid_range : (low, high) or dict, optional
        Readings outside it are outliers. A dict gives ranges by column, and
        either end may be None.
    outliers : {"missing", "winsorize"}, default="missing"
        Whether an outlier becomes NaN or the nearest value in the range.
    outlier_factor : float, optional
        Also treat readings above this multiple of their column's mean as
        outliers. This removes real pollution episodes.
    zero_is_censored : bool, default=False
        Treat zero as below the limit. This rewrites dry hours and north winds.
    decimal : {".", ","}, default="."
        The decimal mark of numbers that arrive as text.
    add_indicator : bool, default=False
        Append three Boolean columns for each column of readings:
        ``<name>_missing``, ``<name>_censored`` and ``<name>_outlier``. A stuck
        reading that is removed counts as missing.
    columns : list, optional
        The columns to clean. By default, all that hold readings.
    time_column, id_column : label, list of labels, "auto" or None, default="auto"
        The columns or index levels that give each row's time and series. See
        :ref:`input`.

    Attributes
    ----------
    columns_ : list
        The columns that hold readings.
    time_column_, id_column_ : label, list or None
        The columns that were recognised.
    markers_ : dict
        The markers found in each column that has any. ``transform`` also catches
        those that it meets first.
    compass_columns_ : list
        Those in which compass points are read as degrees.
    detection_limits_ : ndarray of shape (len(columns_),)
        The smallest positive reading of each, or NaN.
    valid_ranges_ : ndarray of shape (len(columns_), 2)
        The lowest and highest valid value of each.
    input_columns_ : list
        The labels of all columns seen in ``fit``.
    n_features_in_ : int
        The number of columns seen in ``fit``.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if all are strings.

    Examples
    --------
    >>> import pandas as pd
    >>> from skts.imputation import ReadingCleaner
    >>> raw = pd.DataFrame({"SO2": ["4.5", "Calib", "<1"], "wd": ["N", "SW", "-"]})
    >>> cleaner = ReadingCleaner().fit(raw)
    >>> cleaner.transform(raw)
       SO2     wd
    0  4.5    0.0
    1  NaN  225.0
    2  1.0    NaN
    >>> cleaner.flags(raw)["SO2"].tolist()
    ['valid', 'missing', 'censored']
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "missing_values": _MARKS,
        "markers": [StrOptions({"auto"}), None],
        "replace": [Mapping, None],
        "status": [Mapping, tuple, list, None],
        "stuck": [StrOptions({"keep", "missing"})],
        "censored_values": _MARKS,
        "censored": [StrOptions({"limit", "half", "missing"})],
        "valid_range": [tuple, list, Mapping, None],
        "outliers": [StrOptions({"missing", "winsorize"})],
        "outlier_factor": [Interval(Real, 0, None, closed="neither"), None],
        "zero_is_censored": ["boolean"],
        "decimal": [StrOptions({".", ","})],
        "add_indicator": ["boolean"],
        **TABLE_CONSTRAINTS,
    }

    def __init__(
        self,
        *,
        missing_values: Any = None,
        markers: str | None = "auto",
        replace: Mapping[Hashable, Any] | None = None,
        status: Any = None,
        stuck: str = "keep",
        censored_values: Any = None,
        censored: str = "limit",
        valid_range: Any = None,
        outliers: str = "missing",
        outlier_factor: float | None = None,
        zero_is_censored: bool = False,
        decimal: str = ".",
        add_indicator: bool = False,
        columns: Sequence[Hashable] | None = None,
        time_column: Any = "auto",
        id_column: Any = "auto",
    ) -> None:
        self.missing_values = missing_values
        self.markers = markers
        self.replace = replace
        self.status = status
        self.stuck = stuck
        self.censored_values = censored_values
        self.censored = censored
        self.valid_range = valid_range
        self.outliers = outliers
        self.outlier_factor = outlier_factor
        self.zero_is_censored = zero_is_censored
        self.decimal = decimal
        self.add_indicator = add_indicator
        self.columns = columns
        self.time_column = time_column
        self.id_column = id_column

    @fit_method
    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the columns of readings, and learn their markers and limits.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_rows, n_columns)
            The export.
        y : None
            Ignored.

        Returns
        -------
        self : ReadingCleaner
            The fitted cleaner.
        """
        frame = self._check_table(X, reset=True)
        rows = self._read_rows(frame, self.time_column, self.id_column)
        cells, rows = read_export(rows, Rules.of(self), self.columns)
        self._record_roles(rows)
        self.columns_ = list(cells)
        self.compass_columns_ = [
            label
            for label, (kinds, _) in cells.items()
            if names_a_direction(label) or (kinds == _cells.BEARING).any()
        ]
        if isinstance(self.valid_range, Mapping):
            check_labels("valid_range", self.valid_range, self.columns_)
        self.valid_ranges_ = read_ranges("valid_range", self.valid_range, self.columns_)
        markers, profiles = defaultdict(set), {}
        for name, series in zip(rows.ids, rows.by_series(), strict=True):
            tallies = tally(cells, series, cells)
            if self.markers is not None:
                found = remove_markers(cells, series, tallies, {}, {})
                check_markers(found, tallies)
                tallies |= tally(cells, series, found)
                for label, values in found.items():
                    markers[label].update(values)
            profiles[name] = self._describe(tallies)
        if len(profiles) > 1:
            together = tally(cells, rows.order, cells)
            profiles[None] = for_strangers(self._describe(together))
        elif name is not None:
            profiles[None] = for_strangers(profiles[name])
        self.markers_ = {label: sorted(found) for label, found in markers.items()}
        self._profiles_ = profiles
        self.detection_limits_ = np.array([one["limit"] for one in profiles[None]])
        self.valid_ranges_[:, 1] = [one["highest"] for one in profiles[None]]
        return self

    def transform(self, X: Any) -> Any:
        """Return the table with each reading as a number or NaN.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_rows, n_columns)
            The export. A Dask DataFrame is cleaned lazily, series by series.

        Returns
        -------
        DataFrame or ndarray
            The same kind of table, with the same rows.
        """
        if is_dask_frame(X):
            return self._transform_lazily(X)
        frame = self._check_table(X, reset=False)
        cleaned, flags = self._clean(frame, self.stuck == "missing")
        result = write_readings(X, frame, cleaned)
        if not self.add_indicator:
            return result
        indicators = [
            (column == flag) | ((column == _STUCK) & (flag == _MISSING))
            for column in flags.values()
            for flag in _INDICATED
        ]
        if hasattr(self, "feature_names_in_"):
            names = self.get_feature_names_out()[frame.shape[1] :]
        else:
            names = np.arange(len(indicators)) + frame.shape[1]
        kind = float if isinstance(result, np.ndarray) else bool
        columns = zip(names, np.array(indicators, kind), strict=True)
        return with_columns(result, dict(columns))

    def flags(self, X: Any) -> Any:
        """Return each cell's status.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_rows, n_columns)
            The export.

        Returns
        -------
        DataFrame or ndarray of shape (n_rows, n_columns)
            ``"valid"``, ``"missing"``, ``"censored"``, ``"outlier"`` or ``"stuck"``.
            Cells of columns that pass through are valid unless they are null.
        """
        frame = self._check_table(X, reset=False)
        codes = np.where(frame.isna(), _MISSING, _VALID)
        for label, flags in self._clean(frame, True)[1].items():
            codes[:, frame.columns.get_loc(label)] = flags
        return write_cells(X, codes, _FLAGS)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        """Return the names of the output's columns.

        Parameters
        ----------
        input_features : array-like of str, optional
            The names of the input's columns, if ``fit`` saw none.

        Returns
        -------
        ndarray of str
            The input's names, then those of any indicators.
        """
        names = list(super().get_feature_names_out(input_features))
        if self.add_indicator:
            read = [names[self.input_columns_.index(label)] for label in self.columns_]
            names += [f"{name}_{flag}" for name in read for flag in _FLAGS[_INDICATED]]
        return np.array(names, dtype=object)

    def _output_types(self, empty: pd.DataFrame) -> pd.DataFrame:
        names = self.get_feature_names_out()[empty.shape[1] :]
        floats = empty.astype({k: float_type(empty[k].dtype) for k in self.columns_})
        return floats.assign(**dict.fromkeys(names, False))

    def _read_rows(self, frame: pd.DataFrame, *roles: Any) -> Rows:
        # Cells can be cleaned without the times, unless runs in time are removed.
        return read_rows(frame, *roles, needs_times=self.stuck == "missing")

    def _describe(self, tallies: Mapping[Hashable, Tally]) -> list[Profile]:
        ranges = zip(tallies.values(), self.valid_ranges_.tolist(), strict=True)
        factor = self.outlier_factor
        return [describe(one, low, high, factor) for one, (low, high) in ranges]

    def _clean(
        self, frame: pd.DataFrame, find_runs: bool
    ) -> tuple[dict[Hashable, Floats], dict[Hashable, NDArray[np.int8]]]:
        """Return the readings as they should be, and their flags."""
        rules = Rules.of(self)
        cells = {
            label: rules.read(frame[label], frame, label in self.compass_columns_)
            for label in self.columns_
        }
        # Whose and when each row is takes time to find out, and seldom matters.
        whole: list[tuple[list[Profile], Any]] = [(self._profiles_[None], slice(None))]
        stations, is_stack = whole, len(self._profiles_.keys() - {None}) > 1
        if is_stack or find_runs or self._doubted(cells, *whole[0]):
            rows = self._read_rows(frame, *self._recall_roles(frame), self._date_order_)
            rows = rows.split({k: numbers for k, (_, numbers) in cells.items()})
            profiles = (self._profiles_.get(k, self._profiles_[None]) for k in rows.ids)
            stations = list(zip(profiles, rows.by_series(), strict=True))
            for own, series in stations:
                if usual := self._doubted(cells, own, series):
                    tallies = tally(cells, series, usual)
                    remove_markers(cells, series, tallies, self.markers_, usual)
        flags = {label: np.empty(len(frame), dtype=np.int8) for label in cells}
        for j, (label, (kinds, numbers)) in enumerate(cells.items()):
            differs = find_runs or self.outlier_factor or (kinds == _cells.BELOW).any()
            low = self.valid_ranges_[j, 0]
            for own, at in stations if differs else whole:
                settled = self._settle(kinds[at], numbers[at], low, own[j], find_runs)
                numbers[at], flags[label][at] = settled
        return {label: numbers for label, (_, numbers) in cells.items()}, flags

    def _doubted(
        self, cells: Mapping[Hashable, Cells], profiles: list[Profile], rows: Any
    ) -> dict[Hashable, Floats]:
        """Return the usual readings of the columns in which rows may hold markers."""
        if self.markers is None:
            return {}
        usual = {k: one["levels"] for k, one in zip(cells, profiles, strict=True)}
        return {
            label: usual[label]
            for label, (_, numbers) in cells.items()
            if label in self.markers_
            or may_hold_markers(numbers[rows], usual[label], names_a_direction(label))
        }

    def _settle(
        self,
        kinds: NDArray[np.int8],
        numbers: Floats,
        lowest: float,
        profile: Profile,
        find_runs: bool,
    ) -> tuple[Floats, NDArray[np.int8]]:
        """Deal with one series' censored, outlying and stuck readings in a column."""
        flags = _FLAG_OF_KIND.take(kinds)
        is_valid = flags == _VALID
        if find_runs:
            usual = profile["longest"], profile["resting"]
            stuck = find_stuck(numbers[is_valid], *usual)[0]
            flags[np.flatnonzero(is_valid)[stuck]] = _STUCK
        outlier = is_valid & ((numbers < lowest) | (numbers > profile["highest"]))
        if outlier.any():
            flags[outlier] = _OUTLIER
            nearest = np.clip(numbers[outlier], lowest, profile["highest"])
            numbers[outlier] = nearest if self.outliers == "winsorize" else np.nan
        if (censored := flags == _CENSORED).any():
            below = kinds == _cells.BELOW
            numbers[below & np.isnan(numbers)] = profile["limit"]
            if self.censored == "half":
                numbers[below & (numbers > 0)] /= 2
            elif self.censored == "missing":
                numbers[censored] = np.nan
        if self.stuck == "missing":
            numbers[flags == _STUCK] = np.nan
        return numbers, flags
