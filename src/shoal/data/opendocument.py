"""The merged cells of an .ods file, which the workbook reader does not give."""

import zipfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

type Merge = tuple[tuple[int, int], tuple[int, int]]
"""The row and column of the first cell and of the last. Both count from 0."""

_CONTENT = "content.xml"
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def merges(path: Path, sheet: str) -> Iterator[Merge]:
    """The blocks of a sheet that are merged down several rows; none in another kind of file."""
    with zipfile.ZipFile(path) as archive:
        text = archive.read(_CONTENT) if _CONTENT in archive.namelist() else b""
    if b"number-rows-spanned" not in text:
        return
    tables = ElementTree.fromstring(text).iter(f"{_TABLE}table")
    table, top = next(t for t in tables if t.get(f"{_TABLE}name") == sheet), 0
    for row in table.iter(f"{_TABLE}table-row"):
        left = 0
        for cell in row:
            if (down := _number(cell, "rows-spanned")) > 1:
                yield (top, left), (top + down - 1, left + _number(cell, "columns-spanned") - 1)
            left += _number(cell, "columns-repeated")
        top += _number(row, "rows-repeated")


def _number(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))
