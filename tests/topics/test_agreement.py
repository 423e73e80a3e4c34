"""Passages agree with the tables, the data and one another. The data are simulated."""

import re

import numpy as np
import pandas as pd
import pytest
from passages import catalogue, numbers, said
from plotnine import scale_x_log10

from shoal import analyse
from shoal.content import Table
from shoal.document.catalogue import Catalogue


@pytest.fixture(scope="module")
def brokers():
    """Skewed amounts in 70 groups of unequal size. The last is one tiny claim."""
    rng = np.random.default_rng(4)
    group = np.repeat(np.arange(69), np.ceil(rng.lognormal(2.5, 1.2, 69)).astype(int))
    paid = 3000 * rng.lognormal(0, 0.3, 69)[group] * rng.lognormal(0, 0.8, len(group))
    rows = pd.DataFrame({"Broker": [f"B{j:02}" for j in (*group, 69)], "Paid": [*paid, 5]})
    return catalogue(rows, group="Broker", value="Paid", family="means", validation="standard")


def test_every_section_names_the_same_largest_move(brokers):
    assert "in proportion is that of B69" in said(brokers, "estimates")
    assert "in proportion is that of B69" in said(brokers, "posterior-means")


def test_every_section_names_the_same_least_certain_group(brokers):
    groups = brokers.analysis.estimates.groups
    widest = groups.group[(groups.upper / groups.lower).idxmax()]
    assert f"least certain, for its size, for {widest}" in said(brokers, "posterior")
    unflagged = brokers.analysis.verdict == "pass"
    assert (f"help most for {widest}" in said(brokers, "summary")) == unflagged


def test_page_one_points_to_a_table_that_holds_the_groups_it_names(brokers):
    question = said(brokers, "summary").partition("Verdict")[0]
    assert not set(re.findall(r"B\d\d", question)) <= set(brokers.frame("summary")[1]["Broker"])
    assert "tbl-estimates" in question


def test_the_widest_gap_among_tenths_is_the_tables(brokers):
    table = brokers.frame("totals")[1]
    worst = table.iloc[(table["Actual ÷ fitted"] - 1).abs().argmax()]
    assert f"the {worst.iloc[0].lower()} of the brokers by size" in said(brokers, "totals")


def test_a_claim_about_some_estimates_is_not_made_of_all(brokers):
    (found,) = (f for f in brokers.analysis.findings if f.id == "sensitivity")
    assert "none of the 12 estimates examined" in found.message


def test_only_the_estimates_are_printed_in_full(brokers):
    tables = {id_: brokers.item(id_) for id_ in brokers.slots if id_.startswith("tbl-")}
    long = {id_: t for id_, t in tables.items() if isinstance(t, Table) and len(t.data) > 50}
    assert [id_ for id_, table in long.items() if not table.abridged] == ["tbl-estimates"]
    assert long["tbl-sample"].data["Rows"].is_monotonic_decreasing
    assert long["tbl-diagnostics"].data["Bulk ESS"].is_monotonic_increasing


def test_one_tiny_observation_does_not_squeeze_the_estimates(brokers, fish_analysis):
    def logged(made):
        return any(isinstance(s, scale_x_log10) for s in made.figure("caterpillar").scales)

    assert not logged(brokers)
    assert logged(Catalogue(fish_analysis))


def test_approximate_weights_are_set_beside_the_estimate_that_they_miss(fish_analysis):
    made = Catalogue(fish_analysis)
    arithmetic = re.search(r"redo the arithmetic(.*?)\. ", said(made, "estimates"))[1]
    z, own, rest, complement, pooled, estimate = numbers(arithmetic)[-6:]
    assert z * own + rest * complement == pytest.approx(pooled, abs=1)
    whitefish = made.frame("summary")[1].set_index("Species")["Estimate"]["Whitefish"]
    assert estimate == pytest.approx(whitefish, abs=0.5)


def test_both_models_are_spoken_for_where_one_is_set_aside(fish_analysis):
    made = Catalogue(fish_analysis)
    assert re.search("outside .* conjugate model, and inside", said(made, "prior-predictive"))
    assert "refits under the conjugate model" in said(made, "sensitivity")
    assert "under the gamma model" in said(made, "convergence")
    assert not made.frame("checks-set-aside")[1]["Finding"].str.contains("family: means").any()


def test_rare_events_are_judged_by_their_zeros_and_quoted_as_counts():
    rows = pd.DataFrame({"Zone": list("ABCDE") * 20, "Claims": [3, 1] + [0] * 98, "Years": 0.4})
    made = catalogue(rows, group="Zone", count="Claims", exposure="Years", validation="standard")
    assert "Zeros make up 98% of the data" in said(made, "prior-predictive")
    assert set(made.frame("influence")[1]["Count"].round(9)) <= {0, 1, 3}


def test_signed_values_that_cancel_are_not_called_free_of_risk():
    rows = pd.DataFrame({"Type": list("AABBCC"), "Paid": [-1, 1, -3, 3, 2, 4]})
    made = catalogue(rows, group="Type", value="Paid")
    assert "no risk" not in said(made, "totals")
    assert said(made, "rows").strip() == "All six rows read were used."


def test_skipped_lines_read_as_a_sentence(tmp_path):
    file = tmp_path / "paid.csv"
    file.write_text("Simulated claims\n\nType,Paid\nA,1\nA,2\nB,4\nB,7\n")
    made = Catalogue(analyse(file, group="Type", value="Paid", validation="none").analysis)
    assert re.search(
        r"not counted here: rows 1 .* \(lines above the header\)\.", said(made, "rows")
    )
