"""Numbers as people write them, under one convention per column."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from shoal.arrays import Array
from shoal.data.codes import as_numbers
from shoal.data.table import Column, SourceTable, flags, is_text
from shoal.errors import ShoalError
from shoal.workers import in_threads

_MISSING = r"na n/a n.a. #n/a <na> nan nat null none - -- – — . .. ? missing unknown \n"
_ERROR_CELLS = "#div/0! #value! #ref! #num! #name? #null!"
MISSING = pa.array(["", *_MISSING.split(), *_ERROR_CELLS.split()])
"""The texts that stand for no value, in lower case."""
_TRUTH = {"yes": 1, "y": 1, "true": 1, "t": 1, "no": 0, "n": 0, "false": 0, "f": 0}
MONEY = r"[A-Z]{0,3}\p{Sc}|USD|EUR|GBP|CHF|AUD|CAD|NZD|JPY|CNY|INR|BRL|ZAR|[SND][EOK]K|kr\.?|zł"
_NUMBER = (
    rf"^(?P<lead>[-+(]?) ?(?P<before>{MONEY}|) ?(?P<sign>[-+(]?)"
    r"(?P<digits>[\d.,](?:[\d.,' ]*[\d.,])?)(?P<power>[eE][-+]?\d+|)"
    rf" ?(?P<after>%|{MONEY}|) ?(?P<tail>[-)]?)$"
)
"""A number, taken apart: signs and currency on either side, digits and an exponent."""
# A spreadsheet's accounting formats write zero as a dash, beside a currency sign or in spaces.
_NIL, _PADDED_NIL = rf"^({MONEY}) *-$|^- *({MONEY})$", " -   "
_SIGNS = pa.array(["", "+", "-", "()"])
"""What `lead`, `sign` and `tail` may join to. The last two are negative."""
# Thousands come in threes, or in twos above the first three as in India.
_WHOLE = r"\d+|[1-9]\d{{0,2}}(?:[{0}' ]\d{{3}})+|[1-9]\d?(?:,\d\d)+{0}\d{{3}}"
"""The whole part of a number, with `{0}` for the thousands separator."""
_SHAPE = "^(?:(?:" + _WHOLE + r")(?:{1}\d*)?|{1}\d+)$"
_SHAPES = {".": _SHAPE.format(",", r"\."), ",": _SHAPE.format(r"\.", ",")}
"""By decimal mark, the digits that are valid under it."""


class Numbers(NamedTuple):
    """A column's values, NaN where a cell is missing or unreadable."""

    values: Array
    unreadable: Array

    @property
    def missing(self) -> Array:
        """Where the cell is empty, or says that it is."""
        return np.isnan(self.values) & ~self.unreadable

    @property
    def mostly_read(self) -> bool:
        """Whether most cells that hold something were read."""
        return int(np.isfinite(self.values).sum()) > int(self.unreadable.sum())


class _Parts:
    """Distinct texts, taken apart into sign, currency and digits."""

    def __init__(self, texts: pa.Array) -> None:
        if not pc.all(pc.string_is_ascii(texts)).as_py():
            # Digits raised as footnote marks would otherwise be normalised into the number.
            texts = pc.replace_substring_regex(texts, r"\p{No}", "*")
            texts = pc.replace_substring_regex(pc.utf8_normalize(texts, "NFKC"), "[−–]", "-")
            texts = pc.replace_substring(texts, "’", "'")
        self.texts = texts
        self.found = pc.extract_regex(pc.replace_substring_regex(texts, _NIL, "0"), _NUMBER)
        self.fits = {
            mark: flags(pc.match_substring_regex(self["digits"], shape))
            for mark, shape in _SHAPES.items()
        }

    def __getitem__(self, part: str) -> pa.Array:
        return pc.struct_field(self.found, part)

    @property
    def decimal_mark(self) -> str | None:
        """The decimal mark that most texts need, among those that only one mark can read."""
        point, comma = self.fits["."], self.fits[","]
        votes = int((point & ~comma).sum()) - int((comma & ~point).sum())
        return None if not (point ^ comma).any() else "." if votes >= 0 else ","

    def holding(self, pattern: str) -> pa.Array:
        """The readable texts whose digits match a pattern."""
        return self.texts.filter(
            flags(pc.match_substring_regex(self["digits"], pattern)) & self.fits["."]
        )

    def values(self, mark: str) -> Array:
        """The numbers under one decimal mark."""
        signs = pc.binary_join_element_wise(self["lead"], self["sign"], self["tail"], "")
        readable = self.fits[mark] & flags(pc.is_in(signs, _SIGNS))
        digits = pc.replace_substring_regex(self["digits"], rf"[^\d{mark}]", "")
        digits = pc.replace_substring(digits, ",", ".")
        plain = pc.if_else(readable, pc.binary_join_element_wise(digits, self["power"], ""), None)
        values = np.asarray(plain.cast(pa.float64()))
        values = np.where(flags(pc.is_in(signs, _SIGNS[2:])), -values, values)
        return np.where(flags(pc.equal(self["after"], "%")), values / 100, values)

    @property
    def currencies(self) -> list[str]:
        """The currency signs in use."""
        marks = {*self["before"].unique().to_pylist(), *self["after"].unique().to_pylist()}
        return sorted(marks - {None, "", "%"})


@dataclass(frozen=True)
class NumberReader:
    """Reads the columns of one table. Other columns decide a decimal mark that is ambiguous."""

    table: SourceTable
    decimal: str | None

    def read(self, column: Column, counts: bool = False) -> Numbers:
        """Read a column. Among `counts`, yes is 1, no is 0, and 1,234 is no fraction."""
        numbers = self._read(column, counts)
        if self.table.separator in (",", ";", "\t") and "-" not in column.codes:
            nil = flags(pc.equal(column.cells, _PADDED_NIL))
            if nil.any():
                numbers = numbers._replace(values=np.where(nil, 0.0, numbers.values))
        if coded := as_numbers(column.codes):
            values = np.where(np.isin(numbers.values, coded), np.nan, numbers.values)
            return numbers._replace(values=values)
        return numbers

    def _read(self, column: Column, counts: bool) -> Numbers:
        if pa.types.is_duration(column.cells.type):
            raise ShoalError(
                f"Column '{column.name}' holds durations, which have no one unit. Convert them to "
                "numbers, such as years or days."
            )
        values = self._plain(column)
        if values is not None:
            infinite = np.isinf(values)
            # Text is parsed into a new array, but a typed column's may be the caller's own.
            if infinite.any() or not values.flags.owndata:
                values = np.where(infinite, np.nan, values)
            return Numbers(values, infinite)
        codes, texts = _untyped(column).distinct
        missing = blank_texts(texts, column)
        # Blank the codes for no value, which need not follow the decimal mark or the currency.
        texts = pc.if_else(missing, "", texts)
        answer = pc.index_in(pc.utf8_lower(texts), pa.array(list(_TRUTH)))
        if counts and answer.null_count < len(answer):
            known = np.asarray(pa.array(list(_TRUTH.values()), pa.float64()).take(answer))
            plain = _Parts(texts).values(".")
            values = np.where(np.isin(plain, (0, 1)), plain, known)
        else:
            parts = _Parts(texts)
            quotable = column.quotable(codes, len(texts))
            kept = parts if quotable.all() else _Parts(texts.filter(quotable))
            if len(kept.currencies) > 1:
                raise ShoalError(
                    f"Column '{column.name}' mixes {' and '.join(kept.currencies)}. "
                    "Convert its amounts to one currency."
                )
            values = parts.values(
                self.decimal
                or parts.decimal_mark
                or self._undecided_mark(kept, column.name, counts)
            )
        values = values[codes]
        if column.typed is not None:
            values = np.where(np.isnan(column.typed), values, column.typed)
        finite = np.isfinite(values)
        return Numbers(
            np.where(finite, values, np.nan), ~finite & ~(missing[codes] & np.isnan(values))
        )

    def _plain(self, column: Column) -> Array | None:
        """The values, where they are typed or plainly written with no room for doubt."""
        cells, kind = column.cells, column.cells.type
        if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind):
            return np.asarray(cells.cast(pa.float64(), safe=False))
        if pa.types.is_decimal(kind):
            return np.asarray(cells.cast(pa.string()).cast(pa.float64()))
        if not is_text(kind) or column.typed is not None:
            return None
        # The fast path: Arrow casts the text itself. The first rows show the decimal mark.
        mark = self.decimal or _Parts(Column("", cells[:2000]).distinct[1]).decimal_mark
        if mark != "." and pc.any(pc.match_substring(cells, ".")).as_py():
            return None

        def cast(chunk: pa.Array) -> Array:
            text = pc.ascii_trim_whitespace(chunk)
            if mark == ",":
                text = pc.replace_substring(text, ",", ".")
            text = pc.if_else(pc.is_in(pc.ascii_lower(text), MISSING), None, text)
            return np.asarray(text.cast(pa.float64()))

        try:
            return np.concatenate([np.empty(0), *in_threads(cast, cells.chunks)])
        except pa.ArrowInvalid:
            return None

    def _undecided_mark(self, parts: _Parts, name: str, counts: bool) -> str:
        """The decimal mark of a column whose own cells do not show it."""
        commas, points = parts.holding(","), parts.holding(r"\.")
        if not len(commas) and not len(points):
            return "."
        if self._table_mark:
            return self._table_mark
        if counts and len(commas) and not len(points) and np.nansum(parts.values(",") % 1):
            return "."
        # If 1.250 stands beside 980, the dot is probably for thousands: with fixed decimals 980
        # would have some, and otherwise 1.250 would lose its zero.
        padded = len(parts.holding(r"\.\d\d0$")) and len(parts.holding(r"^\d+$"))
        if not len(commas) and not padded and self.table.separator != ";":
            return "."
        example = (commas if len(commas) else points)[0].as_py()
        raise ShoalError(
            f"In column '{name}', '{example}' could have a decimal mark or a thousands separator, "
            "and nothing else in the file says which. Give --decimal . if the file writes a half "
            "as 0.5, or --decimal , if it writes 0,5."
        )

    @cached_property
    def _table_mark(self) -> str | None:
        """The decimal mark of the table's numeric columns, if they agree on one."""
        marks = set()
        for column in self.table.head:
            parts = _Parts(_untyped(column).distinct[1])
            if 2 * (parts.fits["."] | parts.fits[","]).sum() > len(parts.texts):
                marks.add(parts.decimal_mark)
        marks.discard(None)
        return marks.pop() if len(marks) == 1 else None


def blank_texts(texts: pa.Array, column: Column) -> Array:
    """Which texts of a column of numbers or times say that there is no value."""
    words = pa.array([*MISSING.to_pylist(), *(code.lower() for code in column.codes)])
    return flags(pc.is_in(pc.utf8_lower(texts), words))


def _untyped(column: Column) -> Column:
    """The column's text, without the cells that are numbers already."""
    if pa.types.is_floating(column.cells.type):
        return Column(column.name, column.cells[:0])
    if column.typed is None:
        return column
    return Column(column.name, pc.if_else(np.isnan(column.typed), column.cells, ""))
