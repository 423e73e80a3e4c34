import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from claims import KEYS, claims, write_claims

from shoal.analysis import cache, provenance
from shoal.analysis.cache import analysis_key, cached_analysis, prebuilt_key
from shoal.errors import ShoalError
from shoal.folders import cache_folder
from shoal.spec.load import load_spec
from shoal.store import file_digest


@pytest.fixture
def spec(tmp_path):
    return load_spec(write_claims(tmp_path), **KEYS)


def reused(spec, frame=None):
    steps = []
    return cached_analysis(spec, frame, steps.append), steps[-1].startswith("Reusing")


def test_new_wording_reuses_the_analysis_and_shows_the_new_words(spec):
    first = cached_analysis(spec)
    reworded = load_spec(spec, title="New", nouns={"row": "claim"}, notes="A note")
    second, hit = reused(reworded)
    assert hit and second.spec == reworded
    assert second.provenance.settings["title"] == "New"
    assert second.provenance.data_sha256 == file_digest(spec.data)
    assert second.estimates.groups.equals(first.estimates.groups)
    assert prebuilt_key(spec) != prebuilt_key(reworded)


def test_a_previous_run_changes_the_edition_and_not_the_analysis(spec, finished):
    compared = load_spec(spec, previous=finished)
    prebuilt = prebuilt_key(compared)
    assert analysis_key(compared) == analysis_key(spec) and prebuilt != prebuilt_key(spec)
    results = finished / "results.json"
    results.write_text(results.read_text().replace('"used": 60', '"used": 59'))
    assert prebuilt_key(compared) != prebuilt


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 2},
        {"sampler": {"tune": 401}},
        {"priors": {"between": "half-normal(1)"}},
        {"filter": "Paid > 0"},
        {"thresholds": {"rhat": 1.1}},
    ],
)
def test_any_setting_that_can_move_a_number_changes_the_key(spec, change):
    assert analysis_key(load_spec(spec, **change)) != analysis_key(spec)


def test_the_key_follows_the_bytes_and_not_the_place_size_or_time(spec, tmp_path):
    key, stat = analysis_key(spec), spec.data.stat()
    assert analysis_key(load_spec(spec, data=write_claims(tmp_path / "elsewhere"))) == key
    spec.data.write_bytes(spec.data.read_bytes().replace(b"9", b"8", 1))
    os.utime(spec.data, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert analysis_key(spec) != key


def test_the_key_follows_the_libraries_and_the_code(spec, monkeypatch):
    keys = {analysis_key(spec)}
    monkeypatch.setitem(provenance.versions(), "numpy", "0")
    keys.add(analysis_key(spec))
    monkeypatch.setattr(provenance, "code_digest", lambda *packages: "edited")
    assert len(keys | {analysis_key(spec)}) == 3


def test_the_key_covers_every_layer_that_an_analysis_may_import():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())
    layers = re.findall(r"\w+", " ".join(project["tool"]["importlinter"]["contracts"][0]["layers"]))
    below = set(layers[layers.index("analysis") :])
    assert below - set(provenance.ANALYTIC_CODE) == {
        "store",
        "errors",
        "folders",
        "process",
        "workers",
    }


def test_a_frame_is_keyed_on_its_used_columns_alone():
    spec = load_spec(**KEYS)
    first = cached_analysis(spec, claims())
    assert reused(spec, claims().assign(Name=[[i] for i in range(61)]))[1]
    raised = cached_analysis(spec, claims(raised=50))
    assert (raised.estimates.groups["observed"] - first.estimates.groups["observed"]).max() > 49


def test_a_damaged_analysis_is_run_again(spec):
    spec = load_spec(spec, seed=404)
    first = cached_analysis(spec)
    file = cache_folder("analyses") / analysis_key(spec) / "analysis.pickle"
    file.write_bytes(file.read_bytes()[:-100])
    second, hit = reused(spec)
    assert not hit and second.estimates.groups.equals(first.estimates.groups)


def test_data_that_change_while_they_are_read_are_never_cached_under_the_old_key(spec):
    with pytest.raises(ShoalError, match="changed while it was read"):
        cached_analysis(
            load_spec(spec, seed=405), progress=lambda _: write_claims(spec.data.parent, 1)
        )


def test_a_missing_file_suggests_its_neighbour(spec):
    with pytest.raises(ShoalError, match=r"no data file .* Did you mean 'claims\.csv'"):
        cache.data_digest(load_spec(spec, data=spec.data.with_name("claim.csv")))


def test_a_cached_analysis_never_imports_the_sampler(spec):
    cached_analysis(spec)
    script = (
        "import sys; from shoal.analysis.cache import *; from shoal.spec.load import load_spec\n"
        f"spec = load_spec(sys.argv[1], **{KEYS}); prebuilt_key(spec)\n"
        "assert 'numpy' not in sys.modules\n"
        "cached_analysis(spec); assert not {'pymc', 'pytensor', 'nutpie'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, spec.data], check=True)
