"""Any likelihood with any list of terms."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize

from shoal.arrays import Array, Draws
from shoal.inference.matrices import matrix_inputs
from shoal.inference.program import Program
from shoal.models.description import Credibility, Description, Parameter
from shoal.models.law import Law
from shoal.models.model import Model
from shoal.models.plain.predictor import PlainPredictor
from shoal.models.priors import Prior, prior_inputs
from shoal.models.sample import Sample
from shoal.models.structure import sources
from shoal.models.structure.beliefs import OwnPriors
from shoal.models.structure.blocks import BLOCKED, MANY_CELLS, Blocks
from shoal.models.structure.cells import Cells
from shoal.models.structure.coordinates import coordinate_inputs
from shoal.models.structure.design import Design
from shoal.models.structure.expansion import Expansion
from shoal.models.structure.formula import main_terms
from shoal.models.structure.gram import gram
from shoal.models.structure.pilot import Dispersion, Pilot, pilot, predictor_scale
from shoal.models.structure.populations import Populations
from shoal.models.structure.prediction import LongRun, entry_row, new_group_rows
from shoal.models.structure.predictor import regression
from shoal.models.structure.screening import screened
from shoal.models.structure.spreads import Spreads, fresh_spreads
from shoal.models.terms.factor import Factor
from shoal.models.terms.period import Period
from shoal.models.terms.place import Neighbours
from shoal.models.terms.term import Term
from shoal.spec import ModelSettings


class Regression(Model):
    """`draws["location"]` holds the design's coefficients."""

    def __init__(
        self, sample: Sample, settings: ModelSettings, law: Law, first: Pilot | None = None
    ) -> None:
        super().__init__(sample, settings, law)
        self.own = OwnPriors.of(sample, settings, law).on_scale_of(law)
        self.first = first = first or self._pilot()
        self.design, self.cells = first.design, first.cells
        self.populations = Populations(first.solution, law.link, law.heavy_populations)
        self.starts: dict[str, ArrayLike] = {}
        for prior, value in [*self.populations.priors(), *law.priors(sample)]:
            self._register(prior, value)
        self.spreads = self._spreads() if law.spread != "none" else None
        self.long_run = LongRun(self.first, law, sample)

    def _register(self, prior: Prior, start: ArrayLike | None) -> None:
        if prior.labels != ():
            prior = self.add_prior(prior)
        if start is not None:
            self.starts[prior.name] = prior.unconstrain(start)

    def _pilot(self) -> Pilot:
        law, rates = self.law, self.sample.detailed.against_tariff()
        rows = rates.with_y(law.working(rates))
        unit = predictor_scale(rows.moments, law.link, law.dispersion())

        def fit(terms: list[Term], cells: Cells, earlier: Pilot | None) -> Pilot:
            design = Design(terms, unit, by_level=bool(self.own.given.any()))
            noise = Dispersion(cells, law.variance_function, law.dispersion())
            beliefs = self.own.as_data(design, cells)
            return pilot(design, cells, law.link, noise, False, beliefs, earlier)

        return screened(rows, main_terms(rows), fit)

    def _spreads(self) -> Spreads:
        """Add the spreads' priors, and refit the pilot under spreads that differ by group."""
        law, first, cells = self.law, self.first, self.cells
        groups, plain = (
            cells.sample.moments,
            len(cells) == self.sample.n_groups and self.sample.simple,
        )
        df = groups.df if plain else groups.n - cells.by_group(first.leverage)
        centre = cells.moments.mean if plain else first.fitted
        squares = law.squares(self.sample.detailed.against_tariff(), centre[cells.index], df)
        spreads = Spreads.add_to(self, groups, squares, df)
        if "spread_between" in self.priors:
            known = spreads.rough[0, cells.rows.group] ** 2
            noise = Dispersion(cells, law.variance_function, known)
            self.first = pilot(self.design, cells, law.link, noise, False, first.solution.beliefs)
            self.populations = Populations(self.first.solution, law.link, False)
            for prior, start in self.populations.priors():
                if start is not None:
                    self.starts[prior.name] = self.priors.get(prior.name, prior).unconstrain(start)
        return spreads

    def likelihood_inputs(self) -> dict[str, ArrayLike]:
        """The data of the likelihood, and the predictor of each unit that it is computed on."""
        cells, rows = self.cells, self.sample.detailed.against_tariff()
        if not (expansion := self.expansion):
            observed = self.law.summarise(rows, cells.index, len(cells))
            return Blocks.of_cells(self.first).inputs | observed | {"cell_group": cells.rows.group}
        block, group = expansion.block, np.zeros(expansion.block.max() + 1, int)
        group[block] = cells.rows.group
        observed = self.law.summarise(expansion.absorbed, block[cells.index], len(group))
        return expansion.blocks.inputs | observed | {"cell_group": group}

    @cached_property
    def expansion(self) -> Expansion | None:
        """The likelihood in blocks, where the cells are very many."""
        if len(self.cells) <= MANY_CELLS:
            return None
        rows = self.sample.detailed.against_tariff()
        return Expansion.of(
            self.first, self.law, rows, self.pilot_parameters(), self.separate_spreads
        )

    def pilot_parameters(self) -> Draws:
        """Rough values of the law's other parameters, for each row."""
        if not self.spreads:
            return {}
        rows, rough = self.sample.detailed.against_tariff(), self.spreads.rough
        if not self.law.discrete:
            return {"sigma": rough[0, rows.group] if self.separate_spreads else rough}
        # The pilot does not estimate the overdispersion of counts.
        p = {"location": self.first.solution.predictor[self.cells.index]}

        def cost(log_sigma: float) -> float:
            return -self.law.log_density(
                rows.y, rows.weight, p | {"sigma": np.exp([log_sigma])}
            ).sum()

        best = optimize.minimize_scalar(cost, bounds=(-6, 3), options={"xatol": 0.02})
        return {"sigma": np.exp([best.x])}

    def approximation(self, draws: Draws) -> Array | None:
        """See `Blocks.shifts`."""
        if not self.expansion:
            return None
        typical = {name: np.median(x, axis=0, keepdims=True) for name, x in draws.items()}
        p = self.group_parameters(typical, self.expansion.rows.group)
        values = self.design.values(draws["location"])
        return self.expansion.shifts(values, {name: x[0] for name, x in p.items()})

    def program(self) -> Program:
        """The model, in coordinates that the pilot fit makes easy."""
        design, beliefs = self.design, self.first.solution.beliefs
        every = {prior.name: prior for prior, _ in self.populations.priors()} | self.priors
        every |= self.spreads.idle_priors if self.spreads else {}
        data: dict[str, Any]
        data, forms = prior_inputs(every)
        coordinates, stages = coordinate_inputs(self.first.solution, self.priors["mean"])
        data |= coordinates | self.populations.inputs() | self.likelihood_inputs()
        data["unit"] = design.unit
        for name in ("basis", "rises", "levelling"):
            data |= matrix_inputs(name, getattr(design, name))
        within = data.pop("within")
        if beliefs:
            gap = beliefs.mean - beliefs.matrix @ data["expanded_at"]
            data["slope_within"] = data["slope_within"] + (beliefs.precision * gap) @ beliefs.matrix
            within = within + gram(beliefs.matrix, beliefs.precision)
        data |= matrix_inputs("within", within)
        start: dict[str, tuple[ArrayLike, ArrayLike]] = {
            name: (value, 0.3) for name, value in self.starts.items()
        }
        start |= {"coefficient_z": (np.zeros(np.size(data["term"])), 1.0)} | self.law.starts()
        for term in design.of_kind(Neighbours):
            start["spatial_z"] = np.zeros(term.size), 1.0
        if self.spreads:
            data, start = data | self.spreads.data, start | self.spreads.start
            if "spread_between" not in self.priors:
                data["cell_group"] = np.zeros_like(data["cell_group"])
        law = self.law.compiled_as()
        options = {"forms": forms, "law": law, "link": self.law.link.name, "stages": stages}
        return Program(regression, data, start, options, settles_early="spatial_z" in start)

    def condition(self, sampled: Draws, rng: np.random.Generator) -> Draws:
        """The sampler has drawn every parameter."""
        if self.spreads and self.spreads.idle_priors:
            sampled = {n: x for n, x in sampled.items() if n not in self.spreads.idle_priors}
            sampled["sigma"] = sampled["sigma"][:, 0]
        return sampled | self.law.complete(sampled, self.sample, rng)

    def generate(self, hyper: Draws, rng: np.random.Generator, size: int | None = None) -> Draws:
        """Draw every level from its population. For `size` other groups, which needs one factor
        alone, `location` has a column for each."""
        n = size or self.sample.n_groups
        draws = hyper | fresh_spreads(hyper, rng, n) | self.law.fresh(hyper, rng, n)
        if size:
            fresh = self.populations.draw(hyper, self.design.of_kind(Factor)[0], rng, size)
            draws["location"] = hyper["mean"][:, None] + fresh
        else:
            draws["location"] = self.populations.coefficients(hyper, rng)
        return draws | self.law.complete(draws, self.sample, rng)

    def location(self, draws: Draws, rows: Sample, rng: np.random.Generator | None = None) -> Array:
        """Each row's linear predictor. A level or period that the model has not seen is drawn from
        its population, and rows with no time get the long-run figure."""
        matrix, unseen = self.design.lookup(rows)
        eta = matrix @ self.design.values(draws["location"])
        rng = rng or np.random.default_rng(0)
        for term, levels in unseen.items():
            eta += levels @ self.populations.draw(draws, term, rng, levels.shape[1]).T
        return eta.T + (self.long_run.periods(draws) if rows.time is None else 0)

    def group_locations(self, draws: Draws) -> Array:
        """Each group's linear predictor, for one factor alone."""
        return self.location(draws, self.long_run.cells.rows)

    def expected(self, draws: Draws) -> Array:
        """Each group's long-run expected value, averaged over its own rows' covariates."""
        return self.long_run.expected(draws, self.group_parameters) * self.tariff

    def predict(self, draws: Draws, rng: np.random.Generator, entry: dict[str, str]) -> Array:
        """A covariate that `entry` leaves out is held at its average. An empty entry is a new
        group, which like any other is averaged over rows."""
        rows = entry_row(self.sample, entry) if entry else new_group_rows(self.sample)
        eta, (factor, *more) = self.location(draws, rows, rng), self.design.of_kind(Factor)
        level = factor.levels_of(rows)[:1]
        if more or level[0] >= factor.width:
            draws = draws | fresh_spreads(draws, rng, 1) | self.law.typical(draws)
            level = np.zeros(1, int)
        return self.mean_of(self.group_parameters(draws, level), eta)

    def credibility(self, draws: Draws) -> Credibility | None:
        """For one factor, the weight that a normal approximation to the likelihood implies."""
        if not self.sample.simple:
            return None
        few = {name: values[:: 1 + len(values) // 500] for name, values in draws.items()}
        return sources.credibility(self, few)

    def cell_information(self, draws: Draws) -> Array:
        """What each cell says of its predictor, as draws by cells."""
        cells = self.cells
        p = self.row_parameters(draws, cells.rows)
        plain = self.law.link.name == "identity"
        variance = self.law.variance(cells.moments.row_weight, p)
        if plain or variance is None:
            return cells.moments.weight / self.law.conditional_dispersion(p) + 0 * p["location"]
        return cells.moments.n * self.law.link.slope(p["location"]) ** 2 / variance

    def effects(self, draws: Draws) -> dict[str, Array]:
        """Each factor's effects on the linear predictor."""
        values = self.design.values(draws["location"])
        return {factor: (own @ values).T for factor, own in self._effect_maps.items()}

    @cached_property
    def _effect_maps(self) -> dict[str, Any]:
        return {} if self.sample.simple else sources.effect_maps(self.first)

    def derived(self, draws: Draws) -> list[Parameter]:
        """The slopes per unit of each covariate, and the law's own quantities."""
        by_group = {"location": self.group_locations(draws)} if self.sample.simple else {}
        return sources.slopes(self.design, draws) + super().derived(draws | by_group)

    def variance_shares(self, draws: Draws) -> dict[str, Array]:
        """The share of the linear predictor's variance that each source accounts for."""
        return {} if self.sample.simple else sources.variance_shares(self.first, self.law, draws)

    def plain(self) -> list[str]:
        """With every coefficient sampled as it stands."""
        terms = PlainPredictor(self.first, self.populations, self.priors)
        taken = {prior.name for prior, _ in self.populations.priors()}
        return [
            *terms.lasting(),
            *self.own.plain(self.sample),
            *terms.periods(),
            *(prior.plain() for name, prior in self.priors.items() if name not in taken),
            *(self.spreads.plain(self.sample.detailed) if self.spreads else []),
            *self.law.plain(self.sample.detailed),
        ]

    @property
    def periods(self) -> Period | None:
        """Those that the cells are divided by."""
        return None if self.cells.rows.time is None else Period.of(self.sample)

    def describe(self) -> Description:
        """The likelihood, the terms and the spreads."""
        spreads = self.spreads.description if self.spreads else Description()
        terms = self.populations.describe(self.sample)
        method = Description(method=(BLOCKED,) if self.expansion else ())
        return self.law.describe(self.sample) + terms + spreads + self.own.describe() + method


def simplest(
    sample: Sample,
    settings: ModelSettings,
    law: Law,
    marginal: Callable[[Sample, ModelSettings, Law], Model],
) -> Model:
    """The `marginal` form where one factor is the only term; otherwise a regression."""
    if sample.simple and Period.of(sample) is None:
        return marginal(sample, settings, law)
    model = Regression(sample, settings, law)
    alone = sample.simple and not any(term.transient for term in model.design.terms)
    return marginal(sample, settings, law) if alone else model
