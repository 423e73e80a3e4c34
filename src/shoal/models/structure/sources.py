"""What a linear predictor's terms mean: their equations, slopes and shares of variance."""

import numpy as np

from shoal.arrays import Array, Draws
from shoal.models.description import Description, Parameter
from shoal.models.law import Law
from shoal.models.moments import Moments
from shoal.models.sample import Sample
from shoal.models.structure.design import Design
from shoal.models.structure.predictor import change_of_variables, pooled_effects

WITHIN = "Rows within a cell"


def slopes(design: Design, draws: Draws) -> list[Parameter]:
    """Each slope per unit of its covariate, overall and in every level that has its own."""
    coefficients, found = draws["location"], []
    meaning = "the change in the linear predictor per unit"
    for position, column in enumerate(design.columns, 1):
        common = coefficients[:, position] / column.scale
        found.append(Parameter("unit_slope", r"\beta", meaning, column.label, common))
        for term in (term for term in design.terms if term.column == position):
            own = coefficients[:, design.n_fixed :][:, term.effects] / column.scale
            for level, label in enumerate(term.levels):
                name = f"{column.label}, {term.factor} {label}"
                slope = common + own[:, level]
                found.append(Parameter("group_slope", r"\beta + v", meaning, name, slope))
    return found


def variance_shares(
    design: Design, rows: Sample, cells: Moments, law: Law, draws: Draws
) -> dict[str, Array]:
    """Each source's volume-weighted variance over the cells, as a share of their sum. The rows'
    own variance is a source only where it lies on the predictor's scale."""
    matrix, share = design.matrix(rows), cells.weight / cells.weight.sum()
    blocks = {
        term.label: np.arange(matrix.shape[1])[design.n_fixed :][term.effects]
        for term in design.terms
    }
    for position, column in enumerate(design.columns, 1):
        name = column.covariate.column
        blocks[name] = np.append(blocks.get(name, np.zeros(0, int)), position)
    variances = {}
    for name, columns in blocks.items():
        block, values = matrix[:, columns], draws["location"][:, columns]
        second = ((block.T @ (block * share[:, None])) @ values.T).T
        variances[name] = (values * second).sum(axis=1) - (values @ (block.T @ share)) ** 2
    if law.link.name == "identity" and law.spread != "none":
        sigma = draws["sigma"]
        counts = np.bincount(rows.group, cells.n, rows.n_groups)
        squares = sigma**2 @ counts if sigma.ndim == 2 else sigma**2 * counts.sum()
        variances[WITHIN] = squares / cells.weight.sum()
    total = sum(variances.values())
    return {name: variance / total for name, variance in variances.items()}


def describe(design: Design, sample: Sample) -> Description:
    """The predictor and its populations."""
    method = (
        "The sampler moves in coordinates centred and scaled by a rough first fit. The change of "
        "variables is exact, and spares it the funnel that hierarchical models are known for.",
    )
    code = (pooled_effects, change_of_variables)
    if sample.simple:
        return Description(
            population=(r"\eta_j \sim \text{Normal}(\alpha,\ \kappa)",),
            symbols={r"\eta_j": "the linear predictor of group j"},
            assumptions=("On the predictor’s scale, groups are draws from one normal population.",),
            method=method,
            code=code,
        )
    varying = any(term.column for term in design.terms)
    slope = r"(\beta_c + v_{c,j})" if varying else r"\beta_c"
    covariates = rf" + \sum_c {slope}\, z_{{c,ij}}" if design.columns else ""
    population = [
        rf"\eta_j = \alpha + \sum_f u_{{f,j}}{covariates}",
        r"u_{f,j} \sim \text{Normal}(0,\ \kappa_f)"
        + (r", \quad v_{c,j} \sim \text{Normal}(0,\ \kappa_c)" if varying else ""),
    ]
    symbols = {
        r"\eta_j": "the linear predictor of cell j",
        "u_{f,j}": "the effect of cell j's level of factor f, shared by every cell at that level",
    }
    assumptions = ["Each factor's levels are draws from a normal population of their own."]
    limits = []
    if sample.levels.shape[1] > 1:
        assumptions.append("Effects add on the predictor's scale: factors do not interact.")
        limits.append("A cell that departs from the sum of its levels' effects is not followed.")
    if design.columns:
        symbols["z_{c,ij}"] = "covariate c in row i, centred, and scaled if it is numeric"
        assumptions.append("Each numeric covariate acts linearly on the predictor's scale.")
        limits.append("A group's estimate holds for its own mix of covariates, as observed.")
    if varying:
        symbols["v_{c,j}"] = "how far the slope in cell j's level departs from the common slope"
        assumptions.append("A level's slope is independent of its intercept.")
    if sample.tariff is not None:
        assumptions.append("The effects multiply the user's expected values.")
    return Description(
        population=tuple(population),
        symbols=symbols,
        assumptions=tuple(assumptions),
        limits=tuple(limits),
        method=method,
        code=code,
    )
