"""
Many stations imputed in parallel
=================================

Each worker of a Dask cluster reads one station's CSV file, fits a network of its
own, and writes the filled table to the output folder::

    python examples/comparison/impute_stations.py filled/ stations/*.csv

Give ``Client`` your scheduler's address to use several machines. They must all see
the same files.
"""

import argparse
from pathlib import Path

import pandas as pd
from distributed import Client, LocalCluster
from sklearn.pipeline import make_pipeline

from skts.imputation import LSTMImputer, ReadingCleaner


def impute(source: Path, target: Path) -> int:
    """Fill one file, and return how many blank cells got a value."""
    table = pd.read_csv(source)
    imputer = make_pipeline(ReadingCleaner(), LSTMImputer(random_state=0))
    filled = imputer.fit_transform(table)
    filled.to_csv(target, index=False)
    return int((table.isna() & filled.notna()).sum(axis=None))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Fill the gaps of many stations.")
    parser.add_argument("output", type=Path)
    parser.add_argument("paths", type=Path, nargs="+")
    arguments = parser.parse_args()
    targets = [arguments.output / path.name for path in arguments.paths]
    if len(set(targets)) < len(targets) or any(map(Path.exists, targets)):
        parser.error("the files need distinct names that the output folder lacks")
    arguments.output.mkdir(parents=True, exist_ok=True)

    with (
        LocalCluster(threads_per_worker=1, dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        counts = client.gather(client.map(impute, arguments.paths, targets))
    print(pd.Series(counts, map(str, targets), name="cells filled").to_string())
