"""The quadratic form for very many cells, against NUTS on the exact likelihood of every cell."""

import numpy as np
import pytest
from fits import analysis
from motor import RATED, policies

from shoal.models.structure import blocks


def fitted(monkeypatch, many, rows):
    monkeypatch.setattr(blocks, "MANY_CELLS", many)
    found = analysis(rows, interactions="none", sampler={"chains": 2, "draws": 1000}, **RATED)
    return found.parts[0].requested


def test_blocks_give_the_exact_posterior_and_their_check_measures_the_gap(monkeypatch):
    rows = policies(6000)
    exact, quick = (fitted(monkeypatch, many, rows) for many in (10**9, 100))
    assert exact.model.approximation(exact.draws) is None
    some = exact.observations.take(np.arange(300))
    truth, ours = (np.log(fit.mean(some)) for fit in (exact, quick))
    gap = (truth.mean(axis=0) - ours.mean(axis=0)) / truth.std(axis=0)
    assert np.sqrt(np.mean(gap**2)) < 0.15
    assert ours.std(axis=0) == pytest.approx(truth.std(axis=0), rel=0.2)
    assert np.sqrt(np.mean(quick.model.approximation(quick.draws) ** 2)) < 0.15

    # Move the sampled likelihood's peak by 10%, and the check must find about that much.
    quick.model.blocks.inputs["offset"] += 0.1
    shift = quick.model.approximation(quick.draws)
    assert np.median(shift * np.median(truth.std(axis=0))) == pytest.approx(0.1, rel=0.4)
