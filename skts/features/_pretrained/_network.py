"""Running the pretrained networks, with no deep-learning library."""

import functools
import itertools
from importlib import resources

import numpy as np

from skts._utils.types import Floats
from skts.encoding import aggregate
from skts.features._pretrained._layers import convolve, pack, summarize
from skts.features._pretrained._pictures import PICTURES

#: For each stage, the stride and the number of filters of its 3x3 convolutions.
STAGES = (((2, 16), (2, 32), (1, 32)), ((2, 64), (1, 64)), ((2, 128), (1, 128)))
# Longer series are averaged down: the networks were trained on far shorter ones.
_MOST_STEPS = 4096
# Pictures are drawn and read for so many values at a time, to stay in cache.
_CHUNK_VALUES, _CHUNK_SERIES = 2**12, 16

#: Stages of layers. A layer is a stride, a matrix of taps by filters, and biases.
Stages = list[list[tuple[int, Floats, Floats]]]


@functools.cache
def load_networks() -> dict[str, Stages]:
    """Return the network for each kind of picture, from the package's own file."""
    networks: dict[str, Stages] = {}
    source = resources.files(__package__) / "weights.npz"
    with source.open("rb") as file, np.load(file) as saved:
        for picture in PICTURES:
            names = (f"{picture}_{layer}" for layer in itertools.count())
            matrices = (saved[name].astype(np.float32) for name in names)
            networks[picture] = [
                [
                    (stride, matrix[:-1], matrix[-1])
                    for (stride, _), matrix in zip(stage, matrices, strict=False)
                ]
                for stage in STAGES
            ]
    return networks


def picture_features(series: Floats, networks: dict[str, Stages]) -> dict[str, Floats]:
    """Return a table for each kind of picture of (series, channels, time)."""
    rows = series.reshape(-1, series.shape[2])
    rows = aggregate(rows, min(rows.shape[1], _MOST_STEPS))
    most = min(max(_CHUNK_VALUES // rows.shape[1], 1), _CHUNK_SERIES)
    chunks = np.split(rows, range(most, len(rows), most))
    tables = {}
    for picture, stages in networks.items():
        packed = [
            [(stride, pack(taps), biases) for stride, taps, biases in layers]
            for layers in stages
        ]
        summaries = [_read(PICTURES[picture](chunk), packed) for chunk in chunks]
        tables[picture] = np.concatenate(summaries).reshape(len(series), -1)
    return tables


def _read(pictures: Floats, stages: Stages) -> Floats:
    activations, summaries = np.pad(pictures, [(0, 0), (1, 1), (1, 1), (0, 0)]), []
    for layers in stages:
        for layer in layers:
            activations = convolve(activations, *layer)
        summaries.append(summarize(activations))
    return np.concatenate(summaries, axis=1)
