"""Time every public name, through each way of calling it, beside its fastest peer.

    python benchmarks/interfaces.py results.csv [NAME ...]

A NAME is a public name, a package such as ``encoding``, or ``imports``; by default
all are run. Results are merged into the file, so the run can be made in pieces, and
the tables cover all that the file holds. It needs Linux and the ``bench`` extra.

Times are CPU seconds. Networks take a small fixed number of steps, so their rows show
what surrounds training, not the cost of a default fit.
"""

import argparse
import functools
import gc
import importlib
import multiprocessing
import resource
import subprocess
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import pandas as pd
import psutil
from interfaces_cases import CASES, PACKAGES, SIZES, TRACES, Case
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline

#: What was measured, at which size, and its value.
Rows = Iterator[tuple[str, str, float]]

IMPORT = """
import time
start = time.process_time()
import {}
print(time.process_time() - start)
"""
LIBRARIES = ["sklearn.base", "pyts.image", "fastmob.preprocessing", "pypots.imputation"]


def once(
    call: Callable[[], Any], clock: Callable[[], float] = time.process_time
) -> float:
    start = clock()
    call()
    return clock() - start


def best(call: Callable[[], Any]) -> float:
    """Return the best time of up to twenty calls that fit in a tenth of a second."""
    times = [once(call)]
    while sum(times) < 0.1 and len(times) < 20:
        times.append(once(call))
    return min(times)


def resident() -> float:
    return psutil.Process().memory_info().rss / 2**20


def cpu_with_workers() -> float:
    workers = psutil.Process().children(recursive=True)
    ended = sum(psutil.Process().cpu_times()[2:4])  # joblib replaces workers that grow
    return time.process_time() + ended + sum(sum(w.cpu_times()[:2]) for w in workers)


def run(case: Case, X: Any, y: Any) -> Any:
    """Call a function, or fit an estimator and use it on the same data."""
    if case.method is None:
        return case.subject(X, y)
    estimator = case.subject()
    if case.method == "transform":
        return estimator.fit_transform(X)
    needs_labels = case.job is not TRACES or case.uses_keras
    return getattr(estimator.fit(X, y if needs_labels else None), case.method)(X)


def by_size(case: Case, call: Callable[[Any, Any], Any], prefix: str) -> Rows:
    """Measure the first call, and then the time and peak memory at each size."""
    data = {size: case.prepare(*case.job.data(size)) for size in SIZES}
    yield prefix + "first", "tiny", once(lambda: call(*data["tiny"]))
    before = resident()
    for size in SIZES:
        yield prefix + "time", size, best(functools.partial(call, *data[size]))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**10
        yield prefix + "peak", size, max(peak - before, 0)


def measure_peer(name: str) -> Rows:
    if (case := CASES[name]).peer is not None:
        yield from by_size(case, case.peer, "peer ")


def measure(name: str) -> Rows:
    case = CASES[name]
    yield from by_size(case, functools.partial(run, case), "")
    for size in SIZES:
        X, y = case.prepare(*case.job.data(size))
        for form in (case.forms or list(case.job.forms))[1:]:
            held = case.job.forms[form](X)
            if size == "tiny":
                run(case, held, y)  # a form may load kernels or modules of its own
            yield form, size, best(functools.partial(run, case, held, y))
        if is_searchable(case):
            yield "pipeline", size, best(functools.partial(in_pipeline, case, X, y))
            yield "search", size, best(functools.partial(search, case, X, y, 1))
    if case.method is not None:
        X, y = case.job.data("usual")
        use = getattr(case.subject().fit(X, y), case.method)
        use(X[:1])
        yield "one row", "usual", best(lambda: use(X[:1]))
    if case.uses_keras:
        for count in range(1, 51):
            run(case, *case.job.data("tiny"))
            if count in (1, 10, 30, 50):
                gc.collect()
                yield "fits", str(count), resident()


def is_searchable(case: Case) -> bool:
    return case.method is not None and case.in_scikit_learn


def in_pipeline(case: Case, X: Any, y: Any) -> Any:
    pipeline = Pipeline([("step", case.subject())])
    if case.method == "transform":
        return pipeline.fit_transform(X)
    return pipeline.fit(X, y).predict(X)


def transform_only(estimator: Any, X: Any, y: Any = None) -> float:
    """Stand in for a score where a transformer has none."""
    return len(estimator.transform(X))


def search(case: Case, X: Any, y: Any, n_jobs: int) -> Any:
    """Search two equal candidates on two folds, which is twice the data in all."""
    step, scoring = case.subject(), case.job.scoring
    if not hasattr(step, "score"):
        scoring = transform_only
    return GridSearchCV(
        Pipeline([("step", step)]),
        {"step": [step, case.subject()]},
        scoring=scoring,
        cv=case.job.cv,
        n_jobs=n_jobs,
        refit=False,
        error_score="raise",
    ).fit(X, y)


def measure_in_workers(names: list[str]) -> list[tuple]:
    """Time searches with two jobs, in workers that have started and are reused."""
    rows = []
    for name in names:
        case = CASES[name]
        for size in ["tiny", *SIZES] if is_searchable(case) else []:
            call = functools.partial(search, case, *case.job.data(size), 2)
            rows.append((name, "search, 2 jobs", size, once(call, cpu_with_workers)))
    return rows


def listed(measurer: Callable[[str], Rows], name: str) -> list[tuple]:
    return [(name, *row) for row in measurer(name)]


def in_new_process(function: Callable[..., list[tuple]], *args: Any) -> list[tuple]:
    """Call in a fork, which has imported skts but has used none of it."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(function, *args).result()


def measure_imports() -> Iterator[tuple]:
    for module in [package.__name__ for package in PACKAGES] + LIBRARIES:
        printed = subprocess.check_output([sys.executable, "-c", IMPORT.format(module)])
        yield module, "import", "tiny", float(printed.split()[-1])


def report(results: pd.DataFrame) -> None:
    values = results.set_index(["what", "size", "name"])["value"].sort_index()
    wide = values.unstack(["what", "size"]).reindex(CASES).dropna(how="all")

    def at(what: str, size: str) -> pd.Series:
        return wide.get((what, size), pd.Series(index=wide.index, dtype=float))

    ways = ["array", "pandas", "polars", "list", "long", "ragged", "pipeline"]
    tables = {
        "Milliseconds, the peer's time over ours, and MiB": {
            **{size: 1000 * at("time", size) for size in SIZES},
            **{f"peer {s}": at("peer time", s) / at("time", s) for s in SIZES},
            "first": 1000 * at("first", "tiny"),
            "peer first": 1000 * at("peer first", "tiny"),
            "one row": 1000 * at("one row", "usual"),
            "peak": at("peak", "large"),
            "peer peak": at("peer peak", "large"),
        },
        **{
            f"Time of each way of calling over that of the usual way, {size}": {
                way: at(way, size) / at("time", size)
                for way in [*ways, "search", "search, 2 jobs"]
            }
            for size in SIZES
        },
        "Resident MiB after each number of fits": {
            count: at("fits", count) for count in ["1", "10", "30", "50"]
        },
    }
    for title, columns in tables.items():
        table = pd.DataFrame(columns).dropna(how="all")
        if not table.empty:
            text = table.to_string(na_rep="", float_format="{:.4g}".format)
            print(f"\n{title}\n{text}")
    if "import" in values.index:
        print(f"\nSeconds to import\n{values['import', 'tiny'].round(2).to_string()}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("results", type=Path)
    parser.add_argument("names", nargs="*")
    args = parser.parse_args()
    groups = {package.__name__.split(".")[1]: package.__all__ for package in PACKAGES}
    groups["methods"] = ["sample", "find_trips"]
    if uncovered := {name for names in groups.values() for name in names} - set(CASES):
        parser.error(f"these public names have no case: {sorted(uncovered)}")
    chosen = args.names or [*groups, "imports"]
    names = [n for one in chosen if one != "imports" for n in groups.get(one, [one])]
    if unknown := set(names) - set(CASES):
        parser.error(f"unknown names: {sorted(unknown)}")

    def save(rows: list[tuple]) -> pd.DataFrame:
        table = pd.DataFrame(rows, columns=["name", "what", "size", "value"])
        if args.results.exists():
            table = pd.concat([pd.read_csv(args.results, dtype={"size": str}), table])
        table = table.drop_duplicates(["name", "what", "size"], keep="last")
        table.to_csv(args.results, index=False)
        return table

    warnings.simplefilter("ignore")
    if set(names) & set(groups["encoding"]):
        importlib.import_module("pyts.image")  # it compiles, so not once in each fork
    for name in names:
        for size in SIZES:
            CASES[name].job.data(size)  # made once, before the forks
        for measurer in (measure, measure_peer):
            save(in_new_process(listed, measurer, name))
    save(measure_in_workers(names))
    report(save(list(measure_imports()) if "imports" in chosen else []))


if __name__ == "__main__":
    main()
