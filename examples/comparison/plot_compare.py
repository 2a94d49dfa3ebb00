"""
Score against cost, beside sktime
=================================

:func:`~skts.comparison.compare` runs scikit-learn pipelines and sktime's
classifiers on the same folds. The series are days of Italy's demand for power,
from the UCR archive, and come with sktime.
"""

import matplotlib.pyplot as plt
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sktime.classification.distance_based import KNeighborsTimeSeriesClassifier
from sktime.classification.feature_based import SummaryClassifier
from sktime.datasets import load_italy_power_demand

from skts.comparison import compare
from skts.encoding import GramianAngularField, RecurrencePlot
from skts.plotting import plot_comparison

X, y = load_italy_power_demand(split="train", return_type="numpy3D")
model = LogisticRegression(max_iter=1000)
plot = make_pipeline(RecurrencePlot(12, flatten=True), model)
field = make_pipeline(GramianAngularField(12, flatten=True), model)
candidates = {
    "recurrence plot": plot,
    "Gramian field": field,
    "field, size tuned": GridSearchCV(field, {"gramianangularfield__size": [6, 24]}),
    "sktime 1-NN": KNeighborsTimeSeriesClassifier(distance="euclidean"),
    "sktime summary": SummaryClassifier(random_state=0),
}
results = compare(candidates, X, y, scoring=["accuracy"], verbose=False)
print(results.groupby("estimator")[["test_accuracy", "fit_time"]].mean().round(3))

# %%
# The bars show the spread over folds. Where they overlap, take the cheaper one.
plot_comparison(results)
plt.show()
