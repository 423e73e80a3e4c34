from pathlib import Path

import pytest

from analyses.batting.stein import james_stein
from analyses.batting.study import run
from shoal import analyse

SPEC = Path(__file__).parents[2] / "examples" / "batting.yml"


def loss(estimates, players):
    return ((estimates - players["rest_average"]) ** 2).sum()


def test_james_stein_matches_efron_and_morris(shipped):
    players = shipped("batting")
    estimates, kept = james_stein(players)
    assert kept == pytest.approx(0.212, abs=5e-4)
    assert estimates.mean() == pytest.approx(0.265, abs=5e-4)
    assert loss(estimates, players) == pytest.approx(0.0213, abs=5e-5)


def test_players_more_alike_than_chance_are_pooled_and_not_reversed(shipped):
    estimates, kept = james_stein(shipped("batting").iloc[8:15])
    assert kept == 0
    assert estimates.nunique() == 1


def test_partial_pooling_predicts_the_rest_of_the_season(shipped):
    study = run(shipped("batting"), SPEC)
    players = study.players
    assert study.convergence[0].converged
    assert loss(players["No pooling"], players) == pytest.approx(0.0753, abs=5e-5)
    assert loss(players["Partial pooling"], players) < 0.025
    assert 0.1 < study.slope < 0.4


def test_the_study_shows_the_figures_of_the_report(shipped):
    players = run(shipped("batting"), SPEC).players
    shown = players.set_index("player")[["Partial pooling", "lower", "upper"]]
    report = analyse(SPEC).groups.set_index("group")[["estimate", "lower", "upper"]]
    assert shown.T.to_dict("list") == report.T.to_dict("list")
