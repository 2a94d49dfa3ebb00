"""Rank every stay classifier, at its defaults, by accuracy and speed.

Usage: python benchmarks/comparison_stays.py TRACES.npz ... [--diary STAGA.csv]

Each .npz file holds the arrays trajectory, t, x and stay. Speed is events per
CPU-second of ``label_stays`` over all the sets, after a first call.
"""

import argparse
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score

import skts.stays
from skts.datasets import make_traces
from skts.stays import ChangePointStayClassifier, score_stays

SHOWN = ["segment_precision", "segment_recall", "travel_f1"]


def every_classifier() -> dict[str, Any]:
    classifiers = {
        name.removesuffix("Classifier").removesuffix("Stay"): getattr(
            skts.stays, name
        )()
        for name in skts.stays.__all__
        if name.endswith("Classifier")
    }
    classifiers["ChangePoint, linear"] = ChangePointStayClassifier(detector="linear")
    for classifier in classifiers.values():
        if "random_state" in classifier.get_params():
            classifier.set_params(random_state=0)
    return classifiers


def load(path: Path) -> pd.DataFrame:
    with np.load(path) as arrays:
        return pd.DataFrame(dict(arrays)).rename(
            columns={"trajectory": "id", "t": "time"}
        )


def score(classifier: Any, sets: dict[str, pd.DataFrame]) -> tuple[pd.DataFrame, float]:
    """Return a column of scores for each set, and the events per second."""
    scores, seconds = {}, 0.0
    for name, X in sets.items():
        classifier.label_stays(X[:3000])
        start = time.process_time()
        labels = classifier.label_stays(X)
        seconds += time.process_time() - start
        scores[name] = score_stays(X["stay"], labels, ids=X["id"], times=X["time"])
    return pd.DataFrame(scores), sum(map(len, sets.values())) / seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", type=Path, nargs="*")
    parser.add_argument("--diary", type=Path)
    arguments = parser.parse_args()
    sets = {path.stem: load(path) for path in arguments.paths}
    sets["degrees"] = make_traces(
        200, interval=120, outliers=0.02, silences=2, random_state=2024
    )

    rows = {}
    for name, classifier in every_classifier().items():
        scores, speed = score(classifier.fit(make_traces(random_state=0)), sets)
        row = {**scores.loc["count_match"], "mean": scores.loc["count_match"].mean()}
        row |= {**scores.loc[SHOWN].mean(axis=1), "events/s": round(speed, -3)}
        if arguments.diary:
            diary = pd.read_csv(arguments.diary)
            # Most of this diary's stops are too short and close for the defaults.
            classifier.set_params(min_duration=120, radius=50)
            is_stay = diary["diary_label"] != "trip"
            row["diary F1"] = f1_score(is_stay, classifier.predict(diary))
            classifier.set_params(min_duration=600, radius=250)
        if "refine" in classifier.get_params():
            unrefined, _ = score(classifier.set_params(refine=["despike"]), sets)
            row["mean, unrefined"] = unrefined.loc["count_match"].mean()
        rows[name] = row
    table = pd.DataFrame.from_dict(rows, orient="index")
    print(table.sort_values("mean", ascending=False).round(3).to_string())


if __name__ == "__main__":
    main()
