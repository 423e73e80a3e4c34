"""Event rates, return periods, layers and the tails compared."""

import pandas as pd

from shoal import words
from shoal.catastrophe.records import Study
from shoal.content import Context, Table
from shoal.content.items import Format
from shoal.models.observations import TOTAL
from shoal.topics.catastrophe.helpers import (
    layer_name,
    one_in,
    settings,
    simulated,
    simulated_year,
    simulation_error,
    study_item,
)
from shoal.topics.common.columns import fixed, following_intervals, percentage
from shoal.topics.common.phrases import in_units
from shoal.topics.coverage.tables import tail_standing

_ERRORS = "MC is the Monte Carlo standard error, which says nothing of the model’s own error."


def odds(years: int) -> str:
    """`1 in 200`, kept on one line of a heading."""
    return f"1\u00a0in\u00a0{years:,}"


def _by_group(c: Context, columns: dict[str, object]) -> pd.DataFrame:
    """A row for each group, and a last one for all of them."""
    labels = [*c.analysis.observations.labels, f"All {c.nouns.groups}"]
    return pd.DataFrame({words.capital(c.nouns.group): labels} | columns)


def _few_periods(study: Study) -> pd.Index:
    """The return periods of a narrow table: 10, 50 and the key one, of those asked for."""
    periods, key = study.at("aggregate").index, study.key_period
    return periods[periods.isin([10, 50, key]) & (periods <= key)]


@study_item("tbl-event-rates")
def event_rates(c: Context, study: Study) -> Table | None:
    """Observed and fitted events a year."""
    if c.spec.ungrouped:
        return None
    groups, year = study.groups, settings(c).trend_to
    rates = {"Observed a year": groups.events / study.duration}
    rates |= {"Fitted a year" if year is None else f"Fitted for {year}": groups.rate}
    rates |= {"Lower 95%": groups.lower, "Upper 95%": groups.upper}
    growth = {} if year is None else {"Yearly growth": groups.growth}
    frame = _by_group(
        c, {"Number": groups.events, **rates, **growth, "Largest loss": groups.largest}
    )
    formats: dict[str, Format] = dict.fromkeys(
        rates, following_intervals(groups.lower, groups.upper)
    )
    formats["Yearly growth"] = percentage(1, signed=True)
    caption = f"{words.capital(c.nouns.events)} a year, {study.first} to {study.last}."
    return Table(frame, caption, formats, footer=1)


@study_item("tbl-return-periods")
def return_periods(c: Context, study: Study) -> Table:
    """Occurrence and aggregate losses of all groups together."""
    occurrence, aggregate = study.at("occurrence"), study.at("aggregate")
    losses = {
        "Largest event": occurrence.loss,
        "MC, event": occurrence.error,
        "Annual total (VaR)": aggregate.loss,
        "MC, total": aggregate.error,
    }
    note = f"A 1-in-n loss is exceeded with a chance of 1/n in any year. {_ERRORS}"
    if settings(c).max_loss:
        losses |= {"TVaR": aggregate.tvar, "MC, TVaR": aggregate.tvar_error}
        note += " TVaR is the mean annual total over the worst 1/n of years."
    years = aggregate.index.to_series()
    formats: dict[str, Format] = {
        k: simulation_error if k.startswith("MC") else simulated for k in losses
    }
    formats["Level"] = lambda level: f"{words.exact(round(100 * level, 2))}%"
    caption = f"Losses {simulated_year(c)} by return period, under the {study.title()} tail"
    frame = pd.DataFrame({"Years": years, "Level": 1 - 1 / years} | losses)
    return Table(frame, f"{in_units(c, caption)}.", formats, note=note)


@study_item("tbl-group-losses")
def group_losses(c: Context, study: Study) -> Table | None:
    """Each group's annual total at a few return periods."""
    if c.spec.ungrouped:
        return None
    aggregate = [study.at("aggregate", group=group) for group in study.groups.index]
    key = study.key_period
    columns: dict[str, object] = {
        f"Total, {odds(years)}": [levels.loss[years] for levels in aggregate]
        for years in _few_periods(study)
    }
    columns[f"MC, {odds(key)}"] = [levels.error[key] for levels in aggregate]
    largest = [study.at("occurrence", group=group).loss[key] for group in study.groups.index]
    columns[f"Largest event, {odds(key)}"] = largest
    if settings(c).max_loss:
        columns[f"TVaR, {odds(key)}"] = [levels.tvar[key] for levels in aggregate]
    expected = c.analysis.estimates.groups.estimate
    columns = {"Expected": [*expected, study.expected[0]]} | columns
    formats: dict[str, Format] = {
        h: simulation_error if h.startswith("MC") else simulated for h in columns
    }
    if study.ceilings[0] < study.ceilings[1]:
        columns["Limit in the mean"] = [*study.groups.limited_to.iloc[:-1], float("nan")]
    return Table(
        _by_group(c, columns),
        f"{in_units(c, f'Annual losses by {c.nouns.group}')}.",
        formats | {"Limit in the mean": words.exact},
        note="Expected losses add up. The other figures of the last row come from adding the "
        "losses within each simulated year.",
        footer=1,
    )


@study_item("tbl-layers")
def layers(c: Context, study: Study) -> Table | None:
    """Each layer under each tail."""
    terms = settings(c).layers
    if not terms:
        return None
    rows = study.layers[study.layers.group == TOTAL].sort_values("layer", kind="stable")
    frame = pd.DataFrame(
        {
            "Layer": [layer_name(terms[at]) for at in rows.layer],
            "Tail": [_title(study, name) for name in rows.family],
            "Expected loss": rows.expected,
            "MC": rows.error,
            "Rate on line": rows.rate_on_line,
            "Attaches": rows.attaches,
            "Exhausts": rows.exhausts,
        }
    )
    burning = ""
    if "observed" in rows:
        frame["Burning cost"] = rows.observed
        burning = "The burning cost is what the layer would have paid in an average year observed. "
    formats: dict[str, Format] = dict.fromkeys(frame.columns[4:7], percentage(1))
    return Table(
        frame,
        f"{in_units(c, 'Expected annual loss to each layer')}.",
        formats | {"Expected loss": simulated, "MC": simulation_error},
        note="The rate on line is the premium, over the limit, that with any reinstatement "
        "premiums meets the expected loss. Attaches is the chance that the layer pays in a year. "
        "Exhausts is the chance that it pays its annual maximum or, if it has none, its whole "
        "limit on some event. "
        f"{burning}{_ERRORS}",
    )


@study_item("tbl-group-layers")
def group_layers(c: Context, study: Study) -> Table | None:
    """Where each layer's loss comes from."""
    terms = settings(c).layers
    if not terms or c.spec.ungrouped:
        return None
    rows = study.layers[study.layers.family == study.leading]
    columns: dict[str, object] = {
        layer_name(layer): rows.expected[rows.layer == at].to_numpy()
        for at, layer in enumerate(terms)
    }
    caption = f"{in_units(c, f'Expected annual loss to each layer, by {c.nouns.group}')}."
    return Table(_by_group(c, columns), caption, dict.fromkeys(columns, simulated), footer=1)


def _title(study: Study, family: str) -> str:
    return tail_standing(
        study.title(family), family == study.leading, study.families.plausible[family]
    )


@study_item("tbl-tails")
def tails(c: Context, study: Study) -> Table:
    """Each family's leave-one-out score, and its annual losses at a few return periods."""
    families, key = study.families, study.key_period
    losses: dict[str, object] = {
        f"Total, {odds(years)}": [
            study.at("aggregate", name).loss[years] for name in families.index
        ]
        for years in _few_periods(study)
    }
    largest = [study.at("occurrence", name).loss[key] for name in families.index]
    losses[f"Largest event, {odds(key)}"] = largest
    losses = {"Expected": families["expected"]} | losses
    scores = {"Score gap": families.gap, "SE of gap": families.error}
    reach = {"Times the worst year": study.times_worst_year}
    names = {"Tail": [_title(study, name) for name in families.index]}
    formats: dict[str, Format] = dict.fromkeys(scores | reach, fixed(1))
    return Table(
        pd.DataFrame(names | scores | losses | reach),
        f"{in_units(c, 'Annual losses under each family of event loss')}.",
        formats | dict.fromkeys(losses, simulated),
        note="The gap is in leave-one-out log score, behind the best family. The last column sets "
        f"the {one_in(key)} total against the worst year observed.",
    )
