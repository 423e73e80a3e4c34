"""What a tariff's tables are looked up by: a column's labels, or knots along its numbers."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from shoal.arrays import Array
from shoal.data.labels import label_keys
from shoal.models.moments import examples
from shoal.models.observations import JOINER, Observations
from shoal.models.terms.curve import interpolation
from shoal.models.terms.term import DesignColumns

NEW = ""
"""Stands for any label that the model has not seen. No level is blank."""


class Labelled(NamedTuple):
    """A column of labels: each row's position in `labels`."""

    codes: Array
    labels: Sequence[str]


@dataclass(frozen=True)
class RiskRows:
    """The factors and covariates of some rows. A nested factor's label includes those above it."""

    size: int
    labels: Mapping[str, Labelled]
    numbers: Mapping[str, Array]

    @classmethod
    def of(cls, observations: Observations) -> "RiskRows":
        """The factors and covariates of some observations."""
        observations, labels, numbers = observations.detailed, {}, {}
        for name in map(str, observations.levels):
            level, names = observations.factor(name)
            labels[name] = Labelled(level[observations.group], names)
        for key, values in observations.covariates.items():
            if isinstance(values, pd.Categorical):
                labels[key.column] = Labelled(values.codes, list(values.categories))
            else:
                numbers[key.column] = values
        return cls(len(observations), labels, numbers)

    def take(self, index: Array) -> "RiskRows":
        """The rows at some positions."""
        labels = {name: Labelled(x.codes[index], x.labels) for name, x in self.labels.items()}
        return RiskRows(len(index), labels, {name: x[index] for name, x in self.numbers.items()})

    def distinct(self) -> tuple[Array, Array]:
        """The position of one example of each distinct row, and which example each row equals."""
        kind, kinds = np.zeros(self.size, np.int64), 1
        for values in (*(x.codes for x in self.labels.values()), *self.numbers.values()):
            codes, found = pd.factorize(values)
            if kinds * len(found) >= 2**62:  # Renumber, or the next step would overflow.
                kind, kinds = pd.factorize(kind)[0], self.size
            kind, kinds = kind * len(found) + codes, kinds * len(found)
        kind = pd.factorize(kind)[0]
        return examples(kind), kind


@dataclass(frozen=True)
class Levels:
    """A factor's levels, or a covariate's categories."""

    column: str
    labels: tuple[str, ...]
    base: int

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def _positions(self) -> dict[str, int]:
        """Each level's position by its key, and by its `_unpadded` key if no other shares that."""
        keys = _keys(self.labels)
        bare = pd.Series(range(len(keys)), list(map(_unpadded, keys)))
        unique = bare[~bare.index.duplicated(keep=False)]
        return dict(zip(unique.index, unique, strict=True)) | {k: at for at, k in enumerate(keys)}

    def locate(self, rows: RiskRows) -> Array:
        """Each row's level, however it is spelt; −1 for one that the model has not seen."""
        codes, labels = rows.labels[self.column]
        if tuple(labels) == self.labels:
            return codes
        if tuple(labels) == (*self.labels, NEW):
            return np.where(codes == len(self), -1, codes)
        known = self._positions
        found = (known.get(key, known.get(_unpadded(key), -1)) for key in _keys(labels))
        return np.array([*found, -1])[codes]


def _unpadded(key: str) -> str:
    """A code without the zeros that another program adds or drops: `007` and `7.0` are 7."""
    return JOINER.join(re.sub(r"^0*(\d+)(\.0)?$", r"\1", part) for part in key.split(JOINER))


def _keys(labels: Sequence[str]) -> list[str]:
    return label_keys([label.replace(f".{JOINER}", JOINER) for label in labels]).to_pylist()


@dataclass(frozen=True)
class Knots:
    """Values of a numeric covariate, from the least in the data to the greatest. An effect is
    straight between them."""

    column: str
    values: tuple[float, ...]
    base: float
    log: bool = False
    """Whether it is straight in the covariate's logarithm."""
    level_beyond: bool = False
    """Whether it is level past the first and last knots. Otherwise its last segment goes on."""

    def __len__(self) -> int:
        return len(self.values)

    def locate(self, rows: RiskRows) -> DesignColumns:
        """Each row's two knots, and its weights on them."""
        values, knots = rows.numbers[self.column], np.array(self.values)
        if self.level_beyond:
            values = values.clip(knots[0], knots[-1])
        return interpolation(*(np.log(x) if self.log else x for x in (values, knots)))
