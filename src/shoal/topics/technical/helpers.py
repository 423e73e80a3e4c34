"""Which groups the technical sections show, and how they word them."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from shoal import words
from shoal.arrays import Array
from shoal.content import Context
from shoal.explore.draws import AxisDraws
from shoal.explore.rows import PANELS, ExploredRows, rows_of
from shoal.models.scales import Scale
from shoal.topics.common.axes import subset
from shoal.topics.common.phrases import named


def explored(c: Context) -> ExploredRows:
    """The rows of the requested model."""
    return rows_of(c.part.requested)


def shown(c: Context, limit: int = PANELS) -> tuple[Array, str]:
    """Positions of the groups whose posteriors are shown, and the sentence that says which."""
    fit = c.part.requested
    seen = fit.observations.moments.seen
    positions, said = subset(c, fit.estimate[seen], limit, "estimate")
    return seen[positions], said


def labels(c: Context, groups: Iterable[int]) -> list[str]:
    """The labels at these positions."""
    return [c.part.observations.labels[j] for j in groups]


def name(c: Context, group: int) -> str:
    """The group at a position, in a sentence."""
    return named(c, c.part.observations.labels[group])


def unit(c: Context, n: int = 1) -> str:
    """What the exploration divides the rows into: groups, or the levels of several factors."""
    nouns = ("level", "levels") if explored(c).several else (c.nouns.group, c.nouns.groups)
    return words.agree(n, *nouns)


def units(c: Context, n: int) -> str:
    """`seven species`, `one level`."""
    return words.count(n, unit(c), unit(c, 2))


def strata(c: Context, found: Iterable[str]) -> str:
    """Labels of groups or levels, listed in a sentence."""
    several = explored(c).several
    return words.listing(label if several else named(c, label) for label in found)


def largest_only(c: Context, n: int) -> str:
    """A caption's sentence, where only the largest `n` groups or levels are shown."""
    total = len(explored(c).strata)
    return f" Shown: the {n} largest of the {total:,} {unit(c, 2)}." if n < total else ""


def rows_shown(c: Context, n: int) -> str:
    """The same, and whether zeros are left out."""
    return largest_only(c, n) + (" Zeros are left out." if explored(c).skips_zeros else "")


def measure(c: Context) -> str:
    """What one row holds: `weight`, `claim severity`."""
    return c.nouns.value if c.kind in ("mean", "known-se") else c.quantity


def measure_axis(c: Context, scale: Scale) -> str:
    """An axis title for rows on a scale."""
    title = c.axis(measure(c))
    return f"{scale}, where x is {title[:1].lower()}{title[1:]}" if scale.log else title


def target(c: Context) -> str:
    """What the requested model estimates: its median, if the likelihood has no mean."""
    return c.quantity if c.part.requested.likelihood.target == "mean" else f"median {measure(c)}"


def observed(c: Context) -> Array:
    """Each group's observed mean, or its median if that is what the model estimates."""
    observations = c.part.observations
    if c.part.requested.likelihood.target == "mean":
        return observations.moments.mean
    medians = pd.Series(observations.y).groupby(observations.group).median()
    return medians.reindex(range(observations.n_groups)).to_numpy()


def model_scale(c: Context) -> str:
    """The scale of the model's parameters, to follow `on`."""
    likelihood = c.part.requested.likelihood
    if likelihood.scale.log:
        return f"the scale of {likelihood.scale}"
    link = likelihood.link.name
    return "the data’s own scale" if link == "identity" else f"the {link} scale"


def precision_axis(c: Context) -> str:
    """An axis title for precisions on the data's scale."""
    squared = f"({c.units})²" if " " in c.units else f"{c.units}²"
    return f"Precision (per {squared})" if c.units else "Precision"


def off_axis(plotted: Sequence[AxisDraws]) -> str:
    """A caption's sentence on the draws that a figure leaves out."""
    return draws_off([f.off for f in plotted], len(plotted[0].values))


def draws_off(counts: Sequence[int], each: int) -> str:
    """The same, from the number left out of each set of `each` draws."""
    low, high = min(counts), max(counts)
    if not high:
        return " No draw lies off the axis."
    many = f"{low:,} to {high:,}" if low < high else f"{high:,}"
    whose = f"{each:,} draws{' of each' * (len(counts) > 1)}"
    return f" Of the {whose}, {many} {words.agree(high, 'lies', 'lie')} off the axis."


def rough(value: float, digits: int = 3) -> str:
    """A number in a few digits, or as `1.2e−5` if it is very small or large."""
    if np.isfinite(value) and value and not 1e-3 <= abs(value) < 1e9:
        mantissa, power = f"{value:.1e}".split("e")
        return f"{mantissa}e{int(power)}".replace("-", "−")
    return words.exact(float(f"{value:.{digits}g}"))


def span(ends: Array) -> str:
    """A simulated range, in just enough digits to tell its ends apart."""
    low, high = ends
    if high - low < max(abs(low), abs(high)) / 2:
        return words.interval(low, high)
    return f"{rough(low, 2)} to {rough(high, 2)}"


def not_leading(c: Context) -> str:
    """A reminder, where the requested model's figures are not the recommended ones."""
    if c.part.requested is c.part.recommended:
        return ""
    title = c.part.requested.family.title
    return f" These are the requested {title} model’s figures, not the recommended ones."
