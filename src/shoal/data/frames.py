"""Sources whose columns have types: data frames and Parquet files."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from shoal.data.header import tidy
from shoal.data.table import (
    HEAD_ROWS,
    TOTAL_WORDS,
    Column,
    DataRows,
    SourceTable,
    Storage,
    check_size,
    flags,
    is_text,
    value_type,
)
from shoal.errors import ShoalError


def open_frame(frame: pd.DataFrame) -> SourceTable:
    """A data frame; a named index counts as a column. Rows are numbered from 1."""
    check_size(len(frame), "The data frame")
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(level=named) if named else frame
    header = tidy([str(name) for name in frame.columns])

    def column(at: int, rows: int | None = None) -> Column:
        return series_column(header[at], frame.iloc[:rows, at])

    head = [column(at, HEAD_ROWS) for at in range(len(header))]
    storage = Storage("frame", [str(name) for name in frame.columns])
    return SourceTable("data frame", header, head, partial(typed_rows, column), storage)


def series_column(name: str, series: pd.Series) -> Column:
    """A column of a data frame. Periods and intervals become the text that pandas shows."""
    if isinstance(series.dtype, pd.PeriodDtype | pd.IntervalDtype):
        series = series.astype("category")
    if isinstance(series.dtype, pd.CategoricalDtype):
        series = series.cat.rename_categories(
            lambda c: str(c) if isinstance(c, pd.Interval | pd.Period) else c
        )
    try:
        return _arrow_column(name, pa.chunked_array(pa.table([series], ["c"])["c"]))
    except (pa.ArrowException, OverflowError):
        return Column.of(name, series.astype(object).where(series.notna(), None).tolist())


def open_parquet(path: Path) -> SourceTable:
    """A Parquet file, of which only the chosen columns are read."""
    import pyarrow.parquet

    @contextmanager
    def opened() -> Iterator[pyarrow.parquet.ParquetFile]:
        try:
            with pyarrow.parquet.ParquetFile(path) as file:
                yield file
        except MemoryError:
            raise
        except (pa.ArrowException, OSError, UnicodeError):
            raise ShoalError(f"{path.name} is not a whole Parquet file. Write it again.") from None

    def column(at: int) -> Column:
        with opened() as file:
            if _needs_pandas(file.schema_arrow.field(at)):
                frame = pd.read_parquet(path, columns=[names[at]])
                frame = frame if frame.shape[1] else frame.index.to_frame()[[names[at]]]
                return series_column(header[at], frame.iloc[:, 0])
            return _arrow_column(header[at], file.read([names[at]]).column(0))

    with opened() as file:
        check_size(file.metadata.num_rows, path.name)
        names = file.schema_arrow.names
        header = tidy(names)
        storage = Storage(
            "parquet", names, textual=[f.name for f in file.schema_arrow if _needs_pandas(f)]
        )
        first = next(file.iter_batches(HEAD_ROWS), file.schema_arrow.empty_table())
        head = [
            Column(header[at], column(at).cells[:HEAD_ROWS])
            if _needs_pandas(field)
            else Column.of(header[at], first.column(at).to_pylist())
            for at, field in enumerate(file.schema_arrow)
        ]
    return SourceTable(path.name, header, head, partial(typed_rows, column), storage)


def _needs_pandas(field: pa.Field) -> bool:
    """Whether only pandas knows what the stored numbers mean: it stores the year 2010 as 40."""
    stored = (field.metadata or {}).get(b"ARROW:extension:name", b"").decode()
    return str(getattr(field.type, "extension_name", stored)).startswith("pandas.")


def _arrow_column(name: str, cells: pa.ChunkedArray) -> Column:
    """NaN becomes null, and a type that Arrow cannot cast to text goes through Python."""
    kind = value_type(cells)
    binary = "binary" in str(kind)  # Plain, large, of a fixed size, or a view.
    if pa.types.is_nested(kind) or binary or isinstance(kind, pa.BaseExtensionType):
        return Column.of(name, cells.to_pylist())
    if pa.types.is_floating(kind):
        cells = cells.cast(kind)
        cells = pc.if_else(pc.is_nan(cells), None, cells)
    return Column(name, cells)


def typed_rows(column: Callable[[int], Column], chosen: list[int]) -> DataRows:
    """The chosen columns of a source that holds nothing but rows of data."""
    columns = {at: column(at) for at in chosen}
    size = len(columns[chosen[0]].cells)
    says_total = np.zeros(size, dtype=bool)
    for each in columns.values():
        if is_text(each.cells.type):
            says_total |= flags(pc.is_in(each.cells, TOTAL_WORDS))
    rows = np.arange(1, size + 1, dtype=np.int32)
    return DataRows(
        columns, rows, np.full(size, 2, dtype=np.int8), says_total, np.zeros(size, dtype=bool)
    )
