"""Well-known methods to compare the box classifiers with, each a thin layer."""
