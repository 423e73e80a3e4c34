import numpy as np
from checking import case_of, result

from shoal.models.observations import Observations


def test_a_lognormal_on_short_tailed_amounts_overstates_the_total_and_fails():
    rng, group = np.random.default_rng(0), np.repeat(np.arange(6), 200)
    observations = Observations.of("mean", rng.exponential(100, len(group)), group)
    found = result(case_of(observations, family="lognormal"), "balance")
    # The logs have mean −γ and variance π²/6, so the lognormal's mean is 28% too high.
    assert found.status == "fail"
    assert 0.2 < found.measurement < 0.4
    assert result(case_of(observations, family="means"), "balance").status == "pass"
