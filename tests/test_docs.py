"""The examples in the manual run, in order, in a folder that has the checkout's data."""

import re
import runpy
import shlex
from pathlib import Path

import pytest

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
