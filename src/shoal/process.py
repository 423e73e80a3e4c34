"""Settings for a short-lived process that is Shoal's alone. `./run` reads them on Python 3.10."""

import atexit
import gc
import os

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
"""Shoal's matrices are small, and its chains and formats already use every core."""


def tune() -> None:
    """Call this before the numerical libraries are imported.

    They make many objects that never become garbage. Searching those again and again, and
    freeing them one by one at exit, would take a fifth of a small fit's time.
    """
    os.environ.update(ONE_THREAD | dict(os.environ))
    gc.set_threshold(200_000, 20, 100)
    atexit.register(gc.freeze)
