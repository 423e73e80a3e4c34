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
        """Whether it names a winner. Below 4 the standard error itself is unsound."""
        return self.reliable and abs(self.value) > max(score * self.error, 4)


def gain(case: CheckedModel, base: CheckedModel) -> Gain | None:
    """None unless both models have densities for some held-out rows."""
    if not (case.loo and base.loo):
        return None
    if case.loo.density is None or base.loo.density is None:
        return None
    value, error = difference(case.loo.density, base.loo.density)
    # A high k flatters a model, so the loser's cannot have decided the order.
    leader = case.loo if value > 0 else base.loo
    high = leader.pareto_k > case.data.spec.thresholds.get(PARETO_K.name, PARETO_K.default)
    lead = np.sign(value) * (case.loo.density - base.loo.density)
    # Below 1 a score is noisy but finite. Such rows, if few, are given no credit.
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
        # The row's share of the complement leaves with it.
        collective = classical.collective + everyone - groups.overall
        found["Bühlmann–Straub"] = collective + factor * (own - collective)
    return {name: values * tariff for name, values in found.items()}


def losses(data: CheckedRows, prediction: Array) -> Array:
    """Each held-out row's share of the volume-weighted mean squared error."""
    rows = data.held_out
    return rows.weight * (rows.y - prediction) ** 2 / rows.weight.sum()
