from itertools import product

import numpy as np
import pytest
from scipy.optimize import approx_fprime

from analyses.linkage.family import Family, haldane, simulate
from analyses.linkage.forward import forward_backward
from analyses.linkage.model import definition
from analyses.linkage.study import cross, run
from shoal.inference.sampling import Bound

FRACTION, ERROR = np.array([0.05, 0.3, 0.12]), np.array([0.01, 0.1, 0.03, 0.002])


def likelihood(family, fraction=FRACTION, error=ERROR):
    reads = (family.reference.astype(float), family.alternative.astype(float))
    return forward_backward(fraction, error, *reads, family.dosage)


def by_enumeration(family):
    """The sum over every strand that each parent could have passed on."""
    markers, total = np.arange(len(ERROR)), 0
    for mother, father in product(np.array(list(product([0, 1], repeat=len(ERROR)))), repeat=2):
        chance = np.where(np.diff([mother, father]) != 0, FRACTION, 1 - FRACTION).prod() / 4
        copies = 1 * family.haplotypes[mother, markers] + family.haplotypes[2 + father, markers]
        p = np.choose(copies, [ERROR, 0.5, 1 - ERROR])
        total += chance * (p**family.reference * (1 - p) ** family.alternative).prod(axis=1)
    return np.log(total).sum()


@pytest.mark.parametrize("seed", range(4))
def test_the_forward_algorithm_sums_over_every_path(seed):
    rng = np.random.default_rng(seed)
    reads = rng.poisson(1.5, (2, 6, 4))
    family = Family(*reads, rng.random((4, 4)) < 0.5)
    assert likelihood(family)[0] == pytest.approx(by_enumeration(family), rel=1e-12)


def test_the_gradients_match_differences():
    family = simulate(FRACTION, ERROR, 30, 3, np.random.default_rng(1))
    _, by_fraction, by_error = likelihood(family)
    near = approx_fprime(np.r_[FRACTION, ERROR], lambda x: likelihood(family, x[:3], x[3:])[0])
    np.testing.assert_allclose(np.r_[by_fraction, by_error], near, atol=1e-3)


def test_deep_reads_do_not_underflow():
    family = simulate(FRACTION, ERROR, 5, 5000, np.random.default_rng(1))
    assert np.isfinite(np.hstack(likelihood(family))).all()


@pytest.mark.slow
def test_the_compiled_model_carries_the_gradient_through():
    bound = Bound(definition(cross(20, 6)[0]))
    position = np.random.default_rng(1).normal(size=bound.size)
    near = approx_fprime(position, lambda x: bound.logp(x)[0], 1e-7)
    np.testing.assert_allclose(bound.logp(position)[1], near, atol=1e-4)


def test_haldane_distance_adds_along_a_chromosome():
    assert haldane(0.1 * 0.8 + 0.9 * 0.2) == pytest.approx(haldane(0.1) + haldane(0.2))


@pytest.mark.slow
def test_pooling_recovers_the_map_better():
    # With few markers, the error at one long gap decides the comparison either way.
    study = run(offspring=25, markers=64, draws=400)
    assert max(fit.rhat for fit in study.convergence) < 1.05
    gaps = study.gaps.assign(square=(study.gaps["estimate"] - study.gaps["truth"]) ** 2)
    means = gaps.groupby("model")[["square", "covered"]].mean()
    assert means["square"]["Pooled"] < means["square"]["Unpooled"]
    assert means["covered"]["Pooled"] > 0.85
