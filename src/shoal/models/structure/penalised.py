"""Penalised least squares over a design, with the populations' scales learned as it goes."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from shoal.arrays import Array
from shoal.models.moments import ratio
from shoal.models.priors import NORMAL
from shoal.models.structure.design import Design
from shoal.models.structure.gram import gram as weighted_gram
from shoal.models.structure.spatial import SpatialStage
from shoal.models.terms.place import Neighbours, Place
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


class Stage(NamedTuple):
    """One step of an `Elimination`: a large term, once the finer ones are integrated out."""

    place: slice
    information: Array
    coupling: sparse.csr_array
    """Its levels by the coefficients before it."""
    precision: Array
    """`information`, plus the prior's."""

    def solve(self, score: Any) -> Any:
        """The levels' conditional means, for a score or for columns of scores."""
        return sparse.diags_array(1 / self.precision) @ score


class Elimination:
    """Gaussian elimination of the large terms, level by level, down to one dense matrix.

    It is exact for one large term, or for nested ones. Between large crossed terms it ignores the
    ties among one term's levels, which costs speed and changes no result.
    """

    def __init__(self, design: Design, gram: Any, prior: Array) -> None:
        self.stages: list[Stage | SpatialStage] = []
        for term in reversed(design.large):
            place = design.place[term]
            own, before = gram[place], slice(place.start)
            information, coupling = gram.diagonal()[place].clip(min=0), own[:, before]
            if isinstance(term, Place):
                coupling = _untied(coupling, information, design)
            stage = (
                SpatialStage(place, information, coupling, term.graph, prior[place.start])
                if isinstance(term, Neighbours)
                else Stage(place, information, coupling, information + prior[place])
            )
            gram = gram[before, before] - coupling.T @ stage.solve(coupling)
            self.stages.append(stage)
        self.dense: Array = gram.toarray() if sparse.issparse(gram) else gram
        """The dense coefficients' information, without their own priors'."""
        precision = self.dense + np.diag(prior[: design.n_dense])
        root = np.sqrt(np.diag(precision))
        scale = np.outer(root, root)
        self.covariance = np.linalg.inv(precision / scale + 1e-13 * np.eye(len(root))) / scale

    def reduced(self, score: Array) -> Array:
        """A score, with each term's part as it stands once the finer terms are integrated out."""
        score = score.copy()
        for stage in self.stages:
            score[: stage.place.start] -= stage.coupling.T @ stage.solve(score[stage.place])
        return score

    def solve(self, score: Array) -> Array:
        """The Newton step for a score."""
        step, dense = self.reduced(score), len(self.dense)
        step[:dense] = self.covariance @ step[:dense]
        for stage in reversed(self.stages):
            pull = stage.coupling @ step[: stage.place.start]
            step[stage.place] = stage.solve(step[stage.place] - pull)
        return step

    def variances(self) -> Array:
        """Each coefficient's posterior variance. Within a large term, the part that the dense
        coefficients' uncertainty adds is shared out evenly. For the neighbours' term it is that
        of a place's contrast with its neighbours, which is what the population describes."""
        found, spatial = [np.diag(self.covariance)], None
        for stage in reversed(self.stages):
            if isinstance(stage, SpatialStage):
                found.append((1 - stage.information * stage.variances) / stage.prior)
                spatial = stage
                continue
            leaning = sparse.diags_array(1 / stage.precision) @ stage.coupling[:, : len(self.dense)]
            added = ((leaning.T @ leaning).toarray() * self.covariance).sum()
            share = (stage.information / stage.precision) ** 2
            found.append(1 / stage.precision + added * ratio(share, share.sum()))
            if spatial:
                ties = stage.coupling[:, spatial.place].power(2)
                found[-1] += ties @ spatial.variances / stage.precision**2
        return np.concatenate(found)


def _untied(coupling: Any, information: Array, design: Design) -> sparse.csr_array:
    """`coupling`, with its block between the two terms of places made diagonal.

    The two terms have the same columns. `Elimination` ignores the off-diagonal information within
    one, and must ignore it between them too.
    """
    (spatial,) = (design.place[term] for term in design.of_kind(Neighbours))
    own = sparse.diags_array(information, shape=(len(information), spatial.stop - spatial.start))
    blocks = [coupling[:, : spatial.start], own, coupling[:, spatial.stop :]]
    return sparse.csr_array(sparse.hstack(blocks))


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
        """With `gram`, the last quadratic that was solved: its slope where all is zero."""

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
