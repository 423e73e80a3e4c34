"""Say what is being done: one moving line on a terminal, plain lines elsewhere."""

import itertools
import os
import shutil
import sys
import threading
import time
from typing import Self

from shoal.words import printable


class Progress:
    """Call it with the name of each step. It writes to standard error."""

    def __init__(self, quiet: bool = False) -> None:
        self._quiet, self._step, self._start = quiet, "", time.monotonic()
        self._live = sys.stderr.isatty() and os.environ.get("TERM") != "dumb" and not quiet
        self._lock, self._over = threading.Lock(), threading.Event()
        self._shown = 0  # The length of the moving line that is on the screen.

    def __enter__(self) -> Self:
        if self._live:
            threading.Thread(target=self._spin, daemon=True).start()
        return self

    def __exit__(self, *error: object) -> None:
        self._over.set()
        self.clear()

    def __call__(self, step: str) -> None:
        self._step = printable(step)
        if not self._live and not self._quiet:
            self.note(f"[{self._elapsed}] {self._step}")

    def note(self, line: str) -> None:
        """Write a permanent line. Unlike a step, it is written even when quiet."""
        self._write(f"{line}\n")

    def clear(self) -> None:
        """Take the moving line away until the next step."""
        self._step = ""
        self._write("")

    @property
    def _elapsed(self) -> str:
        return f"{time.monotonic() - self._start:3.0f} s"

    def _write(self, text: str) -> None:
        with self._lock:
            self._replace_line(text)
            self._shown = 0

    def _replace_line(self, text: str) -> None:
        """Erase with spaces, since the older Windows console prints escape codes as they are."""
        erase = f"\r{' ' * self._shown}\r" if self._shown else ""
        print(erase + text, end="", file=sys.stderr, flush=True)

    def _spin(self) -> None:
        frames = itertools.cycle("|/-\\")
        while not self._over.wait(0.2):
            with self._lock:
                if self._step:
                    line = f"{next(frames)} {self._elapsed}  {self._step}"
                    line = line[: shutil.get_terminal_size().columns - 1]
                    self._replace_line(line)
                    self._shown = len(line)
