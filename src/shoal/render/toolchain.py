"""Find Quarto, or fetch it into the cache."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from shoal.errors import ShoalError
from shoal.folders import cache_folder
from shoal.process import ONE_THREAD
from shoal.render import conda

OLDEST = (1, 9)
_REMEDY = "Install Quarto 1.9 or later from https://quarto.org and put it on PATH."


@dataclass(frozen=True)
class Quarto:
    """The program, and an environment in which it runs our own interpreter."""

    path: str
    environment: dict[str, str]


def find_quarto(progress: Callable[[str], None]) -> Quarto:
    """The Quarto on PATH if it is new enough; otherwise ours, fetched the first time."""
    environment = ONE_THREAD | dict(os.environ) | conda.python_variables(sys.executable)
    found = shutil.which("quarto")
    if found and _version(found) >= OLDEST:
        return Quarto(str(Path(found).absolute()), environment)
    if sys.platform == "win32":
        raise ShoalError(f"Documents need Quarto. {_REMEDY}")
    prefix = _fetched(progress)
    return Quarto(str(prefix / "bin" / "quarto"), environment | conda.quarto_variables(prefix))


def _version(quarto: str) -> tuple[int, ...]:
    answer = subprocess.run([quarto, "--version"], capture_output=True, text=True).stdout
    return tuple(map(int, re.findall(r"\d+", answer)[:2]))


def _fetched(progress: Callable[[str], None]) -> Path:
    """The conda prefix that holds Quarto, laid out as on Linux and macOS."""
    prefix = cache_folder("tools") / re.sub(r"\W", "", conda.QUARTO)
    stamp = prefix / ".installed"
    with FileLock(prefix.with_suffix(".lock")):
        # Conda writes absolute paths into the tools, so a cache that has moved needs them anew.
        whole = stamp.exists() and stamp.read_bytes() == bytes(prefix)
        if not (whole and (prefix / "bin" / "quarto").exists()):
            progress("Fetching Quarto from conda-forge (once)")
            shutil.rmtree(prefix, ignore_errors=True)
            command = [sys.executable, "-P", conda.__file__, str(prefix)]
            done = subprocess.run(command, capture_output=True, text=True)
            if done.returncode:
                raise ShoalError(
                    f"Could not fetch Quarto: {done.stderr.strip()}\n{_REMEDY} "
                    "Or set SHOAL_CONDA_CHANNEL to a mirror of conda-forge."
                )
            stamp.write_bytes(bytes(prefix))
    return prefix
