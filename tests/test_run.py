"""`./run` and its pins. That it sets up at all is shown by its running these tests."""

import os
import re
import runpy
import subprocess
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]
OWN = "0123456789ab"


@pytest.fixture
def script(tmp_path):
    """The script's names, with its environment in a scratch folder."""
    names = runpy.run_path(str(ROOT / "run"))["main"].__globals__
    names.update(ENV=tmp_path / "all" / OWN, LINK=tmp_path / ".env", BOOT=tmp_path)
    names.update(PREFIX=tmp_path, PYTHON=tmp_path / "bin")
    return names


def test_every_dependency_is_pinned_to_a_version_that_it_allows_and_to_no_address():
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    assert all(re.fullmatch(r"[a-z0-9-]+==[\w.]+", line) for line in lines)
    pins, project = dict(line.split("==") for line in lines), ROOT / "pyproject.toml"
    project = tomllib.loads(project.read_text())
    for line in (*project["project"]["dependencies"], *project["dependency-groups"]["dev"]):
        wanted = Requirement(line)
        assert pins[wanted.name.lower()] in wanted.specifier


def test_a_set_up_that_stopped_resumes_and_a_finished_one_does_nothing(script, tmp_path):
    taken, failing = [], {"install_libraries"}
    (tmp_path / "bin" / "shoal").mkdir(parents=True)

    def stand_in(name):
        def step():
            taken.append(name.removeprefix("install_"))
            if name in failing:
                raise KeyboardInterrupt

        step.__name__, script[name] = name, step

    for name in ("install_installers", "install_tools", "install_libraries"):
        stand_in(name)
    with pytest.raises(KeyboardInterrupt):
        script["set_up"]("quarto 1")
    failing.clear()
    script["set_up"]("quarto 1")
    script["set_up"]("quarto 1")
    assert taken == ["installers", "tools", "libraries", "libraries"]
    script["set_up"]("quarto 2")
    assert taken[4:] == ["installers", "tools", "libraries"]


def test_only_the_environments_of_vanished_checkouts_are_dropped(script, tmp_path):
    gone, other = (script["name_for"](path) for path in (tmp_path / "deleted", tmp_path))
    for name, checkout in ((gone, "deleted"), (other, ""), ("not-ours", "deleted")):
        (tmp_path / "all" / name).mkdir(parents=True)
        (tmp_path / "all" / name / "checkout").symlink_to(tmp_path / checkout)
    script["ENV"].mkdir()
    script["link"]()
    assert {folder.name for folder in (tmp_path / "all").iterdir()} == {OWN, other, "not-ours"}
    assert (tmp_path / ".env" / "checkout").resolve() == ROOT.resolve()


@pytest.mark.parametrize("linked", [False, True])
def test_a_dotenv_of_the_users_own_is_left_alone(script, tmp_path, linked):
    (own := tmp_path / "settings").write_text("mine")
    script["LINK"].symlink_to(own) if linked else own.rename(script["LINK"])
    with pytest.raises(OSError, match="move it"):
        script["set_up"]("quarto 1")
    assert script["LINK"].read_text() == "mine"


def test_a_folder_that_is_not_an_environment_is_not_set_up(script):
    (script["ENV"] / "prefix").mkdir(parents=True)
    with pytest.raises(OSError, match="did not make"):
        script["set_up"]("quarto 1")


def test_the_render_ends_with_the_documents(script, fish_output, monkeypatch, capsys):
    script["ROOT"] = fish_output.parent
    monkeypatch.setattr(subprocess, "call", lambda *given, **named: 0)
    assert script["render"]() is None
    printed = sorted(capsys.readouterr().out.splitlines())
    assert printed == [str(fish_output / name) for name in ("report.html", "report.pdf")]


def test_uv_is_given_the_index_that_pip_has(script, monkeypatch):
    listed = (
        ":env:.index-url='file:///second'\nglobal.index-url='file:///first'\n"
        "install.extra-index-url='\\nfile:///a\\nfile:///b'\nglobal.cert='/pip.pem'\n"
    )
    monkeypatch.setattr(subprocess, "check_output", lambda *given, **named: listed)
    for name in [name for name in os.environ if name.startswith("UV_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("SSL_CERT_FILE", "/own.pem")
    variables = script["pip_settings"]()
    assert variables["UV_INDEX_URL"] == "file:///second"
    assert variables["UV_EXTRA_INDEX_URL"] == "file:///a file:///b"
    assert "SSL_CERT_FILE" not in variables
