"""Solve a mixed model's equations by block Gaussian elimination."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from shoal.arrays import Array
from shoal.models.moments import ratio
from shoal.models.structure.design import Design
from shoal.models.structure.spatial import SpatialStage
from shoal.models.terms.place import Neighbours, Place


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
    off-diagonal information among one term's levels, which costs speed and changes no result.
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
