"""
Which steps decided the class?
==============================

Half of these noisy waves have a brief flutter at steps 90 to 110. The classifier is
not told where, and ``explain`` finds the place.
"""

import matplotlib.pyplot as plt
import numpy as np

from skts.classification import ImagingClassifier
from skts.plotting import plot_explanation

rng = np.random.default_rng(0)
X = np.sin(np.linspace(0, 9, 150) + rng.normal(0, 0.3, (80, 1)))
X += rng.normal(0, 0.15, X.shape)
y = np.tile(["steady", "flutter"], 40)
X[y == "flutter", 90:110] += 0.5 * np.sin(1.5 * np.arange(20))

model = ImagingClassifier(random_state=0).fit(X[:40], y[:40])
print(f"Test accuracy: {model.score(X[40:], y[40:]):.2f}")

# %%
# In the steady wave, the evidence is that nothing happens there.
shown = X[40:42]
figure, axes = plt.subplots(2, figsize=(8, 5), sharex=True, layout="constrained")
for ax, series, evidence, label in zip(
    axes, shown, model.explain(shown), model.predict(shown), strict=True
):
    plot_explanation(series, evidence, ax=ax).set_title(f"Predicted: {label}")
plt.show()
