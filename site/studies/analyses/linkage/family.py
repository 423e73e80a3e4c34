"""Sequencing reads of a full-sibling family, and a simulator of them."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from shoal.arrays import Array


@dataclass(frozen=True)
class Family:
    """Reads by offspring (rows) and marker (columns), with the parents' known haplotypes."""

    reference: Array
    alternative: Array
    haplotypes: Array
    """True for the reference allele. Two rows for the mother, then two for the father."""

    @property
    def dosage(self) -> Array:
        """Reference alleles by marker and state; state = 2 × the mother's strand + the father's."""
        alleles = self.haplotypes.astype(np.int64)
        return np.ascontiguousarray((alleles[[0, 0, 1, 1]] + alleles[[2, 3, 2, 3]]).T)


def haldane(fraction: Array) -> Array:
    """The distance in centimorgans that gives a recombination fraction."""
    return -50 * np.log1p(-2 * fraction)


def simulate(fraction: Array, error: Array, offspring: int, depth: float, rng: Generator) -> Family:
    """A family with these recombination fractions and error rates, at a mean read depth."""
    markers = len(error)
    # A marker is of use only if a parent carries both alleles.
    patterns = np.indices((2,) * 4).reshape(4, -1).astype(bool)
    useful = patterns[:, (patterns[0] != patterns[1]) | (patterns[2] != patterns[3])]
    haplotypes = rng.choice(useful, markers, axis=1)
    switches = rng.random((2, offspring, markers)) < np.r_[0.5, fraction]
    mother, father = switches.cumsum(axis=2) % 2
    marker = np.arange(markers)
    dosage = haplotypes[mother, marker].astype(int) + haplotypes[2 + father, marker]
    reads = rng.poisson(depth, dosage.shape)
    reference = rng.binomial(reads, np.choose(dosage, [error, 0.5, 1 - error]))
    return Family(reference, reads - reference, haplotypes)
