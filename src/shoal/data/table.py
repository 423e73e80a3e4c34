"""Cells as a source holds them, before they are given a meaning."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from shoal.arrays import Array
from shoal.errors import ShoalError

MAX_ROWS = 50_000_000
"""The most rows. The columns in use are held in memory."""
HEAD_ROWS = 1000
"""The first rows, from which the header and each column's kind are found."""
EXACT = 2**53
"""From here up, a floating-point number cannot hold every whole number."""
_TOTALS = ("total", "totals", "grand total", "subtotal", "sub-total", "sum", "all", "overall")
_FOREIGN_TOTALS = ("gesamt", "summe", "totaal", "totale", "totalt", "total général", "total geral")
TOTALS = _TOTALS + _FOREIGN_TOTALS
TOTAL_WORDS = pa.array(
    [
        case(word) + colon
        for word in TOTALS
        for case in (str.lower, str.upper, str.title, str.capitalize)
        for colon in ("", ":")
    ]
)
"""The `TOTALS` as a cell may write them: in any usual case, with or without a colon."""


def check_size(rows: int, source: str) -> None:
    """Refuse a table past the limit."""
    if rows > MAX_ROWS:
        raise ShoalError(
            f"{source} has more than {MAX_ROWS:,} rows, which is Shoal's limit. Summarise it "
            "first: totals with --count and --exposure, or averages with --weight."
        )


def flags(condition: Any) -> Array:
    """An Arrow condition as NumPy booleans, false where it is null."""
    return np.asarray(pc.fill_null(condition, False))


def is_text(kind: pa.DataType) -> bool:
    """Whether an Arrow type holds strings."""
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind))


def value_type(cells: pa.ChunkedArray) -> pa.DataType:
    """The type of the cells' values, whether or not they are stored as a dictionary."""
    return cells.type.value_type if pa.types.is_dictionary(cells.type) else cells.type


def written(cell: Any) -> str:
    """A typed cell as text."""
    if isinstance(cell, datetime):
        return cell.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(cell, date):
        return cell.isoformat()
    if isinstance(cell, float):
        return f"{cell:z.0f}" if cell.is_integer() and abs(cell) < EXACT else f"{cell:.15g}"
    return "" if cell is None else str(cell)


def _as_text(cells: pa.Array) -> pa.Array:
    """Typed cells as text. A whole number keeps all its digits, since it may be an identifier."""
    text = cells.cast(pa.string())
    if pa.types.is_float64(cells.type):
        whole = pc.and_(pc.equal(pc.floor(cells), cells), pc.less(pc.abs(cells), float(EXACT)))
        digits = pc.if_else(whole, cells, 0.0).cast(pa.int64()).cast(pa.string())
        text = pc.if_else(whole, digits, text)
    return text


@dataclass(frozen=True)
class Column:
    """One column's cells: text, or typed where the source has types."""

    name: str
    cells: pa.ChunkedArray
    typed: Array | None = None
    """Where numbers and text are mixed, as in a workbook: the numbers, and NaN elsewhere."""
    labelled: bool = False
    """Whether every number in `typed` is only a code for the label in `cells`."""
    continued: Array | None = None
    """In a workbook, the cells that repeat the one above because they are merged with it."""
    codes: tuple[str, ...] = ()
    """What the user says stands for no value."""
    kept: Array | None = None
    """The rows that pass the filter, if there is one. No other may be quoted or cause an error."""

    @classmethod
    def of(cls, name: str, cells: Sequence[Any]) -> "Column":
        """A column of Python objects of any mixture of types."""
        text = pa.chunked_array([[written(cell) for cell in cells]], pa.string())
        typed = [float(c) if isinstance(c, Real | Decimal) else np.nan for c in cells]
        return cls(name, text, np.array(typed, dtype=float))

    @cached_property
    def distinct(self) -> tuple[Array, pa.Array]:
        """Each row's position among the distinct trimmed texts, and those texts."""
        cells = self.cells
        if pa.types.is_dictionary(cells.type):
            cells = cells.cast(cells.type.value_type)
        if pa.types.is_null(cells.type):
            cells = cells.cast(pa.string())
        encoded = pc.dictionary_encode(cells, null_encoding="encode").combine_chunks()
        text = pc.fill_null(_as_text(encoded.dictionary), "")
        if pa.types.is_timestamp(cells.type):
            text = pc.replace_substring_regex(text, r" 00:00:00(\.0+)?$", "")
        text = pc.replace_substring_regex(text, r"[\x00-\x1f\x7f]+", " ")
        text = pc.utf8_trim_whitespace(pc.utf8_trim(text, "\u200b\ufeff"))
        # Exports write ="007" so that a spreadsheet keeps the zeros.
        trimmed = pc.dictionary_encode(pc.replace_substring_regex(text, r'^="(\d+)"$', r"\1"))
        return np.asarray(trimmed.indices)[np.asarray(encoded.indices)], trimmed.dictionary

    @property
    def texts(self) -> Array:
        """Each row's trimmed text."""
        rows, texts = self.distinct
        return np.array(texts.to_pylist(), object)[rows]

    @property
    def values(self) -> pa.ChunkedArray:
        """The cells; as numbers, where a workbook's column holds nothing else."""
        if self.typed is not None and not self.labelled:
            blank = np.isnan(self.typed)
            if not blank.all() and (blank == flags(pc.equal(self.cells, ""))).all():
                return pa.chunked_array([pa.array(self.typed, mask=blank)])
        return self.cells

    def among_kept(self, rows: Array) -> Array:
        """The mask `rows`, without the rows that the filter removes."""
        return rows if self.kept is None else rows & self.kept

    def quotable(self, positions: Array, size: int) -> Array:
        """Which of `size` distinct texts occur in a row that passes the filter."""
        if self.kept is None:
            return np.ones(size, dtype=bool)
        return np.bincount(positions[self.kept], minlength=size) > 0

    def show(self, positions: Array) -> list[str]:
        """The cells at a few positions, as written."""
        return [written(self.cells[int(p)].as_py()).strip() for p in positions]


@dataclass(frozen=True)
class DataRows:
    """The chosen columns of the rows under the header."""

    columns: dict[int, Column]
    rows: Array
    """Each row's number, as a spreadsheet shows it."""
    filled: Array
    """How many of the row's cells, chosen or not, hold something: 0, 1, or 2 for more."""
    says_total: Array
    """Whether some cell of the row is a word such as `Total`."""
    misaligned: Array
    """Whether the row has more cells than the header; or fewer, where spaces separate them."""
    uncalculated: Array | None = None
    """In a workbook, whether a chosen cell of the row is a formula with no stored result."""


@dataclass(frozen=True)
class Storage:
    """What another program must be told to open the source."""

    form: str
    """`text`, `workbook`, `parquet`, `frame`, or a format's name in pyreadstat."""
    names: Sequence[str]
    """The columns' names as pandas reads them."""
    separator: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    numbered: bool = False
    """Whether each row starts with a name that the header lacks."""
    ragged: bool = False
    """Whether rows have more cells than the header."""
    returns: bool = False
    """Whether a carriage return alone ends each line."""
    textual: Sequence[str] = ()
    """The columns of pandas periods or intervals, which are read as the text that they show."""
    catalogue: str | None = None
    """The name of the file of value labels beside it."""
    labelled: Sequence[str] = ()
    """The columns that have value labels."""
    periods: dict[str, int] = field(default_factory=dict)
    """The columns that count Stata's periods, and how many of those make a year."""


@dataclass(frozen=True)
class SourceTable:
    """An open source: its header, its first rows, and a way to read chosen columns."""

    source: str
    header: list[str]
    head: list[Column]
    read: Callable[[list[int]], DataRows] = field(repr=False)
    storage: Storage
    titles: int = 0
    """The number of rows above the header."""
    sheet: str | None = None
    separator: str | None = None
    above: Sequence[str] = ()
    """The row above the header."""
