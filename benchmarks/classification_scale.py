"""Time and peak memory of ImagingClassifier on 50,000 training series.

Usage: python benchmarks/classification_scale.py
"""

import resource
import time

import numpy as np

from skts.classification import ImagingClassifier

N_TRAIN, N_TEST, LENGTH = 50_000, 2000, 128

rng = np.random.default_rng(0)
y = rng.integers(4, size=N_TRAIN + N_TEST)
phases = rng.uniform(0, 2 * np.pi, (len(y), 1))
X = np.sin(np.outer(20 + 3 * y, np.linspace(0, 1, LENGTH)) + phases)
X += rng.normal(size=X.shape)

start = time.process_time()
model = ImagingClassifier(random_state=0).fit(X[:N_TRAIN], y[:N_TRAIN])
print(f"fit: {time.process_time() - start:.0f} CPU s")
print(f"accuracy: {model.score(X[N_TRAIN:], y[N_TRAIN:]):.3f}")
print(f"peak: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.2f} GiB")
