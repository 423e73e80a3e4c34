"""Periods as people name them, each rewritten as the date on which it starts."""

import re
from datetime import date

_YEAR = r"(?P<year>\d{4}|\d\d)"
_BASIS = r"(?:FY|CY|AY|UY|PY|UWY|SY)"
_SPAN = r"(?: ?[-/–] ?(?:\d\d)?\d\d)?"
_GAP = r"[-/ ':.]?"
_PART = r"(?P<unit>[QTHS])(?P<part>[1-4])"
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"{_BASIS}{_GAP}{_YEAR}{_SPAN}",
        rf"{_YEAR}{_SPAN} ?{_BASIS}",
        rf"{_BASIS}?{_GAP}{_YEAR}{_SPAN}{_GAP}{_PART}",
        rf"{_PART}{_GAP}{_BASIS}?{_GAP}{_YEAR}{_SPAN}",
        rf"(?P<part>[1-4])(?P<unit>[QH]){_GAP}{_BASIS}?{_YEAR}",
        r"(?P<year>\d{4})[- ]?(?P<unit>[MW])(?P<part>\d\d?)",
    )
]
_MONTHS_IN = {"M": 1, "Q": 3, "T": 3, "H": 6, "S": 6}
_MONTH_AND_YEAR = re.compile(r"([A-Za-z]{3,9})[-/ ']+(\d\d)")
_RANGE = re.compile(r"(\d{4}-\d\d-\d\d)/\d{4}-\d\d-\d\d")

LOOKS_LIKE = (
    rf"(?i)^{_BASIS}.?\d|\d ?{_BASIS}$|\d[QTHSMW]\d|^[QTHS][1-4].?\d|^[A-Z]{{3,9}}[-/']\d\d$"
)
"""A quick test, for a whole column, of what may be a period."""


def full_year(digits: str) -> str:
    """00 to 39 are in this century and 50 to 99 in the last. The rest could be in either."""
    if len(digits) != 2 or digits[0] == "4":
        return digits
    return ("20" if digits < "40" else "19") + digits


def period_start(text: str) -> str:
    """`FY24` gives `2024 1`, and `2021H2` gives `2021 7`. Any other text is returned as it is."""
    if match := _RANGE.fullmatch(text):
        return match[1]
    if match := _MONTH_AND_YEAR.fullmatch(text):
        return f"{match[1]} {full_year(match[2])}"
    match = next(filter(None, (form.fullmatch(text) for form in _FORMS)), None)
    if not match:
        return text
    year, found = full_year(match["year"]), match.groupdict()
    unit, part = found.get("unit", "M").upper(), int(found.get("part", 1))
    if unit != "W":
        return f"{year} {_MONTHS_IN[unit] * (part - 1) + 1}"
    try:
        return date.fromisocalendar(int(year), part, 1).isoformat()
    except ValueError:
        return text
