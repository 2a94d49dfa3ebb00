"""Split location traces into stays and travels."""

from skts._base import publish
from skts.stays._metrics import make_stay_scorer, score_stays
from skts.stays._projection import LocalProjection
from skts.stays._quick import QuickBoxClassifier

__all__ = [
    "LocalProjection",
    "QuickBoxClassifier",
    "make_stay_scorer",
    "score_stays",
]

publish(__name__)
