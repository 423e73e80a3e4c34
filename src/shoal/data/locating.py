"""Find the columns that the settings name, and explain any that cannot be found."""

from collections.abc import Mapping
from itertools import combinations

import pandas as pd

from shoal.data.advice import advise
from shoal.data.bounds import BOUNDS
from shoal.data.dataset import Dataset
from shoal.data.header import fold, locate, matches
from shoal.data.layouts import check_one_header, layout_fault, period_columns, wide_layout
from shoal.data.parsing import column_roles, file_roles
from shoal.data.sources import open_table
from shoal.data.table import SourceTable
from shoal.errors import ShoalError
from shoal.spec import Spec
from shoal.spec.settings import CLAIM_COUNT


def find_columns(spec: Spec, frame: pd.DataFrame | None) -> tuple[SourceTable, dict[str, int]]:
    """The open table, and the position of each column that the spec names."""
    wanted = _wanted(spec)
    table = open_table(spec, frame, {fold(name) for name in wanted})
    places = _locate(spec, table, wanted)
    check_named(spec, table)
    _check_distinct(spec, places)
    return table, places


def check_named(spec: Spec, table: SourceTable) -> None:
    """Refuse settings that do not yet name the groups, or what to estimate."""
    if not (spec.group or spec.ungrouped) or not (spec.value or spec.count):
        raise layout_fault(table) or advise(spec, table)


def check_long(spec: Spec, table: SourceTable, dataset: Dataset) -> None:
    """Refuse one value per group, which cannot be fitted, if the rest lie in further columns."""
    columns = (
        period_columns(table, spec.value) if spec.kind == "mean" and not spec.catastrophe else []
    )
    if columns and len(spec.group) == 1 and dataset.factors.iloc[:, 0].is_unique:
        raise ShoalError(wide_layout(table, spec.group[0], columns))


def _wanted(spec: Spec) -> list[str]:
    """The columns to read from the data file."""
    covariates = [covariate.column for covariate in spec.covariates]
    tested = [condition.column for condition in (*spec.conditions, *spec.holdout_conditions)]
    stated = [spec.count] if spec.claims and spec.count and spec.count != CLAIM_COUNT else []
    others = [*covariates, *spec.coordinates, *tested, *spec.key, *stated]
    return [*spec.group, *file_roles(spec).values(), *others]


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
        if periods := period_columns(table):
            layout = wide_layout(table, spec.group[0] if spec.group else "group", periods)
            raise ShoalError(f"{error}\n{layout}") from None
        raise
    check_one_header(table, list(places.values()))
    return places


def _check_distinct(spec: Spec, places: Mapping[str, int]) -> None:
    """Refuse a column that is given two roles which conflict.

    A covariate or `expected` may be the same column as a volume such as exposure, but not as the
    outcome.
    """
    groups, roles = [("group", name) for name in spec.group], list(spec.roles.items())
    covariates = [("covariate", covariate.column) for covariate in spec.covariates]
    outcome, tariff = roles[:1], [("expected", spec.expected)] if spec.expected else []
    bounds = [(role, name) for role, name in column_roles(spec).items() if role in BOUNDS]
    for uses in (groups + roles, groups + outcome + covariates, outcome + tariff + bounds):
        for (first, name), (second, other) in combinations(uses, 2):
            if places.get(name, name) == places.get(other, other):
                both = f"as both --{first} and --{second}"
                if first == second:
                    both = f"twice as --{first}"
                raise ShoalError(
                    f"Column '{other}' is given {both}. Name a different column for one of them."
                )
