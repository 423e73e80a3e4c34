"""Part of the check of actual against expected: do the residuals cluster in space?

Two tests share the significance level. Moran's I (1950) finds correlation between neighbours over
the whole map. A search of each place together with its neighbours finds one area that is off.
"""

import numpy as np
from scipy import sparse, stats

from shoal import words
from shoal.arrays import Array
from shoal.checks.check import Outcome, Remedy
from shoal.checks.context import CheckContext
from shoal.checks.measures import chance, change, two_sided
from shoal.checks.totals import Totals, scores
from shoal.models.moments import ratio

_FEWEST = 10
"""With fewer places that have data, Moran's I is far from normal."""


def clustered(context: CheckContext) -> Outcome | None:
    """None where there are no places, or too few."""
    if (places := context.observations.places) is None:
        return None
    rows, model = context.data.scanned, context.subject.expected
    level = context.data.factors[places.factor][0][rows.detailed.group]
    own = Totals.of(rows, model).pooled(level, places.graph.size)
    seen = np.flatnonzero(own.rows)
    adjacency = places.graph.adjacency[seen][:, seen]
    if len(seen) < _FEWEST or not adjacency.nnz:
        return None
    member = (places.graph.adjacency + sparse.eye_array(places.graph.size))[seen]
    around = own.summed(member, (member * own.largest).max(axis=1).toarray())

    # Use normal scores of the ranks. Fitting shrinks the residuals' sizes but keeps their pattern.
    residuals = ratio(own.actual - own.expected, np.sqrt(own.variance))[seen]
    moran_i, z = moran(stats.norm.ppf(stats.rankdata(residuals) / (len(seen) + 1)), adjacency)
    signed = context.traits.additive and context.subject.signed
    size = np.abs(scores(around, context.observations.kind, signed, model.n))
    actual, expected = around.actual / around.volume, around.expected / around.volume
    material = np.abs(actual - expected) > context.material * context.size(expected)
    gap = ratio(np.abs(around.actual - around.expected), np.sqrt(around.variance))
    worst = int(np.lexsort((gap, size, material))[-1])
    overall, local = 2 * stats.norm.sf(z), 2 * float(two_sided(size[worst])) * len(seen)
    p, measured = min(overall, local, 1.0), f"Moran’s I is {words.number(moran_i, places=2)}"
    if p >= context.level:
        return Outcome("pass", f"Residuals do not cluster in space ({measured}, {chance(p)}).", p)
    if not material[worst]:
        said = f"Residuals cluster in space ({measured}, {chance(p)}), but nowhere materially."
        return Outcome("pass", said, p)
    centre = context.data.level_named(places.factor, places.labels[seen[worst]])
    message = (
        f"Residuals cluster in space ({measured}, {chance(p)}). The clearest case is {centre} and "
        f"its neighbours: on their own data, their figure would be "
        f"{change(actual[worst], expected[worst]) if actual[worst] else 'near zero'}."
    )
    remedy = Remedy("Find what sets that area apart, and add it as a covariate.")
    if not places.smoothed:
        text = "Let places borrow from their neighbours: remove --smoothing none."
        remedy = Remedy(text, {"smoothing": "neighbours"})
    return Outcome(
        "review",
        message,
        p,
        remedy,
        place=f"{centre} and its neighbours",
        figures={"actual": around.actual[worst], "expected": around.expected[worst], "p": p},
        summary="Residuals cluster in space.",
    )


def moran(values: Array, adjacency: sparse.csr_array) -> tuple[float, float]:
    """Moran's I = n x'Ax / (ΣA x'x), for centred values x and adjacency matrix A; and its z-score
    if the values were independent and normal (Cliff and Ord 1981)."""
    n, centred, degree = len(values), values - values.mean(), adjacency.sum(axis=1)
    links = degree.sum()
    moran_i = float(ratio(n * centred @ adjacency @ centred, links * centred @ centred))
    square = (2 * n**2 * links - 4 * n * degree @ degree + 3 * links**2) / ((n**2 - 1) * links**2)
    spread = np.sqrt(max(square - 1 / (n - 1) ** 2, 1e-12))
    return moran_i, (moran_i + 1 / (n - 1)) / spread
