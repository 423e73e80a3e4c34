"""Covers with annual terms, against Panjer's recursion."""

import numpy as np
import pytest
from pydantic import ValidationError
from tails import MEAN, RATES, THRESHOLD, years

from shoal.catastrophe.covers import exhausted, paid, rate_on_line
from shoal.catastrophe.simulation import mean_and_error
from shoal.models.observations import TOTAL
from shoal.spec.cover import Layer

STEP, POINTS = 0.5, 6000


def panjer(layer):
    """The chance of each multiple of `STEP` as the year's loss to a layer, before annual terms."""
    x = STEP * np.arange(POINTS)
    attachment, limit = (0, np.inf) if layer.annual else (layer.attachment, layer.limit)
    upper = x + STEP / 2
    beyond = np.exp(-(attachment + upper - THRESHOLD).clip(min=0) / MEAN) * (upper < limit)
    one, rate = -np.diff(beyond, prepend=1), RATES.sum()
    chance = np.zeros(POINTS)
    chance[0] = np.exp(-rate * (1 - one[0]))
    for n in range(1, POINTS):
        chance[n] = rate / n * (np.arange(1, n + 1) * one[1 : n + 1]) @ chance[n - 1 :: -1][:n]
    return x, chance


@pytest.mark.parametrize(
    ("text", "retention", "capacity", "restored"),
    [
        ("100 xs 80, 1 reinstatement at 100%", 0, 200, 100),
        ("100 xs 80 with no reinstatements", 0, 100, 0),
        ("100 xs 80; AAD 50; AAL 130", 50, 130, 0),
        ("100 xs 80, 3@50%, aad 30, aal 250", 30, 250, 75),
        ("300 xs 400 annual", 400, 300, 0),
    ],
)
def test_annual_terms(text, retention, capacity, restored):
    layer = Layer.model_validate(text)
    simulated, (x, chance) = years(4, layers=[layer])[TOTAL], panjer(layer)
    payments, exact = paid(simulated.in_layers[0], layer), np.clip(x - retention, 0, capacity)
    mean, error = mean_and_error(payments)
    assert mean == pytest.approx(exact @ chance, abs=4.5 * error) and error < 0.01 * mean
    assert (payments > 0).mean() == pytest.approx(chance[exact > 0].sum(), abs=0.008)
    used_up = exhausted(payments, simulated.largest, layer).mean()
    assert used_up == pytest.approx(chance[exact == capacity].sum(), abs=0.008)
    share = restored / max(capacity - layer.limit, 1)
    premiums = layer.limit + share * np.minimum(exact, capacity - layer.limit) @ chance
    assert rate_on_line(payments, layer) == pytest.approx(exact @ chance / premiums, rel=0.025)


def test_amounts_may_have_separators():
    assert Layer.model_validate("1,000,000 xs 2.5e6,2 reinstatements") == Layer(
        limit=1e6, attachment=2.5e6, reinstatements=2
    )


@pytest.mark.parametrize(
    "text", ["500", "500 xs 100 twice", "500 xs 100, aad 1, aad 2", "5 xs 1 annual, aad 3", "aal 5"]
)
def test_what_is_not_a_layer_is_refused(text):
    with pytest.raises(ValidationError):
        Layer.model_validate(text)
