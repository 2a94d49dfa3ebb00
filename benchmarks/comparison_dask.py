"""Find stays in Parquet files on Dask, then again while a worker is killed.

Usage: python benchmarks/comparison_dask.py SCRATCH_FOLDER [--events 100000000]

Each file holds a slice of the day for every device, as a logger would write it, so
every trace is spread over all partitions. The files are deleted at the end.
"""

import argparse
import contextlib
import logging
import tempfile
import time
from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
import psutil
from distributed import Client, LocalCluster, Worker

from skts.datasets import make_traces
from skts.stays import QuickBoxClassifier

ROWS_PER_FILE = 2_000_000
N_DRAWN = 500


def write_files(folder: Path, n_events: int) -> None:
    """Write copies of the drawn traces, each under new ids and further east."""
    drawn = make_traces(N_DRAWN, outliers=0.02, random_state=0)
    drawn = drawn.drop(columns="stay").sort_values("time")
    n_copies, n_files = -(-n_events // len(drawn)), max(n_events // ROWS_PER_FILE, 8)
    for number, rows in enumerate(np.array_split(np.arange(len(drawn)), n_files)):
        part = drawn.take(np.repeat(rows, n_copies))
        copy = np.tile(np.arange(n_copies), len(rows))
        part = part.assign(id=part["id"] + N_DRAWN * copy, lon=part["lon"] + copy / 10)
        part.to_parquet(folder / f"{number:04}.parquet", index=False)


def count_tasks(dask_worker: Worker) -> int:
    return dask_worker.state.executed_count


def run_on_cluster(
    folder: Path, classifier: QuickBoxClassifier, kill_after: int | None = None
) -> tuple[pd.DataFrame, dict[str, float]]:
    """Return the stays and the costs, killing a worker after so many tasks."""
    with (
        tempfile.TemporaryDirectory(dir=folder.parent) as spill,
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            # The survivor holds on to memory while all rows are moved again.
            memory_limit="3GiB" if kill_after else "2GiB",
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            local_directory=spill,
            silence_logs=logging.CRITICAL,
        ) as cluster,
        Client(cluster) as client,
    ):
        start = time.perf_counter()
        future = client.compute(classifier.find_stays(dd.read_parquet(folder)))
        peak, cpu_seconds, killed = 0, {}, 0
        while not future.done():
            pids = [nanny.pid for nanny in cluster.workers.values() if nanny.pid]
            for pid in pids:
                with contextlib.suppress(psutil.NoSuchProcess):
                    worker = psutil.Process(pid)
                    peak = max(peak, worker.memory_info().rss)
                    cpu_seconds[pid] = sum(worker.cpu_times()[:2])
            if kill_after and not killed:
                done = sum(client.run(count_tasks).values())
                if done >= kill_after:
                    psutil.Process(pids[0]).kill()
                    killed = done
            time.sleep(0.1)
        if kill_after and not killed:
            raise RuntimeError("The run ended before a worker could be killed.")
        return future.result(), {
            "wall s": time.perf_counter() - start,
            "CPU s": sum(cpu_seconds.values()),
            "peak worker GiB": peak / 2**30,
            "worker processes": len(cpu_seconds),
            "tasks": sum(client.run(count_tasks).values()),
            "killed after task": killed,
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--events", type=int, default=100_000_000)
    arguments = parser.parse_args()
    warm_up = make_traces(2, random_state=0)
    classifier = QuickBoxClassifier().fit(warm_up)
    classifier.find_stays(warm_up.sample(frac=1, random_state=0))

    with tempfile.TemporaryDirectory(dir=arguments.scratch) as name:
        folder = Path(name) / "events"
        folder.mkdir()
        write_files(folder, arguments.events)
        calm, calm_costs = run_on_cluster(folder, classifier)
        shaken, shaken_costs = run_on_cluster(
            folder, classifier, kill_after=int(0.6 * calm_costs["tasks"])
        )
        wall, cpu = time.perf_counter(), time.process_time()
        events = pd.read_parquet(folder)
        local = classifier.find_stays(events)
        local_costs = {
            "wall s": time.perf_counter() - wall,
            "CPU s": time.process_time() - cpu,
        }

    table_gib = events.memory_usage().sum() / 2**30
    print(f"{len(events):,} events ({table_gib:.1f} GiB), {len(local):,} stays")
    rows = {
        "pandas": local_costs,
        "Dask": calm_costs | {"same as pandas": calm.equals(local)},
        "Dask, worker killed": shaken_costs | {"same as pandas": shaken.equals(local)},
    }
    print(pd.DataFrame.from_dict(rows, orient="index").round(2).to_string())


if __name__ == "__main__":
    main()
