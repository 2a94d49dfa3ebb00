"""
Ranking imputers in one search
==============================

Each candidate is fitted on the past, and fills the same gaps in the rows that
follow. The error is in standard deviations of the columns.
"""

import matplotlib.pyplot as plt
import pandas as pd
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer, SimpleImputer
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit
from sklearn.pipeline import Pipeline
from sktime.transformations.impute import Imputer

from skts.comparison import SktimeImputer
from skts.datasets import make_station
from skts.imputation import (
    ColdDeckImputer,
    ForecastImputer,
    LSTMImputer,
    make_gap_scorer,
)

candidates = {
    "bidirectional LSTM": LSTMImputer(steps=100, random_state=0),
    "forecasting LSTM": ForecastImputer(steps=400, random_state=0),
    "hot deck": SktimeImputer(Imputer(method="ffill")),
    "cold deck": ColdDeckImputer(),
    "mean": SimpleImputer(),
    "regression": IterativeImputer(random_state=0),
}
search = GridSearchCV(
    Pipeline([("impute", SimpleImputer())]),
    {"impute": list(candidates.values())},
    scoring=make_gap_scorer(),
    cv=TimeSeriesSplit(2),
    refit=False,
).fit(make_station(3000, random_state=0))

errors = pd.Series(-search.cv_results_["mean_test_score"], candidates).sort_values()
print(errors.round(3).to_string())
_, ax = plt.subplots(figsize=(7, 3), layout="constrained")
errors[::-1].plot.barh(ax=ax, xlabel="mean absolute error, in standard deviations")
plt.show()
