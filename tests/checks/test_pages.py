"""The validation section and the appendices."""

from dataclasses import replace

import pytest
from passages import said, undrawn
from pydantic import ValidationError

from shoal.document.catalogue import Catalogue
from shoal.spec import Spec
from shoal.spec.standards import STANDARDS
from shoal.spec.wording import Control


def reworded(analysis, **wording):
    return Catalogue(replace(analysis, spec=analysis.spec.model_copy(update=wording)))


def test_the_model_set_aside_is_shown_worst_first(fish_analysis):
    catalogue = Catalogue(fish_analysis)
    statuses = list(catalogue.frame("checks-set-aside")[1]["Status"])
    assert statuses[0] == "Fail"
    assert statuses == sorted(statuses, key=["Fail", "Review", "Pass"].index)
    assert len(catalogue.frame("checks")[1]) == len(fish_analysis.findings)


def test_only_smelt_lies_beyond_the_limits_in_the_figure(fish_analysis):
    data = Catalogue(fish_analysis).figure("fit").data
    assert set(data.loc[data["score"].abs() > 4, "label"]) == {"Smelt"}


def test_the_registers_come_from_the_models_that_ran(fish_analysis):
    catalogue = Catalogue(fish_analysis)
    register = catalogue.frame("register")[1].query("Model == 'Conjugate'").set_index("Item")
    assert register.loc["Constant: a0", "Value"] == "6"
    assert "half-cauchy(1)" in register.loc["Prior: spread", "Value"]
    # Two hyperparameters, and a mean and a spread for each of seven species.
    assert len(catalogue.frame("diagnostics")[1].query("Model == 'Conjugate'")) == 16
    assert fish_analysis.provenance.data_sha256 in said(catalogue, "reproduction")


def test_what_was_not_supplied_is_listed_once(fish_analysis):
    control = Control(owner="Pricing", purpose="To set rates")
    supplied, absent = said(reworded(fish_analysis, control=control), "control").split(
        "Not supplied:"
    )
    assert "Owner. Pricing." in supplied
    assert "Purpose. To set rates." in supplied
    assert "monitoring plan" in absent
    assert "purpose" not in absent


@pytest.mark.slow
def test_each_standard_maps_to_evidence_and_no_other_is_cited(fish_analysis):
    for name in STANDARDS:
        lines = undrawn(reworded(fish_analysis, standards=(name,))).standards.evidence.splitlines()[
            1:-1
        ]
        assert lines
        assert {other for other in STANDARDS for line in lines if other in line} == {name}
    assert said(reworded(fish_analysis, standards=()), "standards") == ""


def test_absent_evidence_is_not_claimed(fish_analysis):
    catalogue = reworded(fish_analysis, standards=("ASOP 56",), omit=("sensitivity",))
    listed = said(catalogue, "standards")
    assert "Changes since the last run: not in this report" in listed
    assert "Sensitivity to priors and assumptions: not in this report" in listed


def test_standards_are_named_in_any_spelling_and_an_unknown_one_is_refused():
    assert Spec(standards=["asop-56", "ss1/23"]).standards == ("ASOP 56", "SS1/23")
    with pytest.raises(ValidationError, match="Did you mean 'Solvency II'"):
        Spec(standards="Solvency 2")
