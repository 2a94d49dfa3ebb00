"""Collections of series, in every form that users hold them."""

from skts._input.series._checks import check_against_labels
from skts._input.series._images import validate_images
from skts._input.series._panel import Panel, is_finite, stack
from skts._input.series._reading import read_series
from skts._input.series._validation import SeriesEstimator, validate_series
from skts._input.series._values import as_floats

__all__ = [
    "Panel",
    "SeriesEstimator",
    "as_floats",
    "check_against_labels",
    "is_finite",
    "read_series",
    "stack",
    "validate_images",
    "validate_series",
]
