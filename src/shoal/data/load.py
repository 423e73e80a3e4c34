"""From a spec to clean rows and their account."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from shoal.arrays import Array
from shoal.data.advice import advise
from shoal.data.bounds import BOUNDS
from shoal.data.claims import join_claims, reconcile
from shoal.data.codes import declared_codes
from shoal.data.coordinates import read_coordinates
from shoal.data.dataset import Account, Dataset
from shoal.data.filtering import evaluate, passing
from shoal.data.formulas import check_calculated
from shoal.data.gaps import lost_rows, suspects, unpriced_claims
from shoal.data.header import fold, locate, matches
from shoal.data.holdout import HELD_OUT, held_out, meeting
from shoal.data.labels import Labels
from shoal.data.layouts import check_one_header, layout_fault, siblings, wide_layout
from shoal.data.ledger import Ledger
from shoal.data.non_data import describe
from shoal.data.numbers import NumberReader
from shoal.data.parsing import Bands, column_roles, file_roles, interpret
from shoal.data.recipe import find_recipe
from shoal.data.relevance import check_effect
from shoal.data.screening import screen
from shoal.data.sources import open_table
from shoal.data.strays import find_strays
from shoal.data.table import SourceTable
from shoal.errors import ShoalError
from shoal.spec import Spec
from shoal.spec.settings import ALL, CLAIM_COUNT, ONE_GROUP

MAX_GROUPS = 20_000
"""The most levels of one factor; and the most combinations of factors that are all listed."""
_AMOUNT = -1
"""Stands for the place of a claims file's amount among the data file's columns."""


def load(spec: Spec, frame: pd.DataFrame | None = None, fitted: Bands | None = None) -> Dataset:
    """Read the columns that the spec names, from `frame` or else from `spec.data`.

    `fitted` holds a stored model's bands, where these are later rows to set against it.
    """
    # One level's rows are numbered among themselves, so that no other level can change its report.
    # A fault is reported by the file's own numbers, from which it can be mended.
    with suppress(*[ShoalError] if spec.level else []):
        return _load(spec, frame, fitted, alone=bool(spec.level))
    return _load(spec, frame, fitted, alone=False)


def _load(spec: Spec, frame: pd.DataFrame | None, fitted: Bands | None, alone: bool) -> Dataset:
    roles = column_roles(spec)
    names = [*spec.group, *roles.values(), *(covariate.column for covariate in spec.covariates)]
    wanted = _wanted(spec)
    table = open_table(spec, frame, {fold(name) for name in wanted})
    places = _locate(spec, table, wanted)
    check_named(spec, table)
    _check_distinct(spec, places)
    check_effect(spec)
    headers = {at: table.header[at] for at in places.values()}
    amount = {_AMOUNT: spec.value} if spec.claims and spec.value else {}
    codes = declared_codes(spec.missing, headers | amount)
    body = table.read(sorted(headers))
    if not len(body.rows):
        raise ShoalError(f"{table.source} has a header but no rows of data.")
    check_calculated(body, table.source)
    reader = NumberReader(table, spec.decimal)
    chosen = {at: replace(column, codes=codes[at]) for at, column in body.columns.items()}
    filters = evaluate(spec.conditions, {name: chosen[at] for name, at in places.items()}, reader)
    if spec.level and not filters[0].met.any():
        raise ShoalError(f"No row has '{spec.level}' in '{spec.by}'. Check --level.")
    kept = passing(filters)
    chosen = {at: replace(column, kept=kept) for at, column in chosen.items()}
    columns = {name: chosen[at] for name, at in places.items()}
    if alone:
        body = replace(body, rows=np.cumsum(filters[0].met))
    ledger = Ledger(table.source, body.rows, "invalid" in spec.exclude, kept)
    if spec.level:
        ledger.disown(~filters[0].met)
    if table.titles:
        ledger.skipped.append(describe("title", np.arange(table.titles) + 1))
    read = interpret(spec, columns, reader, fitted)
    claims, keyed = None, None
    if spec.claims:
        exposure = read.roles.get("exposure")
        claims = join_claims(spec, columns, exposure, reader, codes.get(_AMOUNT, ()))
        read.roles, keyed = claims.roles(spec) | read.roles, claims.keys.notna().to_numpy()
    holdout = meeting(spec, columns, reader)
    recipe = find_recipe(spec, columns, places, read, [*filters, *holdout], reader)
    if claims:
        recipe = replace(recipe, claims=claims.recipe)
        columns |= claims.columns(spec, read.roles)
    span = screen(spec, body, columns, read, filters, reader, ledger, keyed)
    ledger.settle()

    used = ledger.used
    if spec.nested:
        _check_groups({name: read.labels[name] for name in spec.group}, used)
    for name, labels in read.labels.items():
        _check_groups({name: labels}, used)
    spellings = {name: labels.names(used) for name, labels in read.labels.items()}
    index = pd.Index(body.rows[used].astype(np.int64), name="row")

    def cleaned(name: str) -> Array | pd.Categorical:
        if name in read.labels:
            return read.labels[name].categorical(used, spellings[name])
        return read.measures[name].values[used]

    numbers = {role: n.values[used] for role, n in read.roles.items()}
    numbers |= {role: numbers[role].round() for role in ("count", "trials") if role in numbers}
    parts = [(c.column, "covariate") for c in spec.covariates]
    parts += [(name, role) for role, name in roles.items()] + [(g, "group") for g in spec.group]
    played = {columns[name].name: role for name, role in parts}
    amounts = claims.priced(body.rows, used) if claims and spec.value else None
    account = Account(
        source=table.source,
        read=int(used.sum()) + sum(ledger.reasons.values()),
        used=int(used.sum()),
        columns={columns[name].name: played[columns[name].name] for name in names},
        reasons=dict(ledger.reasons),
        excluded_rows=ledger.listing([columns[name] for name in names]),
        lost=lost_rows(spec, read, ledger),
        skipped=tuple(ledger.skipped),
        spellings={
            name: several
            for name, levels in spellings.items()
            if (several := {texts[0]: texts for texts in levels.values() if len(texts) > 1})
        },
        sheet=table.sheet,
        merged={name: labels.merged for name, labels in read.labels.items() if labels.merged},
        bands=recipe.bands,
        dated=read.dated,
        span=span,
        suspects=suspects(spec, read, columns, used),
        recipe=replace(recipe, strays=find_strays(spec, recipe, body, columns, read, ledger)),
    )
    factors: dict[str, Any] = {name: cleaned(name) for name in spec.group}
    factors = factors or {
        ONE_GROUP: pd.Categorical.from_codes(np.zeros(len(index), int), pd.Index([ALL]))
    }
    dataset = Dataset(
        pd.DataFrame(numbers, index=index, copy=False),
        pd.DataFrame(factors, index=index),
        pd.DataFrame({c.column: cleaned(c.column) for c in spec.covariates}, index=index),
        account,
        amounts,
        coordinates=read_coordinates(spec, columns, reader, used, index),
    )
    if fitted is None:
        _check_long(spec, table, dataset)

    held = np.zeros_like(used)
    if spec.holdout:
        held[used] = held_out(spec, dataset, holdout[0].met[used] if holdout else None)
        ledger.exclude(held, HELD_OUT, loss=False)
        dataset = replace(dataset.take(~held[used]), held=dataset.take(held[used]))
    account = replace(
        account,
        used=len(dataset.numbers),
        reasons=ledger.reasons,
        totals={
            columns[name].name: float(np.nansum(dataset.numbers[role]))
            for role, name in spec.roles.items()
            if role not in ("se", "variance")
        },
        unpriced=unpriced_claims(spec, read, ledger, claims),
        claims=reconcile(spec, claims, ledger, held) if claims else None,
    )
    return replace(dataset, account=account)


def check_named(spec: Spec, table: SourceTable) -> None:
    """Refuse settings that do not yet name the groups, or what to estimate."""
    if not (spec.group or spec.ungrouped) or not (spec.value or spec.count):
        raise layout_fault(table) or advise(spec, table)


def _wanted(spec: Spec) -> list[str]:
    """The columns to read from the data file."""
    covariates = [covariate.column for covariate in spec.covariates]
    tested = [condition.column for condition in (*spec.conditions, *spec.holdout_conditions)]
    stated = [spec.count] if spec.claims and spec.count and spec.count != CLAIM_COUNT else []
    others = [*covariates, *spec.coordinates, *tested, *spec.key, *stated]
    return [*spec.group, *file_roles(spec).values(), *others]


def _check_distinct(spec: Spec, places: Mapping[str, int]) -> None:
    """A covariate or the tariff may also be a volume, but nothing may explain itself."""
    groups, roles = [("group", name) for name in spec.group], list(spec.roles.items())
    covariates = [("covariate", covariate.column) for covariate in spec.covariates]
    outcome, tariff = roles[:1], [("expected", spec.expected)] if spec.expected else []
    bounds = [(role, name) for role, name in column_roles(spec).items() if role in BOUNDS]
    for uses in (groups + roles, groups + outcome + covariates, outcome + tariff + bounds):
        for (first, name), (second, other) in combinations(uses, 2):
            if places.get(name, name) == places.get(other, other):
                both = (
                    f"twice as --{first}"
                    if first == second
                    else f"as both --{first} and --{second}"
                )
                raise ShoalError(
                    f"Column '{other}' is given {both}. Name a different column for one of them."
                )


def _check_groups(factors: Mapping[str, Labels], used: Array) -> None:
    cells = np.zeros(np.count_nonzero(used), dtype=np.int64)
    for labels in factors.values():
        cells, distinct = pd.factorize(cells * (len(labels.level) + 1) + labels.codes[used])
        if len(distinct) > MAX_GROUPS:
            raise ShoalError(
                f"{' by '.join(factors)} makes more than {MAX_GROUPS:,} groups, which is Shoal's "
                "limit. Group by a coarser column, or use bands, merge or filter."
            )


def _locate(spec: Spec, table: SourceTable, wanted: list[str]) -> dict[str, int]:
    """Each wanted column's position. If one is not to be found, the layout may be why."""
    try:
        places = {name: locate(name, table.header, table.source) for name in wanted}
    except ShoalError as error:
        if spec.claims:
            raise ShoalError(
                f"{error}\nOnly --key and --value name columns of the claims file."
            ) from None
        for role, name in column_roles(spec).items():
            if role in BOUNDS and any(map(str.isdigit, name)) and not matches(name, table.header):
                raise ShoalError(
                    f"{error}\nFor an amount, give --{role} a plain number, such as 250000."
                ) from None
        if fault := layout_fault(table):
            raise fault from None
        check_one_header(table, range(len(table.header)))
        if periods := siblings(table):
            layout = wide_layout(table, spec.group[0] if spec.group else "group", periods)
            raise ShoalError(f"{error}\n{layout}") from None
        raise
    check_one_header(table, list(places.values()))
    return places


def _check_long(spec: Spec, table: SourceTable, dataset: Dataset) -> None:
    """One value per group cannot be fitted, and the others may be in the next columns."""
    columns = siblings(table, spec.value) if spec.kind == "mean" and not spec.catastrophe else []
    if columns and len(spec.group) == 1 and dataset.factors.iloc[:, 0].is_unique:
        raise ShoalError(wide_layout(table, spec.group[0], columns))
