"""Any likelihood with any list of terms."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize

from shoal.arrays import Array, Draws
from shoal.inference.definition import ModelDefinition
from shoal.inference.matrices import matrix_inputs
from shoal.models.description import Credibility, Description, Parameter
from shoal.models.likelihood import Likelihood
from shoal.models.model import Model
from shoal.models.observations import Observations
from shoal.models.priors import Prior, prior_inputs
from shoal.models.structure import sources
from shoal.models.structure.blocks import BLOCKED, MANY_CELLS, Blocks
from shoal.models.structure.cells import Cells
from shoal.models.structure.coordinates import coordinate_inputs
from shoal.models.structure.design import Design
from shoal.models.structure.expansion import Expansion
from shoal.models.structure.formula import main_terms
from shoal.models.structure.gram import gram
from shoal.models.structure.group_priors import OwnPriors
from shoal.models.structure.pilot import Dispersion, Pilot, pilot, predictor_scale
from shoal.models.structure.plain import PlainPredictor
from shoal.models.structure.populations import Populations
from shoal.models.structure.prediction import LongRun, entry_row, new_group_rows
from shoal.models.structure.predictor import regression
from shoal.models.structure.screening import screened
from shoal.models.structure.spreads import Spreads, fresh_spreads
from shoal.models.terms.factor import Factor
from shoal.models.terms.period import Period
from shoal.models.terms.place import Neighbours
from shoal.models.terms.season import Season
from shoal.models.terms.term import Term
from shoal.spec import ModelSettings

_CREDIBILITY_VALUES, _CREDIBILITY_DRAWS = 500_000, 500
"""The draws × cells from which credibility is found, and the fewest draws that this may mean."""


class Regression(Model):
    """`draws["location"]` holds the design's coefficients."""

    def __init__(
        self,
        observations: Observations,
        settings: ModelSettings,
        likelihood: Likelihood,
        first: Pilot | None = None,
    ) -> None:
        super().__init__(observations, settings, likelihood)
        self.own = OwnPriors.of(observations, settings, likelihood).on_scale_of(likelihood)
        self.first = first = first or self._pilot()
        self.design, self.cells = first.design, first.cells
        self.populations = Populations(
            first.solution, likelihood.link, likelihood.heavy_populations
        )
        self.starts: dict[str, ArrayLike] = {}
        for prior, value in [*self.populations.priors(), *likelihood.priors(observations)]:
            self._register(prior, value)
        self.spreads = self._spreads() if likelihood.spread != "none" else None
        self.long_run = LongRun(self.first, likelihood, observations)

    def _register(self, prior: Prior, start: ArrayLike | None) -> None:
        if prior.labels != ():
            prior = self.add_prior(prior)
        if start is not None:
            self.starts[prior.name] = prior.unconstrain(start)

    def _pilot(self) -> Pilot:
        likelihood, rates = self.likelihood, self.observations.detailed.against_tariff()
        rows = rates.with_y(likelihood.working(rates))
        unit = predictor_scale(rows.moments, likelihood.link, likelihood.dispersion())

        def fit(terms: list[Term], cells: Cells, earlier: Pilot | None) -> Pilot:
            design = Design(terms, unit, by_level=bool(self.own.given.any()))
            noise = Dispersion(cells, likelihood.variance_function, likelihood.dispersion())
            prior_rows = self.own.as_data(design, cells)
            return pilot(design, cells, likelihood.link, noise, False, prior_rows, earlier)

        return screened(rows, main_terms(rows), fit)

    def _spreads(self) -> Spreads:
        """Add the spreads' priors, and refit the pilot under spreads that differ by group."""
        likelihood, first, cells = self.likelihood, self.first, self.cells
        groups = cells.observations.moments
        plain = len(cells) == self.observations.n_groups and self.observations.simple
        df = groups.df if plain else groups.n - cells.by_group(first.leverage)
        centre = cells.moments.mean if plain else first.fitted
        squares = likelihood.squares(
            self.observations.detailed.against_tariff(), centre[cells.index], df
        )
        spreads = Spreads.add_to(self, groups, squares, df)
        if "spread_between" in self.priors:
            known = spreads.rough[0, cells.rows.group] ** 2
            noise = Dispersion(cells, likelihood.variance_function, known)
            self.first = pilot(
                self.design, cells, likelihood.link, noise, False, first.solution.prior_rows
            )
            self.populations = Populations(self.first.solution, likelihood.link, False)
            for prior, start in self.populations.priors():
                if start is not None:
                    self.starts[prior.name] = self.priors.get(prior.name, prior).unconstrain(start)
        return spreads

    def likelihood_inputs(self) -> dict[str, ArrayLike]:
        """The data of the likelihood, and the predictor of each unit that it is computed on."""
        cells, rows = self.cells, self.observations.detailed.against_tariff()
        if not (expansion := self.expansion):
            observed = self.likelihood.summarise(rows, cells.index, len(cells))
            return Blocks.of_cells(self.first).inputs | observed | {"cell_group": cells.rows.group}
        block, group = expansion.block, np.zeros(expansion.block.max() + 1, int)
        group[block] = cells.rows.group
        observed = self.likelihood.summarise(expansion.absorbed, block[cells.index], len(group))
        return expansion.blocks.inputs | observed | {"cell_group": group}

    @cached_property
    def expansion(self) -> Expansion | None:
        """The likelihood in blocks, where the cells are very many."""
        if len(self.cells) <= MANY_CELLS:
            return None
        rows = self.observations.detailed.against_tariff()
        return Expansion.of(
            self.first, self.likelihood, rows, self.pilot_parameters(), self.separate_spreads
        )

    def pilot_parameters(self) -> Draws:
        """Rough values of the likelihood's other parameters, for each row."""
        if not self.spreads:
            return {}
        rows, rough = self.observations.detailed.against_tariff(), self.spreads.rough
        if not self.likelihood.discrete:
            return {"sigma": rough[0, rows.group] if self.separate_spreads else rough}
        # The pilot does not estimate the overdispersion of counts.
        p = {"location": self.first.solution.predictor[self.cells.index]}

        def cost(log_sigma: float) -> float:
            return -self.likelihood.log_density(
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

    def definition(self) -> ModelDefinition:
        """The model, in coordinates that the pilot fit makes easy."""
        design, prior_rows = self.design, self.first.solution.prior_rows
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
        if prior_rows:
            gap = prior_rows.mean - prior_rows.matrix @ data["expanded_at"]
            data["slope_within"] = (
                data["slope_within"] + (prior_rows.precision * gap) @ prior_rows.matrix
            )
            within = within + gram(prior_rows.matrix, prior_rows.precision)
        data |= matrix_inputs("within", within)
        start: dict[str, tuple[ArrayLike, ArrayLike]] = {
            name: (value, 0.3) for name, value in self.starts.items()
        }
        start["coefficient_z"] = np.zeros(np.size(data["score"])), 1.0
        start |= self.likelihood.starts()
        for term in design.of_kind(Neighbours):
            start["spatial_z"] = np.zeros(term.size), 1.0
        if self.spreads:
            data, start = data | self.spreads.data, start | self.spreads.start
            if "spread_between" not in self.priors:
                data["cell_group"] = np.zeros_like(data["cell_group"])
        likelihood = self.likelihood.compiled_as()
        options = {
            "forms": forms,
            "likelihood": likelihood,
            "link": self.likelihood.link.name,
            "stages": stages,
        }
        return ModelDefinition(regression, data, start, options)

    def condition(self, sampled: Draws, rng: np.random.Generator) -> Draws:
        """Add the likelihood's own derived draws; the sampler has drawn every other parameter."""
        if self.spreads and self.spreads.idle_priors:
            sampled = {n: x for n, x in sampled.items() if n not in self.spreads.idle_priors}
            sampled["sigma"] = sampled["sigma"][:, 0]
        return sampled | self.likelihood.complete(sampled, self.observations, rng)

    def generate(self, hyper: Draws, rng: np.random.Generator, size: int | None = None) -> Draws:
        """Draw every level from its population. For `size` other groups, which needs one factor
        alone, `location` has a column for each."""
        n = size or self.observations.n_groups
        draws = hyper | fresh_spreads(hyper, rng, n) | self.likelihood.fresh(hyper, rng, n)
        if size:
            fresh = self.populations.draw(hyper, self.design.of_kind(Factor)[0], rng, size)
            draws["location"] = hyper["mean"][:, None] + fresh
        else:
            draws["location"] = self.populations.coefficients(hyper, rng)
        return draws | self.likelihood.complete(draws, self.observations, rng)

    def location(
        self, draws: Draws, rows: Observations, rng: np.random.Generator | None = None
    ) -> Array:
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
        rows = entry_row(self.observations, entry) if entry else new_group_rows(self.observations)
        eta, (factor, *more) = self.location(draws, rows, rng), self.design.of_kind(Factor)
        level = factor.levels_of(rows)[:1]
        if more or level[0] >= factor.width:
            draws = draws | fresh_spreads(draws, rng, 1) | self.likelihood.typical(draws)
            level = np.zeros(1, int)
        return self.mean_of(self.group_parameters(draws, level), eta)

    def credibility(self, draws: Draws) -> Credibility | None:
        """For one factor, the weight that a normal approximation to the likelihood implies."""
        if not self.observations.simple:
            return None
        most = max(_CREDIBILITY_VALUES // len(self.cells), _CREDIBILITY_DRAWS)
        few = {name: values[:: 1 + len(values) // most] for name, values in draws.items()}
        return sources.credibility(self, few)

    def cell_information(self, draws: Draws) -> Array:
        """Each cell's Fisher information for its predictor, as draws by cells."""
        cells = self.cells
        p = self.row_parameters(draws, cells.rows)
        plain = self.likelihood.link.name == "identity"
        variance = self.likelihood.variance(cells.moments.row_weight, p)
        if plain or variance is None:
            return (
                cells.moments.weight / self.likelihood.conditional_dispersion(p) + 0 * p["location"]
            )
        return cells.moments.n * self.likelihood.link.slope(p["location"]) ** 2 / variance

    def effects(self, draws: Draws) -> dict[str, Array]:
        """Each factor's effects on the linear predictor."""
        values = self.design.values(draws["location"])
        return {factor: (own @ values).T for factor, own in self._effect_maps.items()}

    @cached_property
    def _effect_maps(self) -> dict[str, Any]:
        return {} if self.observations.simple else sources.effect_maps(self.first)

    def derived(self, draws: Draws) -> list[Parameter]:
        """The slopes per unit of each covariate, and the likelihood's own quantities."""
        by_group = {"location": self.group_locations(draws)} if self.observations.simple else {}
        return sources.slopes(self.design, draws) + super().derived(draws | by_group)

    def variance_shares(self, draws: Draws) -> dict[str, Array]:
        """The share of the linear predictor's variance that each source accounts for."""
        if self.observations.simple:
            return {}
        return sources.variance_shares(self.first, self.likelihood, draws)

    def plain(self) -> list[str]:
        """With every coefficient sampled as it stands."""
        terms = PlainPredictor(self.first, self.populations, self.priors)
        taken = {prior.name for prior, _ in self.populations.priors()}
        return [
            *terms.lasting(),
            *self.own.plain(self.observations),
            *terms.periods(),
            *(prior.plain() for name, prior in self.priors.items() if name not in taken),
            *(self.spreads.plain(self.observations.detailed) if self.spreads else []),
            *self.likelihood.plain(self.observations.detailed),
        ]

    @property
    def periods(self) -> Period | None:
        """The periods that the cells are divided by, if any."""
        return None if self.cells.rows.time is None else Period.of(self.observations)

    @property
    def season(self) -> Season | None:
        """The term for the months of the year, if screening kept it."""
        return next(iter(self.design.of_kind(Season)), None)

    def describe(self) -> Description:
        """The likelihood, the terms and the spreads."""
        spreads = self.spreads.description if self.spreads else Description()
        terms = self.populations.describe(self.observations)
        method = Description(method=(BLOCKED,) if self.expansion else ())
        return (
            self.likelihood.describe(self.observations)
            + terms
            + spreads
            + self.own.describe()
            + method
        )


def simplest(
    observations: Observations,
    settings: ModelSettings,
    likelihood: Likelihood,
    marginal: Callable[[Observations, ModelSettings, Likelihood], Model],
) -> Model:
    """The `marginal` form where one factor is the only term; otherwise a regression."""
    if observations.simple and Period.of(observations) is None:
        return marginal(observations, settings, likelihood)
    model = Regression(observations, settings, likelihood)
    alone = observations.simple and not any(term.transient for term in model.design.terms)
    return marginal(observations, settings, likelihood) if alone else model
