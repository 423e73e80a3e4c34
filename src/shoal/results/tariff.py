"""`tariff.xlsx`: the base rate and the tables, with a calculator whose formulas read them."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from shoal.analysis.records import Analysis
from shoal.content import Context
from shoal.content.markup import to_plain
from shoal.results.calculator import LOOKUPS, Calculator, block
from shoal.results.workbook import write_cell
from shoal.results.xlsx import LONGEST_NAME, new_workbook
from shoal.scoring import listing
from shoal.scoring.storage import StoredModel
from shoal.scoring.table import EffectTable
from shoal.topics.tariff.prose import how_to_combine, how_to_interpolate, off_balance_note

_BASE = "Base"
_WIDEST_COLUMN = 300
"""In pixels."""
_ENDS = ("Lower 95%", "Upper 95%")
_USE = (
    "On the Calculator sheet, type over the shaded cells, or copy a row down for more. Its rows "
    "are made-up examples, and the first is the base. The formulas read the tables, so an entry "
    "that you change there reaches the estimates. They give the figures of `shoal predict`."
)


def write_tariff(analysis: Analysis, model: StoredModel, path: Path) -> None:
    """Write `tariff.xlsx`. Formulas carry their results, for viewers that do not calculate."""
    formulas = model.tariff.formulas
    with new_workbook(path, in_memory=True) as book:
        bold = book.add_format({"bold": True, "bottom": 1})
        front, base = book.add_worksheet("Calculator"), book.add_worksheet(_BASE)
        entries: dict[EffectTable, str] = {}

        def fill(sheet: Any, columns: Sequence[tuple[str, Sequence[Any]]]) -> None:
            for column, (title, cells) in enumerate(columns):
                sheet.write_string(0, column, title, bold)
                for row, cell in enumerate(cells, 1):
                    write_cell(sheet, row, column, cell)
            sheet.freeze_panes(1, 0)
            sheet.autofit(_WIDEST_COLUMN)

        for place, formula in enumerate(formulas):
            entries[formula.tables[0]] = block(_BASE, 1, 1, place + 2)
            for table in formula.tables[1:]:
                found, axes = listing.figures(formula, table), table.grid.axes
                title = f"{len(book.worksheets()) - 1} {table.grid.name}"
                name = re.sub(r"[\[\]:*?/\\'#!\"]", " ", title)[:LONGEST_NAME].strip()
                headings = [*(axis.column for axis in axes), listing.heading(formula), *_ENDS]
                headings[len(axes)] += f" ({formula.name})" * (len(formulas) > 1)
                cells = [*listing.places(table), *found.to_numpy().T.tolist()]
                fill(book.add_worksheet(name), list(zip(headings, cells, strict=True)))
                entries[table] = block(name, len(axes), len(found))

        rates = zip(*(listing.figures(f, f.tables[0]).iloc[0] for f in formulas), strict=True)
        names = ("Part", [formula.name for formula in formulas])
        fill(base, [names, *zip(("Base", *_ENDS), rates, strict=True)])
        c, wrapped = Context(analysis), book.add_format({"text_wrap": True, "valign": "top"})
        notes = filter(None, [how_to_combine(c), how_to_interpolate(c), off_balance_note(c), _USE])
        for row, note in enumerate(map(to_plain, notes), len(formulas) + 2):
            base.merge_range(row, 0, row, 9, "", wrapped)
            base.write_string(row, 0, note, wrapped)
            base.set_row(row, 15 * (2 + len(note) // 100))

        calculator = Calculator(model, entries)
        fill(book.add_worksheet(LOOKUPS), calculator.lookups)
        _write_calculator(book, front, calculator)


def _write_calculator(book: Any, sheet: Any, calculator: Calculator) -> None:
    heading = book.add_format({"bold": True, "bottom": 1, "text_wrap": True})
    typed = book.add_format({"bg_color": "#fff8e1"})
    # Text, so that a label such as 007 or 1-2 stays as it is typed.
    label = book.add_format({"bg_color": "#fff8e1", "num_format": "@"})
    result, working = book.add_format({"bold": True}), book.add_format({"font_color": "#66727f"})
    for place, column in enumerate(calculator.columns):
        sheet.write_string(0, place, column.heading, heading)
        style = working if place >= calculator.shown else None
        if place == calculator.inputs:  # The estimate follows the inputs.
            style = result
        for row, value in enumerate(column.values, 1):
            if column.formula:
                formula = column.formula.replace("#", str(row + 1))
                known = str(value) if isinstance(value, str) else float(value)
                sheet.write_formula(row, place, f"={formula}", style, known)
            elif isinstance(value, str):
                sheet.write_string(row, place, value, label)
            else:
                sheet.write_number(row, place, value, typed)
    sheet.set_column(0, len(calculator.columns) - 1, 14)
    sheet.freeze_panes(1, 0)
