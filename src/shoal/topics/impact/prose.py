"""Who would pay more under the model than under the current tariff, and who less."""

import math

import pandas as pd

from shoal import words
from shoal.analysis.impact import Impact as ImpactRecord
from shoal.content import Context, Topic

SMALLEST = 0.01
"""A class is named only if it has this share of the current tariff's total."""
_NOTICEABLE = 0.01
"""A smaller change is not counted as a rise or a fall."""
_NAMED = 5
"""The most classes listed in each direction."""


def signed(change: float) -> str:
    """`+4%`; to one place where it is small."""
    return words.percent(change, signed=True)


def band_names(bands: pd.DataFrame) -> list[str]:
    """`Below −30%`, `−30% to −20%` and so on."""

    def name(low: float, high: float) -> str:
        start, end = (words.percent(edge, 0, signed=True) for edge in (low, high))
        if math.isinf(low):
            return f"Below {end}"
        return f"Above {start}" if math.isinf(high) else f"{start} to {end}"

    return list(map(name, bands["from"], bands["to"]))


def movers(found: ImpactRecord) -> pd.DataFrame:
    """The sizeable classes that rise most and those that fall most, from the greatest rise down."""
    classes = found.by_variable
    classes = classes[classes["current"] >= SMALLEST * found.bands["current"].sum()]
    ordered = classes.sort_values("change", ascending=False, kind="stable")
    rising = ordered[ordered["change"] >= _NOTICEABLE].head(_NAMED)
    return pd.concat([rising, ordered[ordered["change"] <= -_NOTICEABLE].tail(_NAMED)])


def varied(c: Context) -> ImpactRecord | None:
    """The changes, if they differ enough between rows to be worth a chart."""
    found = c.analysis.impact
    return found if found and (found.bands["n"] > 0).sum() > 1 else None


class Impact(Topic[ImpactRecord]):
    """The change from the tariff in `expected`, row by row, at an unchanged total."""

    def applies(self) -> ImpactRecord | None:
        return self.c.analysis.impact

    def overall(self) -> str:
        """The change in the total, which comes on top: *+4.1%*."""
        return words.percent(self.record.overall, 1, signed=True)

    def is_slight(self) -> bool:
        """Whether no row moves by more than 5%."""
        return not varied(self.c)

    def middle_half(self) -> str:
        """The quartiles of the change: *−8.2% and +6.1%*."""
        return " and ".join(signed(self.record.quantiles[point]) for point in ("25", "75"))

    def nine_in_ten(self) -> str:
        """The same for the middle 90%."""
        return " and ".join(signed(self.record.quantiles[point]) for point in ("5", "95"))

    def large_moves(self) -> str | None:
        """The share of rows that change by over a tenth, in each direction: *14% of the policies
        rise by more than a tenth, and 22% fall by as much*."""
        bands, rows = self.record.bands, self.c.nouns.rows
        up, down = (
            words.percent(n / bands["n"].sum()) if (n := bands["n"][beyond].sum()) else "none"
            for beyond in (bands["from"] >= 0.1, bands["to"] <= -0.1)
        )
        if up == down == "none":
            return None
        return f"{up} of the {rows} rise by more than a tenth, and {down} fall by as much"

    def rising(self) -> str:
        """The share of rows that rise once the overall change is included."""
        return words.percent(self.record.rising)

    def _named(self, direction: int) -> str:
        classes = movers(self.record)[::direction]
        classes = classes[classes["change"] * direction > 0].head(3)
        return words.listing(
            f"{words.named(variable, level, always=True)} ({signed(change)})"
            for variable, level, change in classes[["variable", "level", "change"]].to_numpy()
        )

    def greatest_rises(self) -> str:
        """The classes that rise most: *Age 18 to 24 (+31%)*."""
        return self._named(1)

    def greatest_falls(self) -> str:
        """Those that fall most."""
        return self._named(-1)
