"""`suppress`, tested by planting marked values and searching all that is written."""

import json
from dataclasses import replace
from functools import cache
from unittest.mock import patch

import numpy as np
import pandas as pd
import planted
import pytest
import xarray as xr
from passages import plain, undrawn, woven
from planted import EXPOSURES, MARKS, MINIMUM, SMALL, leaks, texts

import shoal as package
from shoal.analysis.disclosure import withhold
from shoal.checks.finding import Finding
from shoal.content import Figure, Table, Topic, item
from shoal.content.registry import entries
from shoal.content.topics import TOPICS
from shoal.document.catalogue import Catalogue
from shoal.errors import ShoalError
from shoal.results.summary import summary
from shoal.results.text import summary_lines

PAY = {"group": "Team", "value": "Pay", "family": "lognormal"}
RATES = {"group": "Area", "count": "Cases", "exposure": "People"}
RATED = {"group": ["Zone", "Class"], "count": "Claims", "exposure": "Years"}
STUDY = {"simulations": 10_000, "layers": ["10000 xs 70000"]}
JOBS = {
    "means": (planted.salaries, PAY | {"predict": ["Wee", "B"]}),
    "counts": (planted.cases, RATES),
    "proportions": (
        lambda: planted.cases().round(),
        {"group": "Area", "count": "Cases", "trials": "People"},
    ),
    "rating": (planted.policies, RATED | {"value": "Paid"}),
    "catastrophe": (
        planted.events,
        {"group": "Peril", "value": "Loss", "time": "Year", "catastrophe": STUDY},
    ),
}
SECRETS = {
    "means": [*MARKS, 59_317.77, np.mean(MARKS[:2]), np.mean(MARKS[3:6])],
    "counts": [*EXPOSURES, *np.divide((1, 2, 4), EXPOSURES)],
    "proportions": list(np.divide((1, 2, 4), np.round(EXPOSURES))),
    "rating": [*MARKS[:3], 41.7361, 38.2947, 56.4183, MARKS[0] / 41.7361],
    "catastrophe": [*MARKS, sum(MARKS[:2]) / 20],
}


@cache
def analysed(job, suppress=MINIMUM):
    make, keys = JOBS[job]
    quick = {"validation": "none", "sampler": {"chains": 2, "draws": 500}}
    return package.analyse(make(), suppress=suppress, **quick, **keys)


def everything(result):
    """Every value and sentence, and the numbers behind every table and figure."""
    made, said = Catalogue(result.analysis), [repr(result), result._repr_html_()]
    said.append(json.dumps(undrawn(made).prebuilt["topics"], ensure_ascii=False).replace("\\", ""))
    said.append(plain(woven(made)))
    for id_ in made.slots:
        found = made.item(id_)
        if isinstance(found, Figure):
            plots = found.plot.values() if isinstance(found.plot, dict) else [found.plot]
            frames = [f for p in plots for f in (p.data, *(a.geom.data for a in p.layers))]
            frames.append(found.marks)
            said += [f.to_csv() for f in frames if isinstance(f, pd.DataFrame)]
            said += [found.caption, found.alt]
        elif id_.startswith("tbl-") and found:
            said += [found.plain().to_csv(), found.caption, found.note]
    return " ".join(said)


def written(folder):
    return " ".join(texts(path) for path in folder.iterdir())


@pytest.mark.parametrize("job", JOBS)
def test_no_marked_value_is_shown_or_written(job, tmp_path):
    result = analysed(job)
    out = result.save(tmp_path / "out")
    assert leaks(everything(result) + written(out), SECRETS[job]) == set()
    groups = pd.read_csv(out / "groups.csv")
    small = groups[groups.withheld]
    assert set(small.group) == (
        {"B / y", "Tiny / x", "Tiny / z"} if job == "rating" else set(SMALL)
    )
    assert small[["n", "volume", "observed", "sd", "credibility"]].isna().all(axis=None)
    assert groups[~groups.withheld][["n", "observed", "estimate"]].notna().all(axis=None)
    for model in result.to_dict()["models"].values():
        assert [g["observed"] is None for g in model["groups"]] == list(groups.withheld)
    with xr.open_datatree(out / "posterior.nc", engine="h5netcdf") as tree:
        assert {v for node in tree.subtree for v in node.data_vars} == {"expected", "diverging"}
        for node in (node for node in tree.subtree if "group" in node.coords):
            assert list(node["group"].values) == list(groups.group[~groups.withheld])
    assert f"fewer than {MINIMUM}" in result._repr_html_()


@pytest.mark.parametrize(
    "job", [pytest.param(j, marks=pytest.mark.slow if j == "catastrophe" else ()) for j in JOBS]
)
def test_the_search_finds_the_marks_where_nothing_is_withheld(job, tmp_path):
    result = analysed(job, None)
    assert leaks(written(result.save(tmp_path / "out")), SECRETS[job])
    shown = ~analysed(job).groups.withheld
    assert list(result.groups.estimate[shown]) == list(analysed(job).groups.estimate[shown])


@pytest.mark.parametrize("keys", [{"deductible": 500}, {"family": "pareto"}])
def test_a_limit_that_is_set_by_the_largest_loss_is_withheld(keys, tmp_path):
    losses = 500 + np.random.default_rng(0).lognormal(7, 1, 300)
    frame = pd.DataFrame({"Team": list("ABC") * 100, "Pay": [734_567, *losses[1:]]})
    quick = {"validation": "none", "sampler": {"chains": 2, "draws": 500}}
    result = package.analyse(frame, suppress=MINIMUM, **quick, **PAY | keys)
    assert result.analysis.parts[0].recommended.likelihood.ceiling == 8_000_000
    text = everything(result) + written(result.save(tmp_path / "out"))
    assert "times the largest" in text
    assert "8,000,000" not in text
    assert "8000000" not in text


def test_no_document_holds_a_marked_value(shoal, tmp_path):
    planted.salaries().to_csv(tmp_path / "pay.csv", index=False)
    options = [word for key, value in PAY.items() for word in (f"--{key}", value)]
    out = tmp_path / "out"
    done = shoal(
        "report", tmp_path / "pay.csv", *options, "--suppress", MINIMUM, "--out", out,
        "--to", "html,pdf,docx", "--chains", 2, "--draws", 400,
    )  # fmt: skip
    assert done.status == 0, done.err
    assert leaks(done.out + done.err + written(out), SECRETS["means"]) == set()
    shown = pd.read_csv(out / "groups.csv").observed[0]
    for name in ("report.html", "report.pdf", "report.docx"):
        text = " ".join(texts(out / name).split())
        assert "Of the 11 teams, 3 have fewer than 5 rows" in text
        assert leaks(text, [shown]), "The search must be able to read this format."
    assert shoal("verify", out).status == 0


@pytest.mark.parametrize("small", [SMALL[:1], SMALL[:2], SMALL])
def test_totals_go_if_subtraction_would_give_a_group_back(small):
    frame = planted.cases().set_index("Area").drop(list(SMALL[len(small) :])).reset_index()
    result = package.analyse(frame, suppress=MINIMUM, validation="none", **RATES)
    results, totals = result.to_dict(), [frame.People.sum()]
    if len(small) == 3:
        assert results["totals"]["Cases"] == frame.Cases.sum()
        assert results["rows"]["used"] == len(frame)
    else:
        assert leaks(everything(result) + json.dumps(results), totals) == set()
        assert (results["totals"], results["rows"]) == ({}, {"excluded": 0})
        assert all(set(m["total"].values()) == {None} for m in results["models"].values())


def test_totals_go_if_their_size_fixes_every_count():
    frame = planted.cases()
    frame.loc[frame.Area.isin(SMALL), "Cases"] = MINIMUM - 1
    result = package.analyse(frame, suppress=MINIMUM, validation="none", **RATES)
    assert result.to_dict()["suppression"]["totals_withheld"]


def test_no_margin_holds_a_withheld_cell():
    rating = analysed("rating").analysis.estimates.rating.set_index("level")
    sums = rating[["n", "volume", "claims", "actual", "fitted", "one_way"]]
    assert list(sums.dropna(how="all").index) == list("ACDE")
    assert rating.relativity.notna().all()
    stricter = analysed("rating", 7).analysis.estimates
    assert list(stricter.rating.level[stricter.rating.relativity.isna()]) == ["Tiny"]
    assert stricter.rating.to_average[stricter.rating.factor == "Zone"].isna().all()
    assert stricter.groups.estimate[stricter.levels.Zone == "Tiny"].isna().all()


def test_a_rounded_estimate_does_not_tell_the_count():
    """Areas of one size with 0 to 4 cases: their exact estimates give the counts away."""
    twins = pd.DataFrame({"Area": list("vwxyz"), "Cases": range(5), "People": 2000.0})
    frame = pd.concat([planted.cases().head(30), twins], ignore_index=True)
    exact, public = (
        package.analyse(frame, suppress=n, validation="none", **RATES)
        .groups.set_index("group")
        .loc[twins.Area]
        for n in (None, MINIMUM)
    )
    assert exact.estimate.is_monotonic_increasing
    assert public.estimate.notna().all()
    assert public.estimate.nunique() <= 3
    assert ((public.lower <= exact.lower) & (exact.upper <= public.upper)).all()


def test_an_estimate_that_rests_on_its_own_few_rows_is_not_given():
    estimates = analysed("means").analysis.estimates
    assert estimates.groups.estimate[estimates.groups.withheld].isna().all()
    assert list(estimates.predictions.estimate.isna()) == [True, False]


def test_few_failures_are_as_telling_as_few_successes():
    frame = pd.DataFrame({"School": list("abcdef"), "Passed": [98, 60, 70, 55, 3, 80], "Sat": 100})
    keys = {"group": "School", "count": "Passed", "trials": "Sat", "validation": "none"}
    groups = package.analyse(frame, suppress=MINIMUM, **keys).groups
    assert list(groups.group[groups.withheld]) == ["a", "e"]


def test_claims_with_no_amount_do_not_hide_one_that_has():
    frame = planted.policies()
    frame.loc[len(frame)] = ["B", "y", 50.0, 9, np.nan]
    result = package.analyse(frame, suppress=MINIMUM, validation="none", **JOBS["rating"][1])
    assert result.groups.set_index("group").withheld["B / y"]
    assert "fewer than 5 claims with an amount" in everything(result)


def test_a_new_item_check_or_column_is_withheld_unless_declared_safe():
    analysis, quoted = analysed("means", None).analysis, f"Wee has {MARKS[2]}."
    part = analysis.parts[0]
    finding = Finding("new", quoted, "fail", quoted, quoted, quoted, MARKS[2], {"x": MARKS[2]})
    validation = replace(part.validation, findings={analysis.recommended: (finding,)})
    groups = analysis.estimates.groups.assign(largest=MARKS[2])
    public = withhold(
        replace(
            analysis,
            spec=analysis.spec.model_copy(update={"suppress": MINIMUM}),
            parts=(replace(part, validation=replace(validation, reason=quoted)),),
            models={analysis.recommended: replace(analysis.estimates, groups=groups)},
        )
    )
    public = replace(public, provenance=analysis.provenance)
    with patch.dict(entries()), patch.dict(TOPICS):
        item("tbl-new")(lambda c: Table(groups, quoted))

        class New(Topic):
            def largest(self):
                return quoted

        assert Catalogue(analysis).item("tbl-new").caption == quoted
        assert Catalogue(public).item("tbl-new") is None
        assert undrawn(Catalogue(analysis)).new.largest == quoted
        assert undrawn(Catalogue(public)).new.largest is None
    assert public.verdict == "fail"
    said = [everything(package.Result(public)), json.dumps(summary(public)), *summary_lines(public)]
    assert leaks(" ".join(said), MARKS) == set()


@pytest.mark.parametrize("earlier", [None, 2, MINIMUM])
def test_a_previous_run_is_quoted_only_if_it_withheld_as_much(earlier, tmp_path):
    """Tiny has grown, so its previous estimate is the one that rests on two rows."""
    before = analysed("means", earlier).save(tmp_path / "before")
    more = pd.DataFrame({"Team": "Tiny", "Pay": np.linspace(250, 350, 20)})
    frame = pd.concat([planted.salaries(), more], ignore_index=True)
    now = package.analyse(frame, suppress=MINIMUM, validation="none", previous=before, **PAY)
    then = analysed("means", None).groups.set_index("group").estimate
    assert leaks(everything(now), list(then[list(SMALL)])) == set()
    assert ("movements" in now.tables) == (earlier == MINIMUM)
    if earlier == MINIMUM:
        assert set(now.frame("movements").Group) == set(planted.LARGE)
        private = package.analyse(frame, validation="none", previous=before, **PAY)
        assert "New" not in set(private.frame("movements").iloc[:, -1])


@pytest.mark.parametrize("minimum", [2, 100])
def test_a_report_stands_with_few_groups_withheld_or_all(minimum):
    result = analysed("means", minimum)
    assert result.groups.withheld.sum() == (1 if minimum == 2 else 11)
    assert leaks(everything(result), MARKS) == set()


def test_what_cannot_be_made_safe_is_refused():
    frame = planted.salaries()
    quick = PAY | {"validation": "none", "sampler": {"chains": 2, "draws": 400}}
    with pytest.raises(ShoalError, match="nothing to publish"):
        package.analyse(frame, suppress=1000, validation="none", **PAY)
    with pytest.raises(ShoalError, match="standard error"):
        package.analyse(frame.assign(SE=1), group="Team", value="Pay", se="SE", suppress=5)
    with pytest.raises(ShoalError, match="Lower --cap"):
        package.analyse(frame, suppress=MINIMUM, cap=80_000, **quick)
    lowered = package.analyse(frame, suppress=MINIMUM, cap=50_000, **quick)
    assert leaks(everything(lowered), MARKS) == set()
