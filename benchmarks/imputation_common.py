"""The table, the gaps and the error that the imputation benchmarks share."""

from pathlib import Path

import pandas as pd

from skts.imputation import ReadingCleaner, gap_error


def load_station(path: Path) -> pd.DataFrame:
    """Read the last two years of a Beijing file as hourly readings."""
    raw = pd.read_csv(path)
    cleaner = ReadingCleaner().fit(raw)
    times = pd.DatetimeIndex(pd.to_datetime(raw[["year", "month", "day", "hour"]]))
    return cleaner.transform(raw)[cleaner.columns_].set_axis(times).loc["2015-03-01":]


def plain_columns(table: pd.DataFrame) -> pd.Index:
    """Leave out an angle, which peers cannot fill, and rain, which is mostly 0."""
    return table.columns.drop(["wd", "RAIN"])


def errors(truth: pd.DataFrame, filled: pd.DataFrame, hidden: pd.DataFrame) -> dict:
    """Return the error in each pattern, and their mean."""
    by_pattern = gap_error(truth, filled, hidden)[plain_columns(truth)].mean(axis=1)
    return {**by_pattern, "mean": by_pattern.mean()}
