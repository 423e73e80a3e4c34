from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from passages import catalogue, said
from reading import DATA

from shoal.checks.finding import Finding
from shoal.document.catalogue import Catalogue

FISH = pd.read_csv(DATA / "fish.csv")
ARTICLE = {"group": "Species", "value": "Weight", "exclude": "nonpositive", "units": "g"}
ARTICLE |= {"family": "conjugate", "transform": "log", "shift": 50}


@pytest.fixture(scope="module")
def unchecked():
    return catalogue(FISH, **ARTICLE)


def with_findings(made, *statuses):
    analysis, (part,) = made.analysis, made.analysis.parts
    found = tuple(
        Finding(f"c{i}", f"Check {i}", status, f"Said {i}.", f"Mend {i}.")
        for i, status in enumerate(statuses)
    )
    validation = replace(part.validation, findings={part.validation.recommended: found})
    spec = analysis.spec.model_copy(update={"validation": "standard"})
    return Catalogue(replace(analysis, spec=spec, parts=(replace(part, validation=validation),)))


def test_unchecked_figures_still_say_that_smelt_is_impossible(unchecked):
    verdict = said(unchecked, "summary")
    assert "Unchecked" in verdict
    assert "estimate for Smelt lies outside everything observed" in verdict
    assert "all 14 rows lie between 6.7 g and 19.9 g" in verdict
    assert "--validation standard" in said(unchecked, "summary")


def test_the_words_follow_the_data(unchecked):
    changed = catalogue(FISH[FISH.Species != "Smelt"].replace("Pike", "Gar"), **ARTICLE)
    assert "outside everything" not in said(changed, "summary")
    assert "for Smelt to" in said(unchecked, "summary")
    assert "g for Gar" in said(changed, "summary")


def test_the_worst_finding_and_its_remedy_come_first(unchecked):
    made = with_findings(unchecked, "pass", "review", "fail", "review", "review")
    verdict = said(made, "summary")
    assert "Do not rely" in verdict
    assert verdict.index("Said 2.") < verdict.index("Said 1.")
    assert "Said 0." not in verdict
    assert "Also in question: check 4" in verdict
    assert "Next. Mend 2. Mend 1." in verdict
    assert "should not be relied on" in said(made, "conclusion")


def test_a_pass_says_what_was_tested(unchecked):
    verdict = said(with_findings(unchecked, "pass", "pass"), "summary")
    assert "Verdict: pass" in verdict
    assert "check 0 and check 1" in verdict


def test_a_replaced_model_is_named_on_page_one(fish_analysis):
    made = Catalogue(fish_analysis)
    assert "conjugate model is set aside" in said(made, "summary")
    assert "Smelt" in said(made, "summary")
    smelt = made.frame("summary")[1].set_index("Species").loc["Smelt"]
    assert smelt["Estimate"] == pytest.approx(11.5, abs=0.6)


@pytest.mark.parametrize("totals", [True, False])
def test_lost_rows_few_groups_and_totals_reach_page_one(totals):
    rng = np.random.default_rng(0)
    weight = rng.integers(1, 30, 40)
    value = rng.normal(100, 10, 40) * (weight if totals else 1)
    value[[0, 2, 4]] = np.nan
    frame = pd.DataFrame({"Region": ["North", "South"] * 20, "Rate": value, "Size": weight})
    verdict = said(catalogue(frame, group="Region", value="Rate", weight="Size"), "summary")
    assert "North (3 of 20)" in verdict
    assert "With only two regions" in verdict
    assert "the prior drives the pooling" in verdict
    assert ("Are the values totals?" in verdict) == totals
