"""An interaction: how a combination departs from what its parts imply."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Self
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from shoal.arrays import Array
from shoal.models.description import Description
from shoal.models.literals import listed
from shoal.models.observations import Observations
from shoal.models.priors import NORMAL
from shoal.models.terms.curve import interpolation
from shoal.models.terms.slope import Slope
from shoal.models.terms.term import DesignColumns, Plain, Term
from shoal.spec import Covariate

PAIR_TAILS = 4.0
"""The degrees of freedom of a pair's Student-t population: heavy tails, with a finite variance."""
_UNSEEN = 1 << 40
"""An unseen level's index is a multiple of this, so that its keys exceed all the known ones."""
_TABLED = 1 << 20
"""Keys below this are looked up in a table, which is many times quicker than hashing them."""
_parts: WeakKeyDictionary[Observations, dict[Term, DesignColumns]] = WeakKeyDictionary()
"""Each part's columns for some rows, since every pair that holds the part needs them."""


@dataclass(frozen=True, eq=False)
class Pair(Term):
    """The products of its parts' columns, where those occur in the data."""

    parts: tuple[Term, ...]
    keys: Array
    """The combinations that occur, in order."""

    prior = "departure"

    @classmethod
    def of(cls, rows: Observations, parts: Sequence[Term]) -> Self:
        """The term for the combinations that some rows hold."""
        key = _crossed(parts, rows).column.ravel("K")
        tabled = key.max() < _TABLED
        keys = np.flatnonzero(np.bincount(key)) if tabled else np.sort(pd.unique(key))
        return cls(" × ".join(part.label for part in parts), tuple(parts), keys)

    @property
    def width(self) -> int:
        return len(self.keys)

    @property
    def factors(self) -> tuple[str, ...]:
        return tuple(name for part in self.parts for name in part.factors)

    @property
    def disjoint(self) -> bool:
        return all(part.disjoint for part in self.parts)

    @property
    def tails(self) -> float:
        """The population's degrees of freedom. They are fixed, since learning them from many
        effects with little data slows the sampler greatly. Only a pair of two categorical columns
        has heavy tails, because there a single combination can be a real, distinct segment."""
        segments = self.disjoint and len(self.parts) == 2 and not self.transient
        return PAIR_TAILS if segments else NORMAL

    def columns(self, rows: Observations) -> DesignColumns:
        key, value = _crossed(self.parts, rows)
        known, most = pd.Index(self.keys), key.max(initial=0)
        if most < min(_TABLED, key.size):
            index = known.get_indexer(pd.RangeIndex(most + 1))[key]
        else:
            index = known.get_indexer(pd.Index(key.ravel())).reshape(key.shape)
        if (unseen := index < 0).any():
            index[unseen] = self.width + pd.factorize(key[unseen])[0]
        return DesignColumns(index, value)

    def describe(self) -> Description:
        return Description(
            predictor=(r"\sum_k d_{k,ij}",),
            symbols={"d_{k,ij}": "how far row i’s combination departs from its parts, in pair k"},
            assumptions=("A pair’s effects shrink to nothing unless the data need them.",),
        )

    def plain(self) -> Plain:
        parts = zip(*(part.plain() for part in self.parts), strict=True)
        by, numbers, matrices = (sum(each, ()) for each in parts)
        return Plain(tuple(dict.fromkeys(by)), numbers, matrices)


def _crossed(parts: Sequence[Term], rows: Observations) -> DesignColumns:
    """Each product's key, in which the parts' indices are the digits, and its value."""

    known = _parts.setdefault(rows, {})
    for part in (part for part in parts if part not in known):
        index, value = part.columns(rows)
        digit = np.where(index < part.width, index, _UNSEEN * (1 + index - part.width))
        # NumPy is quickest along the last axis, so the rows lie along it for now.
        known[part] = DesignColumns(np.ascontiguousarray(digit.T, np.int64), value.T.copy())

    def times(sofar: DesignColumns, part: Term) -> DesignColumns:
        digit, value = known[part]
        key = sofar.column[:, None] * part.width + digit
        product = sofar.value[:, None] * value
        return DesignColumns(key.reshape(-1, len(rows)), product.reshape(-1, len(rows)))

    key, product = reduce(times, parts[1:], known[parts[0]])
    return DesignColumns(key.T, product.T)


@dataclass(frozen=True, eq=False)
class Bands(Term):
    """A numeric covariate as a part of a pair: a few overlapping bands, level past the ends."""

    slope: Slope
    knots: Array

    @property
    def width(self) -> int:
        return len(self.knots)

    @property
    def disjoint(self) -> bool:
        return False

    def columns(self, rows: Observations) -> DesignColumns:
        return interpolation(self.slope.standardised(rows).clip(*self.knots[[0, -1]]), self.knots)

    def describe(self) -> Description:
        return Description()

    def plain(self) -> Plain:
        return Plain(matrices=(f"bands({self.slope.expression}, {listed(self.knots)})",))


@dataclass(frozen=True, eq=False)
class Categories(Term):
    """A categorical covariate as a part of a pair."""

    covariate: Covariate
    categories: pd.Index

    @property
    def width(self) -> int:
        return len(self.categories)

    def columns(self, rows: Observations) -> DesignColumns:
        raw = rows.covariates[self.covariate]
        assert isinstance(raw, pd.Categorical)
        level = self.categories.get_indexer(raw.categories)[raw.codes]
        # A category that is missing is held at the average, where no pair has an effect.
        return DesignColumns(level.clip(min=0)[:, None], (raw.codes >= 0)[:, None] * 1.0)

    def describe(self) -> Description:
        return Description()

    def plain(self) -> Plain:
        return Plain((self.covariate.column,))
