"""
Tune on a real trace with a diary
=================================

Search over ``radius`` and ``min_duration`` on GPS fixes whose owner noted each
stop, then print the table of stays and its scores. The file is an excerpt of the
STAGA data (Spang et al., ``RGreinacher/Stop-Go-Classifier``), with columns ``ts``,
``latitude``, ``longitude`` and ``diary_label``::

    python examples/stays/tune_on_diary.py staga_excerpt.csv
"""

import argparse

import pandas as pd
from sklearn.model_selection import GridSearchCV, KFold

from skts.stays import QuickBoxClassifier, score_stays

parser = argparse.ArgumentParser(description="Tune a stay classifier on a diary.")
parser.add_argument("path", help="CSV file of labelled fixes")
trace = pd.read_csv(parser.parse_args().path)
diary = trace["diary_label"]

# %%
# The folds must be contiguous. The default, stratified ones would tear stays apart.
search = GridSearchCV(
    QuickBoxClassifier(stay_label="stop"),
    {"radius": [20, 30, 50, 75, 100, 250], "min_duration": [60, 120, 300, 600]},
    cv=KFold(3),
).fit(trace, diary)
print(f"Best: {search.best_params_}")
print(f"Accuracy on held-out folds: {search.best_score_:.3f}\n")

classifier = search.best_estimator_
print(classifier.find_stays(trace).to_string(index=False), end="\n\n")

# %%
# Number the diary's stops, to score whole stays as well as events.
is_stop = diary == "stop"
true = (is_stop != is_stop.shift()).cumsum().where(is_stop, -1)
candidates = {
    "Quick Box": classifier.label_stays(trace),
    "always a stay": [0] * len(trace),
}
scores = {
    name: score_stays(true, predicted, times=trace["ts"])
    for name, predicted in candidates.items()
}
print(f"Against the diary's {true[is_stop].nunique()} stops, on the whole trace:")
print(pd.DataFrame(scores).drop("count_match").round(3))
