"""This process: its settings, and the Quarto that started it. `./run` reads this on Python 3.10."""

import atexit
import gc
import io
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
"""Shoal's matrices are small, and its chains and formats already use every core."""


def tune() -> None:
    """In a short-lived process that is Shoal's alone, call this before importing NumPy.

    It makes garbage collection rare. The libraries make many objects that never become garbage.
    Searching those again and again, and freeing them at exit, takes a fifth of a small fit's time.
    """
    for stream in (sys.stdout, sys.stderr):
        # Windows writes to a pipe or file in a code page, which has no minus sign.
        if sys.platform == "win32" and isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
    os.environ.update(ONE_THREAD | dict(os.environ))
    gc.set_threshold(200_000, 20, 100)
    # A thread that is importing would otherwise hold up each call of the reader's for 5 ms.
    sys.setswitchinterval(0.0005)
    atexit.register(gc.freeze)


class QuartoProcess(NamedTuple):
    """A Quarto command that is under way."""

    pid: int
    arguments: list[str]
    folder: Path
    """Where the command was given."""


def running_quarto() -> QuartoProcess | None:
    """The Quarto that started this process, if any. Quarto passes its options to no script."""
    if "QUARTO_PROJECT_DIR" not in os.environ and "QUARTO_EXECUTE_INFO" not in os.environ:
        return None
    import psutil

    for parent in psutil.Process().parents():
        with suppress(psutil.Error):
            words = parent.cmdline()
            for position, word in enumerate(words, 1):
                if Path(word).name == "quarto.js":
                    folder = Path(parent.environ().get("PWD") or parent.cwd())
                    return QuartoProcess(parent.pid, words[position:], folder)
    return None
