"""Time each encoder beside warm pyts, and check values and peak memory.

Usage: python benchmarks/encoders.py
"""

import time
import timeit
import tracemalloc
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from pyts import approximation, image

from skts.encoding import (
    GramianAngularField,
    MarkovTransitionField,
    PiecewiseAggregate,
    RecurrencePlot,
)

SHAPES = [(1, 128), (100, 96), (1000, 128), (10_000, 64), (200, 1024), (10, 2048)]


def pairs() -> Iterator[tuple[str, Any, Any]]:
    yield "Recurrence", RecurrencePlot(), image.RecurrencePlot()
    yield (
        "Recurrence, 3-D states",
        RecurrencePlot(dimension=3, delay=2),
        image.RecurrencePlot(dimension=3, time_delay=2),
    )
    yield (
        "Recurrence, rate 0.1",
        RecurrencePlot(threshold=0.1, threshold_kind="rate"),
        image.RecurrencePlot(threshold="point", percentage=10),
    )
    for size, suffix in [(None, ""), (32, " at 32")]:
        for method in ["summation", "difference"]:
            yield (
                method.capitalize() + suffix,
                GramianAngularField(size, method=method),
                image.GramianAngularField(size or 1.0, (0, 1), method),
            )
        yield (
            "Markov" + suffix,
            MarkovTransitionField(size),
            image.MarkovTransitionField(size or 1.0, n_bins=8),
        )
    yield (
        "Aggregate to 32",
        PiecewiseAggregate(32),
        approximation.PiecewiseAggregateApproximation(None, output_size=32),
    )


def seconds(encoder: Any, X: np.ndarray) -> float:
    timer = timeit.Timer(lambda: encoder.transform(X), timer=time.process_time)
    number = int(np.clip(0.02 / timer.timeit(1), 1, 200))
    return min(timer.repeat(5 if number > 1 else 2, number)) / number


def main() -> None:
    rows = []
    for shape in SHAPES:
        X = np.random.default_rng(0).normal(size=shape).cumsum(axis=1)
        for name, ours, peer in pairs():
            expected = peer.fit(X).transform(X[:2])
            tracemalloc.start()
            output = ours.fit_transform(X)
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            differs = ~np.isclose(output[:2].ravel(), expected.ravel(), atol=1e-6)
            size = output.nbytes
            del output
            own = seconds(ours, X)
            rows.append(
                {
                    "encoder": name,
                    "shape": shape,
                    "milliseconds": 1000 * own,
                    "times as fast as pyts": seconds(peer, X) / own,
                    "peak memory / output": peak / size,
                    "% of values that differ from pyts": 100 * differs.mean(),
                }
            )
    table = pd.DataFrame(rows).set_index(["encoder", "shape"])
    for column in table:
        print(f"\n{column}\n{table[column].unstack(sort=False).round(2).to_string()}")


if __name__ == "__main__":
    main()
