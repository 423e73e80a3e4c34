"""Which rows are used, and why each other is not. A row keeps the first reason given."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from shoal.arrays import Array
from shoal.data.non_data import describe, name_rows
from shoal.data.table import Column
from shoal.errors import ShoalError

LISTED_PER_REASON = 200
"""The most excluded rows that the report lists for each reason."""
_SKIPPED, _OTHER_LEVEL = -1, -2
"""Values of `Ledger.fate`. A used row has 0, and an excluded one the number of its reason."""


class Ledger:
    """Records rows as skipped (not data), excluded (with a reason) or used.

    `rows` holds their numbers in the file, and `kept` marks those that pass the filter. If
    `lenient` (`--exclude invalid`), a row that is refused is left out and causes no error.
    """

    def __init__(self, source: str, rows: Array, lenient: bool, kept: Array | None) -> None:
        self.private = np.zeros(len(rows), dtype=bool) if kept is None else ~kept
        """The rows that the filter removes. They are counted, and never listed or named."""
        self.source, self.rows, self.lenient = source, rows, lenient
        self.fate = np.zeros(len(rows), dtype=np.int16)
        self.reasons: dict[str, int] = {}
        self.skipped: list[str] = []
        self.losses = np.zeros(len(rows), dtype=bool)
        """The excluded rows whose absence could bias an estimate."""
        self._faults: list[str] = []
        self._most_refused = 0
        self._droppable = True

    @property
    def used(self) -> Array:
        """The rows that have not been left out."""
        return self.fate == 0

    @property
    def non_data(self) -> Array:
        """The rows that are not data."""
        return self.fate == _SKIPPED

    def mark_other_levels(self, rows: Array) -> None:
        """Set aside the rows of other levels of `by`, which are not even counted."""
        self.fate[rows] = _OTHER_LEVEL

    @property
    def other_levels(self) -> Array:
        """The rows of other levels of `by`."""
        return self.fate == _OTHER_LEVEL

    def skip(self, rows: Array, kind: str) -> None:
        """Set aside rows that are not data."""
        if (rows := rows & ~self.other_levels).any():
            self.fate[rows] = _SKIPPED
            self.skipped.append(describe(kind, self.rows[rows]))

    def skip_titles(self, count: int) -> None:
        """Record that there are `count` lines above the header."""
        if count:
            self.skipped.append(describe("title", np.arange(count) + 1))

    def exclude(self, rows: Array, reason: str, loss: bool = True) -> Array:
        """Leave rows out, and return those that were still in. `loss` is False where the user chose
        to, or the rows hold no information; such rows do not count toward `Account.lost`."""
        rows = rows & self.used if rows.any() else rows
        if rows.any():
            self.reasons[reason] = self.reasons.get(reason, 0) + int(rows.sum())
            self.fate[rows] = list(self.reasons).index(reason) + 1
            self.losses |= rows & loss & ~self.private
        return rows

    def refuse(
        self, rows: Array, reason: str, *columns: Column, fix: str | None = None, cost: str = ""
    ) -> None:
        """Rows that cannot be right: an error, unless the user asked to exclude them.

        `fix` is advised in place of excluding them. `cost` says what excluding them would do.
        """
        at = np.flatnonzero(self.exclude(rows, reason))
        if at.size and not self.lenient:
            cells = " and ".join(f"{c.name} '{c.show(at[:1])[0][:40]}'" for c in columns)
            where = "" if at.size == 1 else f"row {self.rows[at[0]]} has "
            example = f" ({where}{cells})" if cells else ""
            advice = f". {fix or cost}." if fix or cost else ""
            self._faults.append(f"{name_rows(self.rows[at])}: {reason}{example}{advice}")
            self._droppable &= fix is None
            self._most_refused = max(self._most_refused, at.size)

    def raise_faults(self) -> None:
        """Raise every refusal at once, or say why no row is left."""
        if self._faults:
            listed = "".join(f"\n  {fault}" for fault in self._faults)
            raise ShoalError(f"Some rows of {self.source} cannot be used:{listed}{self._advice()}")
        if not self.reasons and not self.used.any():
            raise ShoalError(f"{self.source} has a header but no rows of data.")
        if not self.used.any():
            causes = "; ".join(f"{reason}: {n:,}" for reason, n in self.reasons.items())
            raise ShoalError(
                f"Every row of {self.source} is excluded ({causes}). "
                "Check the columns and the settings that choose rows."
            )

    def _advice(self) -> str:
        """Excluding is advised only where no fault has a better fix, and most rows would stay."""
        if not self._droppable:
            return ""
        if not self.used.any() or self._most_refused > np.count_nonzero(self.used):
            return (
                "\nThat is most of the rows, so check that each option names the right column. "
                "An amount or a rate is a --value, not a --count."
            )
        return "\nCorrect them, or leave them out with --exclude invalid; the report lists them."

    def listing(self, columns: Sequence[Column]) -> pd.DataFrame:
        """The first rows excluded for each reason, with some columns as written."""
        firsts = [
            np.flatnonzero((self.fate == code + 1) & ~self.private)[:LISTED_PER_REASON]
            for code in range(len(self.reasons))
        ]
        at = np.sort(np.concatenate([np.array([], dtype=int), *firsts]))
        reasons = list(self.reasons)
        listed = {"row": self.rows[at], "reason": [reasons[code - 1] for code in self.fate[at]]}
        for column in columns:
            name = f"{column.name} (column)" if column.name in ("row", "reason") else column.name
            listed[name] = column.show(at)
        return pd.DataFrame(listed)
