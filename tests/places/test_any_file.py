"""A damaged map or list of neighbours gives sound places, or a message."""

import json
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shoal.analysis.observations import headline_observations
from shoal.analysis.places import places_of
from shoal.data.borders import read_borders
from shoal.data.load import load
from shoal.errors import ShoalError
from shoal.spec.load import load_spec

seeded = settings(max_examples=60, deadline=None, derandomize=True, database=None)
ROWS = pd.DataFrame({"place": list("abcd"), "claims": [1, 2, 3, 4]})
NUMBERS = [0, -1, 7.5, 1e308, -1e308, 10**400, float("nan"), float("inf")]
JSON = st.recursive(
    st.sampled_from([*NUMBERS, None, True, "", "a", "\ud800", "Polygon", "MultiPolygon", "Point"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.just("type"), inner),
    max_leaves=4,
)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder, spec = tmp_path_factory.mktemp("places"), load_spec(group="place", count="claims")
    dataset = load(spec, ROWS)
    observations = headline_observations(spec, dataset)

    def check(key, name, text):
        (folder / name).write_text(text, "utf-8")
        with suppress(ShoalError):
            found = places_of(spec.model_copy(update={key: folder / name}), dataset, observations)
            assert found.labels[:4] == list("abcd") and "".join(found.labels).encode()
            assert found.graph.edges.max() < len(found.labels) and 0 < found.aspect < np.inf
            assert all(np.isfinite(ring).all() for own in found.outlines.values() for ring in own)

    return check


def square(x, name):
    ring = [[x, 0], [x + 1, 0], [x + 1, 1], [x, 1], [x, 0]]
    return {"properties": {"name": name}, "geometry": {"type": "Polygon", "coordinates": [ring]}}


def slots(tree):
    """Every container in it, with each of its keys."""
    for key in tree if isinstance(tree, dict) else range(len(tree)):
        yield tree, key
        if isinstance(tree[key], dict | list):
            yield from slots(tree[key])


@seeded
@given(data=st.data())
def test_a_map_with_any_part_replaced(read, data):
    collection = {"features": [square(x, name) for x, name in enumerate("abcde")]}
    places = list(slots(collection))
    container, key = places[data.draw(st.integers(0, len(places) - 1))]
    container[key] = data.draw(JSON)
    read("map", "map.geojson", json.dumps(collection))


@pytest.mark.parametrize("code", [-1.797e308, float("nan")])
def test_a_code_for_an_unknown_position_is_refused(tmp_path, code):
    features = [square(0, "a"), square(1, "b")]
    features[1]["geometry"]["coordinates"][0][2][1] = code
    (tmp_path / "map.geojson").write_text(json.dumps({"features": features}))
    with pytest.raises(ShoalError, match="area 2 has a coordinate of"):
        read_borders(tmp_path / "map.geojson")


def test_a_map_that_repeats_its_areas_is_refused_before_it_fills_memory(tmp_path):
    (tmp_path / "map.geojson").write_text(json.dumps({"features": [square(0, "a")] * 2000}))
    with pytest.raises(ShoalError, match="2,000 areas of --map lie on top of each other"):
        read_borders(tmp_path / "map.geojson").touching()


@seeded
@given(
    start=st.sampled_from(["", "from,to\n", "a,b\nb,c\n", "from,to,weight\na,b,1\nc,d,1\n"]),
    rest=st.lists(st.sampled_from([*'abez1,,;\t "\n\n\0', "a,b\n", "Total", "NA"]), max_size=10),
)
def test_a_list_of_neighbours_with_any_ending(read, start, rest):
    read("neighbours", "pairs.csv", start + "".join(rest))
