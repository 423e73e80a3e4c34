import numpy as np
from checking import case_of, result

from shoal.checks.finding import Untested
from shoal.models.sample import Sample


def test_an_error_that_cannot_be_trusted_does_not_pass():
    sample = Sample.of("mean", np.array([1, 2.5, 4, 6, 9]), np.array([0, 0, 1, 1, 1]))
    case = case_of(sample, family="means")
    assert (case.subject.loo.pareto_k > 0.7).mean() > 0.5
    found = result(case, "challengers")
    assert isinstance(found, Untested) or found.status == "review"
