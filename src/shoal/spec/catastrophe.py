"""Settings of a catastrophe study."""

import re
from calendar import isleap
from datetime import date
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PositiveFloat, model_validator

from shoal.spec.base import Settings, listed
from shoal.spec.cover import Layer

_DATE = r"\d{4}-\d\d-\d\d"


def _ends(given: Any) -> Any:
    """Read `1990-2021` or `2018-07-01..2023-06-30` as a pair."""
    if not isinstance(given, str | int):
        return given
    for end in (_DATE, r"\d+"):
        if match := re.fullmatch(rf"\s*({end})\s*(?:\.\.|[-–:/]|to)\s*({end})\s*", str(given)):
            return tuple(map(_day if end == _DATE else int, match.groups()))
    raise ValueError(
        f"'{given}' is not a period. Write one such as 1990-2021, or 2018-07-01..2023-06-30."
    )


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise ValueError(f"{text} is not in the calendar. Write year-month-day.") from None


def _decimal_year(day: date, after: bool = False) -> float:
    """The start of a day, or its end, on the scale on which the data's dates are read."""
    return day.year + (day.timetuple().tm_yday - 1 + after) / (365 + isleap(day.year))


class Catastrophe(Settings):
    """Treat each row as an event, and simulate next year's loss."""

    period: Annotated[tuple[int, int] | tuple[date, date] | None, BeforeValidator(_ends)] = Field(
        None, union_mode="left_to_right"
    )
    threshold: PositiveFloat | None = None
    max_loss: PositiveFloat | None = None
    layers: Annotated[tuple[Layer, ...], BeforeValidator(listed)] = ()
    trend_to: int | None = None
    severity: Literal["lognormal", "pareto", "weibull"] | None = None
    return_periods: Annotated[
        tuple[Annotated[int, Field(ge=2, le=10_000)], ...],
        BeforeValidator(listed),
        Field(min_length=1),
    ] = (2, 5, 10, 25, 50, 100, 200, 500)
    simulations: int = Field(100_000, ge=10_000, le=2_000_000)
    year_table: bool = False

    def span(self, dated: bool = True) -> tuple[float, float]:
        """The period in decimal years, from its start up to but not including its end.

        If events are not `dated`, only their years are known, so it is widened to whole years.
        """
        assert self.period
        first, last = self.period
        if not (isinstance(first, date) and isinstance(last, date)):
            return first, last + 1  # type: ignore[return-value, operator]
        if dated:
            return _decimal_year(first), _decimal_year(last, after=True)
        return first.year, last.year + 1

    @model_validator(mode="before")
    @classmethod
    def _switched_on(cls, given: Any) -> Any:
        return {} if given is True else given

    @model_validator(mode="after")
    def _in_order(self) -> "Catastrophe":
        if self.period and self.span()[0] >= self.span()[1]:
            raise ValueError("the period ends before it starts. Give years in full, earlier first.")
        if self.threshold and self.max_loss and self.max_loss <= self.threshold:
            raise ValueError("max_loss must be above the threshold.")
        # The longest return period must be exceeded in at least 20 of the simulated years.
        if self.simulations < 20 * max(self.return_periods):
            raise ValueError(
                f"a return period of {max(self.return_periods):,} years needs simulations of at "
                f"least {20 * max(self.return_periods):,}."
            )
        return self
