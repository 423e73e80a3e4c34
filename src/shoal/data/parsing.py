"""Read each used column as numbers, times or labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import pyarrow as pa

from shoal.data.header import matches
from shoal.data.labels import Labels
from shoal.data.numbers import NumberReader, Numbers
from shoal.data.table import Column
from shoal.data.times import read_dates, read_times
from shoal.errors import ShoalError, suggest
from shoal.spec import Spec

type Bands = Mapping[str, Sequence[str]]
"""The names of each banded column's bands."""


@dataclass
class ParsedColumns:
    """The used columns, read. Labels and numeric covariates go by the spec's names."""

    roles: dict[str, Numbers] = field(default_factory=dict)
    labels: dict[str, Labels] = field(default_factory=dict)
    measures: dict[str, Numbers] = field(default_factory=dict)
    """Numeric covariates, and columns before they are banded."""
    dated: bool = False


def column_roles(spec: Spec) -> dict[str, str]:
    """The numeric columns, the tariff, the time, and any limit or deductible, by role."""
    extra = {"expected": spec.expected, "time": spec.time}
    given = extra | {"limit": spec.limit, "deductible": spec.deductible}
    return spec.roles | {
        role: name for role, name in given.items() if name and isinstance(name, str)
    }


def file_roles(spec: Spec) -> dict[str, str]:
    """The `column_roles` that the data file itself holds, and not a claims file."""
    return {role: name for role, name in column_roles(spec).items() if role not in spec.joined}


def parse_columns(
    spec: Spec, columns: Mapping[str, Column], reader: NumberReader, fitted: Bands | None = None
) -> ParsedColumns:
    """Read each column as its role asks."""
    read = ParsedColumns()
    for role, name in file_roles(spec).items():
        if role == "time":
            read.roles[role], read.dated = read_times(columns[name], reader)
        else:
            counted = role in ("count", "trials") or spec.kind == "proportion"
            read.roles[role] = reader.read(columns[name], counts=counted)
    read_variables(spec, columns, reader, read, fitted)
    return read


def read_variables(
    spec: Spec,
    columns: Mapping[str, Column],
    reader: NumberReader,
    read: ParsedColumns,
    fitted: Bands | None,
) -> None:
    """Add the factors and covariates to `read`.

    Given a `fitted` model's bands, these are later rows: the bands keep their names, and a label
    that is to be merged need not occur.
    """
    kinds = {c.column: c.kind or ("numeric" if c.log else None) for c in spec.covariates}
    kinds |= dict.fromkeys(spec.group, "categorical")
    bands = _by_column("bands", spec.bands, list(kinds))
    merges = _by_column("merge", spec.merge, list(kinds))
    for name, kind in kinds.items():
        column = columns[name]
        if name in bands or (kind != "categorical" and name not in merges):
            if spec.time and column is columns[spec.time]:
                numbers = read.roles["time"]
            else:
                numbers = reader.read(column)
                numbers = numbers if numbers.mostly_read else read_dates(column) or numbers
            kept = numbers if column.kept is None else Numbers(*(a[column.kept] for a in numbers))
            if name in bands or kind == "numeric" or (kept.mostly_read and not column.labelled):
                read.measures[name] = numbers
        if name in bands:
            read.labels[name] = Labels.banded(read.measures[name].values, bands[name], column.kept)
            if fitted:
                read.labels[name] = replace(read.labels[name], texts=pa.array([*fitted[name], ""]))
        elif name not in read.measures:
            read.labels[name] = Labels.read(column)
        if name in merges:
            read.labels[name] = read.labels[name].merge(merges[name], column, fitted is None)


def _by_column[T](setting: str, given: Mapping[str, T], names: list[str]) -> dict[str, T]:
    """A setting's entries, under the names that `group` and `covariates` use."""
    for key in given:
        if not matches(key, names):
            raise ShoalError(
                f"{setting}: '{key}' is not a group or covariate. {suggest(key, names)}"
            )
    return {names[matches(key, names)[0]]: entry for key, entry in given.items()}
