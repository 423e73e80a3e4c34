"""From files as users have them to the places of one factor."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from reading import DATA

from shoal.analysis.cache import analysis_key
from shoal.analysis.observations import headline_observations
from shoal.analysis.places import places_of
from shoal.data.load import load
from shoal.errors import ShoalError
from shoal.spec.load import load_spec

SIDS, BORDERS = DATA / "nc_sids.csv", DATA / "nc_sids.geojson"
LIP, EDGES = DATA / "scotland_lip.csv", DATA / "scotland_lip_edges.csv"


def places(rows, **keys):
    count = "SID74" if "SID74" in rows else "observed"
    spec = load_spec(count=count, **keys)
    dataset = load(spec, rows)
    return places_of(spec, dataset, headline_observations(spec, dataset))


def pairs(found):
    return {frozenset(found.labels[k] for k in edge) for edge in found.graph.edges}


@pytest.mark.parametrize("column", ["NAME", "FIPS"])
def test_counties_touch_as_spdep_finds(column):
    found = places(pd.read_csv(SIDS), group=column, map=BORDERS)
    assert (len(found.graph.edges), found.unmatched, found.empty) == (490 / 2, {}, [])
    assert sorted(found.outlines) == list(range(100))


@pytest.mark.parametrize(
    "save",
    [
        lambda edges, path: edges.to_csv(path, index=False, header=False),
        lambda edges, path: edges.assign(weight=1).to_csv(path, sep=";"),
        lambda edges, path: edges.astype(float).to_csv(path, index=False, encoding="utf-16"),
        lambda edges, path: edges.map("{:03}".format).to_csv(path, index=False, sep="\t"),
        lambda edges, path: edges.to_excel(path, index=False, engine="xlsxwriter"),
        lambda edges, path: pd.concat([edges, edges.set_axis(["b", "a"], axis=1)]).to_parquet(path),
    ],
)
def test_a_list_of_neighbours_reads_alike_however_it_was_saved(save, tmp_path):
    save(pd.read_csv(EDGES), path := tmp_path / "edges.xlsx")
    found = places(pd.read_csv(LIP), group="id", neighbours=path)
    assert pairs(found) == {frozenset(pair) for pair in pd.read_csv(EDGES, dtype=str).to_numpy()}
    assert len(found.labels) == 56


def test_of_several_factors_the_place_is_the_one_that_fits():
    rows = pd.concat([pd.read_csv(LIP).assign(band=band) for band in (1, 2, 3)])
    assert places(rows, group=["band", "id"], neighbours=EDGES).factor == "id"
    rows = pd.concat([pd.read_csv(SIDS).assign(sex=sex) for sex in "FM"])
    rows["side"] = np.where(rows.lon > -79.5, "east", "west")
    for keys in ({"map": BORDERS}, {"coordinates": "lon,lat"}):
        assert places(rows, group=["sex", "NAME", "side"], **keys).factor == "NAME"
        assert places(rows, group=["side", "NAME"], nested=True, **keys).factor == "NAME"


def test_latitude_may_come_first():
    one, other = (
        places(pd.read_csv(SIDS), group="NAME", coordinates=order)
        for order in ("lon,lat", "lat, lon")
    )
    assert np.array_equal(one.points, other.points)


def test_a_small_grid_is_not_taken_for_degrees():
    """Simulated. Plots in kilometres have the neighbours that they have in metres."""
    x, y = np.random.default_rng(0).uniform([0, 55], [30, 85], (60, 2)).T
    rows = pd.DataFrame({"plot": range(60), "observed": 1, "x": x, "y": y})
    rows = rows.assign(east=1000 * x, north=1000 * y, site_lon=x, site_lat=y)
    small, large, degrees = (
        places(rows, group="plot", coordinates=columns)
        for columns in ("x,y", "east,north", "site_lat,site_lon")
    )
    assert pairs(small) == pairs(large) != pairs(degrees)
    assert (small.aspect, degrees.aspect) == (1, pytest.approx(1 / np.cos(np.radians(70)), 0.1))


def test_labels_that_do_not_match_are_listed_and_far_places_left_out():
    rows = pd.read_csv(SIDS).query("lon < -81").replace({"Ashe": "Ash", "Burke": " BURKE"})
    found = places(rows, group="NAME", map=BORDERS)
    assert found.unmatched == {"map": ["Ash"]}
    assert found.graph.island[found.labels.index("Ash")]
    assert {"Ashe", "Surry"} <= set(found.empty)
    assert "Dare" in found.remote
    assert len(found.empty) + len(found.remote) == 100 - len(rows) + 1


def test_merged_levels_are_one_place():
    merge = {"NAME": {"Corner": ["Ashe", "Alleghany"]}}
    found = places(pd.read_csv(SIDS), group="NAME", map=BORDERS, merge=merge)
    assert {pair for pair in pairs(found) if "Corner" in pair} == {
        frozenset(["Corner", other]) for other in ("Surry", "Wilkes", "Watauga")
    }


@pytest.mark.parametrize(
    ("key", "text", "said"),
    [
        ("map", "id,x\n1,2", "not a GeoJSON"),
        ("map", json.dumps({"features": [{"geometry": None}]}), "no polygons"),
        ("map", json.dumps({"features": [{"geometry": {"type": "Polygon"}}]}), "not a GeoJSON"),
        ("neighbours", "a\n1\n2", "not a list of pairs"),
        ("neighbours", "a,b\nx,y\ny,z", "under half of the levels"),
        ("neighbours", "", "--neighbours"),
    ],
)
def test_a_wrong_file_is_refused(key, text, said, tmp_path):
    (path := tmp_path / "places.txt").write_text(text)
    with pytest.raises(ShoalError, match=said):
        places(pd.read_csv(SIDS), group="NAME", **{key: path})


def test_coordinates_that_locate_no_factor_are_refused():
    rows = pd.read_csv(SIDS).assign(band=np.arange(100) % 4, text="35° N")
    with pytest.raises(ShoalError, match="none of those is a place"):
        places(rows, group="band", coordinates="lon,lat")
    with pytest.raises(ShoalError, match="35° N"):
        places(rows, group="NAME", coordinates="lon,text")
    with pytest.raises(ShoalError, match="two columns"):
        places(rows, group="NAME", coordinates="lon")


def test_the_cache_sees_a_change_of_neighbours(tmp_path):
    spec = load_spec(LIP, group="id", count="observed", neighbours=tmp_path / "edges.csv")
    with pytest.raises(ShoalError, match="--neighbours"):
        analysis_key(spec)
    keys = set()
    for more in ("", "1,56\n"):
        spec.neighbours.write_text(EDGES.read_text() + more)
        keys.add(analysis_key(spec))
    assert len(keys) == 2


def test_only_a_map_loads_the_geometry_library():
    modules = "shoal.analysis.run, shoal.topics.places.figures"
    code = f"import sys, {modules}; sys.exit('shapely' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
