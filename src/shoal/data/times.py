"""Years, period numbers and dates, as decimal years."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from shoal import shell
from shoal.arrays import Array
from shoal.data.numbers import NumberReader, Numbers, blank_texts
from shoal.data.periods import LOOKS_LIKE, full_year, period_start
from shoal.data.table import Column, flags
from shoal.errors import ShoalError

LAST_YEAR = 3000
"""A larger number is no year. It is usually a spreadsheet's count of days."""
_DATED = r"^\d{6}(\d\d)?(\.0)?$|\d[-–/ Q]|[ Q]\d|\.\d+\.|^\d\d?[A-Za-z]{3}\d\d(\d\d)?$"
"""A quick test of what may be a date."""
CLOCK = r"[ T:]\d{1,2}:\d\d.*$"
"""A time of day after a date."""
_FORMATS = (
    "%Y %m %d",
    "%d %b %Y",
    "%d %B %Y",
    "%b %d %Y",
    "%B %d %Y",
    "%b %Y",
    "%B %Y",
    "%Y %b %d",
    "%d%b%Y",
)
_MONTH_FORMATS = ("%Y %m", "%m %Y", "%Y %b", "%Y %B")


def read_times(column: Column, reader: NumberReader) -> tuple[Numbers, bool]:
    """A time column's values, and whether they were dates."""
    dates = read_dates(column)
    if dates is not None:
        return dates, True
    times = reader.read(column)
    beyond = np.abs(times.values) > LAST_YEAR
    serials = times.values[column.among_kept(beyond)]
    if len(serials) > column.among_kept(np.isfinite(times.values)).sum() / 10:
        if len(np.unique(serials)) == 1 and set(f"{abs(serials[0]):.0f}") == {"9"}:
            code = f"{serials[0]:.0f}"
            raise ShoalError(
                f"Column '{column.name}' holds {code}, which is no year. If it means that the "
                f"time is unknown, give --missing {shell.quote(f'{column.name}={code}')}."
            )
        raise ShoalError(
            f"Column '{column.name}' holds numbers such as {serials[0]:.0f}, which "
            "look like day serials, and their origin is unknown. Give --time a column of years, "
            "or of dates written as 2024-03-31. In a spreadsheet, format the column as dates."
        )
    return Numbers(np.where(beyond, np.nan, times.values), times.unreadable | beyond), False


def read_dates(column: Column) -> Numbers | None:
    """The column as dates, or None if most of it is something else."""
    rows, texts = column.distinct
    days = pc.dictionary_encode(pc.replace_substring_regex(texts, CLOCK, ""))
    rows, texts = np.asarray(days.indices)[rows], days.dictionary
    missing = blank_texts(texts, column)
    dated = flags(pc.match_substring_regex(texts, f"{_DATED}|{LOOKS_LIKE}")) & ~missing
    if 2 * dated[rows].sum() <= (~missing[rows]).sum():
        return None
    values = np.full(len(texts), np.nan)
    values[dated] = decimal_years(
        texts.filter(dated), column.name, column.quotable(rows, len(texts))[dated]
    )
    dates = Numbers(values[rows], (np.isnan(values) & ~missing)[rows])
    return dates if dates.mostly_read or _short_years(texts) else None


def _short_years(texts: pa.Array) -> bool:
    """Whether some text is like 31/12/45, which is a date even if its century is unknown."""
    return bool(flags(pc.match_substring_regex(texts, r"^\d\d?[-/.]\w+[-/.]\d\d$")).any())


def as_years(dates: pd.Series) -> pd.Series:
    """Each date's year, plus the share of that year gone by."""
    return dates.dt.year + (dates.dt.day_of_year - 1) / (365 + dates.dt.is_leap_year)


def decimal_years(texts: pa.Array, name: str, quotable: Array | bool = True) -> Array:
    """Dates in text as decimal years; NaN where unreadable.

    A message may quote only the `quotable` texts of the column `name`.
    """
    written = pd.Series(pc.utf8_normalize(texts, "NFKC").to_pylist(), dtype="str")
    words = (
        written.map(period_start)
        .astype("str")
        .str.replace(r"^(1[6-9]\d\d|2[01]\d\d)(\d\d)(\d\d)?(?:\.0)?$", r"\1 \2 \3", regex=True)
    )
    words = words.str.replace(r"(?<=\d)(?:st|nd|rd|th)\b|(?<=Sep)t\b", "", regex=True)
    words = words.str.replace(r"[-/., ]+", " ", regex=True).str.strip()
    words = _with_centuries(words)

    def parse(form: str) -> pd.Series:
        return pd.to_datetime(words, format=form, errors="coerce").dt.as_unit("s")

    # 2021-22 is a financial year, counted as 2021. 2011-12 could also be December 2011, so such
    # texts are financial years only if most of them have consecutive years.
    spans = written.str.extract(r"^(\d{4}) ?[-/–] ?(?:\d\d)?(\d\d)$").astype(float)
    follows = (spans[0] + 1) % 100 == spans[1]
    if 2 * follows.sum() > spans[0].count():
        return spans[0].where(follows).to_numpy()
    # Day first or month first: whichever reads more of the column.
    dates, month_first = parse("%d %m %Y"), parse("%m %d %Y")
    doubtful = written[(dates != month_first) & dates.notna() & quotable]
    if month_first.count() > dates.count():
        dates = month_first
    elif month_first.count() == dates.count() and len(doubtful):
        raise ShoalError(
            f"In column '{name}', '{doubtful.iloc[0]}' could have the day or the month first. "
            "Write the dates as 2024-03-31, or use a column of years."
        )
    for form in (*_FORMATS, *_MONTH_FORMATS):
        dates = dates.fillna(parse(form))
    years = as_years(dates)
    return years.where(years.between(1000, LAST_YEAR)).to_numpy(dtype=float)


def _with_centuries(words: pd.Series) -> pd.Series:
    """Dates such as `31 12 24` and `31Dec24` with their years in full.

    They are left unreadable if the year may come first: days vary more than years do.
    """
    parts = words.str.extract(r"^(\d\d?)( \w+ |[A-Za-z]{3})(\d\d)$").dropna()
    if parts.empty:
        return words
    first, last = parts[0].astype(int), parts[2].astype(int)
    could_lead = parts[0].str.len().eq(2).all() and last.between(1, 31).all()
    middle = pd.to_numeric(parts[1], errors="coerce")
    if could_lead and middle.le(12).all() and first.nunique() < last.nunique():
        return words
    return words.mask(words.index.isin(parts.index), parts[0] + parts[1] + parts[2].map(full_year))
