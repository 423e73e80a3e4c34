"""The rows of a table of text, streamed so that only the chosen columns are held."""

import csv
import io
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from shoal.arrays import Array
from shoal.data import table
from shoal.data.table import TOTAL_WORDS, Column, DataRows, check_size, flags
from shoal.errors import ShoalError

_BLOCK = 1 << 22
"""The bytes parsed at once."""
_SURPLUS, _OPEN_QUOTE = 1, 2
"""A row's fault: more cells than the header has, or a quotation mark that is never closed."""


def read_rows(
    path: Path,
    encoding: str | None,
    separator: str,
    header: list[str],
    width: int,
    header_row: int,
    chosen: list[int],
) -> DataRows:
    """The `chosen` columns of the rows under `header_row`, which counts from 1.

    Arrow parses the rows that have `width` cells. It hands back the others, which are parsed one by
    one and then put back in their places.
    """
    _check_length(path, width, header_row)
    ragged: dict[int, str] = {}

    def set_aside(row: Any) -> str:
        ragged[row.number] = row.text
        return "skip"

    kept: dict[int, list[pa.Array]] = {at: [] for at in chosen}
    marks = []

    def take(cells: list[pa.Array]) -> None:
        faults = np.zeros(len(cells[0]), dtype=np.int8)
        for extra in cells[len(header) :]:
            faults[flags(pc.not_equal(pc.utf8_trim_whitespace(extra), ""))] = _SURPLUS
        for at, column in enumerate(cells):
            if (row := _unclosed_quote(column, separator, at, width)) >= 0:
                faults[row] = _OPEN_QUOTE
        marks.append((*_filled_and_total(cells, chosen), faults))
        check_size(sum(len(part[0]) for part in marks) - header_row, path.name)
        for at in chosen:
            kept[at].append(cells[at])

    names = [str(at) for at in range(width)]
    with as_shoal_errors(path, encoding):
        source, short = pa.input_stream(path, compression=None), None
        if separator == " ":
            source.close()
            (source, short), encoding = _single_spaced(path, encoding, width), None
        # One thread, because only then does the parser number the rows that it sets aside.
        with pyarrow.csv.open_csv(
            source,
            pyarrow.csv.ReadOptions(
                use_threads=False,
                block_size=_BLOCK,
                column_names=names,
                encoding=encoding or "utf8",
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        ) as batches:
            for batch in batches:
                take(batch.columns)
        # Short rows are padded; a long row's surplus is gathered into one more cell.
        odd = [next(split_rows(text, separator), []) + [""] * width for text in ragged.values()]
        odd = [[*row[:width], "".join(row[width:])] for row in odd]
        take([pa.array([row[at] for row in odd], pa.string()) for at in range(width + 1)])

    filled, says_total, faults = (np.concatenate(parts) for parts in zip(*marks, strict=True))
    rows = np.arange(1, len(filled) + 1, dtype=np.int32)
    order: Any = slice(header_row, None)
    if ragged:
        aside = np.array(list(ragged))
        order = np.argsort(np.append(np.delete(rows, aside - 1), aside), kind="stable")[order]
    rows, faults = rows[header_row:], faults[order]
    if len(unclosed := rows[faults == _OPEN_QUOTE]):
        raise ShoalError(
            f"Row {unclosed[0]} of {path.name} opens a quotation mark that swallows the rows after "
            "it. Close it or remove it."
        )
    cells = {at: pa.chunked_array(parts, pa.string()) for at, parts in kept.items()}
    columns = {
        at: Column(header[at], column.take(order) if ragged else column[order])
        for at, column in cells.items()
    }
    misaligned = faults == _SURPLUS
    if short is not None:
        misaligned |= short[header_row:]
    return DataRows(columns, rows, filled[order], says_total[order], misaligned)


def split_rows(text: str, separator: str) -> Iterator[list[str]]:
    """Each row's cells. A separator of one space stands for any run of spaces."""
    lines: Iterable[str] = io.StringIO(text, newline="")
    if separator == " ":
        lines = (line.strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


@contextmanager
def as_shoal_errors(path: Path, encoding: str | None) -> Iterator[None]:
    """Turn a failure to decode or to parse into an error that names the fix."""
    # If its row handler fails, as on a bad byte, PyArrow prints that error and raises another.
    # The hook catches the first, which is the true cause.
    hidden: list[Any] = []
    hook, sys.unraisablehook = sys.unraisablehook, hidden.append
    try:
        yield
    except LookupError:
        raise ShoalError(f"--encoding {encoding} is unknown. Try cp1252 or utf-16.") from None
    except (UnicodeError, pa.ArrowInvalid, csv.Error) as error:
        cause = hidden[-1].exc_value if hidden else error
        if isinstance(cause, KeyboardInterrupt | MemoryError):
            raise cause from None
        if isinstance(cause, UnicodeError) or "UTF8" in str(error):
            raise ShoalError(
                f"{path.name} is not {encoding or 'UTF-8'} text. Save it as 'CSV UTF-8', or name "
                f"its encoding, such as --encoding {_likely_encoding(path)}."
            ) from None
        raise ShoalError(
            f"{path.name} cannot be split into rows. Look for a quotation mark that is never "
            "closed, or save the file again as CSV."
        ) from None
    finally:
        sys.unraisablehook = hook


def _likely_encoding(path: Path) -> str:
    """An encoding to suggest. In UTF-16, every other byte of a plain header is zero."""
    with path.open("rb") as file:
        return {0: "utf-16-be", 1: "utf-16-le"}.get(file.read(2).find(0), "cp1252")


def _single_spaced(path: Path, encoding: str | None, width: int) -> tuple[pa.BufferReader, Array]:
    """The file with one space between cells, as UTF-8; and whether each row is a cell short."""
    text, short = io.StringIO(), []
    writer = csv.writer(text, delimiter=" ")
    for row in split_rows(path.read_text(encoding or "utf-8-sig"), " "):
        writer.writerow(row + [""] * (width - len(row)))
        short.append(0 < len(row) < width)
    return pa.BufferReader(text.getvalue().encode()), np.array(short)


def _check_length(path: Path, width: int, titles: int) -> None:
    """Refuse a file past the limit by counting line ends, which is far quicker than parsing."""
    if path.stat().st_size > table.MAX_ROWS * width:
        with path.open("rb") as file:
            lines = -titles
            for block in iter(partial(file.read, _BLOCK), b""):
                lines += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
                check_size(lines, path.name)


def _unclosed_quote(cells: pa.Array, separator: str, at: int, width: int) -> int:
    """The first cell of column `at` that an unclosed quote has run on into later rows, or -1."""
    data = bytes(cells.buffers()[2] or b"")
    if b"\n" not in data and b"\r" not in data:
        return -1
    cell, mark, end = rf"[^\{separator}\r\n]*", rf"\{separator}", r"[\r\n]+"

    def run(marks: int) -> str:
        return rf"{cell}({mark}{cell}){{{min(max(marks, 0), 999)}}}"

    def has(pattern: str) -> Array:
        return flags(pc.match_substring_regex(cells, pattern))

    # Such a cell may end at the file's end, or at a quotation mark one row down. A real
    # two-line cell, such as an address, can look the same but seldom has a bare number.
    brief = has(rf"{end}{run(width - 1)}$|^{run(width - 1 - at)}{end}{run(at)}$")
    figure = has(rf"(^|{mark}|{end}) *-?\d[\d.,]* *({mark}|{end}|$)")
    found = has(rf"{end}{run(width - 1)}{end}") | brief & figure
    return int(found.argmax()) if found.any() else -1


def _filled_and_total(cells: Sequence[Any], chosen: Sequence[int]) -> tuple[Array, Array]:
    """`DataRows.filled` and `DataRows.says_total` for columns of text.

    For speed, the other columns are counted only in rows with fewer than two chosen cells filled.
    """

    def holds(column: Any) -> Array:
        return flags(pc.and_not(pc.not_equal(column, ""), pc.ascii_is_space(column)))

    def is_total(column: Any) -> Array:
        # Digits sort before letters, so a column of numbers needs no look-up.
        lettered = pc.greater_equal(column, "A")
        return flags(pc.is_in(column, TOTAL_WORDS) if pc.any(lettered).as_py() else lettered)

    filled = np.full(len(cells[0]), 2, dtype=np.int8)
    gaps = np.flatnonzero(np.sum([holds(cells[at]) for at in chosen], 0, np.int16) < 2)
    if gaps.size:
        filled[gaps] = np.minimum(sum(holds(c.take(gaps)).astype(int) for c in cells), 2)
    return filled, np.logical_or.reduce(list(map(is_total, cells)))
