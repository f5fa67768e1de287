"""Accuracy and speed beside stock CellProfiler."""

import os

# One thread each. This must be set before NumPy loads.
THREAD_LIMITS = ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"]
os.environ.update(dict.fromkeys(THREAD_LIMITS, "1"))
