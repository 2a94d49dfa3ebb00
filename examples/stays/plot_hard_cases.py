"""
What makes stays hard to find
=============================

Each of the generator's named cases shows one difficulty. Every box classifier
gets all of them right; the boxes here are the optimal classifier's.
"""

import matplotlib.pyplot as plt

from skts.datasets import make_traces
from skts.plotting import plot_stays
from skts.stays import OptimalStayClassifier

cases = [
    "short_stay",
    "short_pause",
    "near_neighbours",
    "out_and_back",
    "gap",
    "slow_travel",
]
_, axes = plt.subplots(2, 3, figsize=(10, 5), layout="constrained")
for case, ax in zip(cases, axes.flat, strict=True):
    trace = make_traces(case=case, coordinates="x", noise=50, random_state=0)
    plot_stays(OptimalStayClassifier().fit(trace), trace, ax=ax)
    ax.set(title=case, xlabel="seconds", ylabel="metres")
plt.show()
