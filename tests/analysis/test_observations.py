import numpy as np
import pandas as pd
import pytest

from shoal.analysis.observations import headline_observations, parts_of
from shoal.data.load import load
from shoal.errors import ShoalError
from shoal.spec import Spec

POLICIES = pd.DataFrame(
    [
        ("a", 100, 1, 1),
        ("a", 500, 2, 1),
        ("a", None, 3, 2),
        ("a", None, 0, 4),
        ("b", 600, 1, 1),
        ("b", 0, 0, 1),
        ("c", None, 1, 2),
    ],
    columns=["g", "x", "n", "e"],
)
PREMIUM = {"group": "g", "value": "x", "count": "n", "exposure": "e"}


def sampled(frame, **settings):
    spec = Spec(**settings)
    dataset = load(spec, frame)
    return headline_observations(spec, dataset), dataset.account


def test_an_open_claim_counts_for_frequency_and_not_for_severity():
    observations, account = sampled(POLICIES, **PREMIUM)
    frequency, severity = parts_of(observations)
    assert frequency.moments.mean.tolist() == [6 / 8, 1 / 2, 1 / 2]
    assert (severity.moments.weight.tolist(), severity.rows.tolist()) == ([3, 1, 0], [1, 2, 5])
    # The last group has no amount of its own, so it takes the overall average of 300.
    assert observations.moments.mean == pytest.approx([6 / 8 * 200, 600 / 2, 300 / 2])
    assert (account.used, account.totals) == (7, {"x": 1200, "n": 8, "e": 12})
    assert (account.unpriced.count, account.unpriced.total) == (4, 8)


def test_excluding_an_unreadable_amount_keeps_its_claim():
    frame = POLICIES.assign(x=POLICIES.x.astype(object).mask(POLICIES.n == 3, "open"))
    observations, _ = sampled(frame, **PREMIUM, exclude="invalid")
    assert observations.claims.sum() == 8


def test_against_a_tariff_the_known_amounts_carry_the_totals():
    observations, _ = sampled(POLICIES.assign(t=200 * POLICIES.e), **PREMIUM, expected="t")
    (whole,) = parts_of(observations)
    assert whole.y * whole.weight == pytest.approx([200, 1000, 0, 0, 600, 0, 300])


def test_severity_alone_counts_the_claims_that_it_leaves_out():
    observations, account = sampled(POLICIES, group="g", value="x", count="n")
    assert observations.moments.mean.tolist() == [200, 600]
    assert (account.unpriced.count, account.unpriced.total) == (4, 8)


def test_claims_of_which_none_has_an_amount_are_refused():
    with pytest.raises(ShoalError, match="No claim has an amount"):
        sampled(POLICIES.assign(x=np.nan), **PREMIUM)


def test_a_variance_is_a_squared_standard_error():
    frame = pd.DataFrame({"g": list("abc"), "x": [1, 2, 3], "s": [0.5, 2, 3], "v": [0.25, 4, 9]})
    by_se, _ = sampled(frame, group="g", value="x", se="s")
    by_variance, _ = sampled(frame, group="g", value="x", variance="v")
    assert by_variance.kind == by_se.kind
    assert by_variance.weight == pytest.approx(by_se.weight)
