"""A weighted ridge for wide tables, tuned by its leave-one-out residuals."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from skts._utils.memory import check_memory
from skts._utils.types import Floats, Integers
from skts.features import _weighting

#: The last table, if it was fitted to the targets: its left-out scores flatter it.
TRAINED_TABLE = "network"

# The features' variances sum to 1.
PENALTIES = np.logspace(-4, 3, 15)
# A constant feature with this square acts as an intercept with next to no penalty.
INTERCEPT = 10.0
# The exact solution costs the cube of its rows, so larger sets average several.
_SHARD_ROWS = 3000
_SHARD_VALUES = 2**28
# Enough to rank the tables, each of which needs a solution of its own.
_WEIGHING_ROWS = 600
_CACHED_COLUMNS = 2048


class RidgeFit(NamedTuple):
    """A fitted ridge, and what it saw of the last shard of the rows."""

    columns: _weighting.Columns
    model: dict[str, Floats]
    shares: dict[str, float]
    rows: Integers
    features: Floats
    left_out: Floats  # each row's scores, from a fit to the others


def solve_ridge(
    gram: Floats, targets: Floats, weights: Floats, *, tuned_apart: bool = False
) -> tuple[Floats, Floats]:
    """Return dual coefficients and left-out residuals, at the best penalty.

    The targets share a penalty, unless they are ``tuned_apart``.
    """
    roots = np.sqrt(weights)[:, None]
    eigenvalues, vectors = np.linalg.eigh(
        (gram + np.float64(INTERCEPT)) * roots * roots.T
    )
    inverses = 1 / (eigenvalues.clip(0) + PENALTIES[:, None])
    shrunk = inverses[..., None] * (vectors.T @ (roots * targets))
    duals = np.einsum("ij,pjt->pit", vectors, shrunk, optimize=True)  # one product
    residuals = duals / (inverses @ vectors.T**2)[..., None]
    errors = np.sum(residuals**2, axis=1 if tuned_apart else (1, 2))
    best = errors.argmin(axis=0), slice(None), np.arange(targets.shape[1])
    return duals[best].T * roots, residuals[best].T / roots


def check_ridge_memory(n_series: int, n_features: int, n_targets: int) -> None:
    """Refuse a ridge that cannot be fitted, before any feature is computed."""
    rows = math.ceil(n_series / _count_shards(n_series, n_features))
    # float32 features, and six float64 matrices in the eigendecomposition.
    per_row = 4 * n_features + 6 * 8 * rows
    # Three copies of the coefficients, and four float64 tables for each penalty.
    per_target = 3 * 4 * n_features + 8 * n_targets + 4 * 8 * rows * len(PENALTIES)
    check_memory(
        rows * per_row + n_targets * per_target,
        f"Fitting {n_features:,} features to {n_targets:,} classes or targets",
        "Lower n_filter_groups, or use fewer series or classes.",
    )


def _count_shards(n_series: int, n_features: int) -> int:
    return math.ceil(n_series / min(_SHARD_ROWS, _SHARD_VALUES // n_features))


def fit_ridge(
    describe: Callable[[Integers], Floats],
    widths: dict[str, int],
    reserved: dict[str, float],
    targets_of: Callable[[Integers], Floats],
    weights: Floats,
    strata: NDArray[Any],
    rng: np.random.Generator,
    *,
    tuned_apart: bool = False,
    even_share: float = 0,
) -> RidgeFit:
    """Fit to ``describe(rows)``, which is tables of these widths side by side.

    Tables without a ``reserved`` share of the variance earn theirs on the first
    shard, but for an ``even_share`` that they divide equally. Each shard has an equal
    part of each of the ``strata``.
    """
    n_features = sum(widths.values())
    check_ridge_memory(len(strata), n_features, targets_of(np.arange(1)).shape[1])
    n_shards = _count_shards(len(strata), n_features)
    in_order = np.lexsort([rng.random(len(strata)), strata])
    weights = weights / weights.max()  # so that their sum cannot overflow
    weights /= weights.mean()
    trusted = n_features - widths.get(TRAINED_TABLE, 0)
    coefficients: Any = 0
    intercepts: Any = 0

    for shard in range(n_shards):
        rows = rng.permutation(in_order[shard::n_shards])
        features: Any = np.empty(0)  # frees the previous shard's
        features, problem = describe(rows), (targets_of(rows), weights[rows])
        if shard == 0:
            tables = _weighting.split_tables(features, widths)
            columns = _weighting.standardize_tables(features, widths)
            rated = {name: tables[name] for name in tables if name not in reserved}
            merits = _rate(rated, *problem, tuned_apart, even_share)
            shares = _weighting.share_out(merits, reserved)
            _weighting.apply_shares(features, columns, widths, shares)
            del tables, rated  # views, which would keep this shard in memory
        else:
            _weighting.scale_columns(features, columns)
        gram = _gram(features[:, :trusted])
        duals, residuals = solve_ridge(gram, *problem, tuned_apart=tuned_apart)
        if trusted < n_features:
            gram += _gram(features[:, trusted:])
            duals, _ = solve_ridge(gram, *problem, tuned_apart=tuned_apart)
        duals *= weights[rows].sum() / weights.sum()
        coefficients += (duals.T.astype(np.float32) @ features).T
        intercepts += INTERCEPT * duals.sum(axis=0)

    model = {"coefficients": coefficients, "intercepts": intercepts}
    return RidgeFit(columns, model, shares, rows, features, problem[0] - residuals)


def linear_scores(features: Floats, model: dict[str, Floats]) -> Floats:
    """Return the ridge's score for each target, from scaled features."""
    scores = model["intercepts"]
    for first in range(0, features.shape[1], _CACHED_COLUMNS):
        columns = slice(first, first + _CACHED_COLUMNS)
        precise = features[:, columns].astype(np.float64)  # so batches do not matter
        scores = scores + precise @ model["coefficients"][columns]
    return scores


def _gram(features: Floats) -> Floats:
    return features @ features.T


def _rate(
    tables: dict[str, Floats],
    targets: Floats,
    weights: Floats,
    tuned_apart: bool,
    even_share: float,
) -> dict[str, float]:
    """Rate each table by how well it predicts left-out series."""
    some, residuals = slice(_WEIGHING_ROWS), []
    for table in tables.values():
        problem = _gram(table[some]), targets[some], weights[some]
        _, left_out = solve_ridge(*problem, tuned_apart=tuned_apart)
        residuals.append(left_out * np.sqrt(weights[some, None]))
    earned = _weighting.merits_from_residuals(np.array(residuals))
    merits = (1 - even_share) * earned + even_share / len(tables)
    return dict(zip(tables, merits.tolist(), strict=True))
