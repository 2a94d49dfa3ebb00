"""
Find the stays of a day
=======================

A day of GPS fixes with a few wild ones and hours of silence, split into stays
and travels.
"""

import matplotlib.pyplot as plt

from skts.datasets import make_traces
from skts.plotting import plot_stay_agreement, plot_stays
from skts.stays import QuickBoxClassifier

trace = make_traces(stays=5, speed=(1, 3), outliers=0.02, silences=2, random_state=3)
classifier = QuickBoxClassifier(min_duration="10min", radius=250).fit(trace)
print(classifier.find_stays(trace).drop(columns=["id", "end"]).round({"spread": 0}))

# %%
# A silence does not end a stay if the device is still there afterwards.
_, (top, bottom) = plt.subplots(
    2, sharex=True, height_ratios=[4, 1], figsize=(9, 5), layout="constrained"
)
plot_stays(classifier, trace, ax=top).set(title="", xlabel="")
plot_stay_agreement(classifier, trace, trace["stay"], ax=bottom).set(title="")
plt.show()
