"""The spread of rows within groups: one for all, or one each from a population."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from shoal.arrays import Array, Draws
from shoal.models.description import Description
from shoal.models.literals import by_group, number
from shoal.models.model import Model
from shoal.models.moments import TIE_SHARE, Moments, ratio, tie_squares
from shoal.models.observations import Observations
from shoal.models.priors import Hyperpriors, Prior, default
from shoal.models.scales import exp

_NO_WIDTH = 1e-6
"""The scale between log spreads where all groups share one: see `Spreads.idle_priors`."""


def group_spreads(data: Any, priors: Hyperpriors) -> Any:
    """Each group's sigma."""
    import pymc as pm
    import pytensor.tensor as pt

    spread = priors.declare("spread")
    between = priors.declare("spread_between")
    # Measure each log spread from its approximate conditional posterior. The model is
    # unchanged, and the sampler meets no funnel whether groups are small or large.
    precision = data.spread_info + between**-2
    centre = data.spread_info * (data.spread_guess - spread) / precision
    # Kept apart from `spread`, beside which a tiny departure would round to nothing.
    departure = centre + pm.Flat("spread_z", shape=data.ties.shape) / pt.sqrt(precision)
    population = pm.logp(pm.Normal.dist(0, between), departure)
    pm.Potential("spreads", (population - pt.log(precision) / 2).sum())
    sigma = pm.Deterministic("sigma", pt.exp(spread + departure))
    pm.Potential("floor", -(data.ties / sigma**2).sum() / 2)
    return sigma


@dataclass(frozen=True)
class Spreads:
    """The inputs of `group_spreads`."""

    data: dict[str, ArrayLike]
    start: dict[str, tuple[ArrayLike, ArrayLike]]
    description: Description
    rough: Array
    """One plausible value of sigma, shaped as a single draw."""
    idle_priors: dict[str, Prior] = field(default_factory=dict)
    """Priors that are sampled but never reported. A shared spread is sampled as a population of one
    group with almost no width, so that it can reuse the compiled model of separate spreads."""

    @classmethod
    def add_to(cls, model: Model, groups: Moments, squares: Array, df: Array) -> "Spreads":
        """Register the priors, given each group's sum of squared residuals in units of sigma²."""
        separate = model.separate_spreads
        ties = np.zeros(len(df))
        if not model.likelihood.discrete and (separate or groups.tied[groups.n > 1].all()):
            unit = groups.total_sd if model.likelihood.link.name == "identity" else 1.0
            ties = tie_squares(groups, squares, unit * np.sqrt(model.observations.weight.mean()))
            model.tied = model.observations.moments.tied
        squares = squares + ties
        if separate and squares.any():
            # Single-row groups with the same value could all be fitted exactly, and their spreads
            # would then go to zero. Give them the same floor as tied groups.
            _, same, repeats = np.unique(groups.mean, return_inverse=True, return_counts=True)
            least = TIE_SHARE * np.median(ratio(squares, df)[squares > 0])
            ties = np.where((groups.n == 1) & (repeats[same] > 1), least, ties)
        guess = np.log(ratio(squares, df).clip(min=1e-200)) / 2
        info = np.where((df > 0.5) & (squares > 0), 2.0 * df, 0.0)
        if model.likelihood.discrete:
            typical = np.log(0.5)
        elif separate and info.any():
            typical = np.average(guess, weights=info / (info + 4))
        else:
            typical = np.log(squares.sum() / df.sum()) / 2
        meaning = "the typical log spread of rows within a group"
        model.add_prior(Prior("spread", r"\alpha_\sigma", meaning, default("normal", typical, 1.5)))
        data: dict[str, ArrayLike] = {"ties": ties}
        start: dict[str, tuple[ArrayLike, ArrayLike]] = {"spread": (typical, 0.2)}
        floor = (
            f"A group of identical values is treated as if its variance were {TIE_SHARE:.0%} of "
            "the median group's, since its spread would otherwise collapse to zero."
        )
        words = Description(assumptions=(floor,) if model.tied.any() else ())
        meaning = "how much the groups’ log spreads differ"
        scale = default("half-t", 3, model.likelihood.spread_scale if separate else _NO_WIDTH)
        prior = Prior("spread_between", r"\kappa_\sigma", meaning, scale, lower=0)
        if not separate:
            data = {"ties": [ties.sum()], "spread_guess": [0.0], "spread_info": [0.0]}
            start |= {"spread_between": (np.log(_NO_WIDTH), 1.0), "spread_z": (np.zeros(1), 1.0)}
            shared = Description(
                population=(r"\ln \sigma_j = \alpha_\sigma",),
                assumptions=("All groups share one spread parameter.",),
            )
            return cls(data, start, shared + words, np.exp([typical]), {prior.name: prior})
        model.add_prior(prior)
        data |= {"spread_guess": np.where(info > 0, guess, 0.0), "spread_info": info}
        start |= {"spread_between": (-1.0, 0.5), "spread_z": (np.zeros(len(df)), 1.0)}
        own = Description(
            population=(r"\ln \sigma_j \sim \text{Normal}(\alpha_\sigma,\ \kappa_\sigma)",),
            assumptions=("Each group has its own spread, drawn independently of its mean.",),
        )
        rough = np.sqrt((squares + np.exp(2 * typical)) / (df + 1))[None]
        return cls(data, start, own + words, rough)

    def plain(self, observations: Observations) -> list[str]:
        """Plain PyMC that sets each cell's `sigma`, once the priors are declared."""
        lines, ties = ["sigma = pt.exp(spread) * np.ones(len(cells))"], np.array(self.data["ties"])
        if not self.idle_priors:
            effects = 'pooled("spreads", len(set(group)), spread_between)'
            lines = ["index = pd.factorize(group)[0]", f"sigma = pt.exp(spread + {effects})[index]"]
        if ties.any() and self.idle_priors:
            lines.append(f'pm.Potential("floor", -{number(ties.sum())} / sigma[0] ** 2 / 2)')
        elif ties.any():
            lines += [
                "# A group of identical values keeps some spread.",
                f"ties = {by_group(observations.labels, ties, 0)} * ~pd.Index(group).duplicated()",
                'pm.Potential("floor", -(ties / sigma**2).sum() / 2)',
            ]
        return lines


def fresh_spreads(hyper: Draws, rng: np.random.Generator, size: int) -> Draws:
    """Spreads drawn from the population; none if the model has none."""
    if "spread" not in hyper:
        return {}
    if "spread_between" not in hyper:
        return {"sigma": exp(hyper["spread"])}
    noise = rng.standard_normal((len(hyper["spread"]), size))
    return {"sigma": exp(hyper["spread"][:, None] + hyper["spread_between"][:, None] * noise)}
