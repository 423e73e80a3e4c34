"""Logarithms for the long vectors of a compiled model.

A call to the C library's `log` stops the compiler from working on several numbers at once, in the
whole loop around it. These are plain arithmetic, and agree with it to the last digit or two.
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


def log(x: Any) -> Any:
    """ln x of a PyTensor variable. It is NaN at zero and at infinity."""
    return _operations()[0](x)


def log1p(x: Any) -> Any:
    """ln(1 + x) of a PyTensor variable, which keeps every digit of a small x."""
    return _operations()[1](x)


def _log(x: float) -> float:
    """With x = 2ᵏ m and m between √½ and √2, ln x = k ln 2 + 2 (s + s³/3 + s⁵/5 + …), where
    s = (m − 1) / (m + 1). Ten terms reach double precision."""
    bits = np.float64(x).view(np.int64)
    k = (bits - _ROOT_HALF) >> 52
    m = np.int64(bits - (k << 52)).view(np.float64)
    s = (m - 1) / (m + 1)
    series = 1 / 19
    for odd in range(17, 0, -2):
        series = series * (s * s) + 1 / odd
    invalid = 0.0 if (x > 0) & (x < math.inf) else math.nan
    return np.int32(k) * _LN2 + 2 * s * series + invalid


@cache
def _operations() -> tuple[Any, Any]:
    from pytensor import scalar
    from pytensor.link.numba.dispatch import basic
    from pytensor.tensor.elemwise import Elemwise

    inlined = basic.numba_njit(error_model="numpy", forceinline=True, fastmath=False)
    quick_log = inlined(_log)

    @inlined
    def quick_log1p(x: float) -> float:
        """The second term restores what was lost in rounding 1 + x."""
        rounded = 1.0 + x
        return quick_log(rounded) + (x - (rounded - 1.0)) / rounded

    def operation(usual: type, function: Any) -> Any:
        """It has the usual operation's gradient."""
        quick = type(f"Quick{usual.__name__}", (usual,), {})
        key = digest(inspect.getsource(sys.modules[__name__]), usual.__name__)
        basic.register_funcify_and_cache_key(quick)(lambda *_, **__: (function, key))
        return Elemwise(quick())

    return operation(scalar.Log, quick_log), operation(scalar.Log1p, quick_log1p)
