"""Evaluates paintings and drawings."""

import os

# numpy's matrices here are small. Its threads would spin against the models' and the other
# workers'. It reads this as it is imported.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
