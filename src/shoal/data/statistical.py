"""SAS, Stata and SPSS files, with their value labels and declared missing values."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from shoal.data.frames import series_column, typed_rows
from shoal.data.header import tidy
from shoal.data.table import HEAD_ROWS, Column, DataRows, SourceTable, Storage, check_size
from shoal.errors import ShoalError

_SAS = bytes(12) + bytes.fromhex("c2ea8160b31411cfbd92080009c7318c181f1011")
"""The first bytes of a SAS data set."""
_PROGRAMS = {"sas7bdat": "SAS", "xport": "SAS", "dta": "Stata", "sav": "SPSS", "por": "SPSS"}
_PERIODS = {"%th": (2, "H{}"), "%tq": (4, "Q{}"), "%tm": (12, "M{:02}"), "%tw": (52, "W{:02}")}
"""Stata's formats for periods: how many make a year, and how each is written."""


def statistical_format(path: Path, start: bytes) -> str | None:
    """The format's name in pyreadstat, from the file's first bytes."""
    if start.startswith(_SAS):
        return "sas7bdat"
    if start.startswith(b"HEADER RECORD*******LIB"):
        return "xport"
    if start.startswith((b"$FL2", b"$FL3")):
        return "sav"
    # Before Stata 13 a file starts with its version, its byte order and a 1.
    if start.startswith(b"<stata_dta>") or start[1:3] in (b"\x01\x01", b"\x02\x01"):
        return "dta"
    return "por" if path.suffix.lower() == ".por" else None


def open_statistical(
    path: Path, form: str, encoding: str | None, catalogue: Path | None
) -> SourceTable:
    """A file of which only the chosen columns are read. Rows are numbered from 1."""
    import pyreadstat

    if encoding and form == "por":
        raise ShoalError("--encoding can have no effect on a portable SPSS file. Remove it.")
    options: dict[str, Any] = {"encoding": encoding} if encoding else {}
    formats = {}
    if catalogue:
        with _as_shoal_errors(catalogue, form):
            formats = pyreadstat.read_sas7bcat(catalogue, **options)[1].value_labels

    labelled: set[str] = set()
    periods: dict[str, int] = {}

    def columns(**which: Any) -> dict[str, Column]:
        with _as_shoal_errors(path, form), path.open("rb") as file:
            frame, about = getattr(pyreadstat, f"read_{form}")(file, **options, **which)
        labels = {name: formats.get(key) for name, key in about.variable_to_label.items()}
        labels |= about.variable_value_labels
        check_size(max(about.number_rows or 0, len(frame)), path.name)
        for name, shown in about.original_variable_types.items() if form == "dta" else ():
            if period := _PERIODS.get((shown or "").replace("-", "")[:3]):
                frame[name] = _periods(frame[name], *period)
                periods[name] = period[0]
        labelled.update(name for name in frame if labels.get(name))
        return {name: _column(name, frame[name], labels.get(name)) for name in frame}

    head = columns(row_limit=HEAD_ROWS)
    names = list(head)

    def read(chosen: list[int]) -> DataRows:
        found = columns(usecols=[names[at] for at in chosen])
        return typed_rows(lambda at: found[names[at]], chosen)

    storage = Storage(
        form,
        names,
        encoding=encoding,
        catalogue=catalogue.name if catalogue else None,
        labelled=sorted(labelled),
        periods=periods,
    )
    return SourceTable(path.name, tidy(names), list(head.values()), read, storage)


def _periods(values: pd.Series, in_a_year: int, part: str) -> pd.Series:
    """Periods by name, such as 2010Q1. Stata stores their number since 1960."""

    def name(number: float) -> str:
        years, within = divmod(int(number), in_a_year)
        return f"{1960 + years}{part.format(within + 1)}"

    return values.map({number: name(number) for number in values.dropna().unique()})


def _column(name: str, values: pd.Series, labels: dict[Any, str] | None) -> Column:
    """A column that shows its value labels, and keeps the numbers behind them."""
    if not labels:
        return series_column(name, values)
    rows, distinct = pd.factorize(values, use_na_sentinel=False)
    codes = [None if pd.isna(code) else code for code in distinct.tolist()]
    bare = Column.of(name, codes)
    texts = [
        labels.get(code, text) for code, text in zip(codes, bare.cells.to_pylist(), strict=True)
    ]
    assert bare.typed is not None
    column = Column(name, pa.chunked_array([texts], pa.string()).take(rows), bare.typed[rows])
    return replace(column, labelled=all(code is None or code in labels for code in codes))


@contextmanager
def _as_shoal_errors(path: Path, form: str) -> Iterator[None]:
    from pyreadstat import PyreadstatError, ReadstatError

    try:
        yield
    except (ReadstatError, PyreadstatError, UnicodeError, OverflowError) as error:
        cause = str(error).lower()
        if isinstance(error, UnicodeError) or "encoding" in cause or "character set" in cause:
            raise ShoalError(
                f"The text in {path.name} cannot be decoded. Name its encoding, such as "
                "--encoding cp1252."
            ) from None
        raise ShoalError(
            f"{path.name} cannot be read as a whole {_PROGRAMS[form]} file. Save it again."
        ) from None
