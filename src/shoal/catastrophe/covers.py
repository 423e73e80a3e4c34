"""What a reinsurance cover pays, and the premium that would meet it."""

import numpy as np

from shoal.arrays import Array
from shoal.spec.cover import Layer


def in_layer(losses: Array, layer: Layer) -> Array:
    """The part of each event that counts toward the cover, before any annual term."""
    return losses if layer.annual else np.clip(losses - layer.attachment, 0, layer.limit)


def paid(gross: Array, layer: Layer) -> Array:
    """What the cover pays in each year, given the year's sum of `in_layer`."""
    return np.clip(gross - layer.retention, 0, layer.capacity)


def exhausted(payments: Array, largest: Array, layer: Layer) -> Array:
    """Whether each year uses up the annual capacity or, if that is unlimited, one whole limit."""
    if np.isinf(layer.capacity):
        return largest >= layer.attachment + layer.limit
    return payments >= layer.capacity * (1 - 1e-12)


def rate_on_line(payments: Array, layer: Layer) -> float:
    """The first premium, over the limit, at which expected premiums equal expected payments.

    Reinstatement is charged in proportion to the amount restored (Sundt 1991):
    P (1 + c E[min(R, capacity − limit)] / limit) = E[R], for payments R and a premium share c.
    """
    restored = np.minimum(payments, max(layer.capacity - layer.limit, 0)).mean()
    return float(payments.mean() / (layer.limit + layer.reinstatement_premium * restored))
