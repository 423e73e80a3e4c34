"""Match a list of neighbours, a map or coordinates to the factor that they fit."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from shoal import words
from shoal.arrays import Array
from shoal.data.borders import Borders, read_borders
from shoal.data.coordinates import aspect_of, nearby_pairs
from shoal.data.dataset import Dataset
from shoal.data.labels import natural_key
from shoal.data.load import MAX_GROUPS
from shoal.data.neighbours import read_neighbours
from shoal.errors import ShoalError
from shoal.models.graph import Graph
from shoal.models.observations import JOINER, Observations
from shoal.models.places import Places
from shoal.scoring.axes import Labelled, Levels, RiskRows
from shoal.spec import Spec

REACH = 3
"""A place with no data is estimated if it lies within this many steps of one with data."""
_MATCHED = 0.5
"""A file must name at least this share of a factor's levels, or it is taken for the wrong file."""
_LOCATED = 0.9
"""Among several factors, the one that names places must explain this share of the variance of the
rows' coordinates. A lone factor needs only `_MATCHED`."""


@dataclass
class _Register:
    """Gives each place a number: first a factor's levels, then other places as files name them."""

    factor: str
    labels: list[str]
    n_levels: int
    aliases: dict[str, int] = field(default_factory=dict)
    """Other names of levels: those merged into them, and a nested level's own name."""

    @classmethod
    def of(cls, observations: Observations, dataset: Dataset, factor: str) -> "_Register":
        labels = observations.detailed.factor(factor)[1]
        own = pd.Series(
            [label.rpartition(JOINER)[2] if observations.nested else label for label in labels]
        )
        aliases = {own[at]: int(at) for at in np.flatnonzero(~own.duplicated(keep=False))}
        for name, members in dataset.account.merged.get(factor, {}).items():
            aliases |= dict.fromkeys(members, aliases[name]) if name in aliases else {}
        return cls(factor, list(labels), len(labels), aliases)

    def find(self, names: Iterable[str]) -> Array:
        """Each name's number, however it is spelt; −1 for one that is not known."""
        codes, distinct = pd.factorize(np.array(list(names), object))
        known = {label: at for at, label in enumerate(self.labels)} | self.aliases
        rows = RiskRows(len(codes), {self.factor: Labelled(codes, list(distinct))}, {})
        return np.array([*known.values(), -1])[Levels(self.factor, tuple(known), 0).locate(rows)]

    def enter(self, names: Sequence[str]) -> Array:
        """As `find`, but first gives each unknown name a new number, unless it is blank."""
        new = pd.Series(names)[self.find(names) < 0]
        new = new[(new != "") & ~new.str.casefold().duplicated()]
        self.labels += sorted(new, key=natural_key)
        return self.find(names)

    def fit(self, names: pd.Series) -> tuple[float, float]:
        """The overlap of some names with the levels (Jaccard's), and the share of levels named."""
        found = self.find(names.unique())
        named = len(set(found[found >= 0]))
        return named / (self.n_levels + (found < 0).sum()), named / self.n_levels

    def naming(self, table: pd.DataFrame) -> list[Hashable]:
        """A table's columns, from the one that names the levels best."""
        overlaps = {column: self.fit(names)[0] for column, names in table.items()}
        return sorted(overlaps, key=lambda column: -overlaps[column])

    def lacking(self, found: Array) -> list[str]:
        """The levels that are not among some numbers."""
        return [self.labels[at] for at in np.setdiff1d(np.arange(self.n_levels), found)]


def places_of(spec: Spec, dataset: Dataset, observations: Observations) -> Places | None:
    """Neighbours come from the list if there is one, or else the coordinates, or else the map."""
    if not (spec.place_files or spec.coordinates):
        return None
    registers = [_Register.of(observations, dataset, str(name)) for name in observations.levels]
    pairs: dict[str, Array] = {}
    unmatched: dict[str, list[str]] = {}
    borders, points, feature, aspect = None, None, np.zeros(0, int), 1.0
    if spec.neighbours:
        table = read_neighbours(spec.neighbours, spec.encoding)
        registers = [_fitting(registers, table, spec.neighbours.name, both=True)]
        ends = registers[0].naming(table)[:2]
        pairs["neighbours"] = registers[0].enter(list(table[ends].to_numpy().flat)).reshape(-1, 2)
        unmatched["neighbours"] = registers[0].lacking(pairs["neighbours"])
    if spec.map:
        borders = read_borders(spec.map)
        registers = [_fitting(registers, borders.properties, spec.map.name)]
        naming = registers[0].naming(borders.properties)[0]
        feature = registers[0].enter(list(borders.properties[naming]))
        unmatched["map"] = registers[0].lacking(feature)
    if spec.coordinates:
        registers = [_located(registers, dataset, observations)]
        points = _points(registers[0], dataset, observations)
        known = np.flatnonzero(np.isfinite(points).all(axis=1))
        unmatched["coordinates"] = registers[0].lacking(known)
        aspect = aspect_of(points, spec.coordinates)
        pairs["coordinates"] = known[nearby_pairs(points[known] * [1, aspect])]
    source = "neighbours" if spec.neighbours else "coordinates" if spec.coordinates else "map"
    edges = feature[borders.touching()] if borders and source == "map" else pairs[source]
    (register,) = registers
    graph = Graph.of(len(register.labels), edges[(edges >= 0).all(axis=1)])
    kept = _within_reach(graph, register, source)
    distant = [label for label, near in zip(register.labels, kept, strict=True) if not near]
    if spec.level:  # The file's other places are those of other levels of `by`.
        kept, distant = np.arange(len(kept)) < register.n_levels, []
    number = np.append(np.where(kept, kept.cumsum() - 1, -1), -1)
    outlines = _outlines(borders, number[feature]) if borders else {}
    if outlines:
        aspect = aspect_of(np.vstack([ring for own in outlines.values() for ring in own]))
    return Places(
        register.factor,
        [label for label, near in zip(register.labels, kept, strict=True) if near],
        register.n_levels,
        Graph(int(kept.sum()), number[graph.edges[kept[graph.edges].all(axis=1)]]),
        source,  # type: ignore[arg-type]
        spec.smoothing != "none",
        {key: labels for key, labels in unmatched.items() if labels},
        distant,
        None if points is None else points[kept],
        outlines,
        aspect,
    )


def _fitting(
    registers: list[_Register], table: pd.DataFrame, name: str, both: bool = False
) -> _Register:
    """The factor whose levels a column of the table names best; or if `both`, its columns do."""
    columns = [table[at] for at in table]
    columns += [pd.concat(columns)] if both else []
    fits = [[own.fit(column) for column in columns] for own in registers]
    overlap = [max(own) if max(share for _, share in own) >= _MATCHED else (0, 0) for own in fits]
    best = max(range(len(registers)), key=overlap.__getitem__)
    if overlap[best][0]:
        return registers[best]
    ours = "; ".join(f"'{own.factor}' has {words.listing(own.labels, 3)}" for own in registers)
    theirs = [text for text in table.head(2 if both else 1).to_numpy().flat if text][:6]
    held = f"The file has labels such as {words.listing(theirs, 6)}" if theirs else "It has none"
    raise ShoalError(
        f"{name} names under half of the levels of any --group: {ours}. {held}. Group by the "
        "column that holds the file's labels, or change the file's to match."
    )


def _located(registers: list[_Register], dataset: Dataset, observations: Observations) -> _Register:
    """The coarsest factor each of whose levels lies at one spot, or else the most compact."""
    assert dataset.coordinates is not None
    rows, names = dataset.coordinates.dropna(), " and ".join(dataset.coordinates.columns)
    if not (total := ((rows - rows.mean()) ** 2).sum(axis=None)):
        raise ShoalError(f"{names} give no two rows different positions. Check --coordinates.")
    known, shares = dataset.coordinates.notna().all(axis=1).to_numpy(), []
    for own in registers:
        centres = rows.groupby(_levels(observations, own.factor)[known]).transform("mean")
        shares.append(round(1 - ((rows - centres) ** 2).sum(axis=None) / total, 9))
    best = max(range(len(registers)), key=lambda k: (shares[k], -registers[k].n_levels))
    if shares[best] < (_LOCATED if len(registers) > 1 else _MATCHED):
        raise ShoalError(
            f"{names} vary widely within each level of every --group, so none of those is a place. "
            "Add the column that names the place, such as a postcode, with --group."
        )
    return registers[best]


def _levels(observations: Observations, factor: str) -> Array:
    return observations.detailed.factor(factor)[0][observations.detailed.group]


def _points(register: _Register, dataset: Dataset, observations: Observations) -> Array:
    """Each place's median position. A place that only held-out rows have is one with no data."""
    assert dataset.coordinates is not None
    found = dataset.coordinates.groupby(_levels(observations, register.factor)).median()
    if (held := dataset.held) and held.coordinates is not None and not observations.nested:
        own = held.coordinates.groupby(held.factors[register.factor], observed=True).median()
        own = own.dropna()
        found = found.combine_first(own.groupby(register.enter(list(own.index))).first())
    return found.dropna().reindex(range(len(register.labels))).to_numpy()


def _within_reach(graph: Graph, register: _Register, source: str) -> Array:
    """Which places to keep. A file may cover far more ground than the data do."""
    near = np.arange(graph.size) < register.n_levels
    if not graph.adjacency[: register.n_levels].nnz:
        raise ShoalError(
            f"By --{source}, no level of '{register.factor}' has a neighbour. For places that do "
            "not touch, give their positions with --coordinates."
        )
    for _ in range(REACH):
        near |= graph.adjacency @ near > 0
    near |= graph.island
    if near.sum() > MAX_GROUPS:
        raise ShoalError(
            f"--{source} gives {near.sum():,} places, and the limit is {MAX_GROUPS:,}. Use larger "
            "places, or a file of fewer."
        )
    return near


def _outlines(borders: Borders, place: Array) -> dict[int, list[Array]]:
    """Each place's outlines. `place` gives each map feature's place, and several may share one."""
    found: dict[int, list[Array]] = {}
    for own, rings in zip(place[place >= 0], borders.outlines(place >= 0), strict=True):
        found.setdefault(int(own), []).extend(rings)
    return found
