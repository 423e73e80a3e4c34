"""The examples in the manual run, in order, in a folder that has the checkout's data."""

import re
import runpy
import shlex
from pathlib import Path

import pandas as pd
import pytest

from shoal import analyse
from shoal.cli.options import OPTIONS
from shoal.spec import Spec

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r'^```(sh|python|yaml)(?: title="(.+?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text("utf-8")


@pytest.mark.parametrize("name", ["guide", "spec", "cli", "python", "results", "audit"])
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


def test_the_list_of_values_is_the_codes():
    made = runpy.run_path(str(ROOT / "site" / "values.py"))["page"]()
    assert page("values") == made, "Run `./run python site/values.py`."
