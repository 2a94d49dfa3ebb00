"""Time and peak memory of filling a long simulated table of 12 columns.

Usage: python benchmarks/imputation_scale.py LSTMImputer 1000000
"""

import resource
import sys
import time

from skts import imputation
from skts.datasets import make_station

name, n_rows = sys.argv[1], int(sys.argv[2])
table = make_station(n_rows, start="1950", random_state=0).join(
    make_station(n_rows, start="1950", random_state=1).iloc[:, 4:].add_suffix("_b")
)
table = imputation.hide_gaps(table, random_state=0)[0]
imputer = getattr(imputation, name)()
for method in (imputer.fit, imputer.transform):
    start = time.process_time()
    method(table)
    seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20  # KiB on Linux
    print(f"{method.__name__}: {seconds:.1f} CPU s, peak {peak:.2f} GiB", flush=True)
