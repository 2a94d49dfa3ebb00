"""scikit-learn estimators for time series.

Import from the subpackages: :mod:`skts.encoding`, :mod:`skts.classification`,
:mod:`skts.imputation`, :mod:`skts.stays`, :mod:`skts.datasets`,
:mod:`skts.comparison` and :mod:`skts.plotting`.
"""

__version__ = "0.1.0"
