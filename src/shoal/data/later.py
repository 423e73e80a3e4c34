"""Rows to be scored: read as the fitted rows were, with none left out."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from shoal.arrays import Array
from shoal.data.codes import declared_codes
from shoal.data.header import fold, locate, matches
from shoal.data.numbers import NumberReader, Numbers
from shoal.data.parsing import Bands, ParsedColumns, read_variables
from shoal.data.sources import open_table
from shoal.data.table import Column
from shoal.data.times import read_times
from shoal.errors import ShoalError
from shoal.spec import Spec
from shoal.spec.stored import SAVING


@dataclass(frozen=True)
class LaterRows:
    """Every row of a file or a data frame."""

    size: int
    written: list[Column]
    """All of a file's columns as they stand; none of a data frame's."""
    read: ParsedColumns
    numbers: dict[str, Numbers]
    """The other columns that were asked for."""
    misaligned: Array
    """The rows with another number of cells than the header has."""


def as_saved[T](read: Callable[[Spec], T], spec: Spec, fitted: Spec) -> T:
    """Call `read`; if that fails, retry with the fitted file's sheet, decimal mark or encoding.

    Each is tried alone, and then all together.
    """
    try:
        return read(spec)
    except ShoalError:
        unstated = [key for key in SAVING if getattr(fitted, key) and not getattr(spec, key)]
        for keys in dict.fromkeys([*((key,) for key in unstated), tuple(unstated)]):
            with suppress(ShoalError):
                if keys:
                    return read(spec.model_copy(update={k: getattr(fitted, k) for k in keys}))
        raise


def read_later(
    spec: Spec,
    frame: pd.DataFrame | None,
    bands: Bands,
    numeric: Sequence[str] = (),
    optional: Sequence[str] = (),
) -> LaterRows:
    """The spec's factors and covariates, some `numeric` columns, and any `optional` ones."""
    variables = [*spec.group, *(covariate.column for covariate in spec.covariates)]
    table = open_table(spec, frame, {fold(name) for name in (*variables, *numeric)})
    numeric = [*numeric, *(name for name in optional if matches(name, table.header))]
    places = {name: locate(name, table.header, table.source) for name in (*variables, *numeric)}
    headers = {at: table.header[at] for at in places.values()}
    named = {"", *map(fold, headers.values())}
    codes = declared_codes(
        [m for m in spec.missing if fold(m.rpartition("=")[0]) in named], headers
    )
    body = table.read(list(range(len(table.header))) if frame is None else sorted(headers))
    # Ignore empty lines at the end of a file.
    size = int(np.flatnonzero(body.filled).max(initial=-1)) + 1
    if not size and frame is None:
        raise ShoalError(f"{table.source} has a header but no rows of data.")
    every = {at: _first(column, size) for at, column in body.columns.items()}
    columns = {name: replace(every[at], codes=codes[at]) for name, at in places.items()}
    reader, read = NumberReader(table, spec.decimal), ParsedColumns()
    timed = [name for name in variables if spec.time and matches(spec.time, [name])]
    if timed:
        columns[str(spec.time)] = columns[timed[0]]
        read.roles["time"], read.dated = read_times(columns[timed[0]], reader)
    else:
        spec = spec.model_copy(update={"time": None})
    read_variables(spec, columns, reader, read, bands)
    numbers = {name: reader.read(columns[name]) for name in numeric}
    written = list(every.values()) if frame is None else []
    return LaterRows(size, written, read, numbers, body.misaligned[:size])


def _first(column: Column, size: int) -> Column:
    typed = None if column.typed is None else column.typed[:size]
    return replace(column, cells=column.cells[:size], typed=typed)
