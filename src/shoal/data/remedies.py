"""The fix for rows that are refused, where leaving them out would give wrong figures."""

import re
from collections.abc import Iterable

import numpy as np

from shoal import shell
from shoal.arrays import Array
from shoal.data.numbers import NumberReader
from shoal.data.table import Column
from shoal.errors import ShoalError

_EXAMINED = 1000
"""The most unreadable cells that are looked at."""
_FEW_CODES = 3
"""With more distinct texts than this, they are unlikely to be codes for no value."""


def missing_option(code: str) -> str:
    """The option that declares a code, as a shell and the argument parser will take it."""
    like_an_option = code.startswith("-") and not re.fullmatch(r"-\d+(\.\d+)?", code)
    return f"--missing{'=' if like_an_option else ' '}{shell.quote(code)}"


def for_text(rows: Array, column: Column, reader: NumberReader, whole: bool) -> str | None:
    """The fix for cells that are not numbers. Those with digits, such as `>1000`, are often the
    extreme values, so leaving them out is not advised."""
    texts = list(dict.fromkeys(column.show(np.flatnonzero(rows)[:_EXAMINED])))
    if not texts:
        return None
    if any(text.startswith("###") for text in texts):
        return "A column too narrow for its largest numbers shows them so. Widen it, and save again"
    if not any(character.isdigit() for text in texts for character in text):
        if len(texts) > _FEW_CODES or any("=" in text or len(text) > 40 for text in texts):
            return None
        options = " ".join(map(missing_option, texts))
        return f"If such a cell has no value, give {options}"
    other = {".": ",", ",": "."}.get(reader.decimal or "")
    if other and _readable([column], NumberReader(reader.table, other)):
        values = NumberReader(reader.table, other).read(column).values
        if not (whole and np.nansum(values % 1)):
            return f"Give --decimal {other} instead"
    return "Write such cells as plain numbers, with no unit and one decimal mark throughout"


def for_fractions(
    counts: Array, column: Column, others: Iterable[Column], reader: NumberReader
) -> str | None:
    """For counts that are not whole, if they look like 1.976 for 1,976."""
    thousands = 1000 * counts[np.abs(counts - counts.round()) > 1e-9]
    if not (
        thousands.size
        and 1000 < thousands.min() <= counts.max() * 1000 < 1_000_000
        and np.allclose(thousands, thousands.round(), rtol=0, atol=1e-6)
        and (thousands.round() % 10).any()
    ):
        return None
    continental = NumberReader(reader.table, ",")
    if _readable([column, *others], continental):
        values = continental.read(column).values
        if not np.nansum(values % 1):
            return "If the dots mark thousands, give --decimal , to read them so"
    lost = thousands[thousands.round() % 10 == 0]
    example = (
        f", with their zeros lost ({lost[0] / 1000:g} for {lost[0]:,.0f})" if lost.size else ""
    )
    return (
        f"The dots may mark thousands{example}. If so, export the column again from its source, "
        "with no thousands separator"
    )


def _readable(columns: Iterable[Column], reader: NumberReader) -> bool:
    try:
        return not any(
            column.among_kept(reader.read(column).unreadable).any() for column in columns
        )
    except ShoalError:
        return False
