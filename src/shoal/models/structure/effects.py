"""Any likelihood with any structure: one factor, several, and covariates."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from shoal.arrays import Array, Draws
from shoal.errors import ShoalError
from shoal.inference.program import Program
from shoal.models.description import Credibility, Description, Parameter
from shoal.models.law import Law
from shoal.models.model import Model
from shoal.models.moments import moments, ratio
from shoal.models.priors import Prior, default, prior_inputs
from shoal.models.sample import JOINER, Sample, find_label, match_label
from shoal.models.structure import sources
from shoal.models.structure.beliefs import OwnPriors
from shoal.models.structure.design import Column, Design, cells_of
from shoal.models.structure.normal_means import location_priors
from shoal.models.structure.pilot import pilot, predictor_scale
from shoal.models.structure.predictor import pooled_effects, predictor_inputs
from shoal.models.structure.spreads import Spreads, fresh_spreads
from shoal.spec import ModelSettings

MAX_BETWEEN = 5.0
"""Under a link, the bound on the SD between levels that lets every posterior mean exist."""
_CHUNK = 4_000_000


class Effects(Model):
    """`draws["location"]` holds the design's coefficients."""

    def __init__(self, sample: Sample, settings: ModelSettings, law: Law) -> None:
        super().__init__(sample, settings, law)
        self.design = design = Design(sample)
        cell, self.rows = cells_of(sample)
        rates = sample.against_tariff()
        working = law.working(rates)
        self.cells = cells = moments(working, rates.weight, cell, len(self.rows))
        self.observed = law.summarise(rates, cell, len(self.rows))
        rough_fit = partial(pilot, design, self.rows, cells, law.link, law.variance_function)
        self.first = first = rough_fit(law.dispersion())
        self.unit = predictor_scale(cells, law.link, law.dispersion())
        self.own = OwnPriors.of(sample, settings, law).on_scale_of(law)

        mean, between = location_priors(first.coefficients[0], self.unit)
        if law.link.name != "identity":
            mean = replace(mean, distribution=default("normal", first.coefficients[0], 1.5))
            between = replace(between, upper=MAX_BETWEEN)
        self.add_prior(mean)
        self.add_prior(replace(between, labels=tuple(term.label for term in design.terms)))
        meaning = "the effect of one standard deviation of a covariate, or of a category"
        slope = default("normal", 0, 2.5 * self.unit)
        labels = tuple(column.label for column in design.columns)
        self.slope = Prior("slope", r"\beta", meaning, slope, labels=labels)
        if labels:
            self.slope = self.add_prior(self.slope)
        self.starts = {"between": first.between}
        for prior, value in law.priors(sample):
            self.starts[self.add_prior(prior).name] = np.asarray(value)

        self.spreads = None
        if law.spread != "none":
            size, group = sample.n_groups, self.rows.group
            groups = moments(working, rates.weight, sample.group, size)
            df = groups.df if sample.simple else groups.n - np.bincount(group, first.leverage, size)
            squares = law.squares(rates, (cells.mean if sample.simple else first.fitted)[cell], df)
            self.spreads = Spreads.add_to(self, groups, squares, df)
            if "spread_between" in self.priors:
                self.first = rough_fit(self.spreads.rough[0, group] ** 2)
                self.starts["between"] = self.first.between

    def program(self) -> Program:
        """The model, whitened about the pilot fit."""
        design = self.design
        data, forms = prior_inputs({"slope": self.slope} | self.priors)
        inputs, depth = predictor_inputs(design, self.rows, self.first, self.unit)
        size = len(design.term_of)
        own = self.own if self.sample.simple else OwnPriors(np.zeros(size), *np.ones((2, size)))
        data |= inputs | self.observed | own.data()
        start: dict[str, tuple[ArrayLike, ArrayLike]] = {
            name: (self.priors[name].unconstrain(value), 0.3) for name, value in self.starts.items()
        }
        start |= {"effect_z": (np.zeros(size), 1.0), "fixed_z": (np.zeros(design.n_fixed), 1.0)}
        if self.spreads:
            data, start = data | self.spreads.data, start | self.spreads.start
        options = {
            "forms": forms,
            "law": type(self.law),
            "link": self.law.link.name,
            "depth": depth,
        }
        return Program(pooled_effects, data, start, options, correlated=bool(design.columns))

    def condition(self, sampled: Draws, rng: np.random.Generator) -> Draws:
        """The sampler has drawn every parameter."""
        hyper = {name: values for name, values in sampled.items() if name != "effect"}
        return self._with_effects(hyper, sampled["effect"], rng)

    def generate(self, hyper: Draws, rng: np.random.Generator, size: int | None = None) -> Draws:
        """Draw every level from its population; `size` other levels need one factor alone."""
        term = self.design.term_of if size is None else np.zeros(size, int)
        noise = rng.standard_normal((len(hyper["mean"]), len(term)))
        effect = hyper["between"][:, term] * noise
        if size is None and self.own.given.any():
            own = self.own.mean - hyper["mean"][:, None] + self.own.sd * noise
            effect = np.where(self.own.given, own, effect)
        spreads = fresh_spreads(hyper, rng, size or self.sample.n_groups)
        return self._with_effects(hyper | spreads, effect, rng)

    def rough(self) -> Draws:
        """The pilot fit."""
        spread = {"sigma": self.spreads.rough} if self.spreads else {}
        return spread | {"location": self.first.coefficients[None]}

    def _with_effects(self, hyper: Draws, effect: Array, rng: np.random.Generator) -> Draws:
        slopes = [hyper["slope"]] if self.design.columns else []
        draws = hyper | {"location": np.column_stack([hyper["mean"], *slopes, effect])}
        return draws | self.law.complete(draws, self.sample, rng)

    def location(self, draws: Draws, rows: Sample) -> Array:
        """Each row's linear predictor."""
        return (self.design.matrix(rows) @ draws["location"].T).T

    def group_locations(self, draws: Draws) -> Array:
        """Each group's linear predictor, for one factor alone."""
        return draws["location"][:, :1] + draws["location"][:, 1:]

    def expected(self, draws: Draws) -> Array:
        """Each group's expected value, averaged over its own rows' covariates."""
        n, group = len(draws["location"]), self.rows.group
        volume = np.bincount(group, self.cells.weight, self.sample.n_groups)
        share = ratio(self.cells.weight, volume[group], 1.0)
        shape = (self.sample.n_groups, len(group))
        average = sparse.csc_array((share, (group, np.arange(len(group)))), shape=shape)
        total, weight = np.zeros((self.sample.n_groups, n)), self.cells.row_weight
        for chunk in np.array_split(np.arange(len(group)), 1 + n * len(group) // _CHUNK):
            mean = self.law.mean(weight[chunk], self.row_parameters(draws, self.rows.take(chunk)))
            total += average[:, chunk] @ mean.T
        return total.T * self.tariff

    def predict(self, draws: Draws, rng: np.random.Generator, entry: dict[str, str]) -> Array:
        """A covariate that `entry` leaves out is held at its average."""
        design, coefficients = self.design, draws["location"]
        fixed = np.array([1.0, *(self._covariate(column, entry) for column in design.columns)])
        eta = coefficients[:, : design.n_fixed] @ fixed
        factors, levels = [str(name) for name in self.sample.levels], []
        for k, term in enumerate(design.terms):
            within = (
                factors[: factors.index(term.factor) + 1] if self.sample.nested else [term.factor]
            )
            level = match_label(JOINER.join(entry.get(name, "") for name in within), term.levels)
            if level is None:
                effect = draws["between"][:, k] * rng.standard_normal(len(eta))
            else:
                effect = coefficients[:, design.n_fixed + term.start + level]
            eta = eta + fixed[term.column] * effect
            levels.append(level)
        if len(factors) > 1 or levels[0] is None:
            draws = draws | fresh_spreads(draws, rng, 1) | self.law.typical(draws)
            levels[0] = 0
        return self.mean_of(self.group_parameters(draws, np.array(levels[:1])), eta[:, None])

    def _covariate(self, column: Column, entry: dict[str, str]) -> float:
        name, known = column.covariate.column, self.sample.covariates[column.covariate]
        if name not in entry:
            return 0.0
        if isinstance(known, pd.Categorical):
            code = find_label(entry[name], list(known.categories), f"predict.{name}")
            return float(column.values(pd.Categorical.from_codes([code], dtype=known.dtype))[0])
        with np.errstate(all="ignore"):
            value = column.values(pd.to_numeric(np.array([entry[name]]), errors="coerce"))[0]
        if not np.isfinite(value):
            raise ShoalError(f"predict gives '{name}' the value '{entry[name]}'. Give a number.")
        return float(value)

    def credibility(self, draws: Draws) -> Credibility | None:
        """For one factor, the weight that a normal approximation to the likelihood implies."""
        if not self.sample.simple or self.law.link.name == "identity":
            return None
        eta, weight = self.group_locations(draws), self.cells.row_weight
        p = self.group_parameters(draws, slice(None)) | {"location": eta}
        information = self.cells.n * self.law.link.slope(eta) ** 2 / self.law.variance(weight, p)
        signal = information * np.where(self.own.given, self.own.sd, draws["between"]) ** 2
        centre = np.median(self.law.link.inverse(draws["mean"]))
        own = self.law.link.inverse(self.own.mean)
        complement = np.where(self.own.given, own, centre)
        factor = (signal / (1 + signal)).mean(axis=0)
        return Credibility(factor, self.cells.mean, complement, "the data's own", exact=False)

    def effects(self, draws: Draws) -> dict[str, Array]:
        """Each factor's effects on the linear predictor."""
        pooled = draws["location"][:, self.design.n_fixed :]
        terms = [] if self.sample.simple else self.design.terms
        return {term.factor: pooled[:, term.effects] for term in terms if not term.column}

    def derived(self, draws: Draws) -> list[Parameter]:
        """The slopes per unit of each covariate, and the law's own quantities."""
        return sources.slopes(self.design, draws) + super().derived(draws)

    def variance_shares(self, draws: Draws) -> dict[str, Array]:
        """The share of the linear predictor's variance that each source accounts for."""
        if self.sample.simple:
            return {}
        return sources.variance_shares(self.design, self.rows, self.cells, self.law, draws)

    def describe(self) -> Description:
        """The law, the structure and the spreads."""
        spreads = self.spreads.description if self.spreads else Description()
        structure = sources.describe(self.design, self.sample)
        code = Description(code=(self.law.observe,))
        return self.law.describe(self.sample) + structure + spreads + self.own.describe() + code
