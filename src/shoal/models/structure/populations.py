"""The populations from which a regression's coefficients are drawn, and their priors."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from shoal.arrays import Array, Draws
from shoal.inference.matrices import matrix_inputs, selection
from shoal.models.description import Description
from shoal.models.observations import Observations
from shoal.models.priors import NORMAL, Prior, default
from shoal.models.scales import Link
from shoal.models.structure.normal_means import location_priors
from shoal.models.structure.penalised import DEPARTURE, LEAN, Penalised
from shoal.models.terms.offset import describe_offset
from shoal.models.terms.pair import PAIR_TAILS
from shoal.models.terms.place import Neighbours, place_scales
from shoal.models.terms.term import PLACE, POOLED, UNPOOLED, Term

MAX_BETWEEN = 5.0
"""Under a link, the bound on the scale between levels that lets every posterior mean exist."""
_ROUGHEST = 50.0
"""The same bound for curves and pairs in heavy-tailed models. It is wider so that a curve
can jump."""
INTERCEPT_SD = 1.5
"""Under a link, the prior standard deviation of the intercept."""


class Populations:
    """Each pooled term's coefficients are normal, or if `heavy` Student-t, with a learned scale.
    A term may fix its own degrees of freedom."""

    def __init__(self, solution: Penalised, link: Link, heavy: bool) -> None:
        self.solution, self.design, self.link, self.heavy = solution, solution.design, link, heavy
        self.terms = {
            name: [term for term in self.design.terms if term.prior == name]
            for name in (*UNPOOLED, *POOLED, PLACE)
        }

    def priors(self) -> list[tuple[Prior, ArrayLike | None]]:
        """Each prior, and the start of any that the sampler draws directly. A prior that no term
        uses has no labels."""
        design, unit = self.design, self.design.unit
        centre = self.solution.coefficients[design.origin]
        mean, between = location_priors(centre, unit)
        if self.link.name != "identity":
            mean = replace(mean, distribution=default("normal", centre, INTERCEPT_SD))
            between = replace(between, upper=MAX_BETWEEN)
        if self.heavy:
            mean = replace(mean, meaning="the population’s centre")
            # In real data levels may be nearly equal or a hundredfold apart. A half-Cauchy allows
            # both.
            wide = default("half-cauchy", unit / 2)
            meaning = "the scale of the differences between levels"
            between = replace(between, meaning=meaning, distribution=wide)
        slope = Prior(
            "slope",
            r"\beta",
            "the effect of one standard deviation of a covariate, or of a category",
            default("normal", 0, 2.5 * unit),
            labels=tuple(term.label for term in self.terms["slope"]),
        )
        lean = Prior(
            "lean",
            "t",
            "how far a factor’s population leans on the size of its levels",
            default("student-t", 3, 0, LEAN * unit / 2),
            labels=tuple(term.label for term in self.terms["lean"]),
        )
        meaning = "the scale of a curve or a pair"
        small = default("half-t", 3, DEPARTURE * unit)
        departure = Prior("departure", r"\lambda", meaning, small, 0, between.upper)
        if self.heavy:
            # Most curves are gentle, but one over a bonus-malus scale can jump at every step.
            rough = default("half-cauchy", DEPARTURE * unit)
            departure = replace(departure, distribution=rough, upper=between.upper and _ROUGHEST)
        meaning = "the standard deviation between periods"
        period = Prior("period", r"\tau", meaning, default("half-normal", 2 * DEPARTURE * unit), 0)
        found: list[tuple[Prior, ArrayLike | None]] = [(mean, None)]
        for prior in (between, departure, period):
            terms = self.terms[prior.name]
            start = self.solution.scales[[design.pooled.index(term) for term in terms]]
            found.append((replace(prior, labels=tuple(term.label for term in terms)), start))
        found[2:2] = [(slope, None), (lean, None)]
        if self.terms[PLACE]:
            own, spatial = self.solution.scales[-2:] ** 2
            meaning = "the scale of the differences between places"
            spread = replace(between, name=PLACE, symbol=r"\omega", meaning=meaning)
            meaning = "the share of the variance between places that neighbours have in common"
            even, basis = default("beta", 1, 1), "favours no share"
            share = Prior("spatial_share", r"\rho", meaning, even, 0, 1, basis=basis)
            found += [(spread, np.sqrt(own + spatial)), (share, spatial / (own + spatial))]
        if self.heavy:
            meaning = "the populations’ degrees of freedom; the fewer, the heavier their tails"
            basis = "allows both heavy and near-normal tails"
            tails = Prior("tails", r"\nu", meaning, default("gamma", 2, 0.1), 2, basis=basis)
            learned = any(term.tails is None for term in design.pooled)
            found.append((tails if learned else replace(tails, labels=()), 12.0))
        return found

    def inputs(self) -> dict[str, ArrayLike]:
        """The data with which `predictor.regression` states them."""
        design, solution = self.design, self.solution
        independent = (design.term_of < len(design.pooled)) & (solution.pooling > 0)
        for own in self.terms[PLACE]:
            independent[design.place[own]] = False
        pooled = np.flatnonzero(independent)
        term = design.term_of[pooled]
        tails = np.array([own.tails or 0.0 for own in design.pooled])[term]
        data: dict[str, ArrayLike]
        data = {f"{n}_terms": np.zeros(len(self.terms[n])) for n in (*UNPOOLED, *POOLED)}
        if self.terms[PLACE]:
            data["place_columns"] = np.arange(design.size)[design.place[self.terms[PLACE][0]]]
        data |= matrix_inputs("pooled", selection(pooled, design.size))
        data |= matrix_inputs("pooled_terms", design.membership[pooled])
        data |= matrix_inputs("learned_tails", (tails == 0)[:, None])
        return data | {
            "fixed": np.arange(design.origin, design.n_dense),
            "levels": np.bincount(term, minlength=len(design.pooled)) * 1.0,
            "fixed_tails": tails,
            "n_learned": float((tails == 0).sum()),
        }

    def scale(self, draws: Draws, term: Term) -> Array:
        """Draws of a term's scale, as one column."""
        position = self.terms[term.prior].index(term)
        if term.prior == PLACE:
            return place_scales(draws[PLACE], draws["spatial_share"])[position][:, None]
        return draws[term.prior][:, [position]]

    def draw(self, hyper: Draws, term: Term, rng: np.random.Generator, size: int) -> Array:
        """Fresh coefficients of one term, as draws by `size`."""
        scale = self.scale(hyper, term)
        if self.heavy and term.tails != NORMAL:
            return scale * rng.standard_t(term.tails or hyper["tails"][:, None], (len(scale), size))
        return scale * rng.standard_normal((len(scale), size))

    def coefficients(self, hyper: Draws, rng: np.random.Generator) -> Array:
        """Fresh coefficients for every level. Those that all share stay as in `hyper`."""
        design, prior_rows = self.design, self.solution.prior_rows
        found = np.empty((len(hyper["mean"]), design.size))
        found[:, design.origin] = hyper["mean"]
        for name in (name for name in UNPOOLED[1:] if self.terms[name]):
            found[:, [design.place[term].start for term in self.terms[name]]] = hyper[name]
        for term in design.pooled:
            place, shared = design.place[term], "location" in hyper and not term.factors
            if shared:
                found[:, place] = hyper["location"][:, place]
            elif isinstance(term, Neighbours):
                found[:, place] = self.scale(hyper, term) * term.graph.draw(rng, len(found))
            else:
                found[:, place] = self.draw(hyper, term, rng, term.size)
        if prior_rows:
            own = rng.normal(
                prior_rows.mean, prior_rows.precision**-0.5, (len(found), len(prior_rows.mean))
            )
            found[:, prior_rows.unpooled] += own - (prior_rows.matrix @ design.values(found)).T
        return found

    def describe(self, observations: Observations) -> Description:
        """The predictor and its populations."""
        terms = sum((term.describe() for term in self.design.terms), Description())
        terms += describe_offset(observations)
        kind = r"\text{Student-t}(\nu,\ 0,\ " if self.heavy else r"\text{Normal}(0,\ "
        drawn = {
            "between": (("u_{f,j}", "v_{c,j}"), kind + r"\kappa)"),
            "departure": (("g_c", "d_{k,ij}"), kind + r"\lambda)"),
            "period": (("p_t", "q_{j,t}", "r_m"), r"\text{Normal}(0,\ \tau)"),
        }
        populations = [
            rf"{', '.join(symbol[0] for symbol in symbols if symbol in terms.symbols)} \sim "
            rf"{distribution}"
            for name, (symbols, distribution) in drawn.items()
            if self.terms[name]
        ]
        heavy = self.heavy and any(term.tails != NORMAL for term in self.design.pooled)
        tails = ", whose tails may be heavy" if heavy else ""
        shape = "Each term has a population of its own" + tails + "."
        if self.heavy and any(term.tails for term in self.terms["departure"]):
            shape += (
                f" For a pair, ν is {PAIR_TAILS:g}. A pair with a curved covariate, or a term for "
                "all the factors at once, has a normal population."
            )
        additive = observations.levels.shape[1] + len(observations.covariates) > 1 and not any(
            "d_{k,ij}" in term.describe().symbols for term in self.design.terms
        )
        none = {"auto": "The data showed no interaction.", "none": "No interaction was allowed."}
        assumptions = [shape]
        if additive:
            reason = none[str(observations.interactions)]
            assumptions.append(f"Effects add on the predictor’s scale. {reason}")
        return replace(terms, predictor=(), population=()) + Description(
            population=(
                rf"\eta_j = {' + '.join(terms.predictor)}",
                *([r", \quad ".join(populations)] if populations else []),
                *terms.population,
            ),
            symbols={r"\eta_j": "the linear predictor of a row in group j"},
            assumptions=tuple(assumptions),
            method=(
                "The sampler moves in coordinates centred and scaled by a rough first fit. The "
                "change of variables is exact, and spares it the funnel that hierarchical models "
                "are known for.",
            ),
        )
