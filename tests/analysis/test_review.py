"""Answers to findings, and approval of a run."""

from dataclasses import replace

import pytest
import yaml
from claims import claims, results_in
from passages import said

from shoal import ShoalError, analyse
from shoal.document.catalogue import Catalogue

KEYS = {"group": "Region", "value": "Paid", "family": "normal"}
ANSWER = {"answer": "Accepted", "by": "Model risk", "why": "It is a *true* recovery"}


def coded(times=3):
    frame = claims().dropna()
    frame.loc[[3, 20, 40, 50][:times], "Paid"] = -999
    return frame


@pytest.fixture(scope="module")
def first():
    return analyse(coded(), **KEYS)


def key_of(result):
    return next(key for key in result.review.doubts if key.startswith("missing-code"))


def finding(result):
    return result.frame("checks").set_index("Check").loc["Codes for no value"].iloc[-1]


def control(result):
    return said(Catalogue(result.analysis), "control")


def test_an_answer_stands_beside_its_finding_and_changes_no_status(first):
    assert key_of(first) in finding(first) and key_of(first) in repr(first)
    answers = dict.fromkeys(first.review.doubts, ANSWER | {"date": "2027-01-05"})
    steps = []
    result = analyse(coded(), responses=answers, progress=steps.append, **KEYS)
    assert "Accepted by Model risk on 5 January 2027: It is a *true* recovery." in finding(result)
    assert [(f.id, f.status) for f in result.checks] == [(f.id, f.status) for f in first.checks]
    assert result.to_dict()["verdict"] == first.verdict != "pass"
    assert not any(answer["lapsed"] for answer in result.to_dict()["responses"])
    assert not any(step.startswith("Fitting") for step in steps)


@pytest.mark.slow
def test_an_answer_lapses_when_its_finding_changes_or_goes(first):
    answers = {key_of(first): ANSWER}
    for frame in (coded(4), claims()):
        result = analyse(frame, responses=answers, **KEYS)
        assert "Lapsed: an earlier finding was accepted by Model risk" in finding(result)
        assert "One answer has lapsed" in " ".join(result._repr_html_().split())
        assert result.to_dict()["responses"][0]["lapsed"]
    unchecked = analyse(coded(), responses=answers, validation="none", **KEYS)
    assert key_of(first) in control(unchecked)


def test_no_sign_off_is_invented(first):
    assert first.to_dict()["sign_off"] is None
    assert f"{first.review.digest}. The report records no sign-off" in control(first)


@pytest.mark.parametrize(
    ("times", "changes", "current"),
    [(3, {}, True), (4, {}, False), (3, {"seed": 2}, False), (3, {"units": "kg"}, False)],
)
def test_a_sign_off_holds_for_one_run_only(first, times, changes, current):
    approval = {"digest": first.review.digest, "by": "Chief actuary"}
    result = analyse(coded(times), sign_off=approval, **KEYS | changes)
    assert result.to_dict()["sign_off"]["current"] is current
    for text in (repr(result), result._repr_html_(), control(result)):
        assert ("Signed off" in text, "out of date" in text) == (current, not current)


def test_the_digest_follows_the_figures_themselves(first):
    analysis, found = first.analysis, first.analysis.estimates

    def digest(times):
        own = replace(found, groups=found.groups.assign(upper=found.groups["upper"] * times))
        return replace(analysis, models={analysis.recommended: own}).review.digest

    assert digest(1.0001) != digest(1) == first.review.digest


def test_a_signed_spec_runs_from_another_folder_and_verifies(tmp_path, shoal):
    coded().to_csv(tmp_path / "claims.csv", index=False)
    spec = tmp_path / "spec.yml"
    spec.write_text(yaml.safe_dump(KEYS | {"data": "claims.csv", "validation": "none"}))
    digest = shoal("fit", spec).out.split("Run: ")[1].split()[0]
    (moved := tmp_path / "archive").mkdir()
    for name in ("claims.csv", "spec.yml"):
        (tmp_path / name).rename(moved / name)
    with (moved / "spec.yml").open("a") as file:
        file.write(f"sign_off: {{digest: {digest}, by: Chief actuary, date: 2027-01-06}}\n")
    assert shoal("fit", moved / "spec.yml", "--out", tmp_path / "out").status == 0
    assert results_in(tmp_path / "out")["sign_off"]["current"]
    assert shoal("verify", tmp_path / "out").status == 0


@pytest.mark.slow
def test_under_suppress_an_answer_is_shown_and_lapses_with_the_data():
    key = key_of(analyse(coded(), suppress=3, **KEYS))
    for times, words in ((3, "Accepted by"), (4, "Lapsed")):
        result = analyse(coded(times), suppress=3, responses={key: ANSWER}, **KEYS)
        assert finding(result).startswith(words)
        assert "999" not in finding(result)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"responses": {"scan": ANSWER}}, "'scan' is not a finding's key"),
        ({"responses": {"scan-00000000": ANSWER | {"answer": "fine"}}}, "'mitigated' or 'open'"),
        ({"responses": {"scan-00000000": ANSWER | {"why": " "}}}, "why': it is empty"),
        ({"sign_off": {"by": "Chief actuary"}}, "'sign_off.digest' is missing"),
        ({"sign_off": {"by": "Chief actuary", "digest": "latest"}}, "not a run's digest"),
    ],
)
def test_an_incomplete_record_is_refused(keys, message):
    with pytest.raises(ShoalError, match=message):
        analyse(coded(), **KEYS | keys)
