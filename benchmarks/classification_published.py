"""Reproduce the published CNN's results, and time it beside plain Keras.

Usage: python benchmarks/classification_published.py UCR_FOLDER [SET ...]
"""

import argparse
import time
import timeit
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.pipeline import make_pipeline
from ucr import load_ucr

from skts.classification import CNNClassifier
from skts.encoding import GramianAngularField, RecurrencePlot

# Encoder, epochs, then accuracy in the paper and in Biswas et al.'s reproduction.
CELLS = {
    "ECG200": [
        (RecurrencePlot(32, dimension=2), 150, 1.00, 0.94),
        (GramianAngularField(32, method="difference"), 500, 0.91, 0.88),
    ],
    "FiftyWords": [
        (RecurrencePlot(30, dimension=2), 500, 0.74, 0.73),
        (GramianAngularField(30, method="difference"), 500, 0.70, 0.70),
    ],
}


def plain_keras_fit(images: np.ndarray, y: np.ndarray, epochs: int) -> None:
    import keras
    from keras import layers

    classes, codes = np.unique(y, return_inverse=True)
    pixels = np.moveaxis((images - images.mean()) / images.std(), 1, -1)
    model = keras.Sequential([keras.Input(pixels.shape[1:])])
    for _ in range(2):
        model.add(layers.Conv2D(32, 5, activation="relu"))
        model.add(layers.MaxPooling2D())
        model.add(layers.Dropout(0.25))
    model.add(layers.Flatten())
    model.add(layers.Dense(128, activation="relu"))
    model.add(layers.Dropout(0.5))
    model.add(layers.Dense(len(classes), activation="softmax"))
    model.compile("adam", "sparse_categorical_crossentropy")
    model.fit(pixels.astype("float32"), codes, batch_size=10, epochs=epochs, verbose=0)


def cpu_seconds(function: Any, *arguments: Any) -> float:
    return timeit.timeit(
        lambda: function(*arguments), timer=time.process_time, number=1
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("sets", nargs="*", default=list(CELLS))
    arguments = parser.parse_args()
    CNNClassifier(epochs=1).fit(np.eye(2), [0, 1])  # imports TensorFlow

    for name in arguments.sets:
        X, y, X_test, y_test = load_ucr(arguments.folder, name)
        for cell, (encoder, epochs, paper, reproduction) in enumerate(CELLS[name]):
            scores, seconds = [], []
            for seed in range(5):
                network = CNNClassifier(epochs=epochs, random_state=seed)
                model = make_pipeline(encoder, network)
                seconds.append(cpu_seconds(model.fit, X, y))
                scores.append(model.score(X_test, y_test))
            mean, spread = np.mean(scores), np.std(scores, ddof=1)
            print(
                f"{name}, {encoder}: {mean:.3f} ± {spread:.3f}"
                f" (paper {paper}, reproduction {reproduction})",
                flush=True,
            )
            if cell == 0:
                plain = cpu_seconds(plain_keras_fit, encoder.transform(X), y, epochs)
                one = np.median([cpu_seconds(model.predict, X[:1]) for _ in range(50)])
                later = np.mean(seconds[1:])
                print(
                    f"  first fit {seconds[0]:.1f} s, later {later:.1f} s,"
                    f" plain Keras {plain:.1f} s; one series in {1000 * one:.1f} ms",
                    flush=True,
                )


if __name__ == "__main__":
    main()
