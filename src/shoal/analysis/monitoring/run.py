"""Monitoring as an analysis: one part, with checks and no estimates of its own."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from shoal import words
from shoal.analysis.digests import files_digest
from shoal.analysis.experience import Experience, Monitoring
from shoal.analysis.monitoring.comparison import Comparison, Cut
from shoal.analysis.monitoring.cuts import by_estimate, by_period, by_variable
from shoal.analysis.monitoring.findings import Judge
from shoal.analysis.monitoring.forecast import Forecast, forecast, product
from shoal.analysis.monitoring.mix import shift_in_mix
from shoal.analysis.monitoring.overlap import repeated
from shoal.analysis.monitoring.reading import SEEN, any_later, read_experience
from shoal.analysis.monitoring.seasons import averaged_over, months_per_row, unseen_months
from shoal.analysis.observations import limited, parts_of, priced_observations
from shoal.analysis.records import Analysis, Part, without_estimates
from shoal.checks.finding import Finding, worst_first
from shoal.checks.table import check_thresholds
from shoal.checks.totals import Totals
from shoal.checks.validation import Validation
from shoal.data.dataset import Dataset
from shoal.errors import ShoalError
from shoal.models.choice import Choice
from shoal.models.observations import Observations
from shoal.scoring.axes import Knots, RiskRows
from shoal.scoring.storage import StoredModel, read_model
from shoal.scoring.tariff import LOAD, Tariff
from shoal.spec import ModelSettings, Spec

NAME = "stored"


def run_monitoring(spec: Spec, progress: Callable[[str], None]) -> Analysis:
    """Read the stored model and the later rows, and set the one against the other."""
    assert spec.monitor and spec.data
    check_thresholds(spec)
    model = read_model(spec.monitor)
    progress(f"Reading {spec.data.name}")
    own, dataset = read_experience(spec, model)
    progress("Comparing actual with expected")
    observations, monitoring, findings = examine(model, own, dataset)
    same = files_digest(spec.data, spec.claims) == model.run["data_sha256"]
    same = same and own.filter == model.spec.filter and not dataset.account.reasons.keys() & SEEN
    later = any_later(own, model, dataset)
    same = same or (not later and bool(repeated(observations, model).all()))
    if same and own.filter != spec.filter:
        raise ShoalError(
            f"The model's filter, {words.listing(own.filter)}, keeps only the rows of "
            f"{dataset.account.source} that the model was fitted to, which say nothing of later "
            "experience. Choose the later rows with --filter, which replaces it."
        )
    monitoring = replace(monitoring, same_data=same, none_later=later is False and not same)
    validation = Validation({}, {NAME: findings}, NAME, NAME)
    part = Part(observations, Choice(ModelSettings(), False, ""), None, validation)
    models = {NAME: without_estimates()}
    return Analysis(
        spec, dataset.account, observations, (part,), models, NAME, NAME, monitoring=monitoring
    )


def examine(
    model: StoredModel, spec: Spec, dataset: Dataset
) -> tuple[Observations, Monitoring, tuple[Finding, ...]]:
    """The later rows, what they show, and the checks of it."""
    observations, tariff = priced_observations(spec, dataset), model.tariff
    rows = tariff.respelt(RiskRows.of(observations))
    _check_logs(model, observations, rows)
    modelled = limited(observations, spec.cap) if spec.cap else observations
    months = months_per_row(modelled.time, dataset.account.dated, model)
    model = averaged_over(model, months)
    judge, experience = Judge(spec), []
    comparisons = [Comparison(each) for each in _forecasts(model, modelled, rows, spec.seed)]
    wholes = [Cut("All", ["All"], np.zeros(len(each.observations), int)) for each in comparisons]
    sums = [each.totals(whole) for each, whole in zip(comparisons, wholes, strict=True)]
    overall = pd.concat(map(_tests, comparisons, wholes, sums), ignore_index=True)
    clear = bool(judge.flagged(overall, 0)["clear"].any())
    tests: dict[str, list[pd.DataFrame]] = {"segments": [], "periods": []}
    for each, whole, total in zip(comparisons, wholes, sums, strict=True):
        own = each.forecast
        # A clear overall gap would otherwise be found again in every segment.
        level = (total.actual - total.expected) / (total.volume if own.signed else total.expected)
        level = float(level[0]) if clear and (own.signed or total.actual[0] > 0) else 0.0
        segments = [by_variable(mix, own.rows) for mix in model.baseline.mix]
        segments += [by_estimate(own)] * (len(segments) > 1)
        cuts = {"segments": segments, "periods": list(filter(None, [by_period(own, spec.time)]))}
        tables = {}
        for name, listed in cuts.items():
            found = [(cut, each.totals(cut)) for cut in listed]
            tests[name] += [_tests(each, cut, totals, level) for cut, totals in found]
            shown = [each.table(cut, totals) for cut, totals in found]
            tables[name] = pd.concat(shown, ignore_index=True) if shown else pd.DataFrame()
        kind, table = own.observations.kind, each.table(whole, total)
        experience.append(Experience(kind, own.signed, own.logged, table, **tables))

    mix = shift_in_mix(model, rows, observations.weight)
    found_in = {name: pd.concat(own, ignore_index=True) for name, own in tests.items() if own}
    by_segment = judge.segments(found_in["segments"], clear)
    findings = [judge.overall(overall, by_segment.status == "pass"), by_segment]
    findings += [judge.periods(found_in["periods"], clear)] if tests["periods"] else []
    # Later rows always differ from the fitted ones in time, so that shift is not tested.
    findings.append(
        judge.mix(mix[~mix["variable"].isin([model.spec.time])] if len(mix) > 1 else mix)
    )
    expected = float(observations.weight @ tariff.estimate(observations))
    monitoring = Monitoring(
        model.run,
        model.baseline.rows,
        tuple(experience),
        mix,
        (model.baseline.average, expected / observations.weight.sum()),
        _excess(tariff, observations, modelled, expected) if spec.cap else None,
        any(not each.seasonal for noise in model.baseline.noise for each in noise.periods),
        {text: text in spec.filter for text in model.spec.filter},
        unseen_months(modelled.time, model, months),
    )
    return observations, monitoring, worst_first(findings)


def _forecasts(
    model: StoredModel, observations: Observations, rows: RiskRows, seed: int
) -> list[Forecast]:
    """Of the estimate; then, where it is their product, of frequency and of severity."""
    rng, parts = np.random.default_rng(seed), parts_of(observations)
    fitted = list(zip(model.tariff.parts, model.baseline.noise, strict=False))
    first = forecast(parts[0], rows, *fitted[0], rng)
    if len(parts) == 1:
        return [first]
    severity, found = parts[1], [first]
    if len(severity):
        claimed = rows.take(pd.Index(observations.rows).get_indexer(pd.Index(severity.rows)))
        found.append(forecast(severity, claimed, *fitted[1], rng))
    if fitted[1][1].logged:
        return found
    one_claim = replace(observations, weight=np.ones(len(observations)))
    return [product(observations, first, forecast(one_claim, rows, *fitted[1], rng)), *found]


def _tests(each: Comparison, cut: Cut, totals: Totals, level: float = 0.0) -> pd.DataFrame:
    own = each.forecast
    facts = {"kind": own.observations.kind, "signed": own.signed, "logged": own.logged}
    return each.tests(cut, totals, level).assign(**facts)


def _excess(
    tariff: Tariff, observations: Observations, capped: Observations, expected: float
) -> tuple[float, float]:
    unloaded = Tariff(tuple(part for part in tariff.parts if part.name != LOAD))
    below = observations.weight @ unloaded.estimate(observations)
    return float(observations.weight @ (observations.y - capped.y)), float(expected - below)


def _check_logs(model: StoredModel, observations: Observations, rows: RiskRows) -> None:
    """Refuse values whose logarithm the model would need and cannot take."""
    least = {
        name: rows.numbers[name] <= 0
        for name, axis in model.tariff.axes.items()
        if isinstance(axis, Knots) and axis.log
    }
    if model.baseline.noise[-1].logged:
        shift = model.tariff.parts[len(model.baseline.noise) - 1].shift
        claimed = True if observations.claims is None else observations.claims > 0
        least[str(model.spec.value)] = (observations.y + shift <= 0) & claimed
    for name, bad in least.items():
        if bad.any():
            raise ShoalError(
                f"The model takes the logarithm of '{name}', and {observations.cite(bad)} too low "
                "for that. Correct the values, or leave the rows out with --filter."
            )
