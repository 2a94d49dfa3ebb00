"""The interface that every stay classifier shares."""

import contextlib
import copy
import functools
import itertools
from abc import abstractmethod
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import check_is_fitted, validate_data

from skts._input.frames import is_unnamed, like
from skts._input.lazy import is_dask_frame, time_sample
from skts._input.times import DURATION, SECONDS_PER_UNIT, to_seconds
from skts._utils.estimators import COUNT, Interval, StrOptions, fit_method
from skts._utils.saving import Estimator
from skts._utils.types import Duration, Flags, Integers
from skts.stays._after._trips import Trips, describe_trips, tabulate_trips
from skts.stays._boxes._moves import Boxes
from skts.stays._detection._steps import Found, choose_steps, detect_stays
from skts.stays._summary import (
    Columns,
    Stays,
    describe_stays,
    label_events,
    tabulate_stays,
)
from skts.stays._traces._checks import check_batch, check_ids
from skts.stays._traces._dask import tabulate_lazily
from skts.stays._traces._events import Events, Rules
from skts.stays._traces._labels import read_stay_labels
from skts.stays._traces._positions import ANGLES, METRES_PER_UNIT
from skts.stays._traces._reading import Batch, Traces, as_table, read_roles
from skts.stays._traces._roles import TIME_NAMES, Roles, find_roles

Result = TypeVar("Result")

_ROWS_CHECKED_IN_FIT = 100_000  # a larger table is checked when it is used, not twice
_ROWS_SAMPLED_IN_FIT = 1000


# As a dataclass, so that a subclass declares only the parameters that it adds.
@dataclass(kw_only=True, repr=False, eq=False)
class BaseStayClassifier(ClassifierMixin, Estimator):
    """Reads traces, asks a method to propose stays, refines them and reports them.

    A subclass implements `_propose`, and `_learn` if it learns from data.
    """

    min_duration: Duration = 600
    radius: float = 250.0
    min_points: int = 1
    max_gap: Duration = "12h"
    hold_silences: bool = True
    refine: bool | Collection[str] = True
    time_column: Hashable | list[Hashable] = "auto"
    position_columns: str | Sequence[Hashable] = "auto"
    id_column: Hashable | list[Hashable] = "auto"
    accuracy_column: Hashable = "auto"
    time_unit: str | None = None
    units: str | None = None
    stay_label: Any = None
    n_jobs: int | None = None

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "min_duration": DURATION,
        "radius": [Interval(Real, 0, None, closed="neither")],
        "min_points": [COUNT],
        "max_gap": DURATION,
        "hold_silences": ["boolean"],
        "refine": ["boolean", list, tuple, set],
        "time_column": [str, Integral, list],
        "position_columns": [str, list, tuple],
        "id_column": [str, Integral, list, None],
        "accuracy_column": [str, Integral, None],
        "time_unit": [StrOptions(set(SECONDS_PER_UNIT)), None],
        "units": [StrOptions({*ANGLES, *METRES_PER_UNIT}), None],
        "stay_label": [str, Real, "boolean", None],
        "n_jobs": [Integral, None],
    }

    @abstractmethod
    def _propose(self, events: Events, rules: Rules) -> Boxes:
        """Return candidate stays in order of time, each within one joined stretch.

        With ``n_jobs``, calls come from several threads.
        """

    def _learn(self, labelled: Iterator[tuple[Events, Flags]]) -> None:
        """Learn from events and whether each is in a stay; without y there are none."""

    @fit_method
    def fit(self, X: Any, y: ArrayLike | None = None) -> Self:
        """Check the parameters and the traces, and note the columns and the labels.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_events, 1 + n_dimensions)
            A row per event, in any order. An array holds time, then coordinates.
        y : array-like of shape (n_events,), default=None
            Two labels, one for stays and one for travel.

        Returns
        -------
        self : object
            The fitted classifier.
        """
        rules = self._rules()
        choose_steps(self.refine)
        is_lazy = y is None and is_dask_frame(X)
        if is_lazy:
            frame = time_sample(X.partitions[0], self.time_column, TIME_NAMES)
        else:
            frame = as_table(X, self)
        self.n_features_in_ = frame.shape[1]
        if all(isinstance(name, str) for name in frame.columns):
            self.feature_names_in_ = np.asarray(frame.columns, dtype=object)
        self.classes_, self.stay_label_ = np.array([0, 1]), 1

        roles = find_roles(frame, self)
        labelled: Iterator[tuple[Events, Flags]] = iter(())
        if is_lazy or (y is None and len(frame) > _ROWS_CHECKED_IN_FIT):
            # All the rows may settle what a sample leaves in doubt.
            with contextlib.suppress(ValueError):
                sample = frame.iloc[:: len(frame) // _ROWS_SAMPLED_IN_FIT + 1]
                roles = read_roles(sample, roles).roles
        else:
            traces = read_roles(frame, roles)
            check_ids(traces, Roles.of(self))
            batches = (
                self._batch(traces, some, rules) for some in traces.batch_slices()
            )
            roles, first = traces.roles, [*itertools.islice(batches, 1)]  # to check it
        if y is not None:
            self.classes_, self.stay_label_, is_stay = read_stay_labels(
                y, traces, self.stay_label, rules
            )
            labelled = (
                (b.events, is_stay[b.rows]) for b in itertools.chain(first, batches)
            )
        for name, role in roles._asdict().items():
            setattr(self, f"{name}_", role)
        self._learn(labelled)
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """Label each event as a stay or as travel.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_events, 1 + n_dimensions)
            A row per event, in any order.

        Returns
        -------
        ndarray of shape (n_events,)
            In the order of the rows: 1 for a stay and 0 for travel, or the two
            labels given to ``fit``.
        """
        is_stay = self._label(self._read_fitted(X)) >= 0
        is_second = is_stay == (self.classes_[1] == self.stay_label_)
        return self.classes_.take(is_second.astype(np.intp))

    def label_stays(self, X: Any) -> Integers:
        """Give each event the number of its stay.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_events, 1 + n_dimensions)
            A row per event, in any order.

        Returns
        -------
        ndarray of shape (n_events,)
            In the order of the rows: the stay's number within its trace, from 0,
            or -1 for travel.
        """
        return self._label(self._read_fitted(X))

    def find_stays(self, X: Any) -> Any:
        """Return the table of stays.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_events, 1 + n_dimensions)
            A row per event, in any order. A Dask DataFrame gives a lazy result;
            see :ref:`scaling`.

        Returns
        -------
        DataFrame
            A row per stay, sorted by id and time. The columns are the id, if
            there is one; ``stay``, as in `label_stays`; ``start`` and ``end``,
            the times of its first and last events, or estimates if it goes on in
            a :ref:`silence <stay_silences>`; ``duration``, a timedelta, or seconds
            if times are numbers; the centre, as ``lat`` and ``lon`` or the input's
            coordinates; ``spread``, the root mean square distance from it in
            metres; ``n_events``; and ``n_outliers``, the events beyond ``radius``,
            which count for neither centre nor spread.
        """
        return self._report(X, type(self)._stays)

    def find_trips(self, X: Any) -> Any:
        """Return the table of trips, which with the stays cover each trace once.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_events, 1 + n_dimensions)
            A row per event, in any order. A Dask DataFrame gives a lazy result;
            see :ref:`scaling`.

        Returns
        -------
        DataFrame
            A row per stretch between, before or after a trace's stays, sorted by id
            and time. The columns are the id, if there is one; ``start``, ``end`` and
            ``duration``, as in `find_stays`; ``origin`` and ``destination``, the
            numbers of the stays at its ends, or -1; ``length``, in metres along the
            fixes that were not set aside; and ``unobserved``, the part of its
            duration in silences longer than ``min_duration``.
        """
        return self._report(X, type(self)._trips)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.classifier_tags.poor_score = True
        tags.input_tags.allow_nan = True
        tags.target_tags.required = False
        return tags

    def _rules(self) -> Rules:
        """Return the parameters that define a stay, in seconds and metres."""
        return Rules(
            min_duration=to_seconds(self.min_duration, "min_duration"),
            radius=float(self.radius),
            min_points=int(self.min_points),
            max_gap=to_seconds(self.max_gap, "max_gap"),
            hold_silences=bool(self.hold_silences),
        )

    def _tabulate(self, traces: Traces, stays: list[Stays]) -> Columns:
        return tabulate_stays(traces, stays)

    def _read_fitted(self, X: Any) -> Traces:
        check_is_fitted(self)
        frame = as_table(X, self)
        # A table's columns go by name, so only an array has a width to keep.
        if is_unnamed(frame) and not hasattr(self, "feature_names_in_"):
            validate_data(self, frame, reset=False, skip_check_array=True)
        traces = read_roles(frame, find_roles(frame, self))
        check_ids(traces, Roles.of(self))
        traces.warn_of_blanks()
        return traces

    def _report(self, X: Any, tabulate: Callable[[Self, Traces], Columns]) -> Any:
        """Return a table about the traces, in the kind of frame that they came in."""
        if not is_dask_frame(X):
            return like(X, tabulate(self, self._read_fitted(X)))
        check_is_fitted(self)
        frozen = copy.deepcopy(self)  # self may be changed before compute
        return tabulate_lazily(X, frozen, functools.partial(tabulate, frozen))

    def _stays(self, traces: Traces) -> Columns:
        stays = self._map_batches(
            traces, lambda batch, found: describe_stays(batch, found, self.radius)
        )
        return self._tabulate(traces, stays)

    def _trips(self, traces: Traces) -> Columns:
        describe = functools.partial(describe_trips, silence=self._rules().min_duration)
        return tabulate_trips(traces, self._map_batches(traces, describe))

    def _batch(self, traces: Traces, some: slice, rules: Rules) -> Batch:
        batch = traces.batch(some, rules)
        check_batch(traces, batch, Roles.of(self), rules)
        return batch

    def _label(self, traces: Traces) -> Integers:
        labels = np.full(len(traces.frame), -1, dtype=np.intp)

        def write(batch: Batch, found: Found) -> None:
            labels[traces.input_rows(batch.rows)] = label_events(batch, found.spans)

        self._map_batches(traces, write)
        return labels

    def _map_batches(
        self, traces: Traces, report: Callable[[Batch, Found], Result]
    ) -> list[Result]:
        """Find the stays of each batch, and return what ``report`` makes of them."""
        rules, steps = self._rules(), choose_steps(self.refine)

        def work(some: slice) -> Result:
            batch = self._batch(traces, some, rules)
            return report(batch, detect_stays(batch, self._propose, rules, steps))

        slices = traces.batch_slices()
        if len(slices) <= 1:
            return [work(some) for some in slices]
        in_threads = Parallel(n_jobs=self.n_jobs, require="sharedmem")
        return list(in_threads(delayed(work)(some) for some in slices))


def trace_timeline(
    classifier: BaseStayClassifier, traces: Traces
) -> tuple[Columns, Columns, Flags]:
    """Find in one pass the stays, the trips, and which input rows were set aside."""
    check_is_fitted(classifier)
    check_ids(traces, Roles.of(classifier))
    rules, is_aside = classifier._rules(), np.zeros(len(traces.frame), dtype=bool)

    def describe(batch: Batch, found: Found) -> tuple[Stays, Trips]:
        is_aside[traces.input_rows(batch.rows)] = found.is_aside
        stays = describe_stays(batch, found, rules.radius)
        return stays, describe_trips(batch, found, rules.min_duration)

    stays, trips = zip(*classifier._map_batches(traces, describe), strict=True)
    return tabulate_stays(traces, [*stays]), tabulate_trips(traces, [*trips]), is_aside
