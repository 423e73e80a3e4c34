"""What a catastrophe study found."""

from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from shoal import words
from shoal.checks.finding import Finding
from shoal.models.fit import Fit
from shoal.models.observations import TOTAL

type Basis = Literal["occurrence", "aggregate"]


@dataclass(frozen=True, eq=False)
class Study:
    """A study's results. In each frame, `group` is a position among the groups, or `TOTAL`."""

    frequency: Fit
    """The recommended model of the counts, at the target year of any trend."""
    expected: tuple[float, float, float]
    """The expected annual loss of all groups under the leading tail, and its interval."""
    first: int
    last: int
    duration: float
    """The years observed, with a part year as its fraction."""
    threshold: float
    ceilings: tuple[float, float]
    """The least and the most that a group's events are limited to in the expected loss."""
    zeros: int
    """Events whose loss is zero."""
    history: pd.DataFrame
    """Per year: year, the share of it `observed`, events, loss and largest; and the model's count,
    as `fitted`, `variance`, `lower` and `upper`."""
    groups: pd.DataFrame
    """Per group and in total: events, largest; the simulated year's rate, lower and upper; the
    yearly `growth` of the rate under a trend; and the simulated `mean` loss and its `error`, given
    `max_loss`; and `limited_mean` and `limited_error`, with each event held to `limited_to`."""
    families: pd.DataFrame
    """By name: gap, error, plausible, unreliable, shape, p_largest, p_total, title, expected, mean,
    mean_error."""
    leading: str
    key_period: int
    """The return period that the summary quotes: 200 years, or the nearest asked for."""
    levels: pd.DataFrame
    """family, group, basis, years, loss, error, tvar, tvar_error. Only the leading family has
    rows for single groups."""
    curves: pd.DataFrame
    """family, group, basis, years, loss, on a fine grid of return periods."""
    layers: pd.DataFrame
    """family, group, layer, expected, error, attaches, exhausts, observed, rate_on_line."""
    years_paid: tuple[int, ...] = ()
    """For each layer, in how many of the years observed it would have paid."""
    mean_excess: pd.DataFrame = field(default_factory=pd.DataFrame)
    """See `thresholds.mean_excess`."""
    stability: pd.DataFrame = field(default_factory=pd.DataFrame)
    """See `thresholds.stability`."""
    year_table: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The years simulated under the leading tail, if the settings ask for them."""
    findings: tuple[Finding, ...] = ()

    @property
    def years(self) -> int:
        """The number of calendar years that the period touches."""
        return self.last - self.first + 1

    def title(self, family: str | None = None) -> str:
        """A family's name for use in a sentence; by default the leading family's."""
        return words.without_model(self.families["title"][family or self.leading])

    def at(self, basis: Basis, family: str | None = None, group: int = TOTAL) -> pd.DataFrame:
        """Return levels by `years`: by default, of all groups under the leading family."""
        levels = self.levels
        chosen = (levels["family"] == (family or self.leading)) & (levels["group"] == group)
        return levels[chosen & (levels["basis"] == basis)].set_index("years")

    @property
    def key_losses(self) -> pd.Series:
        """The aggregate loss at the key return period, under each family."""
        families = self.families.index
        losses = [self.at("aggregate", name)["loss"][self.key_period] for name in families]
        return pd.Series(losses, index=families)

    @property
    def times_worst_year(self) -> pd.Series:
        """Each of `key_losses` as a multiple of the worst year observed."""
        return self.key_losses / self.history["loss"].max()

    def at_ceiling(self, ceiling: float | None) -> bool:
        """Whether the largest event at the key return period is the user's maximum itself."""
        return bool(ceiling and self.at("occurrence")["loss"][self.key_period] >= ceiling)

    @property
    def credible(self) -> list[str]:
        """The families that the data leave plausible, and the leading one."""
        plausible = self.families["plausible"]
        return [name for name in plausible.index if plausible[name] or name == self.leading]
