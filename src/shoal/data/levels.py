"""The levels of the column that `by` names, each of which gets a report."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from shoal.arrays import Array
from shoal.data.codes import declared_codes
from shoal.data.filtering import evaluate, passing
from shoal.data.header import fold, locate
from shoal.data.labels import Labels, natural_key
from shoal.data.locating import check_named
from shoal.data.non_data import find_non_data
from shoal.data.numbers import NumberReader
from shoal.data.parsing import file_roles
from shoal.data.sources import open_table
from shoal.data.table import Column
from shoal.errors import ShoalError
from shoal.spec import Spec

MAX_LEVELS = 1_000
"""The most reports from one run. More suggests that `by` names the wrong column."""


@dataclass(frozen=True)
class Levels:
    """The labels among the rows that pass the filter, in natural order."""

    labels: tuple[str, ...]
    unlabelled: int
    """How many of those rows have no label, and so are in no report."""


def find_levels(spec: Spec, frame: pd.DataFrame | None = None) -> Levels:
    """The levels of `by`, without totals and footnotes.

    A fault in a row is not raised here, so that it stops only its own level's report.
    """
    assert spec.by
    figures = [name for role, name in file_roles(spec).items() if role in spec.roles]
    names = [spec.by, *spec.group, *figures, *(each.column for each in spec.conditions)]
    table = open_table(spec, frame, set(map(fold, names)))
    places = {name: locate(name, table.header, table.source) for name in names}
    check_named(spec, table)
    body, reader = table.read(sorted(set(places.values()))), NumberReader(table, spec.decimal)
    codes = declared_codes(spec.missing, dict(enumerate(table.header)))
    columns = {name: replace(body.columns[at], codes=codes[at]) for name, at in places.items()}
    kept = passing(evaluate(spec.conditions, columns, reader))
    labels = [Labels.read(replace(columns[name], kept=kept)) for name in (spec.by, *spec.group)]
    rows = body.filled > 0 if kept is None else kept & (body.filled > 0)
    with suppress(ShoalError):
        if measured := [(columns[name], reader.read(columns[name])) for name in figures]:
            rows = rows & ~np.any([*find_non_data(body, labels, measured)[0].values()], axis=0)
    return _counted(labels[0], columns[spec.by], rows)


def _counted(labels: Labels, column: Column, rows: Array) -> Levels:
    found = sorted((names[0] for names in labels.names(rows).values()), key=natural_key)
    if not found:
        raise ShoalError(f"No row has a label in '{column.name}'. Check --by and any --filter.")
    if len(found) > MAX_LEVELS:
        raise ShoalError(
            f"--by {column.name} would make {len(found):,} reports, and the limit is "
            f"{MAX_LEVELS:,}. Name a coarser column, or choose some levels with --filter."
        )
    return Levels(tuple(found), int((rows & (labels.codes < 0)).sum()))
