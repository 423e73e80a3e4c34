"""Formulas in an .xlsx file that have no stored result.

A program that writes a workbook does not calculate it. It stores nothing for each formula, or a
zero with a request to calculate on opening. The workbook reader gives only the stored results.
"""

import io
import posixpath
import re
import zipfile
from pathlib import Path
from xml.etree import ElementTree

from shoal.data.non_data import name_rows
from shoal.data.table import DataRows
from shoal.errors import ShoalError

_BOOK, _LINKS = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
_HAS_FORMULA = re.compile(rb"<(?:\w+:)?f[ >/]")


def check_calculated(body: DataRows, source: str) -> None:
    """Refuse a formula with no result, unless it is a total, which is not needed."""
    if body.uncalculated is not None and (rows := body.uncalculated & ~body.says_total).any():
        raise ShoalError(
            f"{source} was never calculated: it stores no result for the formulas in "
            f"{name_rows(body.rows[rows])}. Open it in a spreadsheet program, recalculate it, and "
            "save it."
        )


def uncalculated(path: Path, sheet: str) -> dict[int, list[int]]:
    """By column, the rows of a sheet whose formula was never calculated. Both count from 0."""
    if not zipfile.is_zipfile(path):
        return {}
    with zipfile.ZipFile(path) as archive:
        if not {_BOOK, _LINKS} <= set(archive.namelist()):
            return {}
        book, links = (ElementTree.fromstring(archive.read(name)) for name in (_BOOK, _LINKS))
        entry = next(e for e in book.iterfind(".//{*}sheet") if e.get("name") == sheet)
        link = next(value for key, value in entry.items() if key.endswith("}id"))
        target = next(e.attrib["Target"] for e in links if e.get("Id") == link)
        text = archive.read(posixpath.join("/xl", target).lstrip("/"))
    if not _HAS_FORMULA.search(text):
        return {}
    results = _results(text)
    pending = any(e.get("fullCalcOnLoad") in ("1", "true") for e in book.iterfind("{*}calcPr"))
    found = {}
    for column, stored in results.items():
        # A writer can be given the true results, and some of those may be zero.
        zeros = pending and set(stored.values()) <= {None, "0"}
        found[column] = [row for row, result in stored.items() if result is None or zeros]
    return found


def _results(sheet: bytes) -> dict[int, dict[int, str | None]]:
    """The stored result of every formula, by column and row."""
    results: dict[int, dict[int, str | None]] = {}
    row = -1
    for _, element in ElementTree.iterparse(io.BytesIO(sheet)):
        if element.tag.rpartition("}")[2] != "row":
            continue
        row, column = int(element.get("r", row + 2)) - 1, -1
        for cell in element:
            column = _column(cell.attrib["r"]) if "r" in cell.attrib else column + 1
            if cell.find("{*}f") is not None:
                # A formula whose result is text may rightly give none.
                blank = "" if cell.get("t") in ("str", "inlineStr") else None
                results.setdefault(column, {})[row] = cell.findtext("{*}v") or blank
        element.clear()
    return results


def _column(address: str) -> int:
    """`A1` gives 0, and `AB7` gives 27."""
    number = 0
    for letter in address.rstrip("0123456789").upper():
        number = 26 * number + ord(letter) - ord("A") + 1
    return number - 1
