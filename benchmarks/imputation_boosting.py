"""The peer that a data scientist would build: gradient boosting on gap features."""

import numpy as np
import pandas as pd
from lightgbm import LGBMRegressor

from skts.imputation import hide_gaps

ROUNDS = 3  # of gaps to learn from


def gap_features(table: pd.DataFrame, label: str) -> pd.DataFrame:
    """Describe each row by the edges of its gap, the other columns and the date."""
    column, others = table[label], table.drop(columns=label)
    row = pd.Series(np.arange(len(table)), table.index)
    times = table.index
    edges = {
        "line": column.interpolate(limit_direction="both"),
        "before": column.ffill(),
        "after": column.bfill(),
        "since": row - row.where(column.notna()).ffill(),
        "until": row.where(column.notna()).bfill() - row,
        "hour": times.hour + times.minute / 60,
        "weekday": times.day_of_week,
        "day": times.day_of_year,
    }
    # How far each other column is from the line that the same gap would give it.
    departures = others - others.where(column.notna(), axis=0).interpolate()
    return pd.DataFrame(edges).join([others, departures.add_suffix("_departure")])


def fill_by_boosting(table: pd.DataFrame, angles: list[str]) -> pd.DataFrame:
    """Correct straight lines with a LightGBM model of the median for each column."""
    radians = np.radians(table[angles])
    parts = [np.sin(radians).add_suffix("_sin"), np.cos(radians).add_suffix("_cos")]
    table = table.drop(columns=angles).join(parts)
    rounds = [
        hide_gaps(table, fraction=0.3, random_state=seed + 100)[0]
        for seed in range(ROUNDS)
    ]
    filled = table.copy()
    for label, column in table.items():
        X = pd.concat(
            gap_features(holed, label)[holed[label].isna() & column.notna()]
            for holed in rounds
        )
        model = LGBMRegressor(objective="l1", n_jobs=1, verbose=-1)
        model.fit(X.to_numpy(), column[X.index].to_numpy() - X["line"].to_numpy())
        X = gap_features(table, label)[column.isna()]
        filled.loc[X.index, label] = X["line"] + model.booster_.predict(X.to_numpy())
    filled = filled.clip(table.min(), table.max(), axis=1)
    for label in angles:
        sine, cosine = filled.pop(f"{label}_sin"), filled.pop(f"{label}_cos")
        filled[label] = np.degrees(np.arctan2(sine, cosine)) % 360
    return filled
