"""
Tune the radius on labelled traces
==================================

These fixes are much noisier than the default radius allows for. The scorer reads
the true stays from the ``stay`` column, and ``GroupKFold`` keeps each trace whole.
"""

import matplotlib.pyplot as plt
from sklearn.model_selection import GridSearchCV, GroupKFold

from skts.datasets import make_traces
from skts.stays import QuickBoxClassifier, make_stay_scorer

traces = make_traces(60, noise=(100, 300), interval="3min", random_state=0)
radii = [100, 250, 400, 600, 1000, 1600, 2500]
search = GridSearchCV(
    QuickBoxClassifier(),
    {"radius": radii},
    scoring=make_stay_scorer("count_match"),
    cv=GroupKFold(3),
).fit(traces, groups=traces["id"])
print(search.best_params_)

# %%
# Too small a radius splits stays, and too large a one merges them.
results = search.cv_results_
_, ax = plt.subplots(figsize=(6, 3.5), layout="constrained")
ax.errorbar(radii, results["mean_test_score"], results["std_test_score"], fmt="o-")
ax.set(xlabel="radius (m)", ylabel="traces with the right count")
plt.show()
