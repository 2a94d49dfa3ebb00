"""Error, intervals and draws on tables from several fields, beside boosting.

Usage: python benchmarks/imputation_tables.py A.csv B.csv [--seeds 0 1 2] [--gaps 0]
"""

import argparse
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from imputation_boosting import fill_by_boosting
from imputation_common import load_table

from skts.imputation import AutoregressiveImputer, LSTMImputer, gap_error, hide_gaps

N_DRAWS = 40


def uncertainty(imputer: Any, table: pd.DataFrame, truth: pd.DataFrame) -> dict:
    """Check intervals and draws against the hidden readings, other than angles."""
    plain = truth.columns.drop(list(imputer.circular_))
    hidden, truth = (table.isna() & truth.notna())[plain], truth[plain]
    lower, upper = (bound[plain] for bound in imputer.transform_interval(table))
    start = time.process_time()
    draws = imputer.sample(table, N_DRAWS, random_state=0)
    seconds = time.process_time() - start

    def daily_sums(values: pd.DataFrame) -> np.ndarray:
        sums = values[plain].where(hidden).resample("D").sum(min_count=1).to_numpy()
        return sums[~np.isnan(sums)]

    def exceedances(values: pd.DataFrame) -> int:
        return ((values[plain] > threshold) & hidden).sum(axis=None)

    threshold, sums = truth.quantile(0.95), daily_sums(truth)
    low, high = np.quantile([daily_sums(draw) for draw in draws], [0.05, 0.95], axis=0)
    return {
        "cells": ((lower <= truth) & (truth <= upper)).to_numpy()[hidden].mean(),
        "days": ((low <= sums) & (sums <= high)).mean(),
        "true count": exceedances(truth),
        "in fills": exceedances(imputer.transform(table)),
        "in draws": np.mean([exceedances(draw) for draw in draws]),
        "draws' s": seconds,
        "first total": imputer.transform(table)[plain].where(hidden).sum().iloc[0]
        / truth.where(hidden).sum().iloc[0],
    }


def measure(truth: pd.DataFrame, seed: int, gaps: int | None) -> pd.DataFrame:
    """Score every method on one set of gaps."""
    table, hidden = hide_gaps(truth, random_state=seed if gaps is None else gaps)
    kinds = AutoregressiveImputer, LSTMImputer
    imputers = {kind.__name__: kind(random_state=seed) for kind in kinds}
    angles = [label for label in truth if label in ("wd", "wind_dir")]
    methods = {name: imputer.fit_transform for name, imputer in imputers.items()}
    methods["LightGBM"] = lambda X: fill_by_boosting(X, angles)[X.columns]
    methods["lines"] = lambda X: X.interpolate(limit_direction="both")
    rows = {}
    for name, fill in methods.items():
        start = time.process_time()
        filled = fill(table)
        seconds = time.process_time() - start
        error = gap_error(truth, filled, hidden).mean(axis=1).mean()
        rows[name] = {"error": error, "CPU s": seconds}
        if name in imputers:
            rows[name] |= uncertainty(imputers[name], table, truth)
    return pd.DataFrame(rows).T


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path, nargs="+")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument(
        "--gaps", type=int, help="one seed for all gaps, not each fit's"
    )
    args = parser.parse_args()
    LSTMImputer(steps=1, units=1).fit(np.eye(50, 1))  # imports TensorFlow
    for path in args.tables:
        truth = load_table(path)
        truth = truth[truth.index > truth.index[-1] - pd.Timedelta("365D")]
        runs = pd.concat({seed: measure(truth, seed, args.gaps) for seed in args.seeds})
        means = pd.concat({"mean": runs.groupby(level=1, sort=False).mean()})
        report = pd.concat([runs, means]).round(4).to_string(na_rep="")
        print(path.stem, report, sep="\n", flush=True)
