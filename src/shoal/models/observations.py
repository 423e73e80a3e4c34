"""The rows as every model sees them: a rate per unit, its volume, and its group."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from shoal.arrays import Array, Draws
from shoal.errors import ShoalError, suggest
from shoal.models.bounds import Bounds
from shoal.models.moments import Moments, combined, examples, moments, ratio
from shoal.models.places import Places
from shoal.spec import Covariate, Interactions, Kind

JOINER = " / "
REMAINDER = "(all other combinations)"
TOTAL = -1
"""Among the positions of groups, it stands for all of them together."""


@dataclass(frozen=True, eq=False)
class Combinations:
    """Every combination of levels that occurs, where most of them are reported as one group."""

    levels: pd.DataFrame
    group: Array
    """The group that each is reported in. The last group is the remainder."""
    largest: Array
    """For each group, its largest combination."""


@dataclass(frozen=True, eq=False)
class Observations:
    """Observations `y` whose variance is inversely proportional to `weight`.

    `y * weight` is the row's total: its claims, its successes or its amount. A group may
    have no rows.
    """

    kind: Kind
    y: Array
    weight: Array
    group: Array
    """Each row's position in `levels`."""
    levels: pd.DataFrame
    """One row per group, one categorical column per factor."""
    rows: Array
    """Each row's number in the file."""
    nested: bool = False
    """Whether a label of a later factor means something else within each earlier level."""
    time: Array | None = None
    tariff: Array | None = None
    """What the user's own tariff expects of `y`."""
    claims: Array | None = None
    covariates: dict[Covariate, Array | pd.Categorical] = field(default_factory=dict)
    unpriced: Array | None = None
    """The rows whose claims have no amount yet, if any. Their `y` is a stand-in."""
    amounts: pd.Series | None = None
    """From a claims file, each claim's amount under the number of its row, for all the rows."""
    bounds: Bounds | None = None
    """Where each row is one loss with a deductible or a limit."""
    interactions: Interactions = "auto"
    """Which pairs of factors and covariates a model may let interact."""
    period_effects: bool = True
    """Whether a model may give the periods of `time` effects of their own."""
    combinations: Combinations | None = None
    combination: Array | None = None
    """Each row's position in `combinations`. Both are set only if some group is a remainder."""
    places: Places | None = None
    identifiers: pd.DataFrame | None = None
    """`Dataset.identifiers`, by the numbers in `rows`. Checks read it, and no model does."""

    @classmethod
    def of(cls, kind: Kind, y: Array, group: Array, weight: Array | None = None) -> "Observations":
        """Observations with one factor, from plain arrays."""
        codes, labels = pd.factorize(np.asarray(group), sort=True)
        names = [str(label) for label in labels]
        levels = pd.DataFrame({"group": pd.Categorical(names, names)})
        volume = np.ones(len(y)) if weight is None else np.asarray(weight, float)
        return cls(kind, np.asarray(y, float), volume, codes, levels, np.arange(1, len(y) + 1))

    def __len__(self) -> int:
        return len(self.y)

    @property
    def n_groups(self) -> int:
        """The number of groups; with several factors, of combinations."""
        return len(self.levels)

    @cached_property
    def labels(self) -> list[str]:
        """Each group's label."""
        labels = [JOINER.join(levels) for levels in self.levels.itertuples(index=False)]
        return [*labels[:-1], REMAINDER] if self.combinations else labels

    @property
    def detailed(self) -> "Observations":
        """The same rows with a group for every combination. Sums by level must be made from it."""
        return self._detailed if self.combinations else self

    @cached_property
    def _detailed(self) -> "Observations":
        assert self.combinations and self.combination is not None
        levels, group = self.combinations.levels, self.combination
        return replace(self, group=group, levels=levels, combinations=None, combination=None)

    @cached_property
    def moments(self) -> Moments:
        """Each group's size, volume, observed mean and sum of squares."""
        return moments(self.y, self.weight, self.group, self.n_groups)

    @cached_property
    def group_tariff(self) -> Array | float:
        """Each group's average of `tariff`, by volume; 1 without a tariff."""
        if self.tariff is None:
            return 1.0
        return ratio(self.against_tariff().moments.weight, self.moments.weight, 1.0)

    @cached_property
    def extremes(self) -> tuple[Array, Array]:
        """Each group's smallest and largest value."""
        low, high = np.full(self.n_groups, np.inf), np.full(self.n_groups, -np.inf)
        np.minimum.at(low, self.group, self.y)
        np.maximum.at(high, self.group, self.y)
        return low, high

    @cached_property
    def weighted(self) -> bool:
        """Whether any row has a volume other than one."""
        return bool((self.weight != 1).any())

    @cached_property
    def loss_bounds(self) -> Bounds:
        """`bounds`, or those of losses that have no deductible and no limit."""
        return self.bounds or Bounds.of(self.y)

    @property
    def bound_parameters(self) -> Draws:
        """Each row's deductible and limit, as a likelihood takes them."""
        own = self.bounds
        return {"deductible": own.deductible, "limit": own.limit} if own else {}

    @property
    def counted(self) -> bool:
        """Whether each row's total is a count."""
        return self.kind in ("frequency", "proportion")

    @property
    def simple(self) -> bool:
        """Whether there is one factor, no covariate and no smoothing."""
        return self.levels.shape[1] == 1 and not self.covariates and not self.smoothed

    @property
    def smoothed(self) -> Places | None:
        """The places, if they borrow from their neighbours."""
        return self.places if self.places and self.places.smoothed else None

    def factor(self, name: str) -> tuple[Array, list[str]]:
        """Each group's level of one factor, and the levels' labels. A remainder has the level of
        its largest combination."""
        if self.combinations:
            level, labels = self.detailed.factor(name)
            return level[self.combinations.largest], labels
        names = list(self.levels.columns)
        within = self.levels[names[: names.index(name) + 1] if self.nested else [name]]
        codes = (column.cat.codes.to_numpy() for _, column in within.items())
        level = combined(np.zeros(1, int), *codes)
        named = within.iloc[examples(level)].itertuples(index=False)
        return level, [JOINER.join(row) for row in named]

    def cite(self, bad: Array) -> str:
        """`row 4 is`, or `rows 4, 9 and 3 more are`."""
        rows = self.rows[bad]
        more = f" and {len(rows) - 5:,} more" if len(rows) > 5 else ""
        listed = ", ".join(map(str, rows[:5]))
        return f"row {listed} is" if len(rows) == 1 else f"rows {listed}{more} are"

    def position(self, label: str, key: str) -> int:
        """The group that a label under a key of the spec names."""
        return find_label(label, self.labels, key)

    def take(self, index: Array) -> "Observations":
        """The chosen rows, with the same groups."""

        def some(values: Array | None) -> Array | None:
            return None if values is None else values[index]

        return replace(
            self,
            y=self.y[index],
            weight=self.weight[index],
            group=self.group[index],
            rows=self.rows[index],
            time=some(self.time),
            tariff=some(self.tariff),
            claims=some(self.claims),
            combination=some(self.combination),
            unpriced=some(self.unpriced),
            bounds=self.bounds and self.bounds.take(index),
            covariates={key: values[index] for key, values in self.covariates.items()},
        )

    def single_claims(self) -> tuple[Array, Array]:
        """Each claim's position among the rows, and its amount. By default, a row is a claim."""
        if self.amounts is None:
            return np.arange(len(self)), self.y * self.weight
        position = pd.Index(self.rows).get_indexer(self.amounts.index)
        return position[position >= 0], self.amounts.to_numpy()[position >= 0]

    def with_y(self, y: Array) -> "Observations":
        """The same rows with other observations."""
        return replace(self, y=y)

    def against_tariff(self) -> "Observations":
        """Actual over expected, with the expected total as the volume."""
        if self.tariff is None:
            return self
        return replace(self, y=self.y / self.tariff, weight=self.weight * self.tariff, tariff=None)


def folded(label: str) -> str:
    """A label without its case and padding."""
    return " ".join(label.split()).casefold()


def match_label(label: str, labels: list[str]) -> int | None:
    """A label's position, whatever its case and padding."""
    known, key = [folded(other) for other in labels], folded(label)
    return known.index(key) if key in known else None


def find_label(label: str, labels: list[str], key: str) -> int:
    """A label's position, which must exist."""
    if (position := match_label(label, labels)) is None:
        raise ShoalError(
            f"{key} names '{label}', which is not in the data. {suggest(label, labels)}"
        )
    return position
