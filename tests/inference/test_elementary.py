import numpy as np
import pytensor
import pytensor.tensor as pt
import pytest
from scipy import special

from shoal.inference.elementary import exp, log, log1p, log_gamma

NEAR_ONE = [1 - 1e-15, 1, 1 + 1e-15, 0.5**0.5, 2**0.5, *np.linspace(0.01, 4, 2001)]
POSITIVE = np.array([*np.geomspace(1e-300, 1e300, 2001), *NEAR_ONE])


def compiled(function):
    x = pt.dvector()
    return pytensor.function([x], [function(x), pt.grad(function(x).sum(), x)], mode="NUMBA")


@pytest.mark.parametrize(
    ("function", "usual", "slope", "x"),
    [
        (log, np.log, lambda x: 1 / x, POSITIVE),
        (log1p, np.log1p, lambda x: 1 / (1 + x), np.append(POSITIVE, [-0.999, -1e-20, 0])),
        (exp, np.exp, np.exp, np.append(np.linspace(-708, 709, 5001), [0, 1e-20])),
    ],
)
def test_a_function_and_its_gradient_are_numpys(function, usual, slope, x):
    quick = compiled(function)
    assert quick(x)[0] == pytest.approx(usual(x), rel=1e-15, abs=0)
    assert quick(x)[1] == pytest.approx(slope(x), rel=1e-15, abs=0)
    outside = np.array([np.inf, np.nan, 1e3 if function is exp else -2])
    assert not np.isfinite(quick(outside)[0]).any()


def test_log_gamma_and_its_gradient_are_scipys():
    x = np.geomspace(1e-100, 1e15, 5001)
    value, gradient = compiled(log_gamma)(x)
    assert value == pytest.approx(special.gammaln(x), rel=1e-14, abs=1e-10)
    assert gradient == pytest.approx(special.digamma(x), rel=1e-13, abs=2e-10)
