"""A GeoJSON file of areas: their names, which of them touch, and their outlines.

Shapely is imported only here, and only once a map is read.
"""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from shoal.arrays import Array
from shoal.data.table import written
from shoal.errors import ShoalError

MAX_BYTES = 200_000_000
"""The largest map file. It is parsed whole, in memory."""
_GAP = 1e-3
"""Areas touch if they come within this share of a typical area's width. Borders that were rounded
or simplified apart leave gaps of about that size."""
_DETAIL = 1e-3
"""Outlines are drawn to this share of the map's width, which is finer than print shows."""
_FARTHEST = 1e12
"""Beyond any grid of the Earth, even in millimetres. Near 1e308, which some programs write for an
unknown position, Shapely's search for neighbours never ends."""
_SPARE_OVERLAPS, _OVERLAPS_EACH = 1_000_000, 50
"""An area has about six neighbours, so its bounding box overlaps far fewer than 50 others. Where
areas lie on top of each other, the pairs grow as the square of their number and exhaust memory."""
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)
_AREAS = ("Polygon", "MultiPolygon")


@dataclass(frozen=True, eq=False)
class Borders:
    """The features that are areas."""

    properties: pd.DataFrame
    """As text, with a column for each property and one for the feature's `id`."""
    shapes: Array

    def touching(self) -> Array:
        """The pairs of features that share a border or a corner."""
        import shapely

        reach = _GAP * np.sqrt(np.median(shapely.area(self.shapes)))
        tree, n = shapely.STRtree(self.shapes), len(self.shapes)
        left = _SPARE_OVERLAPS + _OVERLAPS_EACH * n
        for start in range(0, n, 16):
            left -= tree.query(self.shapes[start : start + 16]).shape[1]
            if left < 0:
                raise ShoalError(
                    f"The {n:,} areas of --map lie on top of each other. Give it one feature for "
                    "each place, or name the neighbours with --neighbours."
                )
        return tree.query(self.shapes, "dwithin", reach).T

    def outlines(self, chosen: Array) -> list[list[Array]]:
        """For some features, the outer ring of each part, without detail too fine to see."""
        import shapely

        bounds = shapely.total_bounds(self.shapes[chosen])
        plain = shapely.simplify(self.shapes[chosen], _DETAIL / 2 * max(bounds[2:] - bounds[:2]))
        rings = (shapely.get_exterior_ring(shapely.get_parts(shape)) for shape in plain)
        found = [[shapely.get_coordinates(ring) for ring in own] for own in rings]
        x = np.concatenate([ring[:, 0] for own in found for ring in own])
        if np.abs(x).max() <= 180 and np.ptp(x % 360) < np.ptp(x) / 2:
            # Land on both sides of the 180th meridian is drawn in one piece.
            return [[ring + (ring[:, :1] < 0) * [360, 0] for ring in own] for own in found]
        return found


def read_borders(path: Path) -> Borders:
    """Refuses a file that is not a GeoJSON collection of areas."""
    from shapely import get_coordinates
    from shapely.errors import ShapelyError
    from shapely.geometry import shape

    if path.stat().st_size > MAX_BYTES:
        raise ShoalError(
            f"{path.name} is over {MAX_BYTES // 10**6} MB, which is the limit for a map. Simplify "
            "its borders, for instance with mapshaper."
        )
    try:
        features = json.loads(_text(path.read_bytes()))["features"]
        areas = [own for own in features if (own["geometry"] or {}).get("type") in _AREAS]
        with np.errstate(invalid="ignore"):
            shapes = np.array([shape(own["geometry"]) for own in areas], object)
        rows = [{"id": own.get("id")} | (own.get("properties") or {}) for own in areas]
    except (*_MALFORMED, ShapelyError):
        raise ShoalError(
            f"{path.name} is not a GeoJSON collection of features. Convert a shapefile, GeoPackage "
            "or TopoJSON first: ogr2ogr -f GeoJSON map.geojson FILE."
        ) from None
    points, owner = get_coordinates(shapes, return_index=True)
    if (astray := np.argwhere(~(np.abs(points) < _FARTHEST))).size:
        point, axis = astray[0]
        raise ShoalError(
            f"In {path.name}, area {owner[point] + 1:,} has a coordinate of {points[point, axis]:g}"
            ", which is no position. Correct that point, or remove the feature."
        )
    drawn = np.array([own.area > 0 for own in shapes], bool)
    if not drawn.any():
        raise ShoalError(
            f"{path.name} has no polygons. For points, put their positions in two columns of the "
            "data, and name those with --coordinates."
        )
    properties = pd.DataFrame([{_label(key): _label(x) for key, x in r.items()} for r in rows])
    return Borders(properties.fillna("")[drawn].reset_index(drop=True), shapes[drawn])


def _label(value: Any) -> str:
    """A value as text. Half of a surrogate pair, left where a name was cut short, becomes `?`."""
    return written(value).strip().encode(errors="replace").decode()


def _text(content: bytes) -> Any:
    """The file's text. Latin-1 is tried last, since files made from shapefiles often use it."""
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError:
        return content.decode("latin-1")
