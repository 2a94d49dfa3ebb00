"""
How a series becomes an image
=============================

One hand movement from the GunPoint set, drawn by each encoder.
"""

import matplotlib.pyplot as plt
from sktime.datasets import load_gunpoint

from skts.plotting import plot_images, plot_phase_space, plot_polar

X, y = load_gunpoint(split="train", return_type="numpy2D")
plot_images(X[0])

# %%
# A recurrence plot holds the distances between the points of the path on the left.
# A Gramian field holds the sums or differences of the angles on the right.
figure = plt.figure(figsize=(9, 4), layout="constrained")
plot_phase_space(X[0], delay=10, ax=figure.add_subplot(121))
plot_polar(X[0], ax=figure.add_subplot(122, projection="polar"))
plt.show()
