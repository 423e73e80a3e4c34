"""Statistical disclosure control: the part of an analysis that `suppress` allows to be published.

Each record is built anew from named fields, so a field or column added later stays out until it is
named here. The rows and the fits remain in memory: `content.registry` keeps them from the document,
and `results.posterior` from the draws.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from shoal import words
from shoal.analysis.blurring import blurred
from shoal.analysis.estimates import entries
from shoal.analysis.holdout import Holdout
from shoal.analysis.league import leagues
from shoal.analysis.records import Analysis, Disclosure, Estimates, Part
from shoal.analysis.unpriced import priced
from shoal.arrays import Array
from shoal.catastrophe.records import Study
from shoal.checks.finding import Finding, Untested
from shoal.data.dataset import Account
from shoal.errors import ShoalError
from shoal.models.observations import JOINER, TOTAL, Observations, match_label

FEWEST_IN_A_TOTAL = 3
"""Totals are published only if they cover this many withheld groups. With two, the actual and the
fitted total would be two equations in two unknowns."""

_FIGURES = ["estimate", "lower", "upper"]
_OWN = ["n", "volume", "observed", "sd", "credibility", "tariff", "change", "frequency", "severity"]
_SUMS = ["n", "volume", "claims", "actual", "fitted"]
_SAID = {
    "pass": "This check passed.",
    "review": "This check found something to weigh.",
    "fail": "This check failed.",
}
_NOT_TESTED = "These data do not allow this check."
_REMEDY = "Run the analysis without --suppress, in private, to read what the checks found."


def withhold(analysis: Analysis) -> Analysis:
    """The analysis less whatever rests on fewer than `suppress` people or events."""
    minimum = analysis.spec.suppress
    if minimum is None:
        return analysis
    observations, account, held = analysis.observations, analysis.account, analysis.holdout
    counts = np.vstack(
        [_counts(s) for s in (observations, *(part.observations for part in analysis.parts))]
    )
    _refuse_if_unsafe(analysis, counts, minimum)
    withheld = counts.min(axis=0) < minimum
    totals = _hidden_in_totals(counts[:, withheld], minimum)
    small = {
        str(factor): _small_levels(observations, str(factor), counts, minimum)
        for factor in observations.levels
    }
    rows = {"used": account.used} if totals else {}
    if not 0 < account.excluded < minimum:
        rows |= {"excluded": account.excluded} | ({"read": account.read} if totals else {})
    disclosure = Disclosure(
        minimum,
        withheld,
        totals,
        rows,
        lossy=bool(account.lost),
        unpriced=account.unpriced is not None,
        binary=_binary(observations),
    )
    models = {
        name: _estimates(analysis, found, disclosure, small, name == analysis.recommended)
        for name, found in analysis.models.items()
    }
    shown = {label for label, gone in zip(observations.labels, withheld, strict=True) if not gone}
    return Analysis(
        analysis.spec,
        _account(account, disclosure),
        observations,
        tuple(_part(part, shown) for part in analysis.parts),
        models,
        analysis.requested,
        analysis.recommended,
        catastrophe=analysis.catastrophe and _study(analysis, disclosure, shown),
        holdout=held and Holdout(held.scores, _finding(held.finding, shown), None),
        leagues=leagues(analysis, withheld, small),
        disclosure=disclosure,
    )


def check_held_out(held: Observations | None, minimum: int | None) -> None:
    """Refuse a hold-out whose scores would rest on too few people or events."""
    if held is not None and minimum and _counts(held).sum(axis=1).min() < minimum:
        raise ShoalError(
            f"The held-out rows rest on fewer than {minimum:,} people or events, so --suppress "
            "would withhold their scores. Hold out more rows, or remove --holdout."
        )


def _counts(observations: Observations) -> Array:
    """What must reach the minimum: a row for each kind of thing, and a column for each group."""

    def total(values: Array) -> Array:
        return np.bincount(observations.group, values, observations.n_groups).round(6)

    amounts = observations.y * observations.weight
    if observations.kind == "proportion":
        return np.array([total(amounts), total(observations.weight - amounts)])
    if observations.kind == "frequency":
        return total(amounts)[None]
    if observations.claims is not None:
        return total(priced(observations)[1])[None]
    if observations.kind == "pure-premium":
        return total(priced(observations)[0] != 0)[None]
    if _binary(observations):
        return np.array([total(observations.y), total(1 - observations.y)])
    return observations.moments.n[None]


def _binary(observations: Observations) -> bool:
    return observations.kind == "mean" and bool(np.isin(observations.y, (0, 1)).all())


def _refuse_if_unsafe(analysis: Analysis, counts: Array, minimum: int) -> None:
    if counts.sum(axis=1).min() < minimum:
        raise ShoalError(
            f"All the data together rest on fewer than {minimum:,} people or events, so "
            "--suppress leaves nothing to publish. Add data, or lower --suppress."
        )
    observations, cap = analysis.observations, analysis.spec.cap
    if cap and 0 < (over := int((observations.single_claims()[1] > cap).sum())) < minimum:
        raise ShoalError(
            f"The cap is passed by only {words.count(over, 'claim')}, whose excess the load on "
            f"every estimate would give away. Lower --cap until {minimum:,} claims pass it, or "
            "remove it."
        )


def _hidden_in_totals(counts: Array, minimum: int) -> bool:
    """Whether the withheld groups' sum, which any grand total gives away, is safe to know."""
    groups, sums = counts.shape[1], counts.sum(axis=1)
    if groups == 0:
        return True
    # Each withheld count lies from 1 to the minimum less 1. If their sum is the least or the
    # greatest possible, it reveals them all.
    fixed = np.isin(sums, (groups, groups * (minimum - 1))).any()
    return bool(groups >= FEWEST_IN_A_TOTAL and sums.min() >= minimum and not fixed)


def _small_levels(observations: Observations, factor: str, counts: Array, minimum: int) -> Array:
    level = observations.factor(factor)[0]
    return np.min([np.bincount(level, row) for row in counts], axis=0) < minimum


def _blank(frame: pd.DataFrame, columns: list[str], rows: Array) -> pd.DataFrame:
    """Those of the columns that the frame has, emptied in some rows. Counts stay whole."""
    kept = frame[[column for column in frame if column in columns]]
    kept = kept.astype({name: "Int64" for name, values in kept.items() if values.dtype.kind == "i"})
    return kept.mask(np.broadcast_to(np.asarray(rows)[:, None], kept.shape))


def _estimates(
    analysis: Analysis,
    found: Estimates,
    disclosure: Disclosure,
    small: dict[str, Array],
    leads: bool,
) -> Estimates:
    observations, withheld = analysis.observations, disclosure.withheld
    groups = _blank(found.groups, _OWN + _FIGURES, withheld)
    # Only one model's estimate is given: several roundings of a figure would narrow it down.
    if leads:
        given = withheld.copy()
        if len(small) > 1:
            for factor, levels in small.items():
                given &= ~levels[observations.factor(factor)[0]]
        groups.loc[given, _FIGURES] = blurred(analysis, disclosure.minimum)[given]
    groups.insert(0, "group", found.groups["group"])
    groups = groups.assign(statistic=found.groups["statistic"], withheld=withheld)
    summed = leads and disclosure.totals
    return Estimates(
        groups,
        found.levels,
        {key: found.new_group[key] for key in _FIGURES},
        {k: found.total[k] if summed else np.nan for k in ("actual", "fitted", "lower", "upper")},
        _rating(observations, found.rating, withheld, small),
        found.contrast,
        _predictions(analysis, found.predictions, withheld, small),
        found.load,
    )


def _rating(
    observations: Observations, rating: pd.DataFrame, withheld: Array, small: dict[str, Array]
) -> pd.DataFrame:
    """A level's sums go if it holds a withheld group, and its relativity if it is itself small."""
    tables = []
    for factor, levels in small.items() if len(rating) else ():
        own = rating[rating["factor"] == factor]
        base = own["base"].to_numpy()
        touched = np.bincount(observations.factor(factor)[0], withheld) > 0
        columns = [
            own[["factor", "level"]],
            _blank(own, _SUMS, touched),
            _blank(own, ["one_way"], touched | touched[base].any()),
            _blank(own, ["relativity", "lower", "upper"], levels | levels[base].any()),
            own[["base"]],
            _blank(own, ["to_average"], np.full(len(own), levels.any())),
        ]
        tables.append(pd.concat(columns, axis=1))
    return pd.concat(tables) if tables else pd.DataFrame()


def _predictions(
    analysis: Analysis, asked: pd.DataFrame, withheld: Array, small: dict[str, Array]
) -> pd.DataFrame:
    """Not for a withheld group or a small level, nor at a covariate's value, which may be rare."""
    observations = analysis.observations

    def unsafe(entry: dict[str, str]) -> bool:
        labels = [entry.get(factor, "") for factor in small]
        seen = match_label(JOINER.join(labels), observations.labels)
        if entry.keys() - small.keys() or (seen is not None and withheld[seen]):
            return True
        for at, (factor, levels) in enumerate(small.items()):
            label = JOINER.join(labels[: at + 1]) if observations.nested else labels[at]
            level = match_label(label, observations.factor(factor)[1])
            if level is not None and levels[level]:
                return True
        return False

    wanted = entries(observations, analysis.spec) if len(asked) else []
    figures = _blank(asked, _FIGURES, np.array(list(map(unsafe, wanted)), bool))
    return pd.concat([asked[["group", "seen"]], figures, asked[["statistic", "outside"]]], axis=1)


def _account(account: Account, disclosure: Disclosure) -> Account:
    """`read` and `used` stay true, and are published only through `disclosure.rows`."""
    itemised = min(account.reasons.values(), default=0) >= disclosure.minimum
    return Account(
        account.source,
        account.read,
        account.used,
        account.columns,
        reasons=account.reasons if itemised else {},
        recipe=account.recipe,
        totals=account.totals if disclosure.totals else {},
    )


def _finding(finding: Finding, shown: set[str]) -> Finding:
    """The check's name, status and summary. Its other sentences may quote anything."""
    plain = not any(character.isdigit() for character in finding.title)
    return Finding(
        finding.id,
        finding.title if plain else words.capital(finding.id),
        finding.status,
        finding.summary or _SAID[finding.status],
        remedy="" if finding.status == "pass" else _REMEDY,
        groups=tuple(label for label in finding.groups if label in shown),
    )


def _part(part: Part, shown: set[str]) -> Part:
    validation = part.validation
    findings = {
        model: tuple(_finding(finding, shown) for finding in found)
        for model, found in validation.findings.items()
    }
    replaced = validation.requested != validation.recommended
    reason = "The checks favoured another model than the one first fitted." * replaced
    untested = {
        model: tuple(Untested(_NOT_TESTED, id=check.id, title=check.title) for check in checks)
        for model, checks in validation.untested.items()
    }
    public = replace(validation, findings=findings, untested=untested, reason=reason)
    return replace(part, benchmark=None, validation=public)


def _study(analysis: Analysis, disclosure: Disclosure, shown: set[str]) -> Study:
    """The simulated figures, and no single event or observed year."""
    study, settings = analysis.catastrophe, analysis.spec.catastrophe
    assert study and settings
    gone = np.append(disclosure.withheld, not disclosure.totals)
    kept = [*np.flatnonzero(~disclosure.withheld), TOTAL]
    simulated = ["family", "group", "basis", "years", "loss"]
    levels = study.levels[[*simulated, "error", "tvar", "tvar_error"]]
    # Layers' expected losses add up over groups, so only those of the whole are given.
    layers = study.layers.drop(columns="observed")
    return Study(
        frequency=study.frequency,
        expected=study.expected if disclosure.totals else (np.nan, np.nan, np.nan),
        first=study.first,
        last=study.last,
        duration=round(study.duration, 1),
        threshold=settings.threshold or np.nan,
        ceilings=(settings.max_loss or np.nan,) * 2,
        zeros=0,
        history=pd.DataFrame(),
        groups=_blank(study.groups, ["events", "rate", "lower", "upper", "growth"], gone),
        families=study.families[["plausible", "title"]],
        leading=study.leading,
        key_period=study.key_period,
        levels=levels[levels["group"].isin(kept)],
        curves=study.curves.loc[study.curves["group"] == TOTAL, simulated],
        layers=layers[layers["group"] == TOTAL],
        findings=tuple(_finding(finding, shown) for finding in study.findings),
    )
