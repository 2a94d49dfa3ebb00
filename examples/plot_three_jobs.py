"""
The three jobs in one picture
=============================

A series drawn as an image, a gap filled with its error band, and the stays in a trace.
"""

import matplotlib.pyplot as plt
from sktime.datasets import load_osuleaf

from skts.datasets import make_station, make_traces
from skts.encoding import RecurrencePlot
from skts.imputation import LSTMImputer
from skts.plotting import plot_filled, plot_stays
from skts.stays import QuickBoxClassifier

figure, (left, middle, right) = plt.subplots(
    1, 3, figsize=(14, 3.4), width_ratios=[1, 1.6, 1.6], layout="constrained"
)

outlines, _ = load_osuleaf(split="train", return_type="numpy2D")
left.imshow(RecurrencePlot(128).fit_transform(outlines[:1])[0, 0])
left.set(title="Classify series as images", xticks=[], yticks=[])

station = make_station(24 * 60, random_state=0)
station.loc["2020-02-03 12:00":"2020-02-05", "O3"] = None
imputer = LSTMImputer(random_state=0).fit(station)
week = slice("2020-02-01", "2020-02-07")
band = [bound[week] for bound in imputer.transform_interval(station)]
plot_filled(
    station[week], imputer.transform(station)[week], "O3", interval=band, ax=middle
)
middle.set_title("Repair sensor tables")

trace = make_traces(stays=4, duration="6h", outliers=0.01, random_state=0)
plot_stays(QuickBoxClassifier().fit(trace), trace, ax=right)
right.set_title("Split traces into stays and travels")
plt.show()
