"""`results.xlsx`: every table of the report, as numbers."""

import math
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import Any

import pandas as pd

from shoal.analysis.records import Analysis
from shoal.document.catalogue import Catalogue
from shoal.results.xlsx import LONGEST_NAME, new_workbook

_WIDEST_COLUMN = 420
"""In pixels."""


def write_workbook(analysis: Analysis, path: Path) -> None:
    """Write a sheet of contents, then a sheet for each table. Rates are per unit."""
    per_unit = analysis.spec.model_copy(update={"per": None})
    catalogue = Catalogue(replace(analysis, spec=per_unit))
    write_sheets({name: catalogue.frame(name) for name in catalogue.table_names}, path)


def write_sheets(tables: dict[str, tuple[str, pd.DataFrame]], path: Path) -> None:
    """Write each captioned table with its headings in the first row. Text is never a formula."""
    with new_workbook(path, in_memory=True) as book:
        heading = book.add_format({"bold": True, "bottom": 1})
        contents = book.add_worksheet("contents")
        contents.write_row(0, 0, ["Sheet", "Table"], heading)
        for position, (name, (caption, frame)) in enumerate(tables.items(), 1):
            name = name.removeprefix("tbl-")
            if len(name) > LONGEST_NAME or book.get_worksheet_by_name(name):
                name = f"{name[: LONGEST_NAME - 4]}-{position}"
            contents.write_url(position, 0, f"internal:'{name}'!A1", string=name)
            contents.write_string(position, 1, caption)
            sheet = book.add_worksheet(name)
            for column, (title, cells) in enumerate(frame.items()):
                sheet.write_string(0, column, str(title), heading)
                for row, cell in enumerate(cells, 1):
                    write_cell(sheet, row, column, cell)
        for sheet in book.worksheets():
            sheet.freeze_panes(1, 0)
            sheet.autofit(_WIDEST_COLUMN)


def write_cell(sheet: Any, row: int, column: int, cell: Any) -> None:
    """Write a number, a boolean or text, and never a formula."""
    if pd.isna(cell):
        return
    if pd.api.types.is_bool(cell):
        sheet.write_boolean(row, column, cell)
    elif isinstance(cell, Real) and math.isfinite(cell):
        sheet.write_number(row, column, cell)
    else:
        sheet.write_string(row, column, str(cell))
