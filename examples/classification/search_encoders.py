"""
One search over encoders, networks and sktime's methods
=======================================================

Run it on a set from the UCR archive, such as ECG200::

    python examples/classification/search_encoders.py UCRArchive_2018/ECG200

The path is the set's folder, or an ``.npz`` file with ``X_train``, ``y_train``,
``X_test`` and ``y_test``. Candidates are ranked on the training split alone.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sktime.classification.distance_based import KNeighborsTimeSeriesClassifier
from sktime.classification.kernel_based import RocketClassifier

from skts.classification import CNNClassifier
from skts.comparison import SktimeClassifier
from skts.encoding import GramianAngularField, RecurrencePlot

parser = argparse.ArgumentParser()
parser.add_argument("path", type=Path)
path = parser.parse_args().path


def load(split: str) -> tuple[np.ndarray, np.ndarray]:
    if path.is_dir():
        rows = np.loadtxt(path / f"{path.name}_{split.upper()}.tsv")
        return rows[:, 1:], rows[:, 0]
    saved = np.load(path)
    return saved[f"X_{split}"], saved[f"y_{split}"]


pipeline = Pipeline(
    [("encode", RecurrencePlot()), ("model", CNNClassifier(random_state=0))]
)
networks = {
    "encode": [RecurrencePlot(dimension=2), GramianAngularField(method="difference")],
    "encode__size": [24, 32],
    "model__kernel_size": [3, 5],
}
peers = {
    "encode": ["passthrough"],
    "model": [
        SktimeClassifier(
            RocketClassifier(rocket_transform="minirocket", random_state=0)
        ),
        SktimeClassifier(KNeighborsTimeSeriesClassifier(distance="dtw")),
    ],
}
search = GridSearchCV(pipeline, [networks, peers], cv=3, refit=False, verbose=1)
results = pd.DataFrame(search.fit(*load("train")).cv_results_)

# %%
# Only the best network and the two peers go on to the test split.
results = results.sort_values("rank_test_score", kind="stable")
is_network = results["param_model"].isna()
finalists = [results.index[is_network][0], *results.index[~is_network]]
rows = []
for index, params in results["params"].items():
    model = clone(pipeline).set_params(**clone(params, safe=False))
    if is_network[index]:
        name = f"{model['encode']}, kernel {model['model'].kernel_size}"
    else:
        name = type(model["model"].estimator).__name__
    rows.append({"candidate": name, "validation": results["mean_test_score"][index]})
    if index in finalists:
        rows[-1]["test"] = model.fit(*load("train")).score(*load("test"))
print(pd.DataFrame(rows).round(3).to_string(index=False, na_rep=""))
