"""The plain GLM that a model must beat: one coefficient for each class of each variable."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse, special
from scipy.sparse.linalg import cg

from shoal.analysis.scores import Measure
from shoal.arrays import Array

WIDTH = 3.0
"""The SD of a normal prior on each coefficient: on the link's scale, or in SDs of the rows. It is
too wide to pool, and only keeps a level with no claims from a rate of zero."""
_STEPS, _HALVINGS, _TOLERANCE = 50, 30, 1e-7
"""The most steps of Fisher scoring; the most halvings of one step; and the change in deviance, as a
share of the null deviance, that counts as none."""
_DENSE = 1_000_000
"""A cross-tabulation of up to this many cells is counted densely, which is quicker."""


@dataclass(frozen=True, eq=False)
class Glm:
    """Effects around the overall mean. A class that was not fitted has an effect of zero."""

    measure: Measure
    intercept: float
    effects: list[Array]

    def predict(self, codes: Sequence[Array]) -> Array:
        """Each row's mean, from its class of each variable."""
        eta = self.intercept + sum(
            np.append(e, 0)[c] for e, c in zip(self.effects, codes, strict=True)
        )
        inverse = {"log": np.exp, "logit": special.expit, "identity": np.asarray}
        return inverse[self.measure.link](eta)


def fit_glm(codes: Sequence[Array], y: Array, weight: Array, measure: Measure) -> Glm:
    """Fisher scoring, with X'WX from cross-tabulations of the codes."""
    mean = float(np.average(y, weights=weight))
    start = {"log": np.log, "logit": special.logit, "identity": float}[measure.link](mean)
    classes = [np.zeros(len(y), dtype=int), *codes]
    sizes = [int(each.max()) + 1 for each in classes]
    unit = np.average((y - mean) ** 2, weights=weight) if measure.link == "identity" else 1.0
    penalised = np.append(0, np.full(sum(sizes) - 1, 1 / (WIDTH**2 * (unit or 1))))

    def model(beta: Array) -> tuple[Glm, Array, float]:
        first, *effects = np.split(beta, np.cumsum(sizes)[:-1])
        glm = Glm(measure, start + first[0], effects)
        with np.errstate(all="ignore"):  # A step that overflows is halved.
            fitted = glm.predict(codes)
            return glm, fitted, float(weight @ measure.deviance(y, fitted))

    beta = np.zeros(sum(sizes))
    glm, fitted, deviance = model(beta)
    enough = _TOLERANCE * deviance
    for _ in range(_STEPS if deviance > 0 else 0):
        variance = measure.variance(fitted)
        slope = {"log": fitted, "logit": variance, "identity": 1.0}[measure.link]
        scaled = weight * slope / variance
        dispersion = 1.0 if measure.power == 1 else deviance / len(y)
        ridge = max(dispersion, enough / len(y)) * penalised
        residual = scaled * (y - fitted)
        score = np.concatenate([np.bincount(each, residual) for each in classes]) - ridge * beta
        information = _crossed(classes, sizes, scaled * slope) + sparse.diags_array(ridge)
        preconditioner = sparse.diags_array(1 / information.diagonal())
        step = cg(information, score, rtol=1e-8, M=preconditioner)[0]
        before = deviance + ridge @ beta**2
        for _ in range(_HALVINGS):
            glm, fitted, deviance = model(beta + step)
            if deviance + ridge @ (beta + step) ** 2 <= before + enough:
                break
            step /= 2
        beta = beta + step
        if step @ score < 100 * enough:
            break
    return glm


def _crossed(classes: Sequence[Array], sizes: Sequence[int], weight: Array) -> sparse.csr_array:
    """X'WX, where X has an indicator for each class."""
    blocks = np.empty((len(sizes), len(sizes)), dtype=object)
    for j, (first, rows) in enumerate(zip(classes, sizes, strict=True)):
        blocks[j, j] = sparse.diags_array(np.bincount(first, weight))
        for k, (second, columns) in enumerate(zip(classes[:j], sizes, strict=False)):
            if rows * columns <= _DENSE:
                table = np.bincount(first * columns + second, weight, rows * columns)
                blocks[j, k] = sparse.csr_array(table.reshape(rows, columns))
            else:
                blocks[j, k] = sparse.csr_array((weight, (first, second)), (rows, columns))
            blocks[k, j] = blocks[j, k].T
    return sparse.block_array(blocks, format="csr")
