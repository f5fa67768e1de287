"""Accuracy and speed beside stock CellProfiler."""

import os

from nucseg.batch.processes import THREAD_LIMITS

# One thread each. This must be set before NumPy loads.
os.environ.update(dict.fromkeys(THREAD_LIMITS, "1"))
