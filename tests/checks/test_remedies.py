"""Each fault is named, and the options in its remedy, pasted as they stand, clear the finding."""

import re
import shlex

import numpy as np
import pytest
from checking import case_from, result

from benchmarks import faults
from shoal.checks.priors import conflict_remedy
from shoal.cli.arguments import parser
from shoal.cli.options import given_keys
from shoal.spec.load import overlay, validated

WORD = r"""(?:'[^']*'|[^\s,']*[^\s,.'])"""


def pasted(remedy):
    """The keys that a command line gets from the remedy's last run of options."""
    options = re.findall(rf"(?:--[a-z-]+(?: (?!--){WORD})? ?)+", remedy)[-1]
    return given_keys(parser().parse_args(["fit", "rows.csv", *shlex.split(options)]))


@pytest.mark.parametrize(
    ("fault", "check"),
    [
        (faults.segment, "scan"),
        (faults.bend, "scan"),
        (faults.overdispersion, "fit"),
        (faults.wrong_shape, "balance"),
        (faults.idle_weights, "weights"),
        (faults.totals, "weights"),
        (faults.inflation, "drift"),
        (faults.own_trends, "drift"),
        (faults.mistyped, "influence"),
        (faults.other_units, "population"),
        (faults.limit, "pile"),
        (faults.code, "missing-code"),
        (faults.nested, "nesting"),
    ],
)
def test_the_remedy_clears_the_finding(fault, check):
    trial = fault(np.random.default_rng(0))
    rows = trial.rows.drop(columns="truth")
    found = result(case_from(rows, **trial.settings), check)
    assert found.status != "pass"
    assert re.search(trial.named, found.message)
    removed = {key: None for key, value in found.settings.items() if value is None}
    mended = validated(trial.settings | found.settings)
    assert validated(overlay(trial.settings, pasted(found.remedy)) | removed) == mended
    after = result(case_from(rows, **trial.settings | found.settings), check)
    assert after is None or after.status == "pass"


def test_a_contradicted_prior_is_named_only_if_the_user_can_set_it():
    assert "priors.between" in conflict_remedy("priors.between", audited=False).text
    assert "priors.groups.A" in conflict_remedy("priors.groups.A", audited=False).text
    for name in ("lean", "tails", "departure", "period", "zero_rate", "share"):
        assert "priors." not in conflict_remedy(f"priors.{name}", audited=False).text
