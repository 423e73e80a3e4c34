"""Time whole processes, against a cache of their own."""

import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import psutil

from shoal.render.toolchain import Quarto, find_quarto

ROOT = Path(__file__).parents[1]
SHOAL = (sys.executable, "-m", "shoal")
_ONE_CELL = "---\ntitle: Floor\nexecute: {daemon: false}\n---\n\n```{python}\n1 + 1\n```\n"


class Row(NamedTuple):
    """A line of a table of results."""

    work: str
    measured: str
    goal: str = ""
    met: bool | None = None

    def cells(self) -> list[str]:
        return [*self[:3], {None: "", True: "yes", False: "no"}[self.met]]


type Benchmark = Callable[[Bench], Iterable[Row]]
BENCHMARKS: dict[str, Benchmark] = {}


def benchmark(measure: Benchmark) -> Benchmark:
    """Declare a benchmark under its function's name."""
    BENCHMARKS[measure.__name__] = measure
    return measure


@dataclass
class Bench:
    """A scratch folder, and how much to measure."""

    folder: Path
    repeats: int
    scale: float
    peak: int = 0
    """The most memory that the last watched command and its children held at once, in bytes."""
    _floors: list[float] = field(default_factory=list)

    @cached_property
    def quarto(self) -> Quarto:
        return find_quarto(print)

    def floor(self) -> float:
        """F: the seconds to render a one-cell Python document to HTML.

        A shared machine changes speed by the minute. So this is the median of a run now, the last
        run for the timing before, and any between the repeats of this one.
        """
        self._time_floor()
        found, self._floors = statistics.median(self._floors), self._floors[-1:]
        return found

    def _time_floor(self) -> None:
        command = (self.quarto.path, "render", "floor.qmd", "--to", "html")
        if not self._floors:
            (self.folder / "floor.qmd").write_text(_ONE_CELL)
            self.once(*command)
        self._floors.append(self.once(*command))

    def forget(self, keep: tuple[str, ...] = ("models", "styles", "tools")) -> None:
        """Make the next run cold: nothing is cached for any data or spec."""
        for shelf in (self.folder / "cache").glob("*/*/"):
            if shelf.name not in keep:
                shutil.rmtree(shelf)

    def once(self, *command: object, watch: bool = False) -> float:
        """The seconds that a command takes, in the scratch folder."""
        environment = self.quarto.environment | {"SHOAL_CACHE": str(self.folder / "cache")}
        log, self.peak, start = self.folder / "log", 0, time.perf_counter()
        with log.open("wb") as file:
            words = [*map(str, command)]
            process = subprocess.Popen(
                words, cwd=self.folder, env=environment, stdout=file, stderr=file
            )
            while watch and process.poll() is None:
                with suppress(psutil.Error):
                    top = psutil.Process(process.pid)
                    family = (top, *top.children(recursive=True))
                    self.peak = max(self.peak, sum(p.memory_full_info().pss for p in family))
                time.sleep(0.25)
            if process.wait():
                raise SystemExit(f"{' '.join(words)} failed:\n{log.read_text()[-2000:]}")
        return time.perf_counter() - start

    def median(self, *command: object, before: Callable[[], object] = list) -> float:
        """The median seconds of a command, with `before` done ahead of each run."""
        seconds: list[float] = []
        for _ in range(self.repeats):
            if seconds:
                self._time_floor()
            before()
            seconds.append(self.once(*command))
        return statistics.median(seconds)

    def row(self, work: str, seconds: float, goal: float | None = None) -> Row:
        """A timing, as a multiple of the floor."""
        floor = self.floor()
        floors = seconds / floor
        measured = f"{floors:.2f} F ({seconds:.1f} s; F = {floor:.1f} s)"
        return Row(work, measured, f"{goal:g} F", floors <= goal) if goal else Row(work, measured)
