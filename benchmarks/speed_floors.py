"""How long the reports would take if Shoal's own code took no time at all."""

import json
import shutil
import sys
from collections.abc import Iterator, Sequence

import yaml

from benchmarks.harness import ROOT, SHOAL, Bench, Row, benchmark
from benchmarks.speed_reports import ARTICLE, CLAIMS, FISH, large_size, write_claims

_CORES = 2
_IDLE_SHOAL = {
    "shoal/__init__.py": "",
    "shoal/process.py": "def tune(): pass",
    "shoal/render/around.py": "def after(): pass",
    "shoal/document/cells.py": (
        "import sys; sys.stdin.read(); print(open(sys.path[0] + '/../woven.json').read())"
    ),
}
"""Stands in for the package where Quarto calls it: it returns a document that is already woven."""


def _floor(
    bench: Bench, work: str, goal: float, given: Sequence[object], to: str, first: bool = False
) -> Row:
    """The stages each wait for the one before. Importing and Quarto use one core, and the rest are
    taken to share both perfectly."""
    project = bench.folder / "floors"
    shutil.rmtree(project, ignore_errors=True)
    bench.once(*SHOAL, "init", project, *given)
    variables = [f"PYTHONPATH={ROOT}"]
    if first:
        variables.append(f"PYTENSOR_FLAGS=base_compiledir={project / 'pytensor'}")
        bench.forget(keep=("tools",))
    else:
        bench.once(*SHOAL, "fit", *given)
        bench.forget()
    bench.once("env", *variables, sys.executable, "-m", "benchmarks.libraries", project)
    spent = json.loads((project / "libraries.json").read_bytes())
    stages = {name: x if name == "importing" else x / _CORES for name, x in spent.items()}

    for path, code in _IDLE_SHOAL.items():
        (project / "idle" / path).parent.mkdir(parents=True, exist_ok=True)
        (project / "idle" / path).write_text(code)
    settings = yaml.safe_load((project / "_quarto.yml").read_bytes())
    del settings["project"]["pre-render"]  # It only gives the analysis an earlier start.
    (project / "_quarto.yml").write_text(yaml.safe_dump(settings))
    return _row(bench, work, goal, stages | {"Quarto": _quarto_alone(bench, to)})


def _quarto_alone(bench: Bench, to: str) -> float:
    """The seconds that Quarto takes on the project that `_floor` last left, with Shoal idle."""
    project = bench.folder / "floors"
    idle = f"PYTHONPATH={project / 'idle'}"
    return bench.median("env", idle, bench.quarto.path, "render", project, "--to", to)


def _row(bench: Bench, work: str, goal: float, stages: dict[str, float]) -> Row:
    floors = sum(stages.values()) / bench.floor()
    parts = ", ".join(f"{name} {seconds:.1f}" for name, seconds in stages.items())
    return Row(work, f"{floors:.2f} F ({parts} s)", f"{goal:g} F", floors <= goal)


@benchmark
def floors(bench: Bench) -> Iterator[Row]:
    yield _floor(bench, "The very first report", 7, [FISH], "html,typst", first=True)
    yield _floor(bench, "The article's content", 1.7, [FISH, *ARTICLE], "html")
    yield _floor(bench, "The validated fish report", 3, [FISH], "html,typst")
    # The engine's process and the last hook's must each be able to read and check the settings.
    python = sys.executable, "-c"
    loaded = bench.once(*python, "import yaml; from pydantic import BaseModel")
    importing = 2 * (loaded - bench.once(*python, ""))
    yield _row(
        bench, "The edit", 1, {"importing": importing, "Quarto": _quarto_alone(bench, "html")}
    )
    write_claims(bench, *large_size(bench))
    yield _floor(bench, "Ten million rows", 6, CLAIMS, "html")
