"""The examples in the manual run, in order, in a folder that has the checkout's data."""

import ast
import re
import runpy
import shlex
from pathlib import Path

import pandas as pd
import pytest

from shoal import analyse
from shoal.checks.table import CHECKS
from shoal.cli.options import OPTIONS
from shoal.spec import Spec

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r'^```(sh|python|yaml)(?: title="(.+?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text("utf-8")


@pytest.mark.parametrize(
    "name",
    [
        pytest.param("guide", marks=pytest.mark.slow),
        "spec",
        pytest.param("cli", marks=pytest.mark.slow),
        "python",
        "results",
        pytest.param("audit", marks=pytest.mark.slow),
        "league",
        pytest.param("many", marks=pytest.mark.slow),
        pytest.param("places", marks=pytest.mark.slow),
    ],
)
def test_the_examples_run(name, tmp_path, monkeypatch, shoal):
    monkeypatch.chdir(tmp_path)
    Path("data").symlink_to(ROOT / "data")
    blocks, names = BLOCK.findall(page(name)), {}
    assert blocks
    for language, title, text in blocks:
        if language == "yaml":
            Path(title).write_text(text, "utf-8")
        elif language == "python":
            exec(text, names)
        else:
            for line in text.splitlines():
                program, *words = shlex.split(line)
                done = shoal(*words)
                assert (program, done.status) == ("shoal", 0), f"{line}\n{done.err}{done.out}"


def test_the_portfolio_guide_prices_the_renewals(tmp_path, monkeypatch, shoal):
    """With no checks, pairs or documents, for speed."""
    monkeypatch.chdir(tmp_path)
    Path("data").symlink_to(ROOT / "data")
    (_, name, settings), *blocks = BLOCK.findall(page("portfolio"))
    Path(name).write_text(f"{settings}validation: none\ninteractions: none\n", "utf-8")
    for _, _, line in blocks[-3:-1]:
        done = shoal(*shlex.split(line.replace(" report ", " fit "))[1:])
        assert done.status == 0, done.err
    priced = pd.read_csv("priced.csv")
    inflation = priced["Paid"].sum() / (priced["estimate"] @ priced["Years"])
    assert inflation == pytest.approx(1.25, abs=0.1)
    later = analyse("data/simulated_renewals.csv", monitor="tariff", count="Claims")
    assert later.to_dict()["monitoring"]["refit"]


def test_every_option_and_every_key_is_in_the_reference():
    for option in (option for options in OPTIONS.values() for option in options):
        flag = option.alias or option.key.rpartition(".")[2].replace("_", "-")
        assert f"`--{flag}`" in page("cli")
    blocks = Spec.model_json_schema()["$defs"]
    for block in ("Spec", "Priors", "Sampler", "Nouns", "Control", "Covariate", "Catastrophe"):
        keys = Spec.model_fields if block == "Spec" else blocks[block]["properties"]
        assert [key for key in keys if f"`{key}`" not in page("spec")] == []


def test_the_readme_and_the_site_list_every_page():
    pages = {path.relative_to(ROOT).as_posix() for path in ROOT.glob("docs/*.md")}
    for name, start in (("README.md", "## Manual"), ("_quarto-site.yml", "id: manual")):
        listing = (ROOT / name).read_text("utf-8").partition(start)[2]
        assert set(re.findall(r"docs/\w+\.md", listing)) == pages, name


def check_titles():
    """Those of the table of checks, and of every finding that is made with an id and a title."""
    yield from (check.title for check in CHECKS)
    for path in (ROOT / "src" / "shoal").rglob("*.py"):
        for call in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(call, ast.Call) and ast.unparse(call.func).lower().endswith("finding"):
                given = [getattr(argument, "value", None) for argument in call.args[:2]]
                yield from given[1:] if all(isinstance(each, str) for each in given) else ()


def test_the_manual_calls_every_check_what_the_reports_do():
    """So that the site's search finds it. It must stand in a table, not in passing."""
    titles = set(check_titles())
    assert {"Held-out rows", "Hold-out test", "Reach beyond the data", "Segments"} <= titles
    pages = map(page, ("validation", "catastrophe", "holdout", "scoring"))
    rows = "\n".join(line for text in pages for line in text.splitlines() if line.startswith("|"))
    assert sorted(title for title in titles if title not in rows) == []


def test_the_list_of_values_is_the_codes():
    made = runpy.run_path(str(ROOT / "site" / "values.py"))["page"]()
    assert page("values") == made, "Run `./run python site/values.py`."
