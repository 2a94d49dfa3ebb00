"""Clustering the centres of stays into places, in linear time and memory."""

import numpy as np

from skts._utils.types import Flags, Floats, Integers

_CELL = 0.25  # radii; visits within one are too close to be told apart
# Points at a time, since linkage takes quadratic time and memory.
_BEST_LINKED, _MOST_LINKED = 150, 2000


def cluster_visits(trace: Integers, points: Floats) -> Integers:
    """Give each point, in units of the radius, the number of a cluster of its trace."""
    from sklearn.cluster import DBSCAN  # slow to import, and few users need it

    member = _summarise(trace, points)
    # An axis for the trace keeps traces apart, so that one call serves them all.
    sample = mean_by(member, np.column_stack([points, 2.0 * trace]))
    label = DBSCAN(1.0, min_samples=1, algorithm="kd_tree").fit_predict(sample)
    if not (is_far := _is_far(label[member], points)).any():
        return label[member]

    # DBSCAN runs a street of shops together, and average linkage takes it apart.
    rows, n_labels = np.flatnonzero(np.isin(label, label[member[is_far]])), len(label)
    rows = rows[np.argsort(label[rows], kind="stable")]
    # Small streets share a call, which costs more than their linkage does.
    heads = np.flatnonzero(np.diff(label[rows], prepend=-1))
    sizes = np.diff(heads, append=len(rows))
    is_cut = (np.diff(heads // _BEST_LINKED) > 0) | (sizes[1:] > _BEST_LINKED)
    for group in np.split(rows, heads[1:][is_cut]):
        label[group] = n_labels + _link(sample[group])
        n_labels += len(group)
    label = label[member]
    while (is_far := _is_far(label, points)).any():
        label[is_far] = label.max() + 1 + cluster_visits(trace[is_far], points[is_far])
    return label


def _is_far(label: Integers, points: Floats) -> Flags:
    return np.square(points - mean_by(label, points)[label]).sum(axis=1) > 1


def mean_by(label: Integers, points: Floats) -> Floats:
    """Return the mean of the points that have each label."""
    sums = np.column_stack([np.bincount(label, axis) for axis in points.T])
    return sums / np.maximum(np.bincount(label), 1)[:, None]


def _summarise(trace: Integers, points: Floats) -> Integers:
    """Deal the n points of each small cell into about the root of n groups.

    Their means keep the shape of a place, and the pairs of them number only n.
    """
    cells = np.column_stack([np.floor(points / _CELL), trace])
    order = np.lexsort(cells.T)
    rank = np.arange(len(order))
    opens_cell = np.diff(cells[order], axis=0, prepend=np.nan).any(axis=1)
    rank -= np.maximum.accumulate(rank * opens_cell)
    member = np.empty_like(order)
    member[order] = np.cumsum(np.sqrt(rank) % 1 == 0) - 1
    return member


def _link(points: Floats) -> Integers:
    """Join clusters while their points are, on average, less than a radius apart."""
    from sklearn.cluster import AgglomerativeClustering, KMeans

    label = np.zeros(len(points), dtype=np.intp)
    if len(points) == 1:
        return label
    if len(points) <= _MOST_LINKED:
        tree = AgglomerativeClustering(None, linkage="average", distance_threshold=1.0)
        return tree.fit_predict(points)
    if (member := _summarise(label, points)).max() < len(points) / 2:
        return _link(mean_by(member, points))[member]
    is_right = KMeans(2, random_state=0).fit_predict(points) == 1  # a whole district
    label[~is_right] = _link(points[~is_right])
    label[is_right] = label.max() + 1 + _link(points[is_right])
    return label
