"""How unusual a forecast's error is."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from skts.imputation._neighbours import rows_since_reading

Floats = NDArray[np.float64]

_HALFLIFE_ROWS = 24


def measure(errors: Floats, shown: Floats, usual: Floats, horizon: int) -> Floats:
    """Return each error as a multiple of what the errors before it led us to expect.

    Errors are larger in an episode than in calm weather, and after a gap. Allowing
    for both keeps the rate of false alarms steady through the seasons.
    """
    age = np.full(errors.shape, np.inf)  # with nothing before it, a row is not judged
    age[horizon:] = rows_since_reading(shown)[:-horizon]
    size = np.abs(errors) / usual / np.sqrt(1 + age / horizon)
    # One spike must not hide the next.
    counted = np.where(np.isnan(shown) | (age > len(age)), np.nan, np.minimum(size, 10))
    history = pd.DataFrame(np.vstack([np.ones_like(usual), counted[:-1]]))
    recent = history.ewm(halflife=_HALFLIFE_ROWS, adjust=False, ignore_na=True).mean()
    return size / (recent.to_numpy() + 0.2)


def limit(surprise: Floats, held_out: NDArray[np.bool_], rate: float) -> Floats:
    """Return what each column's surprise exceeds at ``rate``, on the rows left out."""
    limits = []
    for column in surprise.T:
        known = ~np.isnan(column)
        # Too few rows left out say less than all the rows do.
        enough = (known & held_out).sum() >= 1 / rate
        sample = column[known & held_out if enough else known]
        limits.append(np.quantile(sample, 1 - rate, method="higher"))
    return np.array(limits)
