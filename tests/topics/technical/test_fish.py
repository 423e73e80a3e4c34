"""The article's own sections, and how they follow the data."""

import re

import numpy as np
import pytest

SPECIES = ["Bream", "Parkki", "Perch", "Pike", "Roach", "Smelt", "Whitefish"]
# R's shapiro.test.
P_VALUES = {
    "tbl-normality": [0.21692, 0.44043, 7.3422e-07, 0.0040334, 0.044841, 0.011289, 0.16163],
    "tbl-normality-log": [0.22224, 0.63497, 0.0025602, 0.22340, 0.76533, 0.17618, 0.18383],
    "tbl-normality-shifted": [0.26589, 0.74731, 0.0019653, 0.16935, 0.90004, 0.020177, 0.18331],
}
ARTICLE = {"group": "Species", "value": "Weight", "family": "conjugate", "transform": "log(x+50)"}


def test_all_21_figures_are_drawn(fish):
    ink = fish.draw()
    assert len(ink) == 21
    assert min(ink) > 0.02


@pytest.mark.parametrize("name", P_VALUES)
def test_shapiro_wilk_equals_r_and_is_sorted_by_number(fish, name):
    table = fish.table(name)
    assert table.set_index("Species")["p-value"][SPECIES].tolist() == pytest.approx(
        P_VALUES[name], rel=1e-4
    )
    assert table["p-value"].is_monotonic_increasing
    rejected = (table["p-value"] < 0.05).tolist()
    assert [verdict == "Rejected" for verdict in table.iloc[:, -1]] == rejected
    assert [tone == "fail" for tone in fish[name].tones[table.columns[-1]]] == rejected


def test_smelts_17_is_a_variance(fish):
    smelt = fish.table("tbl-sample").set_index("Species").loc["Smelt"]
    assert (smelt["Variance"], smelt["SD"]) == pytest.approx((17.07, 4.132), rel=1e-3)


def test_the_posterior_table_gives_quantiles_and_a_map_inside_each_interval(fish):
    table = fish.table("tbl-posterior")
    assert len(table) == 14
    assert ((table["2.5%"] < table["MAP"]) & (table["MAP"] < table["Centre"])).all()
    smelt = table.query("Species == 'Smelt' and Quantity == 'Mean'").iloc[0]
    # JAGS, 400,000 draws.
    assert smelt[["Centre", "2.5%", "97.5%"]].tolist() == pytest.approx([95, 47, 220], rel=0.05)
    assert "posterior median" in fish["tbl-posterior"].note


@pytest.mark.parametrize(
    ("name", "phrase"),
    [
        ("normality", "four of the seven species: Perch, Pike, Smelt and Roach"),
        ("normality", "two of the seven species: Perch and Smelt"),
        ("shapes", "more than one for Perch"),
        ("shapes", "two in Roach and two in Smelt"),
        ("weights", r"Whitefish (six fish) the posterior mean is: 0.500 \times 6.249"),
        ("weights", r"Perch (56 fish) it is: 0.903 \times 5.742"),
        ("code", "pm.Gamma("),
        ("simulation", "three chains of 5,000 draws, 15,000 in all"),
        ("posterior-means", "largest move in proportion is that of Smelt"),
        ("posterior-means", "above every one of its 14 fish"),
        ("posterior-means", "weight on the population is greatest for Whitefish"),
        ("posterior-means", "one pair out of 21. Most clearly, Parkki overtakes Roach"),
        ("posterior-precisions", "although that of its 14 fish is 4.13 g"),
        ("joint-posterior", "negative throughout"),
        ("joint-posterior", "Of the 105,000 draws, none is zero"),
    ],
)
def test_the_text_finds_what_is_there(fish, name, phrase):
    assert phrase in fish.text(name)


def test_the_caption_counts_the_draws_that_the_histograms_leave_out(fish):
    drawn = fish["fig-mean-histograms"].plot.data.groupby("place")["count"].sum()
    assert f"{15_000 - drawn.max()} to {15_000 - drawn.min()} lie off" in fish.text(
        "fig-mean-histograms"
    )


def test_the_hyperpriors_are_the_articles(fish):
    ranges = fish.table("tbl-hyperparameters")["Prior, central 95%"]
    found = [[float(end.replace(",", "")) for end in text.split(" to ")] for text in ranges]
    # The 2.5% and 97.5% points of |Normal(0, 1000)|, and of the half-Cauchy.
    assert found[0] == pytest.approx([31.3, 2241], rel=0.2)
    assert found[1] == pytest.approx(np.tan(np.pi / 2 * np.array([0.025, 0.975])), rel=0.2)


def test_it_is_said_when_another_model_leads(fish, sections, fish_rows):
    assert "follow it all the same" in fish.text("introduction")
    assert "not the recommended" in fish.text("tbl-posterior")
    assert "all the same" not in sections(fish_rows, **ARTICLE).text("introduction")


def test_the_text_follows_the_data(sections, fish_rows):
    rng, rows = np.random.default_rng(1), fish_rows
    rows.loc[rows.Species == "Perch", "Weight"] = rng.lognormal(5.5, 0.3, 56)
    rows.loc[rows.Species == "Bream", "Weight"] = rng.normal(np.arange(35) % 2 * 600 + 300, 30)
    rows.loc[rows.Species == "Smelt", "Weight"] *= 30
    rows.loc[rows.Species == "Parkki", "Weight"] /= 10
    changed = sections(rows, **ARTICLE)
    assert "more than one for Bream." in changed.text("shapes")
    assert "species: Bream" in changed.text("normality")
    assert "Perch" not in changed.text("normality").partition("The settings add")[2]
    assert "largest move in proportion is that of Parkki" in changed.text("posterior-means")
    assert "Parkki overtakes" not in changed.text("posterior-means")


def test_the_order_of_rows_changes_no_exploration(sections, fish_rows):
    first, second = (sections(rows, **ARTICLE) for rows in (fish_rows, fish_rows[::-1]))
    assert first.text("exploration") == second.text("exploration")


def test_without_a_shift_nothing_mentions_one(sections, fish_rows):
    plain = sections(fish_rows, **ARTICLE | {"transform": "log"})
    assert not any(re.search("shift", id_ + plain.text(id_)) for id_ in plain.ids)
    assert "shift" not in plain.text("exploration")
    assert "tbl-normality-log" in plain.ids
