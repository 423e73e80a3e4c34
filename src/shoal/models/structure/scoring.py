"""Fisher scoring for a likelihood that is known only by its log density.

Each row gets the working value z = η + score / information, so that weighted least squares on z is
a Newton step on the likelihood (McCullagh and Nelder 1989, section 2.5).
"""

import numpy as np

from shoal.arrays import Array, Draws
from shoal.models.likelihood import Likelihood
from shoal.models.moments import TIE_SHARE
from shoal.models.observations import Observations

_STEP = 1e-3
"""The step of the finite differences, in units of the spread or of a logarithm."""
_LONGEST = 0.5
"""A longer Newton step in the log of a spread or a shape can overshoot."""
_SETTLED = 0.1
"""The fit stops when no group moves by this many of its standard errors."""
_POOLING = 4.0
"""The precision with which each log spread is held toward the groups' average."""


def derivatives(
    likelihood: Likelihood, rows: Observations, p: Draws, name: str = "location"
) -> tuple[Array, Array]:
    """Each row's score and observed information, by central differences: for its predictor, or for
    the logarithm of another parameter."""
    step, (low, centre, high) = _nearby(likelihood, rows, p, name, (-1, 0, 1))
    return (high - low) / (2 * step), (2 * centre - low - high) / step**2


def predictor_score(likelihood: Likelihood, rows: Observations, p: Draws) -> Array:
    """The first of `derivatives`, in two thirds of the time."""
    step, (low, high) = _nearby(likelihood, rows, p, "location", (-1, 1))
    return (high - low) / (2 * step)


def _nearby(
    likelihood: Likelihood, rows: Observations, p: Draws, name: str, multiples: tuple[int, ...]
) -> tuple[Array | float, list[Array]]:
    """A small step in one parameter, and the rows' log densities at some multiples of it."""
    p = p | rows.bound_parameters
    in_spreads = name == "location" and likelihood.link.name == "identity"
    step = _STEP * (p.get("sigma", 1.0) if in_spreads else 1.0)
    moved = (
        p[name] + k * step if name == "location" else p[name] * np.exp(k * step) for k in multiples
    )
    return step, [likelihood.log_density(rows.y, rows.weight, p | {name: x}) for x in moved]


class FisherScoring:
    """Holds each row's predictor, each group's log spread, and any other `shapes` of the
    likelihood."""

    def __init__(
        self,
        likelihood: Likelihood,
        observations: Observations,
        eta: Array,
        widths: Array,
        separate: bool,
    ) -> None:
        """`widths` is a robust spread of each group's rows, on the scale of the predictor."""
        self.likelihood = likelihood
        self.observations = observations
        self.eta = eta
        self.widths = widths
        self.free = ~observations.moments.tied if separate else np.zeros(len(widths), bool)
        """The groups with a spread of their own. Identical values would drive theirs to zero."""
        logs = np.log(widths * np.sqrt(observations.moments.row_weight))
        self.start = float(np.median(logs))
        self.log_sigma = np.where(self.free, logs, self.start + separate * np.log(TIE_SHARE) / 2)
        self.shapes = {
            prior.name: (prior, np.asarray(x, float).item())
            for prior, x in likelihood.priors(observations)
        }
        self.information = np.ones(observations.n_groups)

    @property
    def parameters(self) -> Draws:
        """As the likelihood takes them."""
        shapes = {name: np.array(value) for name, (_, value) in self.shapes.items()}
        return shapes | {
            "location": self.eta,
            "sigma": np.exp(self.log_sigma)[self.observations.group],
        }

    def _by_group(self, name: str) -> tuple[Array, Array]:
        observations = self.observations
        each = derivatives(self.likelihood, observations, self.parameters, name)
        score, information = (
            np.bincount(observations.group, x, observations.n_groups) for x in each
        )
        return score, information.clip(min=0)

    def refit_spreads(self) -> None:
        """One Newton step for the spreads, and one for each shape."""
        score, information = self._by_group("sigma")
        counted, average = self.free | ~self.free.any(), self.log_sigma.mean()
        # One unit of precision toward the start keeps a flat likelihood from running away.
        common = (score @ counted + self.start - average) / (information @ counted + 1)
        common = np.clip(common, -_LONGEST, _LONGEST)
        own = score - information * common + _POOLING * (average - self.log_sigma)
        self.log_sigma += (common + self.free * own / (information + _POOLING)).clip(
            -_LONGEST, _LONGEST
        )
        for name, (prior, value) in self.shapes.items():
            score, information = (each.sum() for each in self._by_group(name))
            pull = np.log(prior.scipy.median() / value)
            step = np.clip((score + pull) / (information + 1), -_LONGEST, _LONGEST)
            self.shapes[name] = prior, max(value * np.exp(step), 1.05 * (prior.lower or 0))

    def working(self) -> Observations:
        """The working rows. Their `information` is set too, for each group and unit of weight."""
        observations, groups = self.observations, self.observations.moments
        score, curvature = derivatives(self.likelihood, observations, self.parameters)
        observed = np.bincount(observations.group, curvature, observations.n_groups).clip(min=0)
        # A thin group's observed information can be near zero, so each has one typical row more.
        self.information = (observed + self.widths**-2) / (groups.weight + groups.row_weight)
        return observations.with_y(
            self.eta + score / (self.information[observations.group] * observations.weight)
        )

    def move_to(self, eta: Array) -> bool:
        """Step toward a fit of the working rows, and say whether the fit has settled."""
        observations, step = self.observations, eta - self.eta
        longest = self.widths[observations.group]
        self.eta = self.eta + step.clip(-longest, longest)
        moved = (
            np.bincount(observations.group, observations.weight * step**2, observations.n_groups)
            * self.information
        )
        return bool(moved.max() < _SETTLED**2)

    def spreads(self) -> tuple[Array, Array]:
        """Each group's own estimate of its spread, and its information on the log of that."""
        score, information = self._by_group("sigma")
        step = (score / (information + 1e-9)).clip(-2 * _LONGEST, 2 * _LONGEST) * self.free
        return np.exp(self.log_sigma + step), information
