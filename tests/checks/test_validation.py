"""Who leads, on the fish and on data made to break a model."""

from dataclasses import replace

import numpy as np
import pytest
from checking import count_sample, normal_sample, statuses, validated

from shoal.models.observations import Observations


@pytest.fixture
def fish(fish_analysis):
    return fish_analysis.parts[0].validation


def test_the_articles_model_fails_for_smelt_and_is_replaced(fish, fish_analysis):
    worst = fish.findings["conjugate"][0]
    assert (worst.id, worst.status, worst.groups[0]) == ("fit", "fail", "Smelt")
    assert fish.recommended != "conjugate"
    assert "Smelt" in fish.reason
    assert fish_analysis.verdict != "fail"
    smelt = fish_analysis.estimates.groups.set_index("group").loc["Smelt"]
    assert smelt["estimate"] == pytest.approx(11.5, abs=0.4)
    leading = fish.fits[fish.recommended]
    assert abs(leading.observations.moments.imbalance(leading.estimate)) <= 0.02


def test_scores_agree_with_plain_importance_sampling_of_jags_draws(fish):
    table = fish.comparison.set_index("name")
    assert table.loc["conjugate", "elpd"] == pytest.approx(-1051.4, abs=0.8)
    assert table.loc["lognormal", "gain"] == pytest.approx(37.0, abs=1)
    assert table.loc["lognormal", "gain_se"] == pytest.approx(9.5, abs=0.4)
    assert np.isnan(table.loc["means", "elpd"])


def test_each_extension_is_judged_against_the_model_that_it_extends(fish):
    assert [found.base for found in fish.extensions] == ["lognormal"] * 3
    assert "medians" in fish.extensions[0].message
    assert "Whitefish" in fish.extensions[2].message


def test_the_settings_found_by_trial_are_varied(fish):
    refits = fish.finding("conjugate", "sensitivity").evidence["refits"]
    assert {change.split()[0] for change in refits["change"]} == {"a0", "b0", "A", "shift"}
    assert {change.split()[0] for change in refits.query("material")["change"]} == {"a0"}


def test_no_validation_keeps_only_convergence_and_fits_nothing_else():
    found = validated(normal_sample(), family="normal", validation="none")
    assert (list(found.fits), statuses(found)) == (["normal"], {"convergence": "pass"})


def test_twenty_draws_fail_and_stop_the_other_checks():
    found = validated(count_sample(), family="poisson", sampler={"draws": 20})
    assert statuses(found) == {"convergence": "fail"}
    assert found.recommended == found.requested


def test_a_prior_in_the_wrong_units_gives_way_to_the_same_family_without_it():
    prior = {"groups": {"0": {"mean": 0.006, "sd": 0.0002}}}
    found = validated(count_sample(), family="poisson", priors=prior)
    assert statuses(found)["priors"] == "fail"
    assert found.recommended == "poisson, default priors"


@pytest.mark.slow
def test_a_better_score_alone_replaces_nothing():
    rng, group = np.random.default_rng(1), np.repeat(np.arange(6), 100)
    observations = Observations.of("mean", rng.lognormal(rng.normal(5, 0.3, 6)[group], 0.5), group)
    found = validated(observations, family="normal")
    assert found.comparison.set_index("name").loc["lognormal", "gain"] > 30
    assert (found.recommended, statuses(found)["fit"]) == ("normal", "review")


@pytest.mark.slow
def test_a_mistyped_value_is_cited_and_no_model_that_hides_it_leads():
    observations = normal_sample(6, 10)
    y = observations.y.copy()
    y[16] *= 1000
    found = validated(observations.with_y(y), family="means")
    worst = found.findings[found.recommended][0]
    assert (worst.id, worst.status) == ("influence", "fail")
    assert "row 17" in worst.message


@pytest.mark.slow
def test_units_order_and_labels_change_no_status():
    observations = normal_sample(5, 12)
    y = observations.y.copy()
    y[:12] += 400
    plain = validated(observations.with_y(y), family="normal")
    order = np.random.default_rng(0).permutation(len(y))
    other = Observations.of(
        "mean", 1e9 * y[order], np.array(list("edcba"))[observations.group[order]]
    )
    changed = validated(other, family="normal")
    assert statuses(changed) == statuses(plain)
    assert plain.finding("normal", "population").groups == ("0",)
    assert changed.finding("normal", "population").groups == ("e",)


def test_one_row_per_group_is_not_tested_and_never_passed():
    y, se = [28, 8, -3, 7, -1, 1, 18, 12], np.array([15, 10, 16, 11, 9, 11, 10, 18.0])
    found = validated(Observations.of("known-se", y, np.arange(8), se**-2), family="normal")
    assert set(statuses(found).values()) == {"pass"}
    assert {check.id for check in found.untested["normal"]} == {"loo", "challengers", "influence"}


def test_a_tariff_that_explains_the_rows_leaves_no_misfit():
    rng, observations = np.random.default_rng(2), count_sample()
    tariff = rng.lognormal(1.5, 0.8, len(observations))
    observations = replace(observations, y=rng.poisson(tariff) * 1.0, tariff=tariff)
    assert set(statuses(validated(observations, family="poisson")).values()) == {"pass"}
    assert (
        statuses(validated(replace(observations, tariff=None), family="poisson"))["fit"] != "pass"
    )


def test_large_data_are_sampled_and_the_report_is_told(monkeypatch):
    for name, limit in {"ROWS": 400, "COSTLY_ROWS": 1_000}.items():
        monkeypatch.setattr(f"shoal.checks.observed.{name}", limit)
    found = validated(normal_sample(6, 300), family="normal")
    assert list(found.fits) == ["normal"]
    assert len(found.notes) == 3
    assert all("of the 1,800 rows" in note for note in found.notes[:2])


def test_a_runaway_estimate_never_leads():
    rng = np.random.default_rng(0)
    group = np.repeat(np.arange(6), 12)
    observations = Observations.of(
        "mean", [*rng.lognormal(8 + group / 5, 0.5), 10, 1e6], [*group, 9, 9]
    )
    found = validated(observations, family="lognormal")
    assert found.finding("lognormal", "balance").status == "fail"
    assert found.fits[found.recommended].interval.max() < 1e8
