import pandas as pd
import pytest

from skts.datasets import make_traces
from skts.stays import (
    BoundingBoxClassifier,
    MetricBoxClassifier,
    OptimalStayClassifier,
    QuickBoxClassifier,
)


@pytest.fixture(
    scope="session",
    params=[
        QuickBoxClassifier,
        MetricBoxClassifier,
        BoundingBoxClassifier,
        OptimalStayClassifier,
    ],
)
def box_classifier(request):
    return request.param


@pytest.fixture
def trace():
    """Three stays in degrees, at whole seconds of a day that no format confuses."""
    trace = make_traces(stays=3, duration="4h", origin=(47.6, -122.3), random_state=0)
    time = trace["time"].dt.tz_localize(None).dt.floor("s") + pd.Timedelta(days=14)
    return trace.assign(time=time).drop(columns=["id", "stay"])
