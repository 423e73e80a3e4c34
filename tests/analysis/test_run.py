import pandas as pd
import pytest
from claims import KEYS, claims

from shoal.analysis.run import run
from shoal.data.load import load
from shoal.errors import ShoalError
from shoal.spec import Spec


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"thresholds": {"r_hat": 1.1}}, "Did you mean 'rhat'"),
        ({"alternatives": {"a": {"family": "poisson"}}}, "does not take a mean"),
        ({"alternatives": {"a": {"family": "normal", "priors": {"a0": 1}}}}, "priors.a0"),
        ({"sampler": {"chains": 16, "draws": 100_000}}, "Set --draws to 62,500 or fewer"),
    ],
)
def test_what_cannot_be_done_is_refused_before_any_fit(keys, message):
    spec = Spec(**KEYS | keys)
    frame = pd.DataFrame({"Region": list(range(1000)) * 2, "Paid": range(2000)})
    with pytest.raises(ShoalError, match=message):
        run(spec, load(spec, frame), pytest.fail)


def test_an_alternative_with_no_family_is_given_one():
    spec = Spec(**KEYS | {"validation": "standard", "alternatives": {"plain": {}}})
    analysis = run(spec, load(spec, claims()))
    assert analysis.parts[0].fits["plain"].settings.family
    assert analysis.spec.alternatives["plain"].family is None
