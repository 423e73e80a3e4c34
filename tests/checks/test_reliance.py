import numpy as np
from checking import case_of, normal_sample, result

from shoal.models.observations import Observations


def test_with_three_groups_the_prior_drives_the_pooling():
    found = result(case_of(normal_sample(3, 4), family="normal"), "reliance")
    assert found.status == "review"
    assert "With only three groups, the prior drives the pooling" in found.message


def test_claims_all_at_a_limit_are_named_and_a_single_row_is_no_trouble():
    observations = normal_sample()
    labels = [*map(str, observations.group), *["Limit"] * 6, "Single"]
    case = case_of(
        Observations.of("mean", np.r_[observations.y, [110] * 6, 97], labels), family="normal"
    )
    assert result(case, "reliance").groups == ("Limit",)
    assert result(case, "fit").groups == ("Limit",)
    assert result(case, "population").status == "pass"
