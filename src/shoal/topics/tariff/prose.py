"""How the tariff is put together, and what its tables show."""

import numpy as np

from shoal import words
from shoal.checks.measures import critical
from shoal.content import Context, Topic, code
from shoal.models.moments import ratio
from shoal.scoring import listing
from shoal.scoring.axes import Levels
from shoal.scoring.table import EffectTable
from shoal.scoring.tariff import Formula, Tariff
from shoal.topics.common.phrases import unstopped, volume_noun, with_interval
from shoal.topics.common.rating import in_rating_table, shown_tariff

_COMBINED = {
    "log": "the base times one multiplier from each table",
    "identity": "the base plus one add-on from each table",
    "logit": "odds ÷ (1 + odds), where the odds are the base times one multiplier from each table",
    "probit": "the normal distribution function of the base plus one add-on from each table",
}


def _tariff(c: Context) -> Tariff:
    assert c.analysis.tariff
    return c.analysis.tariff


def _combined(formula: Formula) -> str:
    shift = f", {'less' if formula.shift > 0 else 'plus'} {words.exact(abs(formula.shift))}"
    return _COMBINED[formula.link.name] + shift * bool(formula.shift)


def how_to_combine(c: Context) -> str:
    """The arithmetic, in a sentence or two."""
    formulas, expected = _tariff(c).formulas, c.spec.expected
    said = f"The {c.quantity} is {_combined(formulas[0])}."
    if len(formulas) > 1:
        each = " ".join(f"The {f.name} is {_combined(f)}." for f in formulas)
        said = f"The {c.quantity} is the product of {words.count(len(formulas), 'part')}. {each}"
    if expected:
        said += f" All that multiplies the figure in {code(expected)}, per unit."
    return said


def how_to_interpolate(c: Context) -> str | None:
    """How to read a numeric variable's table between its knots, and beyond them."""
    formulas = _tariff(c).formulas
    knots = [axis for f in formulas for table in f.tables for axis in table.grid.knots]
    if not knots:
        return None
    ways = {listing.in_multipliers(formula) for formula in formulas}
    what = " or ".join("the logarithm of a multiplier" if way else "an add-on" for way in ways)
    logged = words.listing(dict.fromkeys(axis.column for axis in knots if axis.log), 20)
    said = f"Between the knots of a numeric variable, {what} runs straight"
    said += f" (in the logarithm of {logged})" * bool(logged)
    said += ". Beyond the first and the last it goes straight on"
    level = any(axis.level_beyond for axis in knots)
    return said + ", but stays level in a pair’s table" * level + "."


def off_balance_note(c: Context) -> str:
    """The off-balance, and the gap to the actual total that remains."""
    formulas, total = _tariff(c).formulas, c.analysis.estimates.total
    amounts = []
    for formula in formulas:
        if abs(formula.off_balance) <= 1e-12 * abs(formula.tables[0].values[0]):
            continue  # Rounding error.
        size = words.number(formula.off_balance, digits=2)
        if listing.in_multipliers(formula):
            size = words.percent(np.expm1(formula.off_balance), 2, signed=True)
            size = "under 0.01%" if size == "0.00%" else size
        amounts.append(size + f" in the {formula.name}" * (len(formulas) > 1))
    said = "The base needs no off-balance for the tables to give the model’s fitted total."
    if amounts:
        said = (
            f"The base includes an off-balance of {words.listing(amounts)}, so that the tables "
            "give the model’s fitted total on these data."
        )
    if len(formulas) == 1 and formulas[0].multiplies and min(total["actual"], total["fitted"]) > 0:
        factor = words.number(total["actual"] / total["fitted"], places=4)
        said += f" To give the actual total instead, multiply it by {factor}."
    return said


class TariffTables(Topic[Tariff]):
    """The model as a base rate and tables, where it has several variables."""

    rates = True

    def applies(self) -> Tariff | None:
        return shown_tariff(self.c)

    @property
    def _pair_tables(self) -> list[EffectTable]:
        return [
            table for f in self.record.formulas for table in f.tables if len(table.grid.axes) > 1
        ]

    def arithmetic(self) -> str | None:
        """A sentence on how the tables combine."""
        return unstopped(how_to_combine(self.c))

    def base_case(self) -> str:
        """The row whose own tables all stand at their base: *Zone North and Age 48*."""
        named = []
        for name, axis in self.record.axes.items():
            own = axis.labels[axis.base] if isinstance(axis, Levels) else f"{axis.base:,.6g}"
            named.append(words.named(name, own, always=True))
        return words.listing(named, 20)

    def base_rate(self) -> str | None:
        """With its interval, where the base is in the quantity's own units."""
        formula, *others = self.record.formulas
        plain = formula.multiplies or formula.link.name == "identity"
        if others or not plain or self.c.spec.expected:
            return None
        row = listing.figures(formula, formula.tables[0]).iloc[0]
        return with_interval(self.c, row.rename({"value": "estimate"}))

    def in_rating_table(self) -> bool:
        """Whether the factors' entries are a column of the rating table."""
        return in_rating_table(self.c)

    def interpolation(self) -> str | None:
        """Sentences on what holds between a curve's knots."""
        return unstopped(how_to_interpolate(self.c))

    def off_balance(self) -> str | None:
        """Sentences on the off-balance."""
        return unstopped(off_balance_note(self.c))

    def pairs(self) -> str:
        """Those that have a table: *Zone × Use and Use × Age*."""
        return words.listing(dict.fromkeys(table.grid.name for table in self._pair_tables), 20)

    def clear_pairs(self) -> str:
        """The pairs with an entry that clearly has an effect, allowing for their number."""
        clear = (
            table.grid.name
            for table in self._pair_tables
            if np.abs(ratio(table.values, table.deviations.std(axis=1))).max()
            > critical(0.05, len(table.grid))
        )
        return words.listing(dict.fromkeys(clear), 20)

    def volume(self) -> str:
        """What the bars of the charts show: *exposure*."""
        return volume_noun(self.c)
