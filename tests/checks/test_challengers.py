from dataclasses import replace

import numpy as np
from checking import case_of, normal_sample, result

from shoal.checks.finding import Untested


def test_an_error_that_cannot_be_trusted_does_not_pass():
    case = case_of(normal_sample(), family="normal")
    assert result(case, "challengers").status == "pass"
    loo = case.subject.loo
    vars(case.subject)["loo"] = replace(loo, pareto_k=np.ones_like(loo.pareto_k))
    assert isinstance(result(case, "challengers"), Untested)


def test_a_model_that_predicts_worse_than_a_simple_method_does_not_pass():
    """Priors hold together groups that lie far apart."""
    observations = normal_sample()
    apart = observations.with_y(observations.y + 10 * observations.group)
    held = {label: {"mean": 135, "sd": 0.01} for label in "0167"}
    found = result(case_of(apart, family="normal", priors={"groups": held}), "challengers")
    assert (found.status, found.place in ("no pooling", "Bühlmann–Straub")) == ("review", True)
    assert found.measurement > 1.2
