"""Excel and OpenDocument workbooks."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetVisibleEnum,
)

from shoal.arrays import Array
from shoal.data import opendocument
from shoal.data.formulas import uncalculated
from shoal.data.header import find_header, header_names, matches
from shoal.data.table import HEAD_ROWS, TOTAL_WORDS, Column, DataRows, SourceTable, Storage, written
from shoal.errors import ShoalError, suggest


def open_workbook(path: Path, wanted: Collection[str], sheet: str | None) -> SourceTable:
    """The named sheet, or else the one visible sheet that holds the wanted columns."""
    try:
        with (
            path.open("rb") as file,
            CalamineWorkbook.from_filelike(file) as book,
        ):
            name = _choose(book, wanted, sheet, path.name)
            (rows, merged), several = _cells(book, path, name), len(book.sheet_names) > 1
    except CalamineError:
        raise ShoalError(
            f"{path.name} cannot be opened as a workbook. If it is a zip archive, unpack it. If it "
            "has a password, save a copy without one. Otherwise save it again as .xlsx or CSV."
        ) from None
    if not rows:
        raise ShoalError(f"Sheet '{name}' of {path.name} is empty. Name another with --sheet.")
    at, _ = find_header(_text(rows[:HEAD_ROWS]), wanted)
    (header, above), body = header_names(_text(rows[: at + 1]), at, wanted), rows[at + 1 :]

    def marked(places: list[int]) -> Array | None:
        """Some rows of the sheet as flags on the rows of the body, if any lies there."""
        found = np.isin(np.arange(len(body)) + at + 1, places)
        return found if found.any() else None

    def column(i: int, some: list[list[Any]]) -> Column:
        return Column.of(header[i], [row[i] for row in some])

    def read(chosen: list[int]) -> DataRows:
        totals = set(TOTAL_WORDS.to_pylist())
        blanks = np.array([row.count("") + row.count(" ") for row in body], dtype=int)
        formulas = uncalculated(path, name)
        return DataRows(
            {i: replace(column(i, body), continued=marked(merged.get(i, []))) for i in chosen},
            rows=np.arange(len(body)) + at + 2,
            filled=np.minimum(len(header) - blanks, 2),
            says_total=np.array([not totals.isdisjoint(row) for row in body], dtype=bool),
            misaligned=np.zeros(len(body), dtype=bool),
            uncalculated=marked([row for i in chosen for row in formulas.get(i, ())]),
        )

    head = [column(i, body[:HEAD_ROWS]) for i in range(len(header))]
    names = [written(cell) or f"Unnamed: {i}" for i, cell in enumerate(rows[at])]
    storage = Storage("workbook", names, sheet=name if several else None)
    return SourceTable(path.name, header, head, read, storage, at, storage.sheet, above=above)


def _cells(
    book: CalamineWorkbook, path: Path, name: str
) -> tuple[list[list[Any]], dict[int, list[int]]]:
    """A sheet's cells, each merged one repeated down its rows; and those rows, by column."""
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        blocks = sheet.merged_cell_ranges or []
    except MergedCellsNotSupported:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        blocks = list(opendocument.merges(path, name))
    cells: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    merged: dict[int, list[int]] = {}
    for (top, left), (bottom, _) in blocks:
        if top < len(cells) and left < len(cells[top]) and cells[top][left] != "":
            merged.setdefault(left, []).extend(range(top + 1, bottom + 1))
            for row in cells[top + 1 : bottom + 1]:
                row[left] = cells[top][left]
    return cells, merged


def _text(rows: list[list[Any]]) -> list[list[str]]:
    return [[written(cell) for cell in row] for row in rows]


def _choose(book: CalamineWorkbook, wanted: Collection[str], sheet: str | None, source: str) -> str:
    names = book.sheet_names
    if sheet is not None:
        if found := matches(sheet, names):
            return names[found[0]]
        if sheet.isdecimal() and 1 <= int(sheet) <= len(names):
            return names[int(sheet) - 1]
        raise ShoalError(f"{source} has no sheet '{sheet}'. {suggest(sheet, names)}")
    visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    if len(visible) < 2:
        return (visible or names)[0]
    sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in visible}
    heads = {name: _text(sheets[name].to_python(False, HEAD_ROWS)) for name in visible}
    named = {name: find_header(head, wanted)[1] for name, head in heads.items()}
    complete = [name for name in visible if named[name] == len(wanted) > 0]
    if len(complete) > 1:
        raise ShoalError(
            f"Several sheets of {source} have these columns: {', '.join(complete)}. "
            "Name one with --sheet."
        )
    return max(visible, key=lambda name: (named[name], len(heads[name])))
