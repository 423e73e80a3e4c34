"""`per` scales every rate that is printed, and nothing else."""

import re
import zipfile
from functools import cache

import numpy as np
import pandas as pd
import passages
import planted
import pytest

import shoal
from shoal.document.catalogue import Catalogue
from shoal.errors import ShoalError

PER = 1000
JOBS = {
    "frequency": (planted.cases, {"group": "Area", "count": "Cases", "exposure": "People"}),
    "proportion": (
        lambda: planted.cases().round(),
        {"group": "Area", "count": "Cases", "trials": "People"},
    ),
    "premium": (
        lambda: planted.policies().query("Claims < 2"),
        {"group": "Zone", "count": "Claims", "exposure": "Years", "value": "Paid", "cap": 50_000},
    ),
}


@cache
def analysed(job, per, **more):
    make, keys = JOBS[job]
    return shoal.analyse(make(), per=per, validation="none", **keys, **more)


@pytest.mark.parametrize("job", JOBS)
def test_a_table_is_scaled_if_and_only_if_it_says_so(job):
    plain, scaled = (Catalogue(analysed(job, per).analysis) for per in (None, PER))
    changed = set()
    for name in plain.table_names:
        (_, before), (caption, after) = plain.frame(name), scaled.frame(name)
        pairs = zip(*(f.select_dtypes("number").items() for f in (before, after)), strict=True)
        for (_, old), (heading, new) in pairs:
            times = [t for t in (1, PER, PER**2) if np.allclose(old * t, new, equal_nan=True)]
            assert times or name.startswith("posterior"), (name, heading)
            if 1 not in times:
                changed.add(name)
                assert not heading.startswith(("Severity", "Credibility", "Volume", "Rows"))
        assert (name in changed) == ("per 1,000" in caption), name
    assert {"summary", "estimates"} <= changed
    assert not any(name.endswith("severity") for name in changed)


@pytest.mark.parametrize("job", JOBS)
def test_a_figure_is_scaled_if_and_only_if_an_axis_says_so(job):
    plain, scaled = analysed(job, None), analysed(job, PER)
    changed = set()
    for name in plain.figures:
        before, after = plain.figure(name), scaled.figure(name)
        if isinstance(before, dict) or not isinstance(before.data, pd.DataFrame):
            continue
        said = "per 1,000" in " ".join(f"{after.labels.x} {after.labels.y}".split())
        assert said != before.data.equals(after.data), name
        changed |= {name} if said else set()
    assert {"summary", "caterpillar"} <= changed
    assert np.allclose(
        *(r.figure("caterpillar").data.value * t for r, t in ((plain, PER), (scaled, 1)))
    )


def test_sentences_and_the_terminal_give_the_scaled_rate():
    result = analysed("frequency", PER)
    top = result.groups.loc[result.groups.estimate.idxmax()]
    question = passages.said(Catalogue(result.analysis), "summary")
    quoted = re.search(rf"to ([\d.]+) per 1,000 for {top.group}", question)
    assert float(quoted[1]) == pytest.approx(top.estimate * PER, rel=0.03)
    assert "events per 1,000 people" in repr(result)
    line = next(line for line in repr(result).splitlines() if line.startswith(f"{top.group} "))
    assert float(line.split()[-4]) == pytest.approx(top.estimate * PER, rel=0.03)


def test_a_cap_is_not_a_rate():
    question = passages.said(Catalogue(analysed("premium", PER).analysis), "summary")
    assert "capped at 50,000, and" in question


def test_rounded_estimates_are_scaled_too():
    result = analysed("frequency", PER, suppress=5)
    assert np.allclose(
        result.frame("estimates").Estimate, result.groups.estimate * PER, equal_nan=True
    )


def test_result_files_stay_per_unit(tmp_path):
    plain, scaled = (analysed("frequency", per).save(tmp_path / str(per)) for per in (None, PER))
    assert (plain / "groups.csv").read_bytes() == (scaled / "groups.csv").read_bytes()
    sheets = []
    for folder in (plain, scaled):
        with zipfile.ZipFile(folder / "results.xlsx") as book:
            sheets.append({name: book.read(name) for name in book.namelist() if "xl/" in name})
    assert sheets[0]
    assert sheets[0] == sheets[1]


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ({}, "not a rate"),
        ({"weight": "Years"}, "not a rate"),
        ({"count": "Claims"}, "not a rate"),
        ({"time": "Years", "catastrophe": True}, "one year"),
    ],
)
def test_per_is_refused_where_nothing_is_a_rate(keys, reason):
    with pytest.raises(ShoalError, match=reason):
        shoal.analyse(planted.policies(), group="Zone", value="Paid", per=100, **keys)
