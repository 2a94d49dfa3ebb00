"""LSTMImputer against linear interpolation on small and plain tables.

Usage: python benchmarks/imputation_small.py STATION.csv
"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from imputation_common import load_station, plain_columns

from skts.datasets import make_station
from skts.imputation import LSTMImputer, gap_error, hide_gaps

station = load_station(Path(sys.argv[1]))
station = station[plain_columns(station)]

records = []
for seed in range(8):
    rng = np.random.default_rng(seed)
    stretch = station[(first := rng.integers(len(station) - 200)) : first + 200]
    ten_minutes = make_station(800, spacing="10min", random_state=seed)
    tables = {
        "200 rows": stretch,
        "200 rows, one column": stretch[["PM2.5"]],
        "ramp": pd.DataFrame(np.arange(300.0)),
        "random walks": pd.DataFrame(rng.normal(size=(300, 3)).cumsum(axis=0)),
        "10-minute, simulated": ten_minutes.drop(columns="wind_dir"),
        "daily means": station.resample("D").mean(),
    }
    for name, truth in tables.items():
        table, hidden = hide_gaps(truth, random_state=seed)
        start = time.process_time()
        ours = LSTMImputer(random_state=seed).fit_transform(table)
        seconds = time.process_time() - start
        lines = table.interpolate(limit_direction="both")
        scores = [
            gap_error(truth, f, hidden).mean(axis=1).mean() for f in (ours, lines)
        ]
        records.append((name, *scores, seconds))

results = pd.DataFrame(records, columns=["table", "ours", "linear", "CPU s"])
summary = {"ours": "mean", "linear": "mean", "CPU s": "median"}
print(results.groupby("table", sort=False).agg(summary).round(3).to_string())
