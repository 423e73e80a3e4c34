"""`results.json`, and the CSV files of the groups, the league tables and the simulated years."""

import json
import math
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from shoal.analysis.atlas import Atlas
from shoal.analysis.changes import Changes, compare
from shoal.analysis.holdout import Holdout
from shoal.analysis.league import League
from shoal.analysis.records import Analysis, Estimates
from shoal.checks.finding import Finding
from shoal.content.context import Context
from shoal.content.markup import to_plain, unreferenced
from shoal.scoring import listing
from shoal.scoring.tariff import Formula
from shoal.store import digest
from shoal.topics.common.disclosure import known_movements, public_movements
from shoal.topics.data.cautions import gaps

_FORMULA = ("=", "+", "-", "@", "\t", "\r")
"""A spreadsheet could run text that starts with one of these."""


def summary(analysis: Analysis) -> dict[str, Any]:
    """The contents of `results.json`."""
    account, record = analysis.account, analysis.provenance
    assert record
    review = analysis.review
    models = {name: _model(estimates) for name, estimates in analysis.models.items()}
    parts = [
        {
            "requested": part.validation.requested,
            "recommended": part.validation.recommended,
            "reason": part.validation.reason,
            "checks": {m: list(map(_check, c)) for m, c in part.validation.findings.items()},
        }
        for part in analysis.parts
    ]
    contents = {
        "format_version": record.format_version,
        "run": {
            "data_sha256": record.data_sha256,
            "settings_digest": digest(record.settings),
            "seed": record.seed,
            "digest": review.digest,
        },
        "kind": analysis.spec.result_kind,
        "rows": analysis.rows,
        "exclusions": account.reasons,
        "totals": account.totals,
        "cautions": data_cautions(analysis),
        "validation": analysis.spec.validation,
        "verdict": analysis.verdict,
        "requested": analysis.requested,
        "recommended": analysis.recommended,
        **models[analysis.recommended],
        "checks": [_check(found) | {"key": review.key(found)} for found in analysis.findings],
        "responses": [
            {"key": a.key, **a.response.model_dump(mode="json"), "lapsed": a.lapsed}
            for a in review.answers
        ],
        "sign_off": review.sign_off
        and review.sign_off.model_dump(mode="json") | {"current": review.signed},
        "not_tested": analysis.untested,
        "models": models,
        "parts": parts,
    }
    if claims := account.claims:
        # Leave out the claims file's name, so that a renamed file still verifies.
        contents["claims"] = {k: v for k, v in vars(claims).items() if k != "source"}
    if (observations := analysis.observations).combinations:
        contents["combinations"] = {
            "listed": observations.n_groups - 1,
            "total": observations.detailed.n_groups,
        }
    if analysis.atlas:
        contents["places"] = _places(analysis, analysis.atlas)
    if analysis.leagues:
        contents["league"] = [_league(league) for league in analysis.leagues]
    if analysis.holdout:
        contents["holdout"] = _holdout(analysis.holdout)
    if analysis.impact:
        contents["impact"] = analysis.impact
    if analysis.limits:
        contents["limits"] = _limits(analysis)
    if analysis.catastrophe:
        contents["catastrophe"] = _study(analysis)
    if audit := analysis.audit:
        facts = ("software", "chains", "draws", "outcome", "specification", "priors")
        contents["audit"] = {name: getattr(audit, name) for name in facts}
        contents["audit"]["parameters"] = audit.parameters.table
    if analysis.tariff:
        contents["tariff"] = list(map(_formula, analysis.tariff.formulas))
    if found := analysis.monitoring:
        contents["monitoring"] = vars(found) | {"refit": analysis.verdict == "fail"}
    if changes := compare(analysis):
        contents["changes"] = _changes(analysis, changes)
    if disclosure := analysis.disclosure:
        contents["suppression"] = {
            "minimum": disclosure.minimum,
            "groups_withheld": disclosure.withheld.sum(),
            "totals_withheld": not disclosure.totals,
        }
    return dict(_plain(contents))


def data_cautions(analysis: Analysis) -> list[str]:
    """Page one's cautions about gaps in the data. They count rows, so `suppress` drops them."""
    said = [] if analysis.disclosure or analysis.monitoring else gaps(Context(analysis))
    return [to_plain(unreferenced(caution)) for caution in said]


def _changes(analysis: Analysis, changes: Changes) -> dict[str, Any]:
    moved: pd.DataFrame | None = known_movements(changes)
    if analysis.disclosure:
        moved = public_movements(Context(analysis), changes)
    kept = "^(group|before|now|change|share|by_data|by_settings)$"
    return {
        "same_data": changes.same_data,
        "settings": [difference.name for difference in changes.settings],
        "findings": changes.findings,
        "groups": moved.filter(regex=kept) if moved is not None and changes.comparable else [],
    }


def _places(analysis: Analysis, atlas: Atlas) -> dict[str, Any]:
    places, fits = atlas.places, analysis.multiplied
    facts = {key: getattr(places, key) for key in ("factor", "source", "smoothed", "unmatched")}
    parameters = [
        {"part": fit.observations.kind, "name": name, "mean": draws.mean(), "sd": draws.std()}
        for fit in (fits if places.smoothed and not analysis.disclosure else [])
        for name, draws in ((name, fit.draws[name]) for name in ("place", "spatial_share"))
    ]
    return facts | {
        "pairs": len(places.graph.edges),
        "components": places.graph.component.max() + 1,
        "remote": places.remote,
        "parameters": parameters,
        "groups": atlas.table,
    }


def _league(league: League) -> dict[str, Any]:
    return {("groups" if k == "table" else k): v for k, v in vars(league).items()}


def _holdout(holdout: Holdout) -> dict[str, Any]:
    whole, *parts = (
        {
            "kind": scores.kind,
            "measure": scores.measure.name,
            "deviance": scores.table["deviance"][["model", "glm", "null"]].to_dict(),
            "gini": scores.table["gini"]["model"],
            "predictors": scores.table.reset_index(names="name"),
        }
        for scores in holdout.scores
    )
    return whole | {"parts": parts} | (vars(holdout.detail) if holdout.detail else {})


def _formula(formula: Formula) -> dict[str, Any]:
    base, *tables = formula.tables
    return {
        "name": formula.name,
        "link": formula.link.name,
        "shift": formula.shift,
        "base": listing.figures(formula, base).iloc[0].to_dict(),
        "off_balance": listing.shown(formula, np.array(formula.off_balance)).item(),
        "tables": [[axis.column for axis in table.grid.axes] for table in tables],
    }


def _limits(analysis: Analysis) -> dict[str, Any]:
    """Limited expected values, factors and credits. A null `group` is all groups together."""
    limits, labels = analysis.limits, dict(enumerate(analysis.observations.labels))
    assert limits
    found = {name: value for name, value in vars(limits).items() if name not in ("curves", "steps")}
    for name in ("limited", "factors", "credits", "parameters"):
        found[name] = found[name].assign(group=found[name]["group"].map(labels))
    return found | {"families": limits.families.drop(columns="title").reset_index(names="family")}


def _study(analysis: Analysis) -> dict[str, Any]:
    """A catastrophe study, in which a null `group` is all groups together."""
    study = analysis.catastrophe
    assert study
    labels = dict(enumerate(analysis.observations.labels))
    frames = {
        "groups": study.groups.reset_index(names="group"),
        "return_periods": study.levels,
        "layers": study.layers,
    }
    return {
        "period": [study.first, study.last],
        "years": study.duration,
        "threshold": study.threshold,
        "stability": study.stability,
        "expected": dict(zip(("estimate", "lower", "upper"), study.expected, strict=True)),
        "leading": study.leading,
        "families": study.families.drop(columns="title").reset_index(names="family"),
        **{name: frame.assign(group=frame["group"].map(labels)) for name, frame in frames.items()},
    }


def write_json(analysis: Analysis, path: Path) -> None:
    """Write `results.json`."""
    text = json.dumps(summary(analysis), indent=2, ensure_ascii=False, allow_nan=False)
    path.write_text(text + "\n", encoding="utf-8")


def group_table(estimates: Estimates) -> pd.DataFrame:
    """A row for each group, with a column for each factor if there are several."""
    groups, levels = estimates.groups.reset_index(drop=True), estimates.levels
    if levels.shape[1] < 2:
        return groups
    levels = levels.astype(str).reset_index(drop=True)
    levels = levels.rename(columns=lambda name: f"{name} (level)" if name in groups else name)
    return pd.concat([groups[["group"]], levels, groups.drop(columns="group")], axis=1)


def write_groups(analysis: Analysis, path: Path) -> None:
    """Write `groups.csv`, in which no cell can be taken for a formula."""
    _write_csv(group_table(analysis.estimates), path)


def league_table(analysis: Analysis) -> pd.DataFrame:
    """Every league table as one, each from its highest rank down."""
    tables = [
        league.table.sort_values("rank").assign(factor=league.factor, reference=league.reference)
        for league in analysis.leagues
    ]
    if not tables:
        return pd.DataFrame(columns=["factor", "group"])
    return pd.concat(tables).set_index("factor").reset_index()


def write_league(analysis: Analysis, path: Path) -> None:
    """Write `league.csv`."""
    _write_csv(league_table(analysis), path)


def _write_csv(table: pd.DataFrame, path: Path) -> None:
    table.rename(columns=_guarded).map(_guarded).to_csv(path, index=False, lineterminator="\n")


def write_years(analysis: Analysis, path: Path) -> None:
    """Write `years.csv`, the year loss table."""
    assert analysis.catastrophe
    table = analysis.catastrophe.year_table
    table.to_csv(path, index=False, lineterminator="\n", float_format="%.9g")


def _guarded(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA) else cell


def _model(estimates: Estimates) -> dict[str, Any]:
    groups = estimates.groups.to_dict("records")
    if estimates.levels.shape[1] > 1:
        levels = estimates.levels.to_dict("records")
        groups = [group | {"levels": own} for group, own in zip(groups, levels, strict=True)]
    rest = {
        name: value for name, value in vars(estimates).items() if name not in ("levels", "tariff")
    }
    return rest | {"groups": groups}


def _check(finding: Finding) -> dict[str, Any]:
    return {f.name: getattr(finding, f.name) for f in fields(finding) if f.name != "evidence"}


def _plain(value: Any) -> Any:
    """The value in JSON's own types, with null for what is missing or infinite."""
    match value:
        case np.generic():
            return _plain(value.item())
        case float():
            return value if math.isfinite(value) else None
        case dict():
            return {str(key): _plain(item) for key, item in value.items()}
        case list() | tuple() | np.ndarray():
            return list(map(_plain, value))
        case pd.DataFrame():
            return _plain(value.to_dict("records"))
    if is_dataclass(value):
        return _plain(vars(value))
    return None if value is pd.NA else value
