"""Open whatever holds the table."""

import codecs
from collections.abc import Collection

import pandas as pd

from shoal.data.delimited import open_delimited
from shoal.data.frames import open_frame, open_parquet
from shoal.data.statistical import open_statistical, statistical_format
from shoal.data.table import SourceTable
from shoal.data.workbook import open_workbook
from shoal.errors import ShoalError
from shoal.spec import Spec

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
"""The first bytes of a zip archive (.xlsx, .ods) and of an old .xls file."""
_WEB_PAGES = (b"<!doctype", b"<html", b"<table", b"<?xml", b"<meta", b"<head")
_OTHER_FILES = (
    b"%PDF",
    b"\x1f\x8b",
    b"\x89PNG",
    b"\xfd7zXZ",
    b"BZh9",
    b"\x28\xb5\x2f\xfd",
    b"ARROW1",
)
"""The first bytes of PDF, gzip, PNG, xz, bzip2, Zstandard and Arrow files."""
_BYTE_ORDER = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
"""A byte-order mark states the encoding."""


def open_table(spec: Spec, frame: pd.DataFrame | None, wanted: Collection[str]) -> SourceTable:
    """The frame if there is one, or else the spec's file, known by its contents."""
    if frame is not None:
        _check_unused(spec, "a data frame", "sheet", "encoding")
        return open_frame(frame)
    path = spec.data
    if path is None:
        raise ShoalError("No data were given. Name a file, or set `data` in the spec.")
    try:
        with path.open("rb") as file:
            start = file.read(512)
    except OSError as error:
        raise ShoalError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if start.startswith(_WORKBOOKS):
        _check_unused(spec, "a workbook", "encoding")
        return open_workbook(path, wanted, spec.sheet)
    if start.lstrip(b"\xef\xbb\xbf \t\r\n").lower().startswith(_WEB_PAGES):
        raise ShoalError(
            f"{path.name} is a web page (HTML or XML), not a workbook or a table of text. Open it "
            "in a spreadsheet program and save it as .xlsx or CSV."
        )
    if spec.sheet is not None:
        raise ShoalError(f"{path.name} is not a workbook, so it has no sheets. Drop --sheet.")
    if start.startswith(b"PAR1"):
        _check_unused(spec, "a Parquet file", "encoding")
        return open_parquet(path)
    if form := statistical_format(path, start):
        return open_statistical(path, form, spec.encoding, spec.catalogue)
    marked = next((name for mark, name in _BYTE_ORDER.items() if start.startswith(mark)), None)
    if start.startswith(_OTHER_FILES) or (b"\0" * 4 in start and not (marked or spec.encoding)):
        raise ShoalError(
            f"{path.name} is not a table that Shoal reads. If it is compressed, unpack it. Give a "
            "CSV, TSV, Excel, Parquet, SAS, Stata or SPSS file."
        )
    return open_delimited(path, wanted, marked or spec.encoding)


def _check_unused(spec: Spec, source: str, *keys: str) -> None:
    for key in keys:
        for_the_other_file = key == "encoding" and spec.claims
        if getattr(spec, key) is not None and not for_the_other_file:
            raise ShoalError(f"--{key} can have no effect on {source}. Remove it.")
