"""The place term and its maps. Every fit here shares one compiled model."""

import io
import json
import re
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from passages import plain, woven
from reading import DATA

import shoal
from shoal.checks.context import CheckContext, CheckedModel
from shoal.checks.fitted import Fitted
from shoal.checks.observed import CheckedRows
from shoal.checks.scan import measure
from shoal.document.catalogue import Catalogue
from shoal.document.drawing import draw
from shoal.models.terms.place import Neighbours

SIDS = {"group": "NAME", "count": "SID74", "exposure": "BIR74", "family": "poisson"}
MAPS = ("map-observed", "map-pooled", "map-chance")


@pytest.mark.parametrize("few", [0, 100], ids=["sparse factor", "eigenvectors"])
def test_scottish_lip_cancer_equals_the_published_fit(few, monkeypatch):
    """Morris's Stan case study, whose covariate is a tenth of this one and is not centred."""
    monkeypatch.setattr("shoal.models.structure.spatial._FEW", few)
    result = shoal.analyse(
        DATA / "scotland_lip.csv",
        neighbours=DATA / "scotland_lip_edges.csv",
        group="id",
        count="observed",
        exposure="expected",
        covariates={"column": "aff_pct", "shape": "line"},
        interactions="none",
        family="poisson",
        priors={"mean": "normal(0, 5)", "place": "half-normal(5)", "spatial_share": "beta(.5, .5)"},
        validation="none",
        seed=1 + few,  # So that the second run is not the first one, from the cache.
    )
    fit = result.analysis.parts[0].requested
    draws, term = fit.draws, fit.model.design.terms[1]
    slope = draws["slope"][:, 0] / term.scale
    ours = [draws["mean"] - slope * term.centre, 10 * slope, draws["place"], draws["spatial_share"]]
    published = [(-0.217, 0.129), (0.365, 0.134), (0.514, 0.089), (0.878, 0.144)]
    for own, (mean, sd) in zip(ours, published, strict=True):
        assert own.mean() == pytest.approx(mean, abs=0.15 * sd)
        assert own.std() == pytest.approx(sd, rel=0.15)


@pytest.mark.slow
def test_ample_data_on_a_smooth_map_leave_no_funnel():
    """The places' own effects nearly vanish, and the data then pin the shared ones down."""
    rows = pd.read_csv(DATA / "nc_sids.csv")
    rows["SID74"] = np.random.default_rng(6).poisson(rows.BIR74 * np.exp(np.sin(rows.lon) / 2))
    result = shoal.analyse(rows, map=DATA / "nc_sids.geojson", validation="none", **SIDS)
    assert result.verdict == "pass"
    assert result.analysis.parts[0].requested.draws["spatial_share"].mean() > 0.9


@pytest.fixture(scope="module")
def broken(tmp_path_factory):
    """North Carolina cut in two, with a misspelt county and one with no data."""
    folder = tmp_path_factory.mktemp("places")
    rows = pd.read_csv(DATA / "nc_sids.csv").query("not -80.4 < lon < -79.2")
    borders = json.loads((DATA / "nc_sids.geojson").read_text())
    kept = [f for f in borders["features"] if f["properties"]["NAME"] in set(rows.NAME)]
    (folder / "map.geojson").write_text(json.dumps(borders | {"features": kept}))
    rows.query("NAME != 'Bertie'").replace("Dare", "Dair").to_csv(folder / "rows.csv")
    keys = SIDS | {"map": folder / "map.geojson", "validation": "none", "predict": "Bertie"}
    result = shoal.analyse(folder / "rows.csv", **keys)
    result.save(folder / "out")
    return result, folder


@pytest.mark.slow
def test_a_place_with_no_data_takes_after_its_neighbours(broken):
    result, folder = broken
    found = result.to_dict()
    assert found["places"]["unmatched"] == {"map": ["Dair"]}
    assert found["places"]["components"] == 3
    assert "Dair is not in map.geojson" in found["cautions"][0]
    table = pd.DataFrame(found["places"]["groups"]).set_index("place")
    scored = shoal.load(folder / "out").predict(
        pd.DataFrame({"NAME": ["Bertie", "Nowhere", "Wake"]})
    )
    bertie, nowhere, wake = scored.estimate
    assert bertie > nowhere
    fit, places = result.analysis.parts[0].requested, result.analysis.atlas.places
    (term,), at = fit.model.design.of_kind(Neighbours), places.labels.index("Bertie")
    effects = fit.draws["location"][:, fit.model.design.place[term]].mean(axis=0)
    beside = places.graph.adjacency[[at]].indices
    # It would be their mean exactly, but for the pull of its component's sum toward zero.
    assert 0.6 < effects[at] / effects[beside].mean() < 1.4
    assert (bertie, wake) == pytest.approx(table.estimate[["Bertie", "Wake"]].tolist(), rel=0.01)
    assert found["predictions"][0]["estimate"] == pytest.approx(bertie, rel=0.05)


@pytest.mark.slow
def test_the_documents_map_it_and_list_what_did_not_match(broken):
    made = Catalogue(broken[0].analysis)
    for job in ("article", "rating"):
        markdown = woven(made, job)
        floats = set(re.findall(r"\{#((?:fig|tbl)-[\w-]+)", markdown))
        assert floats == set(re.findall(r"@((?:fig|tbl)-[\w-]*\w)", markdown))
        assert {f"fig-{name}" for name in MAPS} <= floats
        assert "There is no neighbour for Dair" in plain(markdown)
    assert made.frame("places-unmatched")[1].iloc[:, 0].tolist() == ["Dair", "Bertie", "Dare"]
    shades = [made.item(f"fig-{name}").plot.data.shade for name in MAPS]
    assert ["no data" in set(own) for own in shades] == [True, False, False]


@pytest.mark.slow
def test_verify_knows_the_map(broken, tmp_path):
    folder = broken[1]
    assert shoal.verify(folder / "out").reproduces
    other = shutil.copy(DATA / "nc_sids.geojson", tmp_path / "map.geojson")
    assert "the map file was" in shoal.verify(folder / "out", map=other).findings["data"]


@pytest.mark.slow
def test_the_plain_script_agrees(broken):
    result, folder = broken
    run = [sys.executable, "model.py"]
    done = subprocess.run(run, cwd=folder / "out", capture_output=True, text=True, check=True)
    theirs = pd.read_csv(io.StringIO(done.stdout), index_col="group")
    ours = result.groups.set_index("group").loc[theirs.index]
    assert ((theirs.estimate - ours.estimate) / ours.sd).abs().max() < 0.2
    assert ((theirs.upper - ours.upper) / ours.sd).abs().max() < 0.6


def test_maps_withhold_what_the_tables_do():
    rows = pd.read_csv(DATA / "nc_sids.csv").sort_values("NAME", ignore_index=True)
    result = shoal.analyse(rows, coordinates="lon,lat", suppress=5, validation="none", **SIDS)
    small, made = set(rows.NAME[rows.SID74 < 5]), Catalogue(result.analysis)
    for name in MAPS:
        figure = made.item(f"fig-{name}")
        points = figure.plot.data
        assert set(points.place[points.shade == "withheld"]) == small
        assert set(figure.marks.label) == set(rows.NAME) - small
    assert draw(figure.plot, 6.5, figure.height, 40).getbbox()
    found = result.to_dict()["places"]
    table = pd.DataFrame(found["groups"]).set_index("place").loc[list(small)]
    assert table.drop(columns=["has_data", "neighbours"]).isna().all(axis=None)
    assert not found["parameters"]


@pytest.mark.parametrize(
    ("slope", "smoothing"),
    [(0, "none"), (0.5, "none"), pytest.param(0.5, "neighbours", marks=pytest.mark.slow)],
)
def test_the_scan_finds_a_pattern_that_the_model_lacks(slope, smoothing):
    rng, (x, y) = np.random.default_rng(5), np.indices((12, 12)).reshape(2, -1)
    rate = np.exp(slope * np.sin(x / 2) + slope * np.cos(y / 2) + rng.normal(0, 0.1, 144))
    rows = pd.DataFrame({"NAME": range(144), "SID74": rng.poisson(8 * rate), "x": x, "y": y})
    keys = SIDS | {"coordinates": "x,y", "smoothing": smoothing, "validation": "none"}
    result = shoal.analyse(rows.assign(BIR74=8), **keys)
    fit = result.analysis.parts[0].requested
    found = measure(
        CheckContext(CheckedModel(Fitted(fit), CheckedRows(fit.observations, result.spec)))
    )
    lacking = slope and smoothing == "none"
    assert found.status == ("review" if lacking else "pass")
    assert ("Residuals cluster in space" in found.message) == bool(lacking)
    assert not lacking or found.remedy.settings == {"smoothing": "neighbours"}
