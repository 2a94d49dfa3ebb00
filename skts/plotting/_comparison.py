"""Scores against cost."""

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullFormatter

_MARKERS = "osD^vPX"


def plot_comparison(
    results: pd.DataFrame, *, metric: str | None = None, ax: Axes | None = None
) -> Axes:
    """Plot each candidate's score, with its spread over folds, against its cost.

    A marker is the mean score and its bar one standard deviation either way. The
    cost is the median time to fit and score a fold, so that imports and
    compilation in the first fold do not count. Best is top left. The legend ranks
    the candidates. One that failed in any fold is listed but not drawn, since its
    other folds may be the easy ones.

    Parameters
    ----------
    results : DataFrame
        What :func:`skts.comparison.compare` returned.
    metric : str, optional
        The name of the scorer to draw. By default, the first.
    ax : matplotlib Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    ax : matplotlib Axes
        The axes drawn on.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.dummy import DummyClassifier
    >>> from skts.comparison import compare
    >>> from skts.plotting import plot_comparison
    >>> X, y = load_iris(return_X_y=True)
    >>> results = compare({"guess": DummyClassifier()}, X, y, verbose=False)
    >>> plot_comparison(results).get_ylabel()
    'score'
    """
    summary = _summarize(results, metric := _choose_metric(results, metric))
    if ax is None:
        _, ax = plt.subplots(figsize=(8, 4.5), layout="constrained")

    handles, labels = [], []
    for rank, row in enumerate(summary.itertuples()):
        if row.failures:
            handles.append(ax.errorbar([], [], linestyle="none"))
            labels.append(f"{row.Index} (no score in {row.failures} of {row.folds})")
        else:
            marker = _MARKERS[rank % len(_MARKERS)]
            handles.append(
                ax.errorbar(row.seconds, row.mean, row.std, fmt=marker, capsize=3)
            )
            labels.append(f"{row.Index} ({row.mean:.3g})")
    if (summary["seconds"] > 0).any():
        ax.set_xscale("log")
        ax.xaxis.set_major_formatter("{x:g}")
        low, high = ax.get_xlim()
        ax.set_xlim(low / 3, high * 3)  # so that a labelled tick is in view
        ax.xaxis.set_minor_formatter(NullFormatter())
    ax.set_xlabel("seconds to fit and score a fold")
    ax.set_ylabel(metric, parse_math=False)
    ax.grid(alpha=0.3)
    legend = ax.legend(
        handles, labels, loc="upper left", bbox_to_anchor=(1, 1), frameon=False
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
    return ax


def _choose_metric(results: pd.DataFrame, metric: str | None) -> str:
    columns = list(getattr(results, "columns", []))
    metrics = [
        x.removeprefix("test_") for x in map(str, columns) if x.startswith("test_")
    ]
    if not (metrics and {"estimator", "fit_time", "score_time"} <= set(columns)):
        raise ValueError(
            "results must be a table from compare, with the columns estimator, "
            f"fit_time, score_time and a score. Got the columns {columns}."
        )
    if metric is None:
        return metrics[0]
    for name in (metric, metric.removeprefix("test_")):
        if name in metrics:
            return name
    raise ValueError(f"metric must be one of {metrics}. Got {metric!r}.")


def _summarize(results: pd.DataFrame, metric: str) -> pd.DataFrame:
    """Return a row per candidate, best first and failures last."""
    scores = results[f"test_{metric}"].groupby(results["estimator"], sort=False)
    seconds = results["fit_time"] + results["score_time"]
    summary = pd.DataFrame(
        {
            "mean": scores.mean(),
            "std": scores.std().fillna(0),
            "seconds": seconds.groupby(results["estimator"]).median(),
            "folds": scores.size(),
            "failures": scores.size() - scores.count(),
        }
    )
    return summary.sort_values(["failures", "mean"], ascending=[True, False])
