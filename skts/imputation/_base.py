"""What every estimator of station tables shares."""

import copy
from collections.abc import Hashable, Sequence
from typing import Any

import pandas as pd
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from skts._input.lazy import no_rows, transform_series
from skts._input.roles import as_labels, as_parameter, index_labels
from skts._utils.saving import Estimator
from skts.imputation._table._reading import view_table
from skts.imputation._table._rows import Rows


class TableTransformer(OneToOneFeatureMixin, TransformerMixin, Estimator):
    """A transformer of tables, whose columns must stay as they were in ``fit``."""

    columns: Sequence[Hashable] | None
    time_column: Any
    id_column: Any

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _check_table(self, X: Any, *, reset: bool) -> pd.DataFrame:
        """Return ``X`` as a frame with the column labels seen in ``fit``."""
        if not reset:
            check_is_fitted(self)
        frame = view_table(X, self)
        validate_data(self, frame, reset=reset, skip_check_array=True)
        labels = list(frame.columns)
        if reset:
            self.input_columns_ = labels
        elif labels != self.input_columns_:
            by_position = list(range(len(labels)))
            # scikit-learn compares labels only if they are strings.
            if by_position not in (labels, self.input_columns_) or (
                set(labels) == set(self.input_columns_)
            ):
                raise ValueError(
                    f"The columns are {labels}, but were {self.input_columns_} in fit."
                )
            return frame.set_axis(pd.Index(self.input_columns_), axis=1)
        return frame

    def _transform_lazily(self, X: Any) -> Any:
        """Bring each series of a Dask DataFrame together, and transform it there."""
        check_is_fitted(self)
        empty = no_rows(X)
        validate_data(self, empty, reset=False, skip_check_array=True)
        ids = self._recall_roles(empty)[1] or []
        # A copy, since the estimator may be changed before anything is computed.
        transform = copy.deepcopy(self).transform
        return transform_series(X, ids, transform, self._output_types(empty))

    def _output_types(self, empty: pd.DataFrame) -> pd.DataFrame:
        """Return a table with no rows that has the result's columns and types."""
        raise NotImplementedError

    def _record_roles(self, rows: Rows) -> None:
        self.time_column_ = as_parameter(rows.time_columns)
        self.id_column_ = as_parameter(rows.id_columns)
        self._date_order_ = rows.date_order

    def _recall_roles(self, frame: pd.DataFrame) -> tuple[Any, Any]:
        """Return the time and id columns of ``fit``, whose index may have differed."""
        dated = index_labels(frame) if frame.index.dtype.kind == "M" else []
        times = as_labels(self.time_column_)
        if not times or any(label not in [*frame.columns, *dated] for label in times):
            times = self.time_column
        named = [*frame.columns, *filter(None, frame.index.names)]
        ids = [label for label in as_labels(self.id_column_) if label in named]
        return times, ids if ids or self.id_column is not None else None
