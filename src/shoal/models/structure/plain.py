"""A regression's terms in plain PyMC: lines that set `eta`, and `long_run` without the periods."""

import numpy as np

from shoal.models.literals import listed, number
from shoal.models.priors import NORMAL, Prior
from shoal.models.structure.design import SOFTNESS
from shoal.models.structure.pilot import Pilot
from shoal.models.structure.populations import Populations
from shoal.models.terms.curve import Curve
from shoal.models.terms.place import Neighbours, Place
from shoal.models.terms.term import PLACE, POOLED, UNPOOLED, Term

_OF_PLACES = (PLACE, "spatial_share")


class PlainPredictor:
    """Each term's coefficients are named for its place in the list of terms."""

    def __init__(self, first: Pilot, populations: Populations, priors: dict[str, Prior]) -> None:
        self.solution, self.design, self.link = first.solution, first.design, first.link
        self.populations, self.priors = populations, priors

    def lasting(self) -> list[str]:
        """The priors, and the terms that belong to no period."""
        names = [name for name in (*UNPOOLED, *POOLED, *_OF_PLACES, "tails") if name in self.priors]
        lines = [self.priors[name].plain() for name in names]
        lines = ["# The priors.", *lines, "# The linear predictor of each cell.", "eta = mean"]
        for term in self.design.terms[1:]:
            if isinstance(term, Curve):
                lines += self._curve(term)
            elif isinstance(term, Neighbours):
                lines += self._neighbours(term)
            elif not term.transient:
                lines += self._term(term)
        return lines

    def periods(self) -> list[str]:
        """Set `long_run`, and add the periods to `eta`."""
        lines, link = ["long_run = eta"], self.link
        for term in (term for term in self.design.terms if term.transient):
            lines += [*self._term(term), *term.plain_over_time()]
            centre = number(self.solution.coefficients[self.design.origin])
            plain = link.name in ("log", "identity")
            at, back = ("", "") if plain else (f"{centre} + ", f" - ({centre})")
            mean = f"({link.plain_inverse}({at}effects) * shares).sum()"
            lines.append(f"long_run = long_run + {link.plain_forward}({mean}){back}")
        return lines

    def _parameter(self, term: Term) -> str:
        if term.prior == PLACE:
            return f"place * pt.sqrt({'1 - ' * isinstance(term, Place)}spatial_share)"
        return f"{term.prior}[{self.populations.terms[term.prior].index(term)}]"

    def _effects(self, term: Term, shape: str) -> str:
        place, solution = self.design.place[term], self.solution
        # The centred form suits effects that the data, and not their population, mostly decide.
        ample = np.median((solution.variances * solution.prior)[place]) < 0.5
        heavy = self.populations.heavy and term.tails != NORMAL
        options = f", {term.tails or 'tails'}" * heavy
        name = f"{type(term).__name__.lower()}_{self.design.terms.index(term)}"
        arguments = (
            f'"{name}", {shape}, {self._parameter(term)}{options}{", ample=True" * int(ample)}'
        )
        return f"effects = pooled({arguments})"

    def _term(self, term: Term) -> list[str]:
        by, numbers, matrices = term.plain()
        times = "".join(f" * {values}" for values in numbers)
        if not term.pooled:
            return [f"eta = eta + {self._parameter(term)}{times}"]
        level = f"codes(cells, {list(by)!r})" if by else "np.zeros(len(cells), int)"
        if not matrices:
            effects = self._effects(term, "len(set(level))")
            return [f"level = {level}", effects, f"eta = eta + effects[level]{times}"]
        columns = matrices[0] if len(matrices) == 1 else f"products({', '.join(matrices)})"
        return [
            f"level, columns = {level}, {columns}",
            self._effects(term, "(len(set(level)), columns.shape[1])"),
            f"eta = eta + (effects[level] * columns).sum(axis=1){times}",
        ]

    def _neighbours(self, term: Neighbours) -> list[str]:
        labels, adjacency = term.places.labels, term.graph.adjacency
        beside = np.split(adjacency.indices, adjacency.indptr[1:-1])
        pairs = zip(labels, beside, strict=True)
        table = "".join(f"\n    {own!r}: {[labels[k] for k in near]!r}," for own, near in pairs)
        return [
            f"neighbours = {{{table}\n}}",
            f"level = pd.Index(neighbours).get_indexer(labels(cells, {list(term.plain().by)!r}))",
            f"eta = eta + {self._parameter(term)} * spatial_effects(neighbours)[level]",
        ]

    def _curve(self, curve: Curve) -> list[str]:
        lines = [
            f"knots = np.array({listed(curve.knots)})",
            self._effects(curve, str(curve.size)),
            "heights = bends(knots) @ effects",
        ]
        if curve.direction:
            sign, corner = "+" if curve.direction > 0 else "-", number(SOFTNESS * self.design.unit)
            lines += [
                "# Level off each step that would turn the wrong way.",
                f"rise = {sign}pt.diff(heights + {self._parameter(curve.slope)} * knots)".replace(
                    "= +", "= "
                ),
                f"shortfall = (pt.sqrt(rise**2 + {corner}**2) - rise) / 2",
                "lift = pt.cumsum(pt.concatenate([[0], shortfall]))",
                f"heights = heights {sign} (lift - lift.mean())",
            ]
        return [*lines, f"eta = eta + bands({curve.slope.expression}, knots) @ heights"]
