"""How long the documents take."""

import shutil
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from pyarrow import csv

from benchmarks.harness import ROOT, SHOAL, Bench, Row, benchmark

FISH = ROOT / "_quarto.yml"
ARTICLE = ("--validation", "none")
CLAIMS = ("claims.csv", "--group", "Segment", "--value", "Paid")
_OTHERS = (
    ("The hurricanes' catastrophe study", "examples/hurricanes-catastrophe.yml"),
    ("The UK motor rating review", "examples/uk_motor.yml"),
    ("The same with `--validation full`", "examples/uk_motor.yml", "--validation", "full"),
)


def _project(bench: Bench, *options: str) -> tuple[object, ...]:
    """The command that renders a new copy of the fish project."""
    shutil.rmtree(bench.folder / "fish", ignore_errors=True)
    bench.once(*SHOAL, "init", "fish", FISH, *options)
    return bench.quarto.path, "render", "fish"


def _both_ways(bench: Bench, work: str, goal: float, to: str, *options: str) -> Iterator[Row]:
    render = _project(bench, *options) + (("--to", to) if to == "html" else ())
    report = (*SHOAL, "report", FISH, *options, "--to", to, "--out", "out")
    bench.once(*SHOAL, "fit", FISH, *options)
    for way, command in (("quarto render", render), ("shoal report", report)):
        yield bench.row(f"{work}, by `{way}`", bench.median(*command, before=bench.forget), goal)


@benchmark
def first(bench: Bench) -> Iterator[Row]:
    render = _project(bench)
    bench.forget(keep=("tools",))
    # PyTensor keeps compiled pieces of its own, which a new machine would not have.
    flags = f"PYTENSOR_FLAGS=base_compiledir={bench.folder / 'pytensor'}"
    work = "The very first validated fish report, which compiles every model"
    yield bench.row(work, bench.once("env", flags, *render), 7)


@benchmark
def article(bench: Bench) -> Iterator[Row]:
    yield from _both_ways(bench, "The article's content, cold, to HTML", 1.7, "html", *ARTICLE)


@benchmark
def validated(bench: Bench) -> Iterator[Row]:
    yield from _both_ways(bench, "The validated fish report, cold, to HTML and PDF", 3, "html,pdf")


@benchmark
def edit(bench: Bench) -> Iterator[Row]:
    render, document = (*_project(bench), "--to", "html"), bench.folder / "fish" / "report.qmd"
    bench.once(*render)

    def reword() -> None:
        text = document.read_text("utf-8")
        document.write_text(
            text.replace("This report estimates", "So This report estimates", 1), "utf-8"
        )

    seconds = bench.median(*render, before=reword)
    yield bench.row(
        "The validated HTML again, after rewording a sentence that holds a value", seconds, 1
    )


def large_size(bench: Bench) -> tuple[int, int]:
    """The rows and groups of the large run."""
    return round(1e7 * bench.scale), max(5, round(5000 * bench.scale))


def write_claims(bench: Bench, rows: int, groups: int) -> None:
    """Simulate the file that `CLAIMS` names."""
    rng = np.random.default_rng(1)
    segment = rng.choice(groups, rows, p=rng.dirichlet(np.full(groups, 2)))
    paid = rng.gamma(1.5, rng.lognormal(7, 0.3, groups)[segment]).round(2) + 0.01
    csv.write_csv(pa.table({"Segment": segment, "Paid": paid}), bench.folder / CLAIMS[0])


@benchmark
def large(bench: Bench) -> Iterator[Row]:
    rows, groups = large_size(bench)
    report = (*SHOAL, "report", *CLAIMS, "--out", "out", "--to", "html")
    write_claims(bench, rows // 10, groups)
    bench.once(*SHOAL, "fit", *CLAIMS)  # This compiles the model.
    bench.forget()
    tenth = bench.once(*report)
    write_claims(bench, rows, groups)
    bench.floor()  # So that no F from before these runs counts.
    seconds = bench.median(*report, before=bench.forget)
    work = f"`shoal report`, validated, to HTML, {rows:,} rows in {groups:,} groups"
    yield bench.row(work, seconds, 6)
    # Watching the memory takes processor time, so it has a run of its own.
    bench.forget()
    bench.once(*report, watch=True)
    gigabytes, ratio = bench.peak / 1e9, seconds / tenth
    megabytes = (bench.folder / "out" / "report.html").stat().st_size / 1e6
    yield Row("Its peak memory, all processes", f"{gigabytes:.1f} GB", "2.5 GB", gigabytes <= 2.5)
    yield Row("Its HTML", f"{megabytes:.1f} MB", "10 MB", megabytes <= 10)
    yield Row("Its time against a tenth of the rows", f"{ratio:.1f} times", "12 times", ratio <= 12)


@benchmark
def commands(bench: Bench) -> Iterator[Row]:
    seconds = bench.median(*SHOAL, "report", "--help")
    yield Row("`shoal report --help`", f"{seconds:.2f} s", "0.5 s", seconds <= 0.5)
    report = (*SHOAL, "report", FISH, "--out", "out", "--to")
    bench.once(*report, "html")
    for name in ("html", "pdf", "docx"):
        yield bench.row(f"The fish report, cached, `--to {name}`", bench.median(*report, name))
    yield bench.row("`shoal verify` of the fish report", bench.median(*SHOAL, "verify", "out"))
    for work, *words in _OTHERS:
        command = (*SHOAL, "report", ROOT / words[0], *words[1:], "--out", "other")
        bench.once(*command)
        yield bench.row(
            f"{work}, cold, to HTML and PDF", bench.median(*command, before=bench.forget)
        )


@benchmark
def site(bench: Bench) -> Iterator[Row]:
    left_out = shutil.ignore_patterns(".*", "_site", "_output", "_freeze", "reports", "tests")
    shutil.copytree(ROOT, bench.folder / "site", ignore=left_out)
    render = (bench.quarto.path, "render", "site", "--profile", "site")
    bench.forget()
    yield bench.row("The site, cold, compiling the studies' models", bench.once(*render))
    yield bench.row("The site again, unchanged", bench.once(*render))
