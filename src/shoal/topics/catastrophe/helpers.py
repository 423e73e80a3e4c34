"""What the figures, tables and prose of a catastrophe study share."""

from collections.abc import Callable
from functools import wraps
from math import isfinite

from shoal import words
from shoal.catastrophe.records import Study
from shoal.content.context import Context
from shoal.content.items import Item
from shoal.content.registry import item
from shoal.spec.catastrophe import Catastrophe
from shoal.spec.cover import Layer

type Builder = Callable[[Context, Study], Item]


def study_item(name: str) -> Callable[[Builder], Builder]:
    """Declare an item that is made from the study, and is absent where there is none."""

    def declare(build: Builder) -> Builder:
        @item(name)
        @wraps(build)
        def optional(c: Context) -> Item:
            return build(c, c.analysis.catastrophe) if c.analysis.catastrophe else None

        return build

    return declare


def settings(c: Context) -> Catastrophe:
    """The study's settings."""
    assert c.spec.catastrophe
    return c.spec.catastrophe


def rounded(value: float, digits: int = 3) -> float:
    """A simulated figure, rounded to drop the digits that another seed would change."""
    return float(f"{value:.{digits}g}") if isfinite(value) else value


def simulated(value: float) -> str:
    """A simulated figure in a table."""
    return words.number(rounded(value))


def simulation_error(error: float) -> str:
    """A Monte Carlo error in a table."""
    return words.number(rounded(error, 2), digits=2)


def one_in(years: int) -> str:
    """`1-in-200`."""
    return f"1-in-{years:,}"


def layer_name(layer: Layer) -> str:
    """`500 xs 1,000`, with any further terms in brackets."""
    terms = ["annual"] if layer.annual else []
    if (n := layer.reinstatements) is not None:
        if layer.reinstatement_premium:
            price = words.exact(100 * layer.reinstatement_premium)
            terms.append(f"{words.count(n, 'reinstatement')} at {price}%")
        else:
            terms.append(words.count(n, "free reinstatement" if n else "reinstatement"))
    if layer.aggregate_deductible:
        terms.append(f"AAD {words.exact(layer.aggregate_deductible)}")
    if layer.aggregate_limit:
        terms.append(f"AAL {words.exact(layer.aggregate_limit)}")
    name = f"{words.exact(layer.limit)} xs {words.exact(layer.attachment)}"
    return f"{name} ({', '.join(terms)})" if terms else name


def simulated_year(c: Context) -> str:
    """`next year`, or `in 2030` under a trend."""
    year = settings(c).trend_to
    return "next year" if year is None else f"in {year}"


def key_loss_by_group(study: Study) -> list[float]:
    """Each group's annual loss at the key return period, under the leading tail."""
    groups = study.groups.index[:-1]
    return [study.at("aggregate", group=group).loss[study.key_period] for group in groups]
