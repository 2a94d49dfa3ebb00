"""
Filling a Beijing station
=========================

Hides readings in the last two years of a file from "Beijing Multi-Site Air Quality"
(Song Chen, UCI no. 501), and prints each method's error in standard deviations::

    python examples/imputation/beijing_station.py PRSA_Data_Dingling_*.csv
"""

import argparse

import pandas as pd
from sklearn.pipeline import make_pipeline
from sktime.transformations.impute import Imputer

from skts.comparison import SktimeImputer
from skts.imputation import LSTMImputer, ReadingCleaner, gap_error, hide_gaps

parser = argparse.ArgumentParser(description="Fill gaps in a Beijing station's file.")
parser.add_argument("path", help="a PRSA_Data_*.csv file")
raw = pd.read_csv(parser.parse_args().path).tail(731 * 24)
export, hidden = hide_gaps(raw, random_state=0)

imputers = {
    "sktime Imputer()": SktimeImputer(Imputer()),
    "linear interpolation": SktimeImputer(Imputer(method="linear")),
    "LSTMImputer": LSTMImputer(random_state=0, verbose=True),
}
rows = {}
for name, imputer in imputers.items():
    filled = make_pipeline(ReadingCleaner(), imputer).fit_transform(export)
    # Only LSTMImputer knows an angle, and rain is nearly always zero.
    errors = gap_error(raw, filled, hidden).drop(columns=["wd", "RAIN"])
    rows[name] = errors.mean(axis=1)

table = pd.DataFrame(rows).T
table["mean"] = table.mean(axis=1)
table["of linear"] = table["mean"] / table.loc["linear interpolation", "mean"]
print(table.round(3).to_string())
