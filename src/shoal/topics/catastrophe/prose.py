"""What a catastrophe study found."""

from functools import cached_property
from typing import Any

from shoal import words
from shoal.catastrophe.drift import frequency_drift
from shoal.catastrophe.findings import yearly
from shoal.catastrophe.records import Basis, Study
from shoal.content import Bullets, Context, Prose, Topic, public_value
from shoal.models.observations import TOTAL
from shoal.topics.catastrophe.helpers import (
    key_loss_by_group,
    layer_name,
    one_in,
    rounded,
    settings,
    simulated,
    simulated_year,
    simulation_error,
)
from shoal.topics.common.phrases import above_or_below, named


def _amount(c: Context, value: float) -> str:
    return c.amount(rounded(value))


class Events(Topic[Study]):
    """The list of events, and how often they come."""

    def applies(self) -> Study | None:
        return self.c.analysis.catastrophe

    @cached_property
    def _total(self) -> Any:
        return self.record.groups.loc[TOTAL]

    @public_value
    def period(self) -> str:
        """The observation period: *1950 to 2012*."""
        return f"{self.record.first} to {self.record.last}"

    @public_value
    def period_is_stated(self) -> bool:
        """Whether the settings give it."""
        return bool(settings(self.c).period)

    @public_value
    def year_count(self) -> str:
        """The length of that period: *63 years*."""
        return f"{self.record.years:,} years"

    def shorter_span(self) -> str | None:
        """The list's own range, if it does not fill the stated period."""
        start, end = map(int, self.c.analysis.account.span or ())
        short = settings(self.c).period and (self.record.first < start or self.record.last > end)
        return f"{start} to {end}" if short else None

    def part_years(self) -> str:
        """The first and last years' shares, where the dates cover only part: *58% of 2023*."""
        parts = self.record.history.query("observed < 1")
        shares = map(words.percent, parts.observed)
        return words.listing(f"{share} of {y}" for share, y in zip(shares, parts.year, strict=True))

    def quiet_years(self) -> str | None:
        """How many years have no event."""
        n = int((self.record.history.events == 0).sum())
        return words.count(n, "year") if n else None

    def count(self) -> str:
        """The events fitted: *94 hurricanes*."""
        return self.c.rows(int(self._total.events))

    @public_value
    def stated_threshold(self) -> str | None:
        """The spec's `threshold`."""
        threshold = settings(self.c).threshold
        return self.c.amount(threshold) if threshold else None

    def threshold(self) -> str:
        """The threshold used: the spec's, or else the smallest loss above zero."""
        return self.c.amount(self.record.threshold)

    def with_no_loss(self) -> str | None:
        """How many events cost nothing."""
        n, nouns = self.record.zeros, self.c.nouns
        return words.count(n, nouns.event, nouns.events) if n else None

    def observed_rate(self) -> str:
        """Events a year over the whole period."""
        return yearly(frequency_drift(self.record.history).overall)

    def recent_rate(self) -> str:
        """The same for the latest years: *1.8 from 1992 on*."""
        drift = frequency_drift(self.record.history)
        return f"{yearly(drift.recent)} from {self.record.last - drift.span + 1} on"

    def fitted_rate(self) -> str:
        """Events in the simulated year."""
        return yearly(self._total.rate)

    def fitted_rate_interval(self) -> str:
        """Its 95% interval."""
        return f"{yearly(self._total.lower)} to {yearly(self._total.upper)}"

    @public_value
    def simulated_year(self) -> str:
        """The year that is simulated: *next year*, or *in 2030*."""
        return simulated_year(self.c)

    def trend(self) -> str | None:
        """The trend in the rate, under `trend_to`: *rising 1.2% a year*."""
        if settings(self.c).trend_to is None:
            return None
        growth = self._total.growth
        return f"{'rising' if growth > 0 else 'falling'} {words.percent(abs(growth), 1)} a year"


class Losses(Topic[Study]):
    """The simulated years."""

    def applies(self) -> Study | None:
        return self.c.analysis.catastrophe

    def _at(self, basis: Basis) -> Any:
        return self.record.at(basis).loc[self.record.key_period]

    @property
    def _totals_given(self) -> bool:
        return not self.c.analysis.disclosure or self.c.analysis.disclosure.totals

    @public_value
    def expected(self) -> str | None:
        """The expected annual loss."""
        return _amount(self.c, self.record.expected[0]) if self._totals_given else None

    @public_value
    def expected_interval(self) -> str | None:
        """Its 95% interval."""
        return " to ".join(map(simulated, self.record.expected[1:])) if self._totals_given else None

    @public_value
    def years_simulated(self) -> str:
        """How many years were simulated: *100,000*."""
        return f"{settings(self.c).simulations:,}"

    @public_value
    def key_period(self) -> str:
        """The return period that the text quotes: *1-in-200*."""
        return one_in(self.record.key_period)

    @public_value
    def key_level(self) -> str:
        """The same as a value at risk: *99.5%*."""
        return f"{words.exact(round(100 - 100 / self.record.key_period, 2))}%"

    @public_value
    def key_loss(self) -> str:
        """The annual loss at that return period, under the leading tail."""
        return _amount(self.c, self.record.key_losses[self.record.leading])

    @public_value
    def tail(self) -> str:
        """The leading tail: *Pareto*."""
        return self.record.title()

    @public_value
    def key_loss_under_other_tails(self) -> str:
        """The same loss under each other plausible tail: *90,000 under a lognormal*."""
        study, losses = self.record, self.record.key_losses
        others = (name for name in study.credible if name != study.leading and losses.any())
        said = (f"{simulated(losses[name])} under a {study.title(name)}" for name in others)
        return words.listing(said, joiner="or")

    def key_loss_error(self) -> str:
        """Its Monte Carlo error."""
        return simulation_error(self._at("aggregate").error)

    def key_event(self) -> str:
        """The single event at that return period: *exceeds 80,000*."""
        capped = self.record.at_ceiling(settings(self.c).max_loss)
        verb = "reaches the stated maximum of" if capped else "exceeds"
        return f"{verb} {_amount(self.c, self._at('occurrence').loss)}"

    def worst_year(self) -> str:
        """The greatest annual loss observed."""
        return self.c.amount(self.record.history.loss.max())

    def worst_event(self) -> str:
        """The greatest single loss observed."""
        return self.c.amount(self.record.groups.largest[TOTAL])

    @public_value
    def event_limit(self) -> str | None:
        """The spec's `max_loss`."""
        limit = settings(self.c).max_loss
        return self.c.amount(limit) if limit else None

    @public_value
    def limited_to(self) -> str:
        """What each event is limited to in the expected loss."""
        c, (low, high) = self.c, self.record.ceilings
        if low == high:
            return c.amount(high, exact=True)
        return f"about ten times the largest{f' of its {c.nouns.group}' * bool(c.spec.group)}"

    def simulated_mean(self) -> str:
        """The simulated years' average under that limit, and its Monte Carlo error."""
        groups = self.record.groups
        error = simulation_error(groups.limited_error[TOTAL])
        return f"{_amount(self.c, groups.limited_mean[TOTAL])} (Monte Carlo error {error})"

    def simulated_against_expected(self) -> str:
        """That average against the expected loss: *0.4% above*."""
        return above_or_below(self.record.groups.limited_mean[TOTAL] / self.record.expected[0] - 1)

    def shape_across_thresholds(self) -> str | None:
        """The shape at the lowest threshold and a high one: *0.61 above 1, and 0.50 above 10*."""
        table = self.record.stability
        if len(table) < 2:
            return None
        rows = table.iloc[[0, max(len(table) * 2 // 3, 1)]]
        return ", and ".join(
            f"{words.number(row['shape'], places=2)} (SE {row['error']:.2f}) above "
            f"{self.c.amount(row['threshold'], exact=True)}"
            for _, row in rows.iterrows()
        )

    def key_tvar(self) -> str | None:
        """The TVaR at the key return period, given a limit."""
        return self.event_limit() and _amount(self.c, self._at("aggregate").tvar)

    def costliest_group(self) -> str | None:
        """The group with the largest loss at the key return period: *that of Florida, 90,000*."""
        if self.c.spec.ungrouped:
            return None
        c, losses = self.c, key_loss_by_group(self.record)
        top, own = max(losses), zip(c.analysis.observations.labels, losses, strict=True)
        worst = (named(c, label) for label, loss in own if rounded(loss) == rounded(top))
        return f"that of {words.listing(worst, 3)}, {_amount(c, top)}"

    def sum_of_groups(self) -> str:
        """The sum of the groups' own losses at the key return period."""
        return _amount(self.c, sum(key_loss_by_group(self.record)))


class Layers(Topic[Study]):
    """The spec's `layers`."""

    def applies(self) -> Study | None:
        study = self.c.analysis.catastrophe
        return study if study and settings(self.c).layers else None

    def _rows(self, at: int) -> Any:
        layers = self.record.layers
        return layers[(layers.group == TOTAL) & (layers.layer == at)].set_index("family")

    @public_value
    def first(self) -> str:
        """The first layer: *500 xs 1,000*."""
        return layer_name(settings(self.c).layers[0])

    @public_value
    def first_expected_loss(self) -> str:
        """Its expected loss a year."""
        return _amount(self.c, self._rows(0).expected[self.record.leading])

    def findings(self) -> Prose:
        """Each of the first three layers' cost, against its history."""
        c, study, said = self.c, self.record, []
        for at, layer in enumerate(settings(c).layers[:3]):
            rows = self._rows(at)
            lead, costs = rows.loc[study.leading], rows.expected[study.credible]
            if hits := study.years_paid[at]:
                past = (
                    f"It would have paid in {hits:,} of the {study.years:,} years, "
                    f"{_amount(c, lead.observed)} a year on average."
                )
            elif layer.plain:
                past = f"No {c.nouns.event} in the list reaches it"
                past += ", so that rests on the tail alone."
            else:
                past = "It would have paid in none of the years observed."
            spread = (
                f" ({simulated(costs.min())} to {simulated(costs.max())} across plausible tails)"
            )
            said.append(
                f"The layer {layer_name(layer)} has an expected loss of "
                f"{_amount(c, lead.expected)} a year{spread * bool(costs.max() > costs.min())}, "
                f"and attaches in {words.percent(lead.attaches)} of years. {past}"
            )
        return Bullets(said) if len(said) > 1 else said
