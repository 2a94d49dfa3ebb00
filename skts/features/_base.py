"""What the three imaging estimators share: their features, and the ridge on them."""

import functools
import math
from collections.abc import Callable
from numbers import Integral, Real
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from sklearn.utils.validation import check_is_fitted
from threadpoolctl import ThreadpoolController

from skts._input.series import Panel, SeriesEstimator, validate_series
from skts._utils.estimators import Interval, StrOptions, check_sample_weight
from skts._utils.progress import progress_bar
from skts._utils.types import Floats, Integers
from skts.features._markers import bridge_markers
from skts.features._pretrained._network import load_networks, picture_features
from skts.features._ridge import RidgeFit, fit_ridge
from skts.features._scaling import (
    is_normalized,
    leading_components,
    normalize_each,
    series_moments,
    standardize_series,
)
from skts.features._statistics._filters import draw_filters, filter_statistics
from skts.features._statistics._quantiles import series_statistics
from skts.features._statistics._shapelets import draw_shapelets, shapelet_distances
from skts.features._weighting import scale_columns

# Beyond this, pictures and quantiles are of the channels' principal components.
_MOST_DRAWN_CHANNELS = 6
# Means and spreads are settled long before this many series.
_SAMPLED_SERIES = 2000
# A thread's task: enough to repay Python's overhead, and little enough for the cache.
_BLOCK_SERIES, _BLOCK_VALUES = 64, 2**18

_thread_pools = functools.cache(ThreadpoolController)


class BaseImaging(SeriesEstimator):
    """An estimator that describes each series by several tables of features."""

    n_filter_groups: int
    n_shapelets: int
    network_weight: float | str
    n_jobs: int | None
    verbose: bool
    _columns_: dict[str, Floats]  # each one's mean, gain and limit

    _parameter_constraints = {
        **SeriesEstimator._parameter_constraints,
        "n_filter_groups": [Interval(Integral, 1, 10_000, closed="both")],
        "n_shapelets": [Interval(Integral, 0, 100_000, closed="both")],
        "network_weight": [Interval(Real, 0, 1, closed="left"), StrOptions({"auto"})],
        "n_jobs": [Integral, None],
        "random_state": ["random_state"],
        "verbose": ["verbose"],
    }

    def __init__(
        self,
        *,
        n_filter_groups: int = 256,
        n_shapelets: int = 1536,
        network_weight: float | str = "auto",
        data_format: str | None = None,
        n_jobs: int | None = None,
        random_state: int | np.random.RandomState | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_filter_groups = n_filter_groups
        self.n_shapelets = n_shapelets
        self.network_weight = network_weight
        self.data_format = data_format
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def _fit_tables(
        self, panel: Panel, rng: np.random.Generator, *, pretrained: bool = True
    ) -> tuple[Panel, Integers]:
        """Settle the features; return the standardised series and a sample's rows."""
        panel = bridge_markers(panel)
        sampled = np.sort(rng.permutation(len(panel))[:_SAMPLED_SERIES])
        self._mean_, self._scale_ = series_moments(panel.take(sampled))
        panel = standardize_series(panel, self._mean_, self._scale_)
        sample = panel.take(sampled)
        self._components_ = leading_components(sample, _MOST_DRAWN_CHANNELS)
        self._usual_length_ = int(np.median(panel.lengths))
        self._filters_ = draw_filters(panel, int(self.n_filter_groups), rng)
        self._normalized_filters_ = {}
        if not is_normalized(sample):
            shapes = Panel([normalize_each(series) for series in sample.series])
            n_groups = math.ceil(self.n_filter_groups / 2)
            self._normalized_filters_ = draw_filters(shapes, n_groups, rng)
        self._shapelets_ = draw_shapelets(panel, int(self.n_shapelets), rng)
        # A pickle holds these weights, so that shipping others cannot change it.
        self._pretrained_ = (
            load_networks() if pretrained and self.network_weight else {}
        )
        return panel, sampled

    def _validate_fitted(self, X: Any) -> Panel:
        check_is_fitted(self)
        panel = bridge_markers(validate_series(self, X, reset=False))
        return standardize_series(panel, self._mean_, self._scale_)

    def _tables(self, block: Floats) -> dict[str, Floats]:
        """Return the tables of features of standardised series of one length."""
        drawn = self._components_ @ block
        tables = filter_statistics(block, self._filters_)
        tables |= series_statistics(drawn, self._usual_length_)
        if self._normalized_filters_:
            # Level and amplitude dominate the share and the excess.
            shapes = filter_statistics(
                normalize_each(block), self._normalized_filters_, complete=False
            )
            tables |= {f"normalized_{name}": shapes[name] for name in shapes}
        if self._shapelets_:
            tables["shapelets"] = shapelet_distances(block, self._shapelets_)
        return tables | picture_features(drawn, self._pretrained_)

    def _widths(self, panel: Panel) -> dict[str, int]:
        tables = self._tables(next(panel.blocks(1))[1])
        return {name: table.shape[1] for name, table in tables.items()}

    def _network_shares(self) -> dict[str, float]:
        """Return the shares of the variance that ``network_weight`` reserves."""
        if self.network_weight == "auto":
            return {}
        pictures = self._pretrained_
        return {name: float(self.network_weight) / len(pictures) for name in pictures}

    def _features(self, block: Floats) -> Floats:
        return np.concatenate(list(self._tables(block).values()), axis=1)

    def _scaled_features(self, block: Floats) -> Floats:
        return scale_columns(self._features(block), self._columns_)

    def _map(
        self, function: Callable[[Floats], Floats], panel: Panel, *, quiet: bool = False
    ) -> Floats:
        """Apply a function to blocks of the series on ``n_jobs`` threads."""

        def work(rows: Any, block: Floats) -> tuple[Any, Floats]:
            result = function(block)
            bar.update(len(block))
            return rows, result

        tasks = (delayed(work)(*block) for block in panel.blocks(block_size(panel)))
        threads = Parallel(self.n_jobs, return_as="generator", require="sharedmem")
        with (
            # The products are too small for BLAS's own threads to repay their cost.
            _thread_pools().limit(limits=1, user_api="blas"),
            progress_bar(len(panel), "Features", self.verbose and not quiet) as bar,
        ):
            return panel.gather(threads(tasks))


class BaseImagingRidge(BaseImaging):
    """An estimator that fits a ridge to the features."""

    @staticmethod
    def _read_weights(sample_weight: Any, n_series: int) -> Floats:
        weights = check_sample_weight(
            sample_weight, np.empty(n_series), ensure_non_negative=True
        )
        if not weights.any():
            raise ValueError("Every sample_weight is zero, so there is nothing to fit.")
        return weights

    def _fit_ridge(self, panel: Panel, *args: Any, **kwargs: Any) -> RidgeFit:
        """Fit to the standardised series, with :func:`fit_ridge`'s other arguments."""
        fit = fit_ridge(
            lambda rows: self._map(self._features, panel.take(rows)),
            self._widths(panel),
            self._network_shares(),
            *args,
            **kwargs,
        )
        self._columns_, self._ridge_ = fit.columns, fit.model
        self.part_weights_ = fit.shares
        return fit


def block_size(panel: Panel) -> int:
    """Return how many of the panel's series to work on at a time."""
    values = panel.n_channels * panel.lengths.max()
    return int(np.clip(_BLOCK_VALUES // values, 1, _BLOCK_SERIES))
