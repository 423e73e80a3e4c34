"""From a spec to clean rows and their account."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from shoal.arrays import Array
from shoal.data.claims import join_claims, reconcile
from shoal.data.codes import declared_codes
from shoal.data.coordinates import read_coordinates
from shoal.data.dataset import Account, Dataset
from shoal.data.filtering import evaluate, passing
from shoal.data.formulas import check_calculated
from shoal.data.gaps import lost_rows, suspects, unpriced_claims
from shoal.data.holdout import HELD_OUT, held_out, holdout_results
from shoal.data.identifiers import read_identifiers
from shoal.data.labels import Labels
from shoal.data.ledger import Ledger
from shoal.data.locating import check_long, find_columns
from shoal.data.numbers import NumberReader
from shoal.data.parsing import Bands, ParsedColumns, column_roles, parse_columns
from shoal.data.recipe import find_recipe
from shoal.data.relevance import check_effect
from shoal.data.screening import screen
from shoal.data.strays import find_strays
from shoal.data.table import Column
from shoal.errors import ShoalError
from shoal.spec import Spec
from shoal.spec.settings import ALL, ONE_GROUP

MAX_GROUPS = 20_000
"""The most levels of one factor; and the most combinations of factors that are all listed."""
_AMOUNT = -1
"""Stands for the place of a claims file's amount among the data file's columns."""

type Unwanted = Callable[[Dataset], tuple[Array, str]]
"""Marks some of the usable rows to be left out, and gives the reason."""


def load(
    spec: Spec,
    frame: pd.DataFrame | None = None,
    fitted: Bands | None = None,
    unwanted: Unwanted | None = None,
) -> Dataset:
    """Read the columns that the spec names, from `frame` or else from `spec.data`.

    `fitted` holds a stored model's bands, where these are later rows to set against it.
    """
    # One level's rows are numbered among themselves, so that no other level can change its report.
    # If that fails, load again so that the error gives the row numbers of the file itself.
    if spec.level:
        with suppress(ShoalError):
            return _load(spec, frame, fitted, unwanted, renumber=True)
    return _load(spec, frame, fitted, unwanted, renumber=False)


def _load(
    spec: Spec,
    frame: pd.DataFrame | None,
    fitted: Bands | None,
    unwanted: Unwanted | None,
    renumber: bool,
) -> Dataset:
    table, places = find_columns(spec, frame)
    check_effect(spec)
    headers = {at: table.header[at] for at in places.values()}
    amount = {_AMOUNT: spec.value} if spec.claims and spec.value else {}
    codes = declared_codes(spec.missing, headers | amount)
    body = table.read(sorted(headers))
    if not len(body.rows):
        raise ShoalError(f"{table.source} has a header but no rows of data.")
    check_calculated(body, table.source)
    # Apply the filter first, so that no message can quote a row that it removes.
    reader = NumberReader(table, spec.decimal)
    chosen = {at: replace(column, codes=codes[at]) for at, column in body.columns.items()}
    filters = evaluate(spec.conditions, {name: chosen[at] for name, at in places.items()}, reader)
    if spec.level and not filters[0].met.any():
        raise ShoalError(f"No row has '{spec.level}' in '{spec.by}'. Check --level.")
    kept = passing(filters)
    chosen = {at: replace(column, kept=kept) for at, column in chosen.items()}
    columns = {name: chosen[at] for name, at in places.items()}
    if renumber:
        body = replace(body, rows=np.cumsum(filters[0].met))
    ledger = Ledger(table.source, body.rows, "invalid" in spec.exclude, kept)
    if spec.level:
        ledger.mark_other_levels(~filters[0].met)
    ledger.skip_titles(table.titles)
    # Give the cells their meaning, and decide which rows are used.
    read = parse_columns(spec, columns, reader, fitted)
    claims, keyed = None, None
    if spec.claims:
        exposure = read.roles.get("exposure")
        claims = join_claims(spec, columns, exposure, reader, codes.get(_AMOUNT, ()))
        read.roles, keyed = claims.roles(spec) | read.roles, claims.keys.notna().to_numpy()
    holdout = holdout_results(spec, columns, reader)
    recipe = find_recipe(spec, columns, places, read, [*filters, *holdout], reader)
    if claims:
        recipe = replace(recipe, claims=claims.recipe)
        columns |= claims.columns(spec, read.roles)
    span = screen(spec, body, columns, read, filters, reader, ledger, keyed)
    ledger.raise_faults()

    used = ledger.used
    if spec.nested:
        _check_groups({name: read.labels[name] for name in spec.group}, used)
    for name, labels in read.labels.items():
        _check_groups({name: labels}, used)
    spellings = {name: labels.names(used) for name, labels in read.labels.items()}
    index = pd.Index(body.rows[used].astype(np.int64), name="row")

    account = Account(
        source=table.source,
        read=int(used.sum()) + sum(ledger.reasons.values()),
        used=int(used.sum()),
        columns=_roles_by_column(spec, columns),
        reasons=dict(ledger.reasons),
        excluded_rows=ledger.listing([columns[name] for name in _listed(spec)]),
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
    dataset = Dataset(
        *_frames(spec, read, used, spellings, index),
        account,
        amounts=claims.priced(body.rows, used) if claims and spec.value else None,
        coordinates=read_coordinates(spec, columns, reader, used, index),
    )
    if fitted is None:
        check_long(spec, table, dataset)
        modelled = {places[name] for name in _listed(spec) if name in places}
        dataset = replace(dataset, identifiers=read_identifiers(table, modelled, used, index))

    # The totals are those of the rows that remain after any hold-out.
    held = np.zeros_like(used)
    if spec.holdout:
        held[used] = held_out(spec, dataset, holdout[0].met[used] if holdout else None)
        ledger.exclude(held, HELD_OUT, loss=False)
        dataset = replace(dataset.take(~held[used]), held=dataset.take(held[used]))
    elif unwanted:
        marked, reason = unwanted(dataset)
        if marked.any():
            left = np.zeros_like(used)
            left[used] = marked
            ledger.exclude(left, reason, loss=False)
            dataset = dataset.take(~marked)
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


def _listed(spec: Spec) -> list[str]:
    """The columns that the model uses, in the order in which the report lists them."""
    return [*spec.group, *column_roles(spec).values(), *(c.column for c in spec.covariates)]


def _roles_by_column(spec: Spec, columns: Mapping[str, Column]) -> dict[str, str]:
    """The role of each column that the model uses, under the file's spelling of its name.

    If a column has two roles, `group` is named before any other, and `covariate` last.
    """
    roles = {columns[c.column].name: "covariate" for c in spec.covariates}
    roles |= {columns[name].name: role for role, name in column_roles(spec).items()}
    roles |= {columns[name].name: "group" for name in spec.group}
    return {columns[name].name: roles[columns[name].name] for name in _listed(spec)}


def _frames(
    spec: Spec,
    read: ParsedColumns,
    used: Array,
    spellings: Mapping[str, dict[int, tuple[str, ...]]],
    index: pd.Index,
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The `numbers`, `factors` and `covariates` of a `Dataset`."""

    def cleaned(name: str) -> Array | pd.Categorical:
        if name in read.labels:
            return read.labels[name].categorical(used, spellings[name])
        return read.measures[name].values[used]

    numbers = {role: n.values[used] for role, n in read.roles.items()}
    numbers |= {role: numbers[role].round() for role in ("count", "trials") if role in numbers}
    factors: dict[str, Any] = {name: cleaned(name) for name in spec.group}
    if not factors:
        factors[ONE_GROUP] = pd.Categorical.from_codes(np.zeros(len(index), int), pd.Index([ALL]))
    return (
        pd.DataFrame(numbers, index=index, copy=False),
        pd.DataFrame(factors, index=index),
        pd.DataFrame({c.column: cleaned(c.column) for c in spec.covariates}, index=index),
    )


def _check_groups(factors: Mapping[str, Labels], used: Array) -> None:
    """Refuse factors whose levels form too many combinations."""
    if math.prod(len(labels.level) + 1 for labels in factors.values()) <= MAX_GROUPS:
        return
    cells = np.zeros(np.count_nonzero(used), dtype=np.int64)
    for labels in factors.values():
        cells, distinct = pd.factorize(cells * (len(labels.level) + 1) + labels.codes[used])
        if len(distinct) > MAX_GROUPS:
            raise ShoalError(
                f"{' by '.join(factors)} makes more than {MAX_GROUPS:,} groups, which is Shoal's "
                "limit. Group by a coarser column, or use bands, merge or filter."
            )
