"""Penalised least squares over a design, with the populations' scales learned as it goes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from shoal.arrays import Array
from shoal.models.moments import ratio
from shoal.models.priors import NORMAL
from shoal.models.structure.design import Design
from shoal.models.structure.elimination import Elimination
from shoal.models.structure.gram import gram as weighted_gram
from shoal.models.terms.place import Neighbours
from shoal.models.terms.term import PLACE, Term

DEPARTURE = 0.25
"""The prior scale of curves and pairs, as a share of a large effect."""
LEAN = 0.12
"""The prior standard deviation of a slope on log volume (`terms/size.py`), in the same units."""
_VAGUE = 5.0
"""The pilot's prior standard deviation of the intercept and slopes, in the same units. It is wide
enough to leave them to the data, and only keeps the equations solvable."""
_TAILS = 6.0
"""The degrees of freedom that stand for a heavy-tailed population's unknown ones."""


@dataclass(frozen=True)
class PriorRows:
    """The user's priors for named groups, as pseudo-observations: `matrix` times the coefficients
    is normal with this `mean` and `precision`."""

    matrix: sparse.csr_array
    mean: Array
    precision: Array
    unpooled: Array
    """The coefficients that have these priors in place of their population."""


class Penalised:
    """The coefficients and the populations' scales of a linear mixed model.

    `update` alternates two steps (Schall 1991; Wood and Fasiolo 2017). Given the scales, the
    coefficients β solve (X'WX + prior precision) β = X'Wz. Given β, each term's squared scale is
    its Σβ² over its effective degrees of freedom.
    """

    def __init__(
        self,
        design: Design,
        matrix: sparse.csr_array,
        centre: float,
        heavy: bool = False,
        prior_rows: PriorRows | None = None,
    ) -> None:
        self.design, self.matrix, self.prior_rows = design, matrix, prior_rows
        self.typical = design.unit * np.array(
            [1.0 if term.prior in ("between", PLACE) else DEPARTURE for term in design.pooled]
        )
        self.scales = self.typical.copy()
        self.expected, self.worth = self.typical / 4, 0.1
        """A prior guess at each scale, and how many effects it counts as. It keeps a term from
        vanishing."""
        self.tails = np.array(
            [(t.tails or _TAILS) if heavy else NORMAL for t in design.pooled] + [NORMAL]
        )
        self.pooling = np.ones(design.size)
        """Each coefficient's prior precision over its population's: below 1 in a heavy tail."""
        if prior_rows:
            self.pooling[prior_rows.unpooled] = 0
        self.centre = np.zeros(design.size)
        self.centre[design.origin] = centre
        self.coefficients = self.centre.copy()
        self.variances = np.zeros(design.size)
        self.gram: Any = None
        self.score = np.zeros(design.size)
        """X'Wz in the last `update`, whose X'WX is `gram`."""

    @property
    def prior(self) -> Array:
        """Each coefficient's prior precision."""
        design = self.design
        scales = np.append(self.scales, np.nan)[design.term_of]
        fixed = [LEAN if term.prior == "lean" else _VAGUE for term in design.fixed]
        scales[design.origin : design.n_dense] = design.unit * np.array(fixed)
        return self.pooling / scales**2

    @property
    def predictor(self) -> Array:
        """For each row of the matrix."""
        return self.matrix @ (self.design.basis @ self.coefficients)

    def update(
        self, information: Array, working: Array, limit: float = np.inf, rounds: int = 3
    ) -> None:
        """Fit a working response. No coefficient moves by more than `limit`."""
        matrix, basis = self.matrix, self.design.basis
        gram = weighted_gram(matrix, information)
        score = matrix.T @ (information * working)
        if known := self.prior_rows:
            gram = gram + known.matrix.T @ (sparse.diags_array(known.precision) @ known.matrix)
            score = score + known.matrix.T @ (known.precision * known.mean)
        gram = sparse.csr_array(basis.T @ gram @ basis)
        self.gram, self.score = gram if self.design.large else gram.toarray(), basis.T @ score
        start = self.coefficients
        for _ in range(rounds):
            prior, now = self.prior, self.coefficients
            system = Elimination(self.design, self.gram, prior)
            pull = prior * self._structured(now - self.centre)
            step = system.solve(self.score - self.gram @ now - pull)
            self.coefficients = start + (now + step - start).clip(-limit, limit)
            self.variances = system.variances()
            self._rescale(self._used(prior))

    def _structured(self, coefficients: Array) -> Array:
        """What the prior precisions multiply: the coefficients, or contrasts with neighbours."""
        found = coefficients.copy()
        for term in self.design.of_kind(Neighbours):
            found[self.design.place[term]] = term.graph.structure @ found[self.design.place[term]]
        return found

    def _used(self, prior: Array) -> Array:
        """Each coefficient's effective degrees of freedom."""
        return (1 - self.variances * prior).clip(0, 1)

    def degrees_of_freedom(self, term: Term) -> float:
        """One term's effective degrees of freedom."""
        return float(self._used(self.prior)[self.design.place[term]].sum())

    def _rescale(self, used: Array) -> None:
        term, pooled = self.design.term_of, self.pooling > 0
        squares = self.coefficients * self._structured(self.coefficients)
        squares = np.bincount(term, self.pooling * squares)[:-1]
        self.scales = np.sqrt(
            (squares + self.worth * self.expected**2)
            / (np.bincount(term, used * pooled)[:-1] + self.worth)
        )
        # The EM weight of a Student-t (Lange, Little and Taylor 1989).
        far = (self.coefficients**2 + self.variances) / np.append(self.scales, 1)[term] ** 2
        tails = self.tails[term]
        self.pooling = np.where(
            (tails < NORMAL) & pooled, (tails + 1) / (tails + far), self.pooling
        )

    def leverage(self, information: Array) -> Array:
        """Roughly, the share of each row's fitted value that the row itself decides. A level's
        degrees of freedom go to its own rows, and those of slopes and curves to all rows."""
        design, used = self.design, self._used(self.prior)
        by_column, spread = np.zeros(design.width), 0.0
        for term in design.terms:
            if term.basis is None and term.size > 1:
                by_column[design.columns_of(term)] = used[design.place[term]]
            else:
                spread += used[design.place[term]].sum()
        matrix = self.matrix
        squared = sparse.csr_array((matrix.data**2, matrix.indices, matrix.indptr), matrix.shape)
        own = squared @ ratio(by_column, squared.T @ information)
        return (information * (own + ratio(np.array(spread), information.sum()))).clip(max=1)
