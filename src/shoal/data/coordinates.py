"""Where rows lie, and which points are neighbours."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from shoal.arrays import Array
from shoal.data.header import fold
from shoal.data.numbers import NumberReader
from shoal.data.table import Column
from shoal.errors import ShoalError
from shoal.spec import Spec

_LATITUDE, _LONGITUDE = "lat", "lon|lng"
"""Patterns that are sought in the columns' names."""


def read_coordinates(
    spec: Spec, columns: Mapping[str, Column], reader: NumberReader, used: Array, index: pd.Index
) -> pd.DataFrame | None:
    """The used rows' coordinates, the eastward one first."""
    found = {}
    for name in spec.coordinates:
        numbers = reader.read(columns[name])
        if (bad := np.flatnonzero(numbers.unreadable & used)).size:
            raise ShoalError(
                f"Column '{name}' holds text such as '{columns[name].show(bad[:1])[0][:40]}'. "
                "Give --coordinates plain numbers: decimal degrees, or a grid's units."
            )
        found[name] = np.where(np.isfinite(numbers.values), numbers.values, np.nan)[used]
    if not found:
        return None
    swapped = _named(spec.coordinates, f"{_LATITUDE}|north", f"{_LONGITUDE}|east")
    return pd.DataFrame(found, index=index).iloc[:, :: -1 if swapped else 1]


def in_degrees(points: Array, columns: Sequence[str] = ()) -> bool:
    """Whether points are longitudes and latitudes.

    A grid in kilometres can have the same range, so `columns` must be named as degrees too. A map
    has no columns, and is in degrees by the GeoJSON standard unless its range rules that out.
    """
    x, y = np.nanmax(np.abs(points), axis=0)
    named = any(_named(order, _LONGITUDE, _LATITUDE) for order in (columns, columns[::-1]))
    return bool(named and x <= 360 and y < 90)


def aspect_of(points: Array, columns: Sequence[str] = ()) -> float:
    """How much longer a unit of y is on the ground than one of x, at the middle of the points."""
    middle = (np.nanmin(points[:, 1]) + np.nanmax(points[:, 1])) / 2
    return float(1 / np.cos(np.radians(middle))) if in_degrees(points, columns) else 1.0


def _named(columns: Sequence[str], *patterns: str) -> bool:
    return all(re.search(own, fold(name)) for name, own in zip(columns, patterns, strict=False))


def nearby_pairs(points: Array) -> Array:
    """The Gabriel graph (Gabriel and Sokal 1969): two points are neighbours if no other lies in the
    circle that has them as its diameter. It is connected, and needs no choice of distance.

    Points at the same position are linked in a chain, whose first point joins the graph.
    """
    from scipy.spatial import Delaunay, KDTree

    spots, first, spot = np.unique(points, axis=0, return_index=True, return_inverse=True)
    order = np.argsort(spot, kind="stable")
    chained = np.column_stack([order[:-1], order[1:]])[np.diff(spot[order]) == 0]
    spots = (spots - spots.mean(axis=0)) / (np.ptp(spots, axis=0).max() or 1)
    # The Gabriel graph is part of the Delaunay triangulation. Four distant extra points keep that
    # defined when the real ones lie in a line.
    corners = 10 * np.array([[-1, -1], [-1, 1], [1, -1], [1, 1]])
    triangles = Delaunay(np.vstack([spots, corners])).simplices
    sides = np.vstack([triangles[:, pair] for pair in ([0, 1], [1, 2], [0, 2])])
    sides = sides[(sides < len(spots)).all(axis=1)]
    start, end = spots[sides.T]
    radius = np.linalg.norm(start - end, axis=1) / 2 * (1 + 1e-9)
    inside = KDTree(spots).query_ball_point((start + end) / 2, radius, return_length=True)
    return np.vstack([first[sides[inside <= 2]], chained])
