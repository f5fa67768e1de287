"""Accuracy and speed beside stock CellProfiler."""

import os

# One thread each. This must be set before NumPy loads.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
