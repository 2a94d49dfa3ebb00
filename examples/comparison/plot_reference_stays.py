"""
What the reference stay methods propose
=======================================

The shared refinement steps hide much of the difference between methods. Here they
are off, so each row shows what the method itself makes of one noisy trace.
"""

import matplotlib.pyplot as plt

from skts.datasets import make_traces
from skts.stays import (
    ChangePointStayClassifier,
    DBSCANStayClassifier,
    GaussianProcessStayClassifier,
    WaveNetStayClassifier,
    YOLOStayClassifier,
)

trace = make_traces(
    stays=5,
    coordinates="x",
    duration="8h",
    speed=(1, 2),
    noise=(40, 160),
    random_state=3,
)
brief = {"steps": 400, "random_state": 0}
methods = {
    "DBSCAN": DBSCANStayClassifier(),
    "change points": ChangePointStayClassifier(),
    "piecewise linear": ChangePointStayClassifier(detector="linear"),
    "Gaussian process": GaussianProcessStayClassifier(),
    "WaveNet-style": WaveNetStayClassifier(**brief),
    "YOLO-style": YOLOStayClassifier(**brief),
}
labels = {"truth": trace["stay"]}
for name, method in methods.items():
    labels[name] = method.set_params(refine=False).fit(trace).label_stays(trace)

hours = trace["time"] / 3600
_, (top, bottom) = plt.subplots(2, sharex=True, figsize=(8, 5), layout="constrained")
top.scatter(hours, trace["x"] / 1000, s=4, color="gray")
top.set_ylabel("position (km)")
for name, numbers in labels.items():
    stays = hours.groupby(numbers).agg(["min", "max"]).drop(-1, errors="ignore")
    widths = stays["max"] - stays["min"]
    bottom.barh(name, widths, left=stays["min"], height=0.6, color=["C0", "C1"])
bottom.set_xlabel("hours")
bottom.invert_yaxis()
plt.show()
