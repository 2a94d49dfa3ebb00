"""Score the box and optimal classifiers at their defaults, and on a diary.

    python benchmarks/stays_accuracy.py FOLDER

The folder holds three_stays.npz, any_stays.npz, any_stays_sparse.npz and
staga_excerpt.csv.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score

from skts.datasets import make_traces
from skts.stays import (
    BoundingBoxClassifier,
    MetricBoxClassifier,
    OptimalStayClassifier,
    QuickBoxClassifier,
    score_stays,
)

CLASSIFIERS = {
    "Quick": QuickBoxClassifier,
    "Metric": MetricBoxClassifier,
    "Bounding": BoundingBoxClassifier,
    "Optimal": OptimalStayClassifier,
}
SHOWN = ["count_match", "segment_precision", "segment_recall", "travel_f1"]
RADII = [25, 50, 75, 100, 150, 200, 250]


def labelled_traces(folder: Path) -> dict[str, pd.DataFrame]:
    sets = {
        name: pd.DataFrame(dict(np.load(folder / f"{name}.npz"))).rename(
            columns={"trajectory": "id", "t": "time"}
        )
        for name in ("three_stays", "any_stays", "any_stays_sparse")
    }
    sets["make_traces"] = make_traces(1000, outliers=0.02, silences=2, random_state=7)
    return sets


def score_defaults(traces: pd.DataFrame) -> pd.DataFrame:
    scores = {
        name: score_stays(
            traces["stay"],
            make().fit(traces).label_stays(traces),
            ids=traces["id"],
            times=traces["time"],
        )
        for name, make in CLASSIFIERS.items()
    }
    return pd.DataFrame(scores).T[SHOWN]


def score_diary(diary: pd.DataFrame) -> pd.DataFrame:
    """Return the event F1 at 120 seconds, for each radius."""
    is_stop = diary["diary_label"] == "stop"
    scores = {
        name: [
            f1_score(
                is_stop, make(min_duration=120, radius=r).fit(diary).predict(diary)
            )
            for r in RADII
        ]
        for name, make in CLASSIFIERS.items()
    }
    return pd.DataFrame(scores, index=RADII).T


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    sets = labelled_traces(folder)
    scores = pd.concat({name: score_defaults(traces) for name, traces in sets.items()})
    print(scores.round(3).to_string(), end="\n\nEvent F1 on the diary, by radius\n")
    print(score_diary(pd.read_csv(folder / "staga_excerpt.csv")).round(3).to_string())


if __name__ == "__main__":
    main()
