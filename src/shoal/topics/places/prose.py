"""Which places are neighbours, how alike they are, and which labels did not match."""

import numpy as np

from shoal import words
from shoal.analysis.atlas import Atlas
from shoal.content import Context, Topic, code, public_value, ref, strong
from shoal.data.coordinates import in_degrees
from shoal.topics.places.helpers import count_places, place_nouns, printed_places

_NAMED = 5
_LEAST, _MOST = 0.25, 0.5
"""Neighbours are called alike if the spatial share's 95% interval lies above `_LEAST`, and little
alike if it lies below `_MOST`."""


def unmatched_places(c: Context) -> str:
    """Page one's caution, where some of the data's labels were given no place."""
    if not (atlas := c.analysis.atlas) or not atlas.places.unmatched:
        return ""
    said, places = [], atlas.places
    for key, labels in places.unmatched.items():
        verb = words.agree(len(labels), "is", "are")
        if key == "coordinates":
            lack = f"{words.agree(len(labels), 'has', 'have')} no coordinates"
        else:
            lack = f"{verb} not in {code(c.spec.place_files[key].name)}"
        alone = key == places.source and places.smoothed
        so = "pooled with no regard to neighbours" if alone else "not drawn"
        if alone or key != "neighbours":
            lack += f", and so {verb} {so}"
        said.append(f"{words.capital(words.listing(labels, _NAMED))} {lack}")
    spare = f" No data match {words.listing(places.empty, _NAMED)}." if places.empty else ""
    lead = strong("Places not found.")
    return f"{lead} {'. '.join(said)} ({ref('sec-places')}).{spare}"


class Places(Topic[Atlas]):
    """The factor whose levels are places, from `neighbours`, `coordinates` or `map`."""

    rates = True

    def applies(self) -> Atlas | None:
        return self.c.analysis.atlas

    @public_value
    def place(self) -> str:
        """What one is called: *county*."""
        return place_nouns(self.c)[0]

    @public_value
    def places(self) -> str:
        """Several: *counties*."""
        return place_nouns(self.c)[1]

    @public_value
    def rule(self) -> str:
        """What makes two of them neighbours: *they touch in counties.geojson*."""
        spec, source = self.c.spec, self.record.places.source
        if source == "coordinates" and (points := self.record.places.points) is not None:
            columns = " and ".join(map(code, spec.coordinates))
            units = "degrees" if in_degrees(points, spec.coordinates) else "a flat grid"
            return f"no other lies between them, by {columns} read as {units}"
        verb = "touch" if source == "map" else "are paired"
        return f"they {verb} in {code(spec.place_files[source].name)}"

    @public_value
    def pairs(self) -> str:
        """The pairs of neighbours: *245 pairs among 100 counties*."""
        graph = self.record.places.graph
        return f"{words.count(len(graph.edges), 'pair')} among {count_places(self.c, graph.size)}"

    @public_value
    def separate_sets(self) -> str | None:
        """How many connected sets they form, if several: *three*."""
        n = self.record.places.graph.members.shape[0]
        return words.spelt(n) if n > 1 else None

    @public_value
    def islands(self) -> str | None:
        """Those with data and no neighbour: *Orkney and Shetland*."""
        rows = self.record.table
        return words.listing(rows.place[rows.has_data & (rows.neighbours == 0)], _NAMED) or None

    @public_value
    def are_smoothed(self) -> bool:
        """Whether they borrow from their neighbours."""
        return self.record.places.smoothed

    def _shares(self) -> dict[str, np.ndarray]:
        fits = self.c.analysis.multiplied if self.are_smoothed() else []
        return {
            f.observations.kind: np.quantile(f.draws["spatial_share"], [0.5, 0.025, 0.975])
            for f in fits
        }

    def shared(self) -> str | None:
        """The share of their variance that neighbours have in common: *71% (95% interval …)*."""
        shares, said = self._shares(), []
        for kind, points in shares.items():
            centre, lower, upper = (words.percent(point) for point in points)
            part = f" for {kind}" * (len(shares) > 1)
            said.append(f"{centre}{part} (95% interval {lower} to {upper})")
        return " and ".join(said) or None

    def likeness(self) -> str | None:
        """What follows from that: *neighbours are clearly alike*."""
        if len(shares := list(self._shares().values())) != 1:
            return None
        _, lower, upper = shares[0]
        if lower > _LEAST:
            return "neighbours are clearly alike"
        if upper < _MOST:
            return "neighbours say little about each other"
        return "the data leave open how alike neighbours are, and the intervals allow for that"

    @public_value
    def without_data(self) -> str | None:
        """How many have a position and no data: *three counties*."""
        n = len(self.record.places.empty)
        return count_places(self.c, n) if n else None

    @public_value
    def are_estimated_without_data(self) -> bool:
        """Whether those have figures."""
        rows = self.record.table
        return bool(rows.estimate[~rows.has_data].notna().any())

    @public_value
    def remote(self) -> str | None:
        """How many more lie far from any data, and are left out."""
        n = len(self.record.places.remote)
        return count_places(self.c, n) if n else None

    @public_value
    def ranges(self) -> str | None:
        """The effect of pooling: *the observed figures run from 0 to 9.6, and the estimates from
        1.1 to 4.7*."""
        rows = printed_places(self.c).dropna(subset=["crude", "estimate"])
        if len(rows) < 2:
            return None
        crude, pooled = (
            " to ".join(words.number(end, digits=3) for end in rows[name].agg(["min", "max"]))
            for name in ("crude", "estimate")
        )
        return f"the observed figures run from {crude}, and the estimates from {pooled}"
