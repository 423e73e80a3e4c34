"""A compound Poisson with exponential losses, whose annual figures have closed forms."""

from types import SimpleNamespace

import numpy as np

from shoal.catastrophe.simulation import draw_counts, simulate
from shoal.models.bounds import Bounds
from shoal.models.draws import ModelDraws
from shoal.models.families.weibull import Weibull
from shoal.spec.cover import Layer

RATES, MEAN, THRESHOLD = np.array([[1.0, 2.0]]), 100.0, 10.0
LAYERS = (Layer(limit=200, attachment=150),)


def years(seed, size=100_000, ceiling=1e9, layers=LAYERS):
    """A Weibull of shape one is the threshold plus an exponential."""
    model = SimpleNamespace(
        likelihood=Weibull(floor=THRESHOLD, ceiling=ceiling),
        observations=SimpleNamespace(loss_bounds=Bounds.of(np.ones(1), THRESHOLD, ceiling)),
        group_locations=lambda draws: draws["location"],
        group_parameters=lambda draws, group: {"sigma": np.ones((1, 1))},
    )
    tail = ModelDraws(model, {"location": np.full((1, 2), np.log(MEAN * np.log(2)))})
    counts = draw_counts(RATES, RATES, size, np.random.default_rng(seed))
    return dict(simulate(counts, tail, layers, seed))
