from dataclasses import replace

import numpy as np
from checking import case_of, count_sample, result

from shoal.checks.context import CheckContext
from shoal.checks.fit import discrepancies
from shoal.checks.observed import CheckedRows
from shoal.models.observations import Observations


def test_zeros_that_a_poisson_cannot_explain_are_found_in_their_group():
    observations = count_sample(6, 30)
    y = np.where(
        (observations.group == 2) & (np.arange(len(observations)) % 3 == 0), 0, observations.y
    )
    table = discrepancies(case_of(observations.with_y(y), family="poisson"))
    zeros = table.query("statistic == 'zeros' and group >= 0 and p < 0.01")
    assert list(zeros["group"]) == [2]
    assert zeros["score"].item() > 0


def test_without_a_distribution_a_spread_that_is_far_too_wide_is_still_found():
    rng, group = np.random.default_rng(0), np.repeat(np.arange(6), 10)
    observations = Observations.of("mean", rng.normal(0, 1000, len(group)), group)
    case = case_of(observations, family="means")
    assert result(case, "fit").status == "pass"
    # The same fit, shown one group whose rows hardly vary.
    centre = case.model.figures.estimate[4]
    steady = observations.with_y(
        np.where(group == 4, centre + observations.y / 1e4, observations.y)
    )
    found = result(CheckContext(replace(case.subject, data=CheckedRows(steady, case.spec))), "fit")
    assert (found.status, found.groups) == ("review", ("4",))


def test_a_group_that_is_pooled_far_above_all_its_rows_is_named():
    """One huge amount elsewhere makes the default model pool every group hard."""
    rng, group = np.random.default_rng(0), np.repeat(np.arange(10), 20)
    y = rng.gamma(3, 100, len(group)) / np.where(group == 0, 10, 1)
    y[-1] = 30_000
    found = result(case_of(Observations.of("mean", y, group), family="means"), "fit")
    assert (found.status, found.groups) == ("review", ("0",))
    assert found.figures["estimate"] > 2 * y[:20].mean()
