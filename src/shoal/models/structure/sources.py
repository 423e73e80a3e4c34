"""Summaries of a regression's terms: effects, slopes, shares of variance and credibility."""

from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from shoal.arrays import Array, Draws
from shoal.models.description import Credibility, Parameter
from shoal.models.likelihood import Likelihood
from shoal.models.moments import ratio
from shoal.models.structure.design import Design
from shoal.models.structure.gram import gram
from shoal.models.structure.pilot import Pilot
from shoal.models.terms.factor import Factor
from shoal.models.terms.period import OwnPeriods
from shoal.models.terms.place import Neighbours
from shoal.models.terms.size import Size
from shoal.models.terms.slope import Slope
from shoal.models.terms.varying_slope import VaryingSlope

if TYPE_CHECKING:
    from shoal.models.structure.regression import Regression

WITHIN = "Rows within a cell"


def effect_maps(first: Pilot) -> dict[str, sparse.csr_array]:
    """By factor, levels by columns: what gives each level's effect. That is its own coefficient,
    its slope on size, and its pairs averaged over the level's rows."""
    design, cells, found = first.design, first.cells, {}
    weight, every = cells.moments.weight, sparse.eye_array(design.width, format="csr")
    for factor in design.of_kind(Factor):
        own = every[design.columns_of(factor)]
        for size in (size for size in design.of_kind(Size) if size.factor is factor):
            own = own + sparse.csr_array(size.score[:, None]) @ every[design.columns_of(size)]
        for spatial in (term for term in design.of_kind(Neighbours) if term.source == factor.label):
            own = own + every[design.columns_of(spatial)][: factor.width]
        paired = np.zeros(design.width)
        for pair in design.terms:
            paired[design.columns_of(pair)] = (
                pair.prior == "departure" and factor.label in pair.factors
            )
        if paired.any():
            level = factor.levels_of(cells.rows)
            share = ratio(weight, np.bincount(level, weight, factor.width)[level])
            averaging = sparse.csr_array((share, (level, np.arange(len(level)))))
            own = own + averaging @ first.solution.matrix @ sparse.diags_array(paired)
        found[factor.label] = own
    return found


def slopes(design: Design, draws: Draws) -> list[Parameter]:
    """Each slope per unit of its covariate, overall and in every level that has its own."""
    coefficients, found = draws["location"], []
    meaning = "the change in the linear predictor per unit"
    for slope in design.of_kind(Slope):
        common = coefficients[:, design.place[slope].start] / slope.scale
        found.append(Parameter("unit_slope", r"\beta", meaning, slope.label, common))
        for term in (term for term in design.of_kind(VaryingSlope) if term.slope is slope):
            own = coefficients[:, design.place[term]] / slope.scale
            for level, label in enumerate(term.factor.labels):
                name = f"{slope.label}, {term.factor.label} {label}"
                total = common + own[:, level]
                found.append(Parameter("group_slope", r"\beta + v", meaning, name, total))
    return found


def variance_shares(first: Pilot, likelihood: Likelihood, draws: Draws) -> dict[str, Array]:
    """Each source's volume-weighted variance over the cells, as a share of their sum. The rows'
    own variance is a source only where it lies on the predictor's scale."""
    design, cells = first.design, first.cells.moments
    values, share = design.values(draws["location"]), cells.weight / cells.weight.sum()
    blocks: dict[str, list[int]] = {}
    for term in [*design.pooled, *design.fixed[1:]]:
        blocks.setdefault(term.source, []).extend(range(design.width)[design.columns_of(term)])
    matrix, variances = first.solution.matrix, {}
    second, means = gram(matrix, share), share @ matrix
    for name, columns in blocks.items():
        own, block = values[columns], second[columns][:, columns]
        variances[name] = (own * (block @ own)).sum(axis=0) - (means[columns] @ own) ** 2
    if likelihood.link.name == "identity" and likelihood.spread != "none":
        sigma, counts = draws["sigma"], first.cells.by_group(cells.n)
        squares = sigma**2 @ counts if sigma.ndim == 2 else sigma**2 * counts.sum()
        variances[WITHIN] = squares / cells.weight.sum()
    total = sum(variances.values())
    return {name: variance / total for name, variance in variances.items()}


def credibility(model: "Regression", draws: Draws) -> Credibility:
    """For one factor, Z = I κ² / (1 + I κ²), averaged over the draws. I is a group's Fisher
    information and κ the population's scale."""
    design = model.design
    populations = model.populations
    likelihood = model.likelihood
    own = model.own
    (factor,), cells = design.of_kind(Factor), model.cells
    information = model.cell_information(draws)
    for periods in design.of_kind(OwnPeriods):
        information = information / (1 + information * populations.scale(draws, periods) ** 2)
    information = np.array([cells.by_group(row) for row in information])
    effect = draws["location"][:, design.place[factor]]
    variance = populations.scale(draws, factor) ** 2
    if populations.heavy:
        # A group far out in a Student-t population is pulled as by a wider normal one.
        tails = draws["tails"][:, None]
        variance = (tails * variance + effect**2) / (tails + 1)
    signal = information * np.where(own.given, own.sd**2, variance)
    centre = np.median(model.group_locations(draws) - effect, axis=0)
    complement = likelihood.link.inverse(np.where(own.given, own.mean, centre)) * model.tariff
    scale = likelihood.scale.title
    average = cells.observations.moments.mean * model.tariff
    return Credibility((signal / (1 + signal)).mean(axis=0), average, complement, scale, False)
