"""Score models and closed-form benchmarks on the same held-out rows, on the data's scale."""

from dataclasses import dataclass

import numpy as np

from shoal.arrays import Array
from shoal.checks.context import CheckedModel
from shoal.checks.holdout import PARETO_K, UNRELIABLE
from shoal.checks.loo import difference
from shoal.checks.observed import CheckedRows
from shoal.models.buhlmann import buhlmann_straub
from shoal.models.moments import ratio


@dataclass(frozen=True)
class Gain:
    """How much higher one model's held-out log density is than another's."""

    value: float
    error: float
    reliable: bool
    """False if rows whose Pareto k is too high could have decided the order."""

    def clear(self, score: float = 2.0) -> bool:
        """Whether the difference is over `score` standard errors. It must also be over 4, since
        below that the standard error is unreliable (Sivula, Magnusson and Vehtari 2020)."""
        return self.reliable and abs(self.value) > max(score * self.error, 4)


def gain(model: CheckedModel, base: CheckedModel) -> Gain | None:
    """None unless both models have densities for some held-out rows."""
    if not (model.loo and base.loo):
        return None
    if model.loo.density is None or base.loo.density is None:
        return None
    value, error = difference(model.loo.density, base.loo.density)
    # A high Pareto k overstates a model's score, so only the winner's could reverse the order.
    leader = model.loo if value > 0 else base.loo
    high = leader.pareto_k > PARETO_K.value(model.data.spec)
    lead = np.sign(value) * (model.loo.density - base.loo.density)
    # With k below 1 a row's score is noisy but finite. If such rows are few, the result is reliable
    # provided that the winner still wins without any gain from them.
    rest = Gain(*difference(np.where(high, lead.clip(max=0), lead), np.zeros(len(lead))), True)
    mild = leader.pareto_k.max() < 1 and high.mean() <= UNRELIABLE
    return Gain(value, error, bool(not high.any() or (mild and rest.value > 0 and rest.clear())))


def benchmarks(data: CheckedRows) -> dict[str, Array]:
    """Each held-out row's prediction from the others, with the structure parameters held fixed."""
    rows, whole = data.held_out, data.observations.against_tariff()
    tariff = 1.0 if rows.tariff is None else rows.tariff
    rows, groups = rows.against_tariff(), whole.moments
    amount, volume = rows.weight * rows.y, groups.weight[rows.group] - rows.weight
    everyone = (groups.weight @ groups.mean - amount) / (groups.weight.sum() - rows.weight)
    volume = np.where(groups.n[rows.group] > 1, volume, 0)
    own = ratio((groups.weight * groups.mean)[rows.group] - amount, volume)
    found = {"complete pooling": everyone, "no pooling": np.where(volume > 0, own, everyone)}
    if classical := buhlmann_straub(whole):
        signal = volume * max(classical.between, 0)
        factor = ratio(signal, signal + classical.within)
        # Take the row out of the collective mean too.
        collective = classical.collective + everyone - groups.overall
        found["Bühlmann–Straub"] = collective + factor * (own - collective)
    return {name: values * tariff for name, values in found.items()}


def losses(data: CheckedRows, prediction: Array) -> Array:
    """Each held-out row's share of the volume-weighted mean squared error."""
    rows = data.held_out
    return rows.weight * (rows.y - prediction) ** 2 / rows.weight.sum()
