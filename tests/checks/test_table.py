import re
from pathlib import Path

import pytest
from checking import case_of, count_sample, result

from shoal.checks.table import CHECKS, THRESHOLDS, check_thresholds
from shoal.cli.arguments import parser
from shoal.errors import ShoalError
from shoal.spec import Spec


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"r_hat": 1.1}, "Did you mean 'rhat'"),
        ({"significance": 5}, "above 0 and below 1"),
        ({"material": -0.1}, "above 0;"),
    ],
)
def test_a_bad_threshold_is_refused(given, said):
    with pytest.raises(ShoalError, match=said):
        check_thresholds(Spec(thresholds=given))


def test_a_threshold_changes_the_status_and_is_recorded():
    case = case_of(count_sample(), family="poisson", thresholds={"ess": 1e6})
    found = result(case, "convergence")
    assert (found.status, found.thresholds["ess"]) == ("review", 1e6)


def test_every_option_that_a_finding_names_exists(capsys):
    sources = (Path(__file__).parents[2] / "src" / "shoal" / "checks").rglob("*.py")
    option = r"--[a-z][a-z-]+"
    named = {name for path in sources for name in re.findall(option, path.read_text("utf-8"))}
    with pytest.raises(SystemExit):
        parser().parse_args(["fit", "--help"])
    assert "--cap" in named
    assert named - set(re.findall(option, capsys.readouterr().out)) == set()


def test_the_manual_lists_every_check_and_threshold():
    page = (Path(__file__).parents[2] / "docs" / "validation.md").read_text("utf-8")
    assert [check.id for check in CHECKS if f"| `{check.id}` |" not in page] == []
    lines = [f"| `{t.name}` | {t.default:g} | {t.meaning} |" for t in THRESHOLDS.values()]
    assert [line for line in lines if line not in page] == []
