"""The few functions that generated models share. A script holds only those that it calls."""

import re

IMPORTS = ("import numpy as np", "import pandas as pd", "import pymc as pm")
_ALSO = {
    "Interval(": "from pymc.distributions.transforms import Interval",
    "connected_components(": "from scipy.sparse.csgraph import connected_components",
    "pt.": "import pytensor.tensor as pt",
}

_SAMPLING = """\
    index, names = pd.factorize(group)
    share = (volume + 1e-100) / np.bincount(index, volume + 1e-100)[index]
    pm.Deterministic("expected", pt.zeros(len(names))[index].inc(share * m))
    nuts = {"target_accept": 0.9, "adaptation": "low_rank"}
    trace = pm.sample(chains=4, nuts_sampler="nutpie", nuts=nuts, progressbar=False, random_seed=1)
    expected = trace.posterior["expected"].values
    draws = pd.DataFrame(expected.reshape(-1, len(names)), columns=names)"""
_HELPERS = {
    "labels": '''
def labels(rows, columns):
    """Each row's combination of some columns, as text."""
    return np.array([" / ".join(row) for row in rows[columns].to_numpy(object)], object)
''',
    "codes": '''
def codes(rows, columns):
    """Each row's combination of some columns, as a number from 0."""
    return rows.groupby(columns).ngroup().to_numpy()
''',
    "months": '''
def months(time):
    """Each decimal year's calendar month, counted from the year 0."""
    year = time // 1
    leap = (year % 4 == 0) & ((year % 100 != 0) | (year % 400 == 0))
    day = time % 1 * (365 + leap) + 0.7
    starts = np.cumsum([31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30])
    return 12 * year + np.searchsorted(starts, day - leap * (day >= 59), side="right")
''',
    "log_size": '''
def log_size(level, volume):
    """The standardised logarithm of the volume of each cell's level."""
    total = np.bincount(level, volume)
    size = np.log(total + 0.05 * np.median(total[total > 0]))
    size = size.clip(*np.sort(size)[[1, -2]])
    return (size - size.mean())[level] / max(size.std(), 1)
''',
    "bands": '''
def bands(z, knots):
    """Each value's weights on the knots, for a curve that is straight between them."""
    return np.column_stack([np.interp(z, knots, one) for one in np.eye(len(knots))])
''',
    "bends": '''
def bends(knots):
    """Knots by bends: a bend at each knot, less its straight-line part, of typical height 1."""
    at = np.arange(len(knots))
    shapes = (at[:, None] - at[:-1]).clip(min=0)
    line = np.column_stack([np.ones(len(knots)), knots])
    shapes = shapes - line @ np.linalg.lstsq(line, shapes)[0]
    return shapes / np.sqrt((shapes**2).sum() / len(knots) + 1e-9)
''',
    "products": '''
def products(first, second):
    """Every column of one matrix times every column of another."""
    return np.einsum("ij,ik->ijk", first, second).reshape(len(first), -1)
''',
    "pooled": '''
def pooled(name, shape, scale, tails=None, ample=False):
    """Effects from one population. Where data are `ample`, the centred form samples better."""
    width = scale if ample else 1
    if tails is None:
        effects = pm.Normal(name, sigma=width, shape=shape)
    else:
        effects = pm.StudentT(name, nu=tails, sigma=width, shape=shape)
    return effects if ample else scale * effects
''',
    "spatial_effects": '''
def spatial_effects(neighbours):
    """An intrinsic autoregression. Each connected set of places sums to zero, and has a typical
    variance of 1. A place with no neighbour is standard normal."""
    places, n = pd.Index(neighbours), len(neighbours)
    i = np.repeat(np.arange(n), [len(near) for near in neighbours.values()])
    j = places.get_indexer([other for near in neighbours.values() for other in near])
    structure = np.diag(np.bincount(i, minlength=n)) * 1.0
    structure[i, j] = -1
    part = connected_components(structure)[1]
    size, same = np.bincount(part)[part], part[:, None] == part
    variance = np.diag(np.linalg.inv(structure + same / size)) - (size > 1) / size
    scale = np.exp(np.bincount(part, np.log(variance))[part] / size)
    free = pm.Flat("spatial", shape=n)
    mean = pt.zeros(n)[part].inc(free)[part] / size
    # The means are removed below, so they need only some proper distribution.
    squares = (scale[i] * (free[i] - free[j]) ** 2).sum() / 2 + (mean**2).sum()
    pm.Potential("autoregression", -squares / 2)
    return free - mean * (size > 1)
''',
    "group_draws": f'''
def group_draws(m, volume, group):
    """Sample the model, and give draws of each group's average of its cells' means, `m`."""
{_SAMPLING}
    return draws
''',
    "draws_and_means": f'''
def draws_and_means(m, volume, group, cell):
    """Sample the model, and give draws of each group's average of its cells' means, `m`. They carry
    each row's mean too, with every parameter at its posterior mean."""
{_SAMPLING}
    free = pm.modelcontext(None).free_RVs
    centre = {{v: trace.posterior[v.name].values.mean(axis=(0, 1)) for v in free}}
    draws.attrs["fitted"] = m.eval(centre, on_unused_input="ignore")[cell]
    return draws
''',
}


def helpers_for(code: str) -> list[str]:
    """The source of each helper that some code calls."""
    return [text.strip() for name, text in _HELPERS.items() if re.search(rf"\b{name}\(", code)]


def imports_for(code: str) -> list[str]:
    """The imports that some code needs."""
    return [*IMPORTS, *sorted((line for use, line in _ALSO.items() if use in code), reverse=True)]
