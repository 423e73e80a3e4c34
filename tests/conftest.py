"""One cache and one real render, shared by every test and every worker."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest
from filelock import FileLock

from shoal.process import ONE_THREAD, tune

ROOT = Path(__file__).parents[1]


def pytest_configure(config):
    """Workers inherit these variables. Set SHOAL_CACHE to keep compiled models between runs."""
    os.environ.update(ONE_THREAD)
    tune()  # Rarer garbage collection, as in the command.
    if not hasattr(config, "workerinput"):
        shared = tempfile.TemporaryDirectory(prefix="shoal-tests-", ignore_cleanup_errors=True)
        config.add_cleanup(shared.cleanup)
        os.environ["SHOAL_TESTS"] = shared.name
        os.environ.setdefault("SHOAL_CACHE", f"{shared.name}/cache")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(call):
    """Where everything is meant to be installed, a skipped test is a failure."""
    report = yield
    if report.skipped and os.environ.get("SHOAL_NO_SKIPS") and not hasattr(report, "wasxfail"):
        report.outcome, report.longrepr = "failed", f"Skipped: {call.excinfo.value}"
    return report


@pytest.fixture(scope="session")
def once():
    """`once(name, build)` gives a folder that `build` fills once for all workers."""

    def folder_of(name, build):
        folder = Path(os.environ["SHOAL_TESTS"], name)
        with FileLock(f"{folder}.lock"):
            if not (done := Path(f"{folder}.done")).exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                build(folder)
                done.touch()
        return folder

    return folder_of


@pytest.fixture(scope="session")
def quarto():
    """`quarto(folder, *arguments)` runs Quarto there, and gives the finished process."""
    from shoal.render.toolchain import find_quarto

    found = find_quarto(print)

    def run(folder, *arguments):
        return subprocess.run(
            [found.path, *arguments],
            cwd=folder,
            env=found.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=900,
        )

    return run


@pytest.fixture(scope="session")
def fish_output(once, quarto):
    """`_output/` after a plain `quarto render` of a copy of the checkout. Do not write to it."""

    def render(folder):
        for name in ("report.qmd", "_quarto.yml"):
            shutil.copy(ROOT / name, folder)
        for name in ("data", "src/shoal/document", "src/shoal/render/hooks"):
            shutil.copytree(ROOT / name, folder / name)
        done = quarto(folder, "render")
        assert done.returncode == 0, done.stdout

    return once("fish", render) / "_output"


@pytest.fixture(scope="session")
def fish_analysis():
    """The analysis behind that render."""
    from shoal.analysis.cache import cached_analysis
    from shoal.spec.load import load_spec

    return cached_analysis(load_spec(ROOT / "_quarto.yml"))


@pytest.fixture
def shoal(capsys):
    """`shoal(*words)` runs the command in this process, and gives status, out and err."""
    from shoal.cli import main

    def run(*words):
        status = main([str(word) for word in words])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run


@pytest.fixture
def finished(tmp_path, shoal):
    """A folder that `shoal fit` wrote, with its `claims.csv` one level up."""
    from claims import OPTIONS, write_claims

    done = shoal("fit", write_claims(tmp_path), *OPTIONS, "--out", tmp_path / "out")
    assert done.status == 0, done.err
    return tmp_path / "out"
