"""Settings shared by the tests and the doctests."""

import os

import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("MPLBACKEND", "Agg")
# BLAS rounds differently on more threads, and some tests compare processes to the bit.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def close_figures():
    """Keep one test's figures out of the next."""
    import matplotlib.pyplot as plt

    yield
    plt.close("all")
