"""What to tell a user who has not yet named the columns."""

import numpy as np

from shoal import shell
from shoal.data.header import fold
from shoal.data.numbers import NumberReader
from shoal.data.table import Column, SourceTable
from shoal.data.times import read_dates
from shoal.errors import ShoalError
from shoal.spec import Spec

# Parts of column names that suggest each role, the most telling first.
_AMOUNTS = r"paid|loss|cost|amount|pay|price|value|damage|sever|weight|incurred|average|premi"
_COUNTS = r"claims|count|events|hits|deaths"
_EXPOSURES = r"expos|holders|insured|duration|population"
_GROUPS = r"type|peril|region|state|zon|class|species|territor|district|group|categor|site"
_ERRORS = {"se": ("se", "sei", "stderr", "standarderror"), "variance": ("vi", "variance")}
_SHOWN = 60
"""The most columns that the message lists."""


def advise(spec: Spec, table: SourceTable) -> ShoalError:
    """The error that lists the columns with their kinds, and suggests a whole command."""
    reader = NumberReader(table, spec.decimal or ".")
    named = [column for column in table.head if column.name]
    kinds = {column.name: _kind(column, reader) for column in named}
    repeats = {c.name for c in named if 2 * len(c.distinct[1]) <= len(c.cells)}

    def pick(pattern: str, *wanted: str) -> str | None:
        """The first free column of a wanted kind whose name holds a word of the pattern.

        The words are tried in order, and an empty pattern matches any name.
        """
        taken = {fold(name) for name in (*spec.group, *roles.values(), *others.values())}
        names = [n for n, kind in kinds.items() if kind in wanted and fold(n) not in taken]
        return next((n for word in pattern.split("|") for n in names if word in n.lower()), None)

    numeric = ("numbers", "whole numbers")
    roles = spec.roles
    given = {"limit": spec.limit, "deductible": spec.deductible, "by": spec.by}
    others = {key: str(x) if isinstance(x, str) else f"{x:.15g}" for key, x in given.items() if x}
    if not (spec.value or spec.count):
        if (count := pick(_COUNTS, "whole numbers")) and not pick(_AMOUNTS, *numeric):
            exposure = pick(_EXPOSURES, *numeric)
            roles = {"count": count} | ({"exposure": exposure} if exposure else {}) | roles
        elif spec.trials:
            roles = {"count": count or pick("", "whole numbers") or "COLUMN"} | roles
        else:
            value = pick(_AMOUNTS, *numeric) or pick("", "numbers") or pick("", *numeric)
            roles = {"value": value or "COLUMN"} | roles
            errors = [(role, n) for n in kinds for role in _ERRORS if fold(n) in _ERRORS[role]]
            if len(roles) == 1:
                roles |= dict(errors[:1])
    repeated = [n for n, kind in kinds.items() if kind == "labels" and n in repeats - {spec.by}]
    guess = pick(_GROUPS, "labels", "whole numbers") or next(iter(repeated), None)
    guess = guess or pick("", "labels") or pick("", "whole numbers")
    words = ["shoal", "report", str(spec.data or "DATA")]
    reading = {"sheet": table.sheet, "encoding": spec.encoding, "decimal": spec.decimal}
    words += [word for key, text in reading.items() if text for word in (f"--{key}", text)]
    for group in spec.group if spec.group or spec.bounded else (guess or "COLUMN",):
        words += ["--group", group]
    if spec.claims:
        roles = {role: name for role, name in roles.items() if role != "count"}
        words += ["--claims", str(spec.claims), *(w for key in spec.key for w in ("--key", key))]
    for role, name in (roles | others).items():
        words += [f"--{role}", name]

    needs = [] if spec.group or spec.bounded else ["the groups (--group)"]
    needs += [] if spec.value or spec.count else ["what to estimate (--value or --count)"]
    width = min(max(map(len, kinds), default=0), 40)
    lines = [f"  {name:<{width}}  {kind}" for name, kind in list(kinds.items())[:_SHOWN]]
    lines += [f"  and {len(kinds) - _SHOWN:,} more"] if len(kinds) > _SHOWN else []
    return ShoalError(
        f"Say which column holds {' and which holds '.join(needs)}. "
        f"The columns of {table.source} are:\n"
        + "\n".join(lines)
        + f"\nFor example:\n  {' '.join(map(shell.quote, words))} --out report"
    )


def _kind(column: Column, reader: NumberReader) -> str:
    """What a column holds: dates, numbers, whole numbers, labels or nothing."""
    try:
        if read_dates(column) is not None:
            return "dates"
        numbers = reader.read(column)
        with_comma = NumberReader(reader.table, ",")
        if not numbers.mostly_read:
            numbers = with_comma.read(column)
        elif numbers.unreadable.any() and not with_comma.read(column).unreadable.any():
            return "numbers"
    except ShoalError:
        return "labels"
    if numbers.missing.all():
        return "empty"
    if not numbers.mostly_read:
        return "labels"
    return "numbers" if np.nansum(numbers.values % 1) else "whole numbers"
