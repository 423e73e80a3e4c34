"""Which rows of a later file the model has seen already. They would hide any change."""

import numpy as np

from shoal.arrays import Array
from shoal.models.observations import Observations
from shoal.scoring.axes import RiskRows
from shoal.scoring.storage import StoredModel
from shoal.scoring.tariff import Tariff

_BASE = np.uint64(0x9E3779B97F4A7C15)
"""Any large odd number would do. Sums and products wrap round at 64 bits."""
_ROWS_AT_ONCE = 1_000_000


def last_time(time: Array | None, dated: bool) -> float | None:
    """When the rows end. A year with no date lasts until the next begins."""
    if time is None:
        return None
    return float(time.max() if dated or (time % 1).any() else np.nextafter(time.max() + 1, -np.inf))


def checksum(observations: Observations, tariff: Tariff) -> int:
    """One number for all the rows in their order, from which no row can be recovered."""
    return int(_hashes(observations, tariff) @ _powers(len(observations)))


def repeated(observations: Observations, model: StoredModel) -> Array:
    """Marks the fitted rows, where they stand together and unchanged (Karp and Rabin 1987)."""
    n, found = model.baseline.rows, np.zeros(len(observations), bool)
    if model.baseline.checksum is None or len(found) < n:
        return found
    powers = _powers(len(found))
    sums = np.append(np.uint64(0), np.cumsum(_hashes(observations, model.tariff) * powers))
    wanted = powers[: len(found) - n + 1] * np.uint64(model.baseline.checksum)
    for start in np.flatnonzero(sums[n:] - sums[:-n] == wanted):
        found[start : start + n] = True
    return found


def _powers(n: int) -> Array:
    powers = np.full(n, _BASE)
    powers[0] = 1
    return np.cumprod(powers, out=powers)


def _hashes(observations: Observations, tariff: Tariff) -> Array:
    """Of each row's variables, volume and outcome. That of a pure premium is its number of claims,
    if known, since their amounts are often revised."""
    found = np.zeros(len(observations), np.uint64)
    for start in range(0, len(found), _ROWS_AT_ONCE):
        own = found[start : start + _ROWS_AT_ONCE]
        some = observations.take(start + np.arange(len(own)))
        rows = tariff.respelt(RiskRows.of(some))
        columns = {name: x.codes for name, x in rows.labels.items()} | dict(rows.numbers)
        outcome = some.y if some.claims is None or some.kind == "severity" else some.claims
        for values in (*(columns[name] for name in sorted(columns)), some.weight, outcome):
            # The last bits of a number depend on what read it.
            with np.errstate(over="ignore"):
                own += values.astype(np.float32).view(np.uint32)
            own *= _BASE
            own ^= own >> np.uint64(32)
    return found
