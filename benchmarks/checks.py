"""Measure the checks on simulated data: false alarms, faults named, and wrong figures that pass.

`python -m benchmarks.checks` rewrites the tables in docs/validation.md.
"""

import argparse
import re
from collections import Counter
from collections.abc import Callable, Iterator
from unittest.mock import patch

import numpy as np
from scipy import stats

from benchmarks import simulated
from benchmarks.faults import FAULTS, SOUND, Random, Trial
from benchmarks.harness import ROOT
from shoal.analysis.cache import silent
from shoal.analysis.records import Analysis
from shoal.analysis.run import run
from shoal.checks.finding import Finding
from shoal.checks.validation import validate
from shoal.data.load import load
from shoal.models.families import FAMILIES
from shoal.models.fit import fit_model
from shoal.spec import Spec

PAGE = ROOT / "docs" / "validation.md"
_FAMILIES = [name for name in FAMILIES if name != "conjugate"]
_GROUPS = (5, 8, 12, 20, 60, 8, 30)


def analysed(trial: Trial, **changes: object) -> Analysis:
    """The trial's analysis, which never sees the truth."""
    spec = Spec.model_validate(trial.settings | changes)
    return run(spec, load(spec, trial.rows.drop(columns="truth")))


def doubts(analysis: Analysis) -> list[Finding]:
    """What the checks hold against the requested model, worst first."""
    found = analysis.parts[0].validation
    return [finding for finding in found.findings[found.requested] if finding.status != "pass"]


def wrong(trial: Trial, analysis: Analysis) -> bool:
    """Whether more of the leading estimates miss the truth, by over a tenth and from outside their
    intervals, than chance would allow once in a hundred runs; or one misses by five errors."""
    rows, groups = trial.rows, analysis.estimates.groups.set_index("group")
    label = rows[trial.settings["group"]].astype(str).agg(" / ".join, axis="columns")
    weight = rows.get("Years", rows.get("Lives", rows["truth"] * 0 + 1))
    truth = (rows["truth"] * weight).groupby(label).sum() / weight.groupby(label).sum()
    truth = truth[groups.index]
    gap = (groups["estimate"] - truth).abs()
    edge = groups["upper"].where(truth > groups["estimate"], groups["lower"])
    errors = 1.96 * gap / (edge - groups["estimate"]).abs() * (gap > 0.1 * truth)
    missed = int((errors > 1.96).sum())
    return bool(stats.binom.sf(missed - 1, len(groups), 0.05) < 0.01 or errors.max() > 5)


def from_family(seed: int) -> list[Finding]:
    """The doubts about a family, on data drawn from it. Families and sizes take turns."""
    rng, name = np.random.default_rng([0, seed]), _FAMILIES[seed % len(_FAMILIES)]
    group = simulated.sizes(rng, _GROUPS[seed % len(_GROUPS)], 3, 30)
    portfolio, settings = simulated.from_family(name, rng, group)
    found = validate(
        fit_model(portfolio.observations, settings, seed=seed), Spec(seed=seed), silent
    )
    return [finding for finding in found.findings[found.requested] if finding.status != "pass"]


def _show(name: str, seed: int, found: list[Finding]) -> None:
    print(name, seed, *(f"\n    {f.id} {f.status}: {f.message}" for f in found), flush=True)


def _sound_row(what: str, runs: Iterator[list[Finding]]) -> str:
    statuses = Counter[str]()
    for number, found in enumerate(runs):
        statuses[found[0].status if found else "pass"] += 1
        _show(what[:24], number, found)
    return f"| {what} | {statuses.total()} | {statuses['review']} | {statuses['fail']} |"


def _sound_run(trial: Trial) -> list[Finding]:
    analysis = analysed(trial)
    if wrong(trial, analysis):
        print("The next set's figures are wrong by chance.")
    return doubts(analysis)


def _fault_row(fault: Callable[[Random], Trial], seeds: range) -> str:
    named = astray = passed = 0
    for seed in seeds:
        trial = fault(np.random.default_rng([1, seed]))
        # As with large data, other families are fitted only if the model fails. That halves the
        # time, and can only hide a finding.
        with patch("shoal.checks.observed.COSTLY_LEVELS", 0):
            analysis = analysed(trial)
        found, off = doubts(analysis), wrong(trial, analysis)
        named += any(re.search(trial.named, finding.message) for finding in found)
        astray, passed = astray + off, passed + (off and analysis.verdict == "pass")
        _show(f"{fault.__name__}{' (wrong)' * off} {analysis.verdict}", seed, found)
    return f"| {fault.__doc__} | {len(seeds)} | {named} | {astray} | {passed} |"


def sound_table(seeds: range) -> Iterator[str]:
    """How often sound data are doubted."""
    yield "| Sound data | Sets | Review | Fail |\n|---|--:|--:|--:|"
    several = range(seeds.start, seeds.start + 4 * len(seeds))
    yield _sound_row("Drawn from the family that is named", map(from_family, several))
    for make in SOUND:
        trials = (make(np.random.default_rng([2, seed])) for seed in seeds)
        yield _sound_row(str(make.__doc__), map(_sound_run, trials))


def fault_table(seeds: range) -> Iterator[str]:
    """How often a fault is named, and how often wrong figures pass."""
    yield "| Fault | Sets | Named | Wrong | Wrong and `pass` |\n|---|--:|--:|--:|--:|"
    yield from (_fault_row(fault, seeds) for fault in FAULTS)


def main() -> None:
    """Measure, and publish if asked to."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.checks", description=__doc__)
    parser.add_argument("--sound", type=int, default=5, help="sets of each kind of sound data")
    parser.add_argument("--faulty", type=int, default=2, help="sets with each fault")
    parser.add_argument("--first", type=int, default=1000, help="the first seed")
    parser.add_argument("--dry", action="store_true", help="write nothing")
    asked = parser.parse_args()
    tables = ("Fault", fault_table, asked.faulty), ("Sound data", sound_table, asked.sound)
    for heading, table, sets in tables:
        if sets:
            print(text := "\n".join(table(range(asked.first, asked.first + sets))), flush=True)
        if sets and not asked.dry:
            old = rf"(?m)^\| {heading} \| Sets .*(\n\|.*)*"
            PAGE.write_text(re.sub(old, text, PAGE.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    main()
