"""Figures for each job. Each function takes ``ax`` and returns it."""

from skts._base import publish
from skts.plotting._comparison import plot_comparison

__all__ = [
    "plot_comparison",
]

publish(__name__)
