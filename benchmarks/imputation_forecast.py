"""ForecastImputer on the last 20% of a Beijing station, which it never saw.

Usage: python benchmarks/imputation_forecast.py STATION.csv
"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from imputation_common import load_station

from skts.imputation import ForecastImputer

table = load_station(Path(sys.argv[1]))
split = int(0.8 * len(table))
imputer = ForecastImputer(random_state=0).fit(table[:split])

start = time.process_time()
forecasts = imputer.predict(table)
print(f"{len(table) / (time.process_time() - start):,.0f} rows walked per CPU second")
ours, carried = (
    (guess - table)[split:] for guess in (forecasts, table.ffill().shift())
)
for error in ours, carried:
    error["wd"] = (error["wd"] + 180) % 360 - 180

# A spike of three standard deviations in every 97th row, in each column by turns.
spikes = pd.DataFrame(False, table.index, table.columns)
for j, name in enumerate(table.columns):
    spikes.iloc[split + 8 * j :: 97, j] = name != "wd"
spikes &= table.notna()
caught = imputer.validate(table + 3 * table.std() * spikes) & spikes

result = pd.DataFrame(
    {
        "MAE / carried": ours.abs().mean() / carried.abs().mean(),
        "RMSE / carried": np.sqrt((ours**2).mean() / (carried**2).mean()),
        "false alarms": imputer.validate(table)[split:].sum() / table[split:].count(),
        "spikes found": caught.sum() / spikes.sum(),
    }
)
result.loc["mean"] = result.mean()
print(result.round(3).to_string())
