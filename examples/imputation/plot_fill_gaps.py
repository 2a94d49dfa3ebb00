"""
From a raw export to a complete table
=====================================

An export holds status words, censored readings and impossible values. We clean it,
fill its gaps, and draw the fills with their 90% interval.
"""

import matplotlib.pyplot as plt

from skts.datasets import make_station
from skts.imputation import LSTMImputer, ReadingCleaner, correlogram, hide_gaps
from skts.plotting import plot_correlogram, plot_filled, plot_gaps

truth = make_station(2500, start="2020-04-01", random_state=0)
export, _ = hide_gaps(truth, random_state=0)
export["O3"] = export["O3"].astype(object)
export.loc["2020-05-04 06:00":"2020-05-05 18:00", "O3"] = "Calib"
export.loc["2020-05-02 15:00", "O3"] = 4000
export.loc[truth["O3"] < 18, "O3"] = "<18"

cleaner = ReadingCleaner(valid_range={"O3": (0, 500)}).fit(export)
table = cleaner.transform(export)
imputer = LSTMImputer(random_state=0).fit(table)

# %%
# The band widens inside a gap. The dotted line is what was really there.

week = slice("2020-05-01", "2020-05-08")
lower, upper = imputer.transform_interval(table)
ax = plot_filled(
    table[week],
    imputer.transform(table)[week],
    "O3",
    interval=(lower[week], upper[week]),
    flags=cleaner.flags(export)[week],
)
ax.plot(truth["O3"][week], ":", color="black", lw=1, zorder=1)

# %%
# Where the table had gaps:

plot_gaps(table)

# %%
# Peaks at 24 rows are the daily cycle. A column whose curve falls quickly, as the
# wind's does, is hard to fill from its own past.

plot_correlogram(correlogram(table))
plt.show()
