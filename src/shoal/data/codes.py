"""Codes such as -99 that stand for no value: those that are declared, and those that seem so."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from shoal.arrays import Array
from shoal.data.header import fold
from shoal.errors import ShoalError, suggest

_NINES = [10**digits - 1 for digits in range(2, 13)]
_LONG = [
    *(nines - less for nines in _NINES for less in (0, 1, 2)),
    *(nines // 9 * digit for nines in _NINES for digit in (7, 8)),
    *(nines + tail for nines in _NINES[:6] for tail in (0.9, 0.99)),
]
"""Codes of two digits or more: 99, 98 and 97, 77 and 88, 99.9 and 99.99, and longer ones."""
_CODES = [*_LONG, *(-code for code in _LONG), -1, -7, -8, -9]
_FEWEST_OTHERS = 5
"""With fewer ordinary values than this, no value can be called out of place."""
_NEIGHBOURS = 10
"""A code's count is compared with those of this many nearest values."""


def suspect_codes(column: Array) -> dict[float, int]:
    """Each value of a column that looks like a code for no value, and how often it occurs.

    A suspect is spelt like a code (-1, -9, -99, 999, 9998, 999.9) and does not belong with the
    other values: it is the only kind of negative, lies far beyond them, or piles up where they
    do not. NaN is ignored.
    """
    values, counts = np.unique(np.asarray(column, float), return_counts=True)
    spelt = np.isin(values, _CODES)
    other = ~spelt & ~np.isnan(values)
    if counts[other].sum() < _FEWEST_OTHERS:
        return {}
    return {
        code: times
        for code, times in zip(values[spelt].tolist(), counts[spelt].tolist(), strict=True)
        if _out_of_place(code, times, values[other], counts[other])
    }


def _out_of_place(code: float, times: int, others: Array, counts: Array) -> bool:
    """Whether a value that occurs `times` times does not belong with the rest of its column.

    `others` holds the column's other distinct values in order, and `counts` how often each occurs.
    """
    low, high = others[0], others[-1]
    if code < 0 <= low:
        # On a short scale of whole numbers, -1 may be the step below 0.
        scale = code == -1 and low == 0 and len(others) <= _NEIGHBOURS and not (others % 1).any()
        return code <= -77 or (times > 1 and not scale)
    if abs(code) < 10:
        return False
    # Far outside the others' range: by half of it if the code repeats, and else by three times it.
    gap = max(low - code, code - high)
    if gap > (high - low) * (0.5 if times > 1 else 3):
        return True
    # Otherwise it must pile up: five times, and five times as often as any value near it.
    if times < 5:
        return False
    at = int(others.searchsorted(code))
    near = np.arange(max(at - _NEIGHBOURS, 0), min(at + _NEIGHBOURS, len(others)))
    nearest = near[np.argsort(np.abs(others[near] - code), kind="stable")[:_NEIGHBOURS]]
    if times < 5 * counts[nearest].max():
        return False
    # Among the other values, 99 and 999 are as likely to be prices.
    return gap > np.ptp(others[nearest]) / 2 or code < 0 or abs(code) > 9000


def declared_codes(entries: Sequence[str], used: Mapping[int, str]) -> dict[int, tuple[str, ...]]:
    """The entries of `missing` for each used column. `Age=99` is for one column, `99` for all."""
    codes: dict[int, tuple[str, ...]] = dict.fromkeys(used, ())
    for entry in entries:
        name, _, code = entry.rpartition("=")
        places = [at for at in used if not name or fold(used[at]) == fold(name)]
        if not places:
            raise ShoalError(
                f"--missing {entry} can have no effect: the run uses no column '{name}'. "
                + suggest(name, used.values())
            )
        for at in places:
            codes[at] += (code.strip(),)
    return codes


def as_numbers(codes: Sequence[str]) -> list[float]:
    """Those codes that are numbers, so that -99 also finds -99.0."""
    plain = (re.sub(r",(?=\d\d?$)", ".", code.replace("−", "-")) for code in codes)
    return [float(code) for code in plain if re.fullmatch(r"[-+]?\d+(\.\d*)?", code)]
