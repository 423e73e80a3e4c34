"""A list of terms as one matrix and one vector of coefficients."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np
from scipy import sparse

from shoal.arrays import Array
from shoal.inference.matrices import selection
from shoal.models.observations import Observations
from shoal.models.terms.curve import Curve
from shoal.models.terms.place import Neighbours
from shoal.models.terms.term import PLACE, POOLED, UNPOOLED, Term

MANY_LEVELS = 60
"""Past this, the largest term is solved level by level and not as part of a dense matrix."""
_DENSE = 400
"""Further large terms are solved level by level until the dense matrix has at most this many
columns, since its cost grows as their cube."""
SOFTNESS = 0.002
"""The width of the corner with which a monotone curve levels off, as a share of a large effect."""


class Design:
    """The design matrix of some terms, and where each term's coefficients lie.

    The order is that in which the sampler finds them: the smaller pooled terms from finest to
    coarsest, the intercept and slopes, and then the `large` terms from coarsest. `unit` is the size
    of a large effect on the predictor's scale, to which the default priors are scaled.
    """

    def __init__(self, terms: Sequence[Term], unit: float = 1.0, by_level: bool = False) -> None:
        self.terms, self.unit = list(terms), unit
        self.pooled = [term for prior in (*POOLED, PLACE) for term in terms if term.prior == prior]
        self.fixed = [term for prior in UNPOOLED for term in terms if term.prior == prior]
        by_size = sorted(self.pooled, key=lambda term: -term.size)
        self.large: list[Term] = []
        spatial = self.of_kind(Neighbours)
        left = sum(term.size for term in terms if term not in spatial)
        for term in (term for term in by_size if term.disjoint):
            first = not self.large and (by_level or term.size > MANY_LEVELS)
            if first or term.prior == PLACE or (left > _DENSE and term.size > MANY_LEVELS):
                self.large.insert(0, term)
                left -= term.size
        self.large[:0] = spatial
        self.small = [term for term in by_size if term not in self.large]
        self.n_dense = left
        order = self._order = [*self.small, *self.fixed, *self.large]
        self.place, self._columns = (
            dict(zip(order, _slices([getattr(term, count) for term in order]), strict=True))
            for count in ("size", "width")
        )
        bases = [sparse.eye_array(t.width) if t.basis is None else t.basis for t in order]
        self.basis = sparse.csr_array(sparse.block_diag(bases))
        """Columns by coefficients."""
        self.width, self.size = self.basis.shape
        position = {term: k for k, term in enumerate(self.pooled)}
        self.term_of = np.repeat(
            [position.get(term, len(self.pooled)) for term in order], [t.size for t in order]
        )
        """Each coefficient's place in `pooled`; one past the end if it is not pooled."""
        self.membership = selection(self.term_of, len(self.pooled) + 1)[:, :-1]
        """Coefficients by pooled terms: 1 where the one belongs to the other."""
        self.origin = self.place[self.fixed[0]].start
        """Where the intercept lies. The other unpooled terms follow it."""
        self.rises, self.levelling = self._monotone()

    def of_kind[T: Term](self, kind: type[T]) -> list[T]:
        """The terms of one class."""
        return [term for term in self.terms if isinstance(term, kind)]

    def columns_of(self, term: Term) -> slice:
        """A term's columns in `matrix`."""
        return self._columns[term]

    def matrix(self, rows: Observations) -> sparse.csr_array:
        """Rows by columns. Unseen levels add nothing, nor do periods where rows have no time."""
        return self.lookup(rows)[0]

    def lookup(self, rows: Observations) -> tuple[sparse.csr_array, dict[Term, sparse.csr_array]]:
        """`matrix`, and for each term that has any, rows by the levels that it has not seen."""
        indices, values, unseen = [], [], {}
        for term in self._order:
            if term.transient and rows.time is None:
                continue
            index, value = term.columns(rows)
            if (new := index >= term.width).any():
                level = np.unique(index[new], return_inverse=True)[1]
                unseen[term] = sparse.csr_array(
                    (value[new], (np.nonzero(new)[0], level)), (len(rows), level.max() + 1)
                )
                index, value = np.where(new, 0, index), np.where(new, 0, value)
            indices.append(index + self._columns[term].start)
            values.append(value)
        index = np.concatenate(indices, axis=1, dtype=np.int32, casting="same_kind")
        value = np.hstack(values)
        small = index.size < 2**31
        starts = np.arange(len(rows) + 1, dtype=np.int32 if small else np.int64) * index.shape[1]
        entries = (value.ravel(), index.ravel(), starts)
        return sparse.csr_array(entries, (len(rows), self.width)), unseen

    def values(self, coefficients: Array) -> Array:
        """What the columns are multiplied by, as columns by draws."""
        values = self.basis @ coefficients.T
        if self.rises.shape[0]:
            values += self.levelling @ shortfall(self.rises @ coefficients.T, self.unit)
        return values

    def _monotone(self) -> tuple[sparse.csr_array, sparse.csr_array]:
        """Two matrices that keep curves monotone. `rises` maps the coefficients to each step
        between knots, slope included, signed so that it should be positive. `levelling` maps each
        step's `shortfall` to the change in the knots' heights that makes the step flat."""
        rises, levelling = [sparse.csr_array((0, self.size))], [sparse.csr_array((self.width, 0))]
        for curve in (curve for curve in self.of_kind(Curve) if curve.direction):
            steps = np.zeros((curve.width - 1, self.size))
            steps[:, self.place[curve]] = np.diff(curve.basis, axis=0)
            steps[:, self.place[curve.slope].start] = np.diff(curve.knots)
            later = np.zeros((self.width, curve.width - 1))
            after = np.tri(curve.width, curve.width - 1, -1)
            later[self._columns[curve]] = after - after.mean(axis=0)
            rises.append(sparse.csr_array(curve.direction * steps))
            levelling.append(sparse.csr_array(curve.direction * later))
        return sparse.csr_array(sparse.vstack(rises)), sparse.csr_array(sparse.hstack(levelling))


def shortfall(rise: Any, unit: Any) -> Any:
    """How far a step falls short of zero: max(0, −rise), with its corner rounded."""
    return ((rise**2 + (SOFTNESS * unit) ** 2) ** 0.5 - rise) / 2


def _slices(lengths: list[int]) -> list[slice]:
    ends = list(accumulate(lengths))
    return [slice(end - length, end) for end, length in zip(ends, lengths, strict=True)]
