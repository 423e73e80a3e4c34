"""Exponentials and logarithms for the long vectors of a compiled model.

A call to the C library stops the compiler from working on several numbers at once, in the whole
loop around it. These are plain arithmetic, and agree with the library to the last digit or two.
"""

import inspect
import math
import sys
from functools import cache
from typing import Any

import numpy as np

from shoal.store import digest

_ROOT_HALF = int(np.float64(0.5**0.5).view(np.int64))
_LN2 = math.log(2)
_LN2_HEAD, _LN2_REST = 0.693145751953125, 1.4286068203094173e-06
"""They sum to ln 2. The first has so few bits that its multiples are exact."""
_HALF_LN_TAU = math.log(math.tau) / 2
_SHIFT = 6
"""From here up, four terms of Stirling's series are within 10⁻¹⁰ of ln Γ."""


def exp(x: Any) -> Any:
    """eˣ of a PyTensor vector. It is no smaller than e⁻⁷⁰⁸."""
    return _applied()(_exp, exp)(x)


def log(x: Any) -> Any:
    """ln x of a PyTensor vector. It is NaN at zero and at infinity."""
    return _applied()(_log, lambda x: 1 / x)(x)


def log1p(x: Any) -> Any:
    """ln(1 + x) of a PyTensor vector, which keeps every digit of a small x."""
    return _applied()(_log1p, lambda x: 1 / (1 + x))(x)


def log_gamma(x: Any) -> Any:
    """ln Γ(x) of a PyTensor vector of positive numbers."""
    return _applied()(_log_gamma, _digamma_of)(x)


def _digamma_of(x: Any) -> Any:
    return _applied()(_digamma, None)(x)


def _exp(x: float) -> float:
    """With x = k ln 2 + r and k whole, eˣ = 2ᵏ (1 + r + r²/2! + …). Thirteen terms are enough."""
    bounded = min(max(x, -708.0), 709.0)
    k = np.floor(bounded / _LN2 + 0.5)
    r, series = bounded - k * _LN2_HEAD - k * _LN2_REST, 1.0
    for n in range(13, 0, -1):
        series = 1 + series * (r * (1 / n))
    power = np.int64((np.int32(k) + 1023) << 52).view(np.float64)
    return series * power + (0.0 if x <= 709 else x * math.inf)


def _log(x: float) -> float:
    """With x = 2ᵏ m and m between √½ and √2, ln x = k ln 2 + 2 (s + s³/3 + s⁵/5 + …), where
    s = (m − 1) / (m + 1). Ten terms are enough."""
    bits = np.float64(x).view(np.int64)
    k = (bits - _ROOT_HALF) >> 52
    m = np.int64(bits - (k << 52)).view(np.float64)
    s = (m - 1) / (m + 1)
    series = 1 / 19
    for odd in range(17, 0, -2):
        series = series * (s * s) + 1 / odd
    invalid = 0.0 if (x > 0) & (x < math.inf) else math.nan
    return np.int32(k) * _LN2 + 2 * s * series + invalid


def _log1p(x: float) -> float:
    """The second term restores what was lost in rounding 1 + x."""
    rounded = 1.0 + x
    return _log(rounded) + (x - (rounded - 1.0)) / rounded


def _log_gamma(x: float) -> float:
    """By Stirling's series at z = x + 6, and Γ(x + 1) = x Γ(x)."""
    z = x + _SHIFT
    r = 1 / z
    series = r * (1 / 12 - r * r * (1 / 360 - r * r * (1 / 1260 - r * r * (1 / 1680))))
    # The product x (x + 1) … (x + 5), with its factors paired from the two ends.
    pair = x * (x + 5)
    steps = _log(pair * (pair + 4) * (pair + 6))
    return (z - 0.5) * _log(z) - z + _HALF_LN_TAU + series - steps


def _digamma(x: float) -> float:
    """The derivative of `_log_gamma`, term by term."""
    z = x + _SHIFT
    r = 1 / z
    series = r * r * (1 / 12 - r * r * (1 / 120 - r * r * (1 / 252 - r * r * (1 / 240))))
    pair = x * (x + 5)
    steps = (2 * x + 5) * (pair * (3 * pair + 20) + 24) / (pair * (pair + 4) * (pair + 6))
    return _log(z) - r / 2 - series - steps


@cache
def _applied() -> Any:
    """`_applied()(function, slope)` applies a function to each number of a vector, in a loop of its
    own: PyTensor would fuse it with its neighbours into one too long for the compiler."""
    from numba.extending import register_jitable
    from pytensor.graph import Apply, Op
    from pytensor.link.numba.dispatch import basic

    options = {"error_model": "numpy", "fastmath": False}
    for function in (_exp, _log, _log1p, _log_gamma, _digamma):
        register_jitable(forceinline=True, **options)(function)

    class Applied(Op):
        __props__ = ("function",)

        def __init__(self, function: Any, slope: Any) -> None:
            self.function, self.slope = function, slope

        def make_node(self, x: Any) -> Any:
            return Apply(self, [x], [x.type()])

        def perform(self, node: Any, inputs: Any, outputs: Any) -> None:
            outputs[0][0] = np.array([self.function(x) for x in inputs[0]])

        def infer_shape(self, *given: Any) -> Any:
            return given[-1]

        def pullback(self, inputs: Any, outputs: Any, cotangents: Any) -> Any:
            return [cotangents[0] * self.slope(inputs[0])]

    @basic.register_funcify_and_cache_key(Applied)
    def funcify(op: Any, **_: Any) -> Any:
        function = op.function

        def loop(x: Any) -> Any:
            out = np.empty(len(x))
            for k in range(len(x)):
                out[k] = function(x[k])
            return out

        key = digest(inspect.getsource(sys.modules[__name__]), function.__name__)
        return basic.numba_njit(loop, **options), key

    return Applied
