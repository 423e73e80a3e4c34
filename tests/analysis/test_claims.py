"""An analysis of policies and a claims file."""

import json

import numpy as np
import pandas as pd
import pytest
from passages import said
from portfolio import portfolio

import shoal as api
from shoal.analysis.cache import analysis_key
from shoal.analysis.observations import capped, headline_observations, parts_of
from shoal.data.load import load
from shoal.document.catalogue import Catalogue
from shoal.render.watch import _state
from shoal.spec.load import load_spec

KEYS = {"key": "id", "group": "zone", "value": "paid", "exposure": "years", "validation": "none"}
OPTIONS = [word for key, value in KEYS.items() for word in (f"--{key}", value)]


@pytest.fixture
def files(tmp_path):
    policies, claims = portfolio(800)
    claims.loc[::7, "paid"] = np.nan
    claims.loc[len(claims)] = [9999, 500]
    policies.to_csv(tmp_path / "policies.csv", index=False)
    claims.to_csv(tmp_path / "claims.csv", index=False)
    return tmp_path / "policies.csv", tmp_path / "claims.csv"


def test_the_cap_limits_single_claims_and_open_ones_count_for_frequency_only(files):
    spec = load_spec(files[0], claims=files[1], **KEYS)
    frequency, severity = parts_of(capped(headline_observations(spec, load(spec)), 2000))
    claims = pd.read_csv(files[1]).merge(pd.read_csv(files[0]))
    by_zone = claims["paid"].clip(upper=2000).groupby(claims["zone"])
    assert claims.groupby("id")["paid"].sum().max() > 4000
    np.testing.assert_allclose(frequency.moments.mean * frequency.moments.weight, by_zone.size())
    np.testing.assert_allclose(severity.moments.mean, by_zone.mean())
    np.testing.assert_allclose(severity.moments.weight, by_zone.count())


@pytest.mark.slow
def test_the_claims_file_is_part_of_the_record(files, tmp_path, shoal):
    policies, claims = files
    done = shoal("fit", policies, "--claims", claims, *OPTIONS, "--out", tmp_path / "out")
    assert "1: matches no policy" in done.out, done.err
    results = json.loads((tmp_path / "out" / "results.json").read_bytes())
    assert results["claims"]["unmatched"] == 1
    assert not any(str(tmp_path).encode() in f.read_bytes() for f in (tmp_path / "out").iterdir())
    assert shoal("init", tmp_path / "project", policies, "--claims", claims, *OPTIONS).status == 0
    spec = load_spec(tmp_path / "project" / "_quarto.yml")
    key, watched = analysis_key(spec), _state(tmp_path / "project" / "report.qmd")

    moved = claims.rename(tmp_path / "moved.csv")
    assert "--claims" in shoal("verify", tmp_path / "out").err
    assert shoal("verify", tmp_path / "out", "--claims", moved).status == 0
    claims.write_text(moved.read_text() + "1,77\n")
    assert "data:     differ" in shoal("verify", tmp_path / "out").out
    assert analysis_key(spec) != key and _state(tmp_path / "project" / "report.qmd") != watched
    changes = api.analyse(spec, previous=tmp_path / "out").to_dict()["changes"]
    assert not changes["same_data"] and not changes["settings"]


@pytest.mark.slow
def test_data_frames_and_the_documents_account(files):
    policies, claims = map(pd.read_csv, files)
    result = api.analyse(pd.concat([policies, policies[:1]]), claims=claims, cap=3000, **KEYS)
    made = Catalogue(result.analysis)
    assert f"We use {len(claims) - 1} of the {len(claims)} claims read" in said(made, "claims")
    assert "one key is a duplicate, on two rows" in said(made, "claims")
    assert "Claims with no policy" in said(made, "summary")
    paid = claims["paid"][:-1].dropna()
    assert f"binds on {(paid > 3000).sum()} of the {len(paid)} claims" in said(made, "cap")
    assert result.frame("claims")["Amount"].iloc[-1] == pytest.approx(claims["paid"].sum())
