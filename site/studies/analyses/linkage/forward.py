"""The likelihood of the reads with the inherited haplotypes summed out, and its gradient."""

import numpy as np
from numba import njit

from shoal.arrays import Array


@njit(inline="always")
def _recombine(a: float, b: float, c: float, d: float, r: float) -> tuple[float, ...]:
    """One step along the chromosome: each parent's strand switches with probability r."""
    father, other = r * (b - a), r * (d - c)
    a, b, c, d = a + father, b - father, c + other, d - other
    mother, other = r * (c - a), r * (d - b)
    return a + mother, b + other, c - mother, d - other


@njit(error_model="numpy")
def forward_backward(
    fraction: Array, error: Array, reference: Array, alternative: Array, dosage: Array
) -> tuple[float, Array, Array]:
    """The log-likelihood without binomial coefficients, and its gradients in the first two.

    The forward pass gives the likelihood. The backward pass gives the posterior of the states,
    and so both gradients, for about the same cost again.
    """
    offspring, markers = reference.shape
    wrong, right, half = np.log(error), np.log1p(-error), np.log(0.5)
    emission, ahead, scale = np.empty((markers, 4)), np.empty((markers, 4)), np.empty(markers)
    total, by_fraction, by_error = 0.0, np.zeros(markers - 1), np.zeros(markers)
    logs = np.empty(3)
    for i in range(offspring):
        a = b = c = d = 0.25
        for j in range(markers):
            ref, alt = reference[i, j], alternative[i, j]
            logs[0], logs[2] = ref * wrong[j] + alt * right[j], ref * right[j] + alt * wrong[j]
            logs[1] = (ref + alt) * half
            low = min(dosage[j, 0], dosage[j, 1], dosage[j, 2], dosage[j, 3])
            high = max(dosage[j, 0], dosage[j, 1], dosage[j, 2], dosage[j, 3])
            # Deep reads would underflow, so measure from the likeliest possible genotype.
            top = max(logs[low], logs[(low + high) // 2], logs[high])
            for k in range(low, high + 1):
                logs[k] = 1.0 if logs[k] == top else np.exp(logs[k] - top)
            for state in range(4):
                emission[j, state] = logs[dosage[j, state]]
            if j:
                a, b, c, d = _recombine(a, b, c, d, fraction[j - 1])
            a, b = a * emission[j, 0], b * emission[j, 1]
            c, d = c * emission[j, 2], d * emission[j, 3]
            scale[j] = s = 1 / (a + b + c + d)
            a, b, c, d = a * s, b * s, c * s, d * s
            ahead[j, 0], ahead[j, 1], ahead[j, 2], ahead[j, 3] = a, b, c, d
            total += top - np.log(s)

        a = b = c = d = 1.0
        for j in range(markers - 1, -1, -1):
            ref, alt, e = reference[i, j], alternative[i, j], error[j]
            slopes = (ref * (1 - e) - alt * e, 0.0, alt * (1 - e) - ref * e)
            for state, behind in enumerate((a, b, c, d)):
                by_error[j] += ahead[j, state] * behind * slopes[dosage[j, state]]
            if j:
                r, s = fraction[j - 1], scale[j]
                a, b = a * emission[j, 0] * s, b * emission[j, 1] * s
                c, d = c * emission[j, 2] * s, d * emission[j, 3] * s
                p, q, u, v = ahead[j - 1, 0], ahead[j - 1, 1], ahead[j - 1, 2], ahead[j - 1, 3]
                neither, both = p * a + q * b + u * c + v * d, p * d + q * c + u * b + v * a
                one = (p + v) * (b + c) + (q + u) * (a + d)
                by_fraction[j - 1] += 2 * r * both + (1 - 2 * r) * one - 2 * (1 - r) * neither
                a, b, c, d = _recombine(a, b, c, d, r)
    return total, by_fraction, by_error / (error * (1 - error))
