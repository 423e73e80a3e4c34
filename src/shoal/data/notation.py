"""How a column writes its numbers or dates, as steps that plain pandas can repeat.

The reader accepts many notations at once. Here the few steps that one column needs are picked out,
and are kept only if they give the reader's own values.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from shoal.arrays import Array
from shoal.data.codes import as_numbers
from shoal.data.numbers import MONEY, blank_texts
from shoal.data.table import Column, flags, is_text, value_type
from shoal.data.times import CLOCK, as_years


class Rewrite(NamedTuple):
    """A substitution whose pattern means the same to Python and to Arrow."""

    pattern: str
    replacement: str
    what: str


@dataclass(frozen=True)
class Notation:
    """The steps from a column's cells to its values. It holds no value from the file."""

    rewrites: tuple[Rewrite, ...] = ()
    blanks: tuple[str, ...] = ()
    """The words for no value that occur."""
    untidy: bool = False
    """Whether some cells are neither a value nor such a word."""
    codes: tuple[float, ...] = ()
    formats: tuple[str, ...] = ()
    """For dates, their `strptime` formats."""
    floored: bool = False
    """Whether a date counts as its year."""


_PADDING = "[\\s\xa0\u2009\u202f\u200b\ufeff]"
NUMBER_AS_TEXT = Rewrite(r'^="(\d+)"$', r"\1", "a number kept as text")
_SIGNS = (
    NUMBER_AS_TEXT,
    Rewrite("[−–]", "-", "minus signs"),
    Rewrite(f"['’]|{_PADDING}", "", "spaces and apostrophes"),
    Rewrite(r"^\((.*)\)$", r"-\1", "brackets for a negative"),
    Rewrite(r"^(.*\d)-$", r"-\1", "a trailing minus"),
    Rewrite("%$", "e-2", "percentages"),
    Rewrite("(?i)^(yes|y|true|t)$", "1", "yes"),
    Rewrite("(?i)^(no|n|false|f)$", "0", "no"),
)
_MARKS = (
    (Rewrite(",", "", "thousands separators"),),
    (Rewrite(r"\.", "", "thousands separators"), Rewrite(",", ".", "the decimal comma")),
)
_PADDED_NIL = Rewrite("^ -   $", "0", "a dash for zero")
TIME_OF_DAY = Rewrite(CLOCK, "", "the time of day")
_AROUND_DATES = (
    Rewrite(f"^{_PADDING}+|{_PADDING}+$", "", "padding"),
    TIME_OF_DAY,
    Rewrite(r"(\d)(st|nd|rd|th)\b", r"\1", "ordinals"),
    Rewrite(r"Sept\b", "Sep", "September"),
    Rewrite(r"^(\d{6,8})\.0$", r"\1", "a date stored as a number"),
    Rewrite(r"/\d{4}-\d\d-\d\d$", "", "the end of a range"),
    Rewrite(r"(?i)(W\d\d?)$", r"\1 1", "a week starts on Monday"),
    *(
        Rewrite(
            f"(?i)(^|[^a-z])(?:[{units}]{n}|^{n}[{units}])",
            rf"\1<{months * (n - 1) + 1}>",
            "a period starts in this month",
        )
        for units, months in (("QT", 3), ("HS", 6))
        for n in range(1, 12 // months + 1)
    ),
)
_SPAN = Rewrite(r"(\d\d) ?[-/–] ?(\d\d)?\d\d\b", r"\1", "a financial year counts as its first")
_FIELDS = ("Y", "y", "GVu", *(y + m + d for y in "Yy" for m in "mbB" for d in ("", "d")))
"""The sets of `strptime` fields that a date can have, in any order."""
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[A-Za-z]*"
_MOST_FORMATS = 6
"""A column that needs more date formats than this is not repeated in `model.py`."""


def find_notation(column: Column, values: Array, rows: Array) -> Notation | None:
    """The steps that give `values` in some rows, or None if no short list of steps does."""
    codes = tuple(as_numbers(column.codes))
    kind = value_type(column.cells)
    if column.typed is not None:
        rows = rows & ~(np.isin(column.typed, codes) | (column.typed == values))
    if pa.types.is_temporal(kind):
        return Notation(formats=("%Y-%m-%d",), floored=not (np.nan_to_num(values) % 1).any())
    if pa.types.is_null(kind):
        return Notation()
    cells, values = (
        (column.cells, values) if rows.all() else (column.cells.filter(rows), values[rows])
    )
    if _plain(cells, values):
        if is_text(kind):
            gaps = cells.filter(np.isnan(values)).cast(pa.string()).unique()
            return _as_numbers(column, gaps.fill_null(""), np.full(len(gaps), np.nan), ())
        infinite = pc.any(pc.is_inf(cells.cast(pa.float64(), safe=False))).as_py()
        return Notation(untidy=bool(infinite), codes=codes)
    encoded = pc.dictionary_encode(cells.cast(pa.string()).fill_null("")).combine_chunks()
    texts, wanted = encoded.dictionary, np.empty(len(encoded.dictionary))
    wanted[np.asarray(encoded.indices)] = values
    signs = (_PADDED_NIL, *_currency(texts.filter(np.isfinite(wanted))), *_SIGNS)
    for marks in _MARKS:
        if found := _as_numbers(column, texts, wanted, (*signs, *marks)):
            return found
    dates = _as_dates(texts, wanted, _AROUND_DATES)
    return dates or _as_dates(texts, wanted, (_SPAN, *_AROUND_DATES))


def _plain(cells: pa.ChunkedArray, values: Array) -> bool:
    """Whether casting the cells to floats gives every known value, with no rewrite."""
    known = ~np.isnan(values)
    try:
        read = (cells if known.all() else cells.filter(known)).cast(pa.float64(), safe=False)
    except pa.ArrowException:
        return False
    return _same(np.asarray(read), values if known.all() else values[known])


def _same(found: Array, wanted: Array) -> bool:
    return np.array_equal(found, wanted) or np.allclose(found, wanted, 1e-14, 0, equal_nan=True)


def _currency(texts: pa.Array) -> tuple[Rewrite, ...]:
    """Rewrites that remove the currency signs in use."""
    found = pc.struct_field(pc.extract_regex(texts, f"(?P<sign>{MONEY})"), "sign")
    signs = sorted(found.unique().drop_null().to_pylist(), key=lambda sign: (-len(sign), sign))
    if not signs:
        return ()
    sign = "|".join(map(re.escape, signs))
    nil = Rewrite(rf"^\s*(({sign}) *-|- *({sign}))\s*$", "0", "a dash for zero")
    return nil, Rewrite(sign, "", "the currency")


def _rewritten(
    texts: pa.Array, wanted: Array, rewrites: Sequence[Rewrite]
) -> tuple[pd.Series, tuple[Rewrite, ...]]:
    """The texts after those of the rewrites that some value needs, and those rewrites."""
    needed = []
    for rewrite in rewrites:
        if (flags(pc.match_substring_regex(texts, rewrite.pattern)) & np.isfinite(wanted)).any():
            texts = pc.replace_substring_regex(texts, rewrite.pattern, rewrite.replacement)
            needed.append(rewrite)
    return pd.Series(texts.to_pandas(), dtype="str"), tuple(needed)


def _as_numbers(
    column: Column, texts: pa.Array, wanted: Array, rewrites: Sequence[Rewrite]
) -> Notation | None:
    """The notation, if these rewrites turn the texts into the `wanted` numbers."""
    blank = blank_texts(pc.utf8_trim_whitespace(texts), column) & np.isnan(wanted)
    plain, needed = _rewritten(texts, wanted, rewrites)
    codes = tuple(as_numbers(column.codes))
    found = np.array(pd.to_numeric(plain.mask(blank), errors="coerce"), dtype=float)
    untidy = ~np.isfinite(found) & ~blank
    found[untidy | np.isin(found, codes)] = np.nan
    if not _same(found, wanted):
        return None
    blanks = tuple(sorted(set(texts.filter(blank).to_pylist()) - {""}))
    return Notation(needed, blanks, bool(untidy.any()), codes)


def _as_dates(texts: pa.Array, wanted: Array, rewrites: Sequence[Rewrite]) -> Notation | None:
    """The notation, if a few date formats give the `wanted` years.

    Each format is guessed from the first text still unread, and kept if it misreads no other.
    """
    plain, needed = _rewritten(texts, wanted, rewrites)
    pairs = pd.DataFrame({"text": plain, "year": wanted}).drop_duplicates()
    for floored in (False, True):
        left, formats = pairs, list[str]()
        while left["year"].notna().any() and len(formats) < _MOST_FORMATS:
            first = left.dropna()[:1]
            for form in _formats(first["text"].iloc[0]):
                if _same(_years(first["text"], form, floored), first["year"].to_numpy()):
                    found = _years(left["text"], form, floored)
                    read = ~np.isnan(found)
                    if _same(found[read], left["year"].to_numpy()[read]):
                        left, formats = left[~read], [*formats, form]
                        break
            else:
                break
        if formats and left["year"].isna().all():
            return Notation(needed, formats=tuple(formats), floored=floored)
    return None


def _years(texts: pd.Series, form: str, floored: bool) -> Array:
    dates = pd.to_datetime(texts, format=form, errors="coerce")
    return (dates.dt.year if floored else as_years(dates)).to_numpy(dtype=float)


def _formats(text: str) -> Iterator[str]:
    """The formats that have this text's shape."""
    if re.fullmatch(r"\d{6}(\d\d)?", text):
        yield "%Y%m%d"[: len(text) - 2]
    between = re.split(rf"\d+|{_MONTH}", text.replace("%", "%%"))
    for fields in _FIELDS:
        for order in permutations(fields) if len(fields) == len(between) - 1 else ():
            yield between[0] + "".join(f"%{f}{b}" for f, b in zip(order, between[1:], strict=True))
