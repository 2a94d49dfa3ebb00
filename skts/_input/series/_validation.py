"""Holding the series that an estimator is given to the form that it was fitted on."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from skts._input.series import _checks
from skts._input.series._panel import Panel
from skts._input.series._reading import channel_order, read_series
from skts._input.series._values import column_labels, unwrap
from skts._utils.estimators import StrOptions, check_input_features
from skts._utils.saving import Estimator


class SeriesEstimator(Estimator):
    """An estimator whose samples are series, or images of them."""

    data_format: str | None

    _parameter_constraints: dict[str, list[Any]] = {
        "data_format": [StrOptions({"channels_first", "channels_last"}), None]
    }

    def _check_input_features(self, input_features: Any) -> None:
        """Hold the names given to ``get_feature_names_out`` to those of ``fit``."""
        check_is_fitted(self)
        # A frame with a series in each cell has a column per channel, not per step.
        if not np.array_equal(input_features, getattr(self, "channel_names_in_", [])):
            check_input_features(self, input_features, generate_names=False)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags


def validate_series(
    estimator: Any, X: Any, y: Any = None, *, reset: bool, allow_nan: bool = False
) -> Panel:
    """Read ``X``, and record (``reset``) or check its form on the estimator.

    Tables keep the width and column names that they had in ``fit``. Series in
    lists, in sktime panels or padded with NaN may have any length. Named channels
    are matched by name. With ``allow_nan``, no value is checked and padding stays.
    """
    data_format = estimator.data_format
    panel = read_series(X, data_format, allow_nan=allow_nan)
    is_panel = isinstance(X, Panel)
    if y is not None:
        _checks.check_against_labels(panel, y)
    # A full table is held to the columns of fit, which were checked.
    if not (data_format or is_panel) and (reset or not panel.is_full_table):
        _checks.check_plausible(panel, y, reset=reset)
    if panel.is_full_table:
        labels = None if is_panel else panel.step_labels
        _check_width(estimator, X if labels else panel.series[0][:1], labels, reset)
    elif reset and panel.length is not None:
        estimator.n_features_in_ = panel.length
    if not reset:
        return _match_channels(estimator, panel)
    estimator.n_channels_in_ = panel.n_channels
    if panel.channel_names is not None:
        estimator.channel_names_in_ = panel.channel_names
    return panel


def check_columns(estimator: Any, table: Any, *, reset: bool) -> None:
    """Record or check the width and column labels of a table."""
    labels = column_labels(unwrap(table))
    if labels and reset and not estimator.data_format:
        _checks.check_steps(labels)
    _check_width(estimator, table, labels, reset)


def _check_width(estimator: Any, table: Any, labels: Any, reset: bool) -> None:
    names = getattr(estimator, "feature_names_in_", None)
    known = getattr(estimator, "_step_labels_", None)
    # scikit-learn's check takes longer than encoding a series, so it is the last.
    if labels is None:
        if names is None and type(table) is np.ndarray:
            if reset:
                estimator.n_features_in_ = table.shape[1]
            if table.shape[1] == getattr(estimator, "n_features_in_", None):
                return
    elif reset:
        if not isinstance(labels[0], str):  # which scikit-learn does not record
            estimator._step_labels_ = labels
    elif labels == (known if names is None else names.tolist()):
        return
    elif known is not None and set(labels) == set(known):
        raise ValueError("X has the columns seen in fit, but in another order.")
    validate_data(estimator, table, reset=reset, skip_check_array=True)


def _match_channels(estimator: Any, panel: Panel) -> Panel:
    if panel.n_channels != estimator.n_channels_in_:
        raise ValueError(
            f"X has {panel.n_channels} channels, but {type(estimator).__name__} was "
            f"fitted on {estimator.n_channels_in_}. A 3-D array is read as "
            "(series, channels, time), unless data_format='channels_last'."
        )
    if panel.channel_names is None:
        return panel
    known = getattr(estimator, "channel_names_in_", None)
    order = channel_order(panel.channel_names, known, "X")
    if isinstance(panel.series, list):
        series: Any = [series[order] for series in panel.series]
    else:
        series = panel.series[:, order]
    return replace(panel, series=series, channel_names=known)
