"""The rows under examination, which every model fitted to them shares."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from shoal.arrays import Array
from shoal.checks.partitions import Partition, partitions
from shoal.models.observations import Observations
from shoal.spec import Spec
from shoal.words import named

SCANNED = 1_000_000
"""Checks of totals use a sample of about this many rows."""
ROWS = 50_000
"""Checks of single rows, and refits, use a sample of about this many rows."""
HELD_OUT = 1_000
"""Leave-one-out scores use at most this many rows."""
COSTLY_ROWS, COSTLY_LEVELS, COSTLY_COVARIATE_ROWS = 200_000, 300, 20_000
"""Past these sizes a fit is slow, so challengers and refits are run only when needed."""
_TOTALS = ("frequency", "proportion", "severity", "pure-premium")


@dataclass(frozen=True, eq=False)
class CheckedRows:
    """Every model sees the same sampled rows, so that their scores can be compared."""

    observations: Observations
    spec: Spec

    @cached_property
    def factors(self) -> dict[str, tuple[Array, list[str]]]:
        """By factor: the level of each group of `observations.detailed`, and the levels' labels."""
        return {
            str(name): self.observations.detailed.factor(str(name))
            for name in self.observations.levels
        }

    @cached_property
    def costly(self) -> bool:
        """Whether a fit takes so long that further ones are made only if a check raises a doubt."""
        levels = sum(len(labels) for _, labels in self.factors.values())
        limit = (
            COSTLY_COVARIATE_ROWS
            if self.observations.covariates or self.observations.bounds
            else COSTLY_ROWS
        )
        return len(self.observations) > limit or levels > COSTLY_LEVELS

    @cached_property
    def scanned(self) -> Observations:
        """The rows whose totals are checked."""
        return self._thinned(SCANNED)

    @cached_property
    def rows(self) -> Observations:
        """The rows that are checked one by one."""
        return self._thinned(ROWS)

    def _thinned(self, most: int) -> Observations:
        """All the rows, or a random sample that thins only the largest groups."""
        observations, n = self.observations, self.observations.moments.n
        if len(observations) <= most:
            return observations
        caps = np.geomspace(2, n.max() + 2, 200)
        cap = caps[max(sum(np.minimum(n, c).sum() < most for c in caps) - 1, 0)]
        return observations.take(np.flatnonzero(self._ranks < cap))

    @cached_property
    def _ranks(self) -> Array:
        """For each row, a uniform number from 0 to its group's size. About c rows of a large
        group lie below c."""
        draw = np.random.default_rng([self.spec.seed, 2]).random(len(self.observations), np.float32)
        return draw * self.observations.moments.n.astype(np.float32)[self.observations.group]

    @cached_property
    def held_out(self) -> Observations:
        """The rows that are left out one at a time: those with others to be predicted from."""
        observations = self.observations
        alone = (observations.moments.n == 1) & (len(self.factors) == 1 and not self.spec.audit)
        index = np.flatnonzero(~alone[observations.group])
        if len(index) > HELD_OUT:
            index = np.random.default_rng([self.spec.seed, 3]).choice(index, HELD_OUT, False)
        return observations.take(index)

    @cached_property
    def partitions(self) -> list[Partition]:
        """The ways in which the scan cuts the `scanned` rows."""
        return partitions(self)

    @property
    def totalled(self) -> bool:
        """Whether the file holds each row's total, where `observations.y` is per unit of weight."""
        return self.observations.kind in _TOTALS

    def values(self, rows: Observations) -> Array:
        """Each row's count or value, as the file has it."""
        return rows.y * rows.weight if self.totalled else rows.y

    @property
    def column(self) -> str:
        """The name of the column that is modelled."""
        if self.observations.counted and self.spec.catastrophe:
            return "the number of events"
        first, second = self.spec.count, self.spec.value
        return (first or second if self.observations.counted else second) or "the value"

    @property
    def weight_column(self) -> str:
        """The name of the column that gives a row its size."""
        spec, kind = self.spec, self.observations.kind
        if kind == "known-se":
            return "precision"
        name = spec.count if kind == "severity" else spec.weight or spec.exposure or spec.trials
        return name or "volume"

    def named(self, group: int) -> str:
        """A group as it reads in a sentence."""
        factor, *more = self.factors
        label = self.observations.labels[group]
        return f"cell {label}" if more else named(factor, label)

    def level_named(self, factor: str, label: str) -> str:
        """The same for one level of a factor."""
        return named(factor, label, always=len(self.factors) > 1)

    def notes(self) -> list[str]:
        """Where the number of rows limited the work."""
        total, notes = len(self.observations), []
        if len(self.rows) < total:
            scanned = "them all" if len(self.scanned) == total else f"{len(self.scanned):,}"
            refits = ", and refits that leave out periods," * (not self.spec.audit)
            notes.append(
                f"Checks of single rows{refits} use a random sample of "
                f"{len(self.rows):,} of the {total:,} rows, which thins only the largest groups. "
                f"The check of actual against expected uses {scanned}."
            )
        if len(self.held_out) == HELD_OUT < total:
            notes.append(f"Leave-one-out scores use {len(self.held_out):,} of the {total:,} rows.")
        return notes
