"""The argument of every figure, table and topic: the analysis, with helpers for wording it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from shoal import words
from shoal.content.nouns import Nouns, nouns_for
from shoal.content.style import Style
from shoal.spec import Kind, Spec

if TYPE_CHECKING:
    from shoal.analysis.records import Analysis, Part
    from shoal.checks.finding import Finding

PARTS: tuple[Kind, ...] = ("frequency", "severity")


@dataclass(frozen=True)
class Context:
    """An analysis, or one of its parts.

    A pure premium can be modelled in two parts, frequency and severity. Others have one part.
    """

    analysis: "Analysis"
    style: Style = field(default_factory=Style)
    index: int | None = None
    """The position in `PARTS` of the current part; None for the whole analysis."""
    rates: bool = False
    """Whether the item scales its rates by the setting `per`."""

    @property
    def spec(self) -> Spec:
        """The settings."""
        return self.analysis.spec

    @property
    def part(self) -> "Part":
        """The current part; the first, for an item that is not `per_part`."""
        return self.analysis.parts[self.index or 0]

    @property
    def replaced(self) -> bool:
        """Whether the requested model was set aside, so that another gives the figures."""
        return self.analysis.requested != self.analysis.recommended

    @property
    def doubts(self) -> "list[Finding]":
        """The findings that did not pass, worst first."""
        return [finding for finding in self.analysis.findings if finding.status != "pass"]

    @property
    def kind(self) -> Kind:
        """What the current part, or else the whole analysis, estimates."""
        if self.index is not None:
            return PARTS[self.index]
        if self.spec.audit:
            return self.analysis.observations.kind
        return "pure-premium" if self.spec.catastrophe else self.spec.kind

    @property
    def per(self) -> float:
        """How many units of exposure, or trials, a printed rate is for."""
        return self.spec.per if self.rates and self.spec.per and self.kind != "severity" else 1

    @cached_property
    def nouns(self) -> Nouns:
        """What to call groups, rows, values and events."""
        nouns = nouns_for(self.spec)
        by_year = self.spec.catastrophe and self.kind == "frequency"
        return replace(nouns, row="year", rows="years") if by_year else nouns

    @property
    def quantity(self) -> str:
        """What is estimated, to follow `the`: `mean weight`, `claim frequency`."""
        nouns = self.nouns
        averaged = nouns.value.startswith(("mean", "average", "avg"))
        if self.spec.bounded:
            return f"limited mean {nouns.value}"
        return {
            "mean": nouns.value if averaged else f"mean {nouns.value}",
            "known-se": f"underlying {nouns.value}",
            "frequency": f"{nouns.event} frequency",
            "proportion": f"{nouns.event} rate",
            "severity": f"{nouns.event} severity",
            "pure-premium": "expected annual loss" if self.spec.catastrophe else "pure premium",
        }[self.kind]

    @property
    def units(self) -> str:
        """The quantity's units, such as `g` or `claims per year`; empty if it has none."""
        nouns, given = self.nouns, self.spec.units or ""
        return {
            "frequency": f"{nouns.events} per {self.base}",
            "proportion": f"per {self.base}" if self.per != 1 else "",
            "severity": f"{given} per {nouns.event}".strip(),
            "pure-premium": f"{given} per {self.base}".strip(),
        }.get(self.kind, given)

    @property
    def base(self) -> str:
        """What a rate is per: `policy year`, `1,000 policy years`, `100 trials`."""
        unit = self.nouns.exposure
        if self.per == 1:
            return unit
        if self.spec.trials and not self.spec.nouns.exposure:
            return f"{words.exact(self.per)} trials"
        if unit in ("unit of people", "unit of population"):
            return f"{words.exact(self.per)} {unit.removeprefix('unit of ')}"
        first, of, rest = unit.partition(" of ")
        many = self.nouns.rows if unit == self.nouns.row else words.plural(first) + of + rest
        return f"{words.exact(self.per)} {many}"

    @property
    def volume(self) -> str | None:
        """The column that measures a group's volume; None where volume is the number of rows."""
        spec = self.spec
        if self.kind == "known-se":
            return "Precision"
        if self.kind == "severity":
            return spec.count or words.capital(self.nouns.events)
        if spec.catastrophe:
            levelled = spec.catastrophe.trend_to is not None and self.index is None
            return "Equivalent years" if levelled else "Years"
        return spec.weight or spec.exposure or spec.trials

    @property
    def volume_heading(self) -> str:
        """A heading for volume: that column's name, or else `Rows` in the user's noun."""
        return self.volume or words.capital(self.nouns.rows)

    def axis(self, name: str | None = None) -> str:
        """An axis title in the quantity's units: `Mean weight (g)`."""
        title = words.capital(name or self.quantity)
        return f"{title} ({self.units})" if self.units else title

    def amount(self, value: float, error: float | None = None, *, exact: bool = False) -> str:
        """A figure in a sentence, with the user's units where they apply: `11.5 g`, `£1,204`.

        Under `per`, give it a rate per unit: it prints `4.2 per 1,000`.
        """
        if self.per != 1:
            scaled = replace(self, rates=False).amount(
                value * self.per, error and error * self.per, exact=exact
            )
            return f"{scaled} per {words.exact(self.per)}"
        text = words.exact(float(f"{value:.7g}")) if exact else words.number(value, error)
        units = "" if self.kind in ("frequency", "proportion") else self.spec.units or ""
        if units in ("$", "£", "€", "¥"):
            return f"−{units}{text[1:]}" if text[0] == "−" else units + text
        return text + units if units == "%" else f"{text} {units}".strip()

    @property
    def group_count(self) -> int:
        """The number of groups, including those that the tables merge into a remainder row."""
        observations = self.analysis.observations
        if observations.combinations:
            return observations.detailed.n_groups
        return len(self.analysis.estimates.groups)

    def groups(self, n: int) -> str:
        """`one species`, `12 species`."""
        return words.count(n, self.nouns.group, self.nouns.groups)

    def rows(self, n: int) -> str:
        """`one fish`, `158 fish`."""
        return words.count(n, self.nouns.row, self.nouns.rows)

    @cached_property
    def colours(self) -> dict[str, str]:
        """Each group's colour. If the palette has too few, all groups get the primary colour."""
        labels, series = list(self.analysis.estimates.groups["group"]), self.style.series
        if len(labels) > len(series):
            return dict.fromkeys(labels, self.style.primary)
        return dict(zip(labels, series, strict=False))
