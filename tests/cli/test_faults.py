"""Real processes that are killed, run out of space, or run at once."""

import resource
import secrets
import subprocess
import sys

import pytest
from claims import OPTIONS, results_in, snapshot, write_claims

from shoal.results.folder import FILES, RECORD


def start(finished, *words, **how):
    """A run into the finished folder that no cache can hold yet."""
    data, seed = finished.parent / "claims.csv", str(secrets.randbelow(2**31))
    command = [sys.executable, "-m", "shoal", "fit", data, *OPTIONS, "--seed", seed, *words]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([*command, "--out", finished], **pipes, **how)


@pytest.mark.parametrize(
    ("step", "stop", "status"),
    [("Reading", "terminate", 130), ("Writing the result files", "kill", -9)],
)
def test_a_stopped_run_leaves_the_folder_whole(finished, shoal, step, stop, status):
    before = snapshot(finished)
    with start(finished) as run:
        next(line for line in run.stderr if step in line)
        getattr(run, stop)()
        assert "Traceback" not in run.stderr.read()
    assert run.returncode == status and snapshot(finished) == before
    assert shoal(*run.args[3:]).status == 0 and snapshot(finished) != before


def test_a_disk_that_fills_is_a_message_and_leaves_the_folder_whole(finished):
    before = snapshot(finished)
    run = start(
        finished, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000,) * 2)
    )
    _, message = run.communicate()
    assert run.returncode == 2 and "Free some space" in message and "Traceback" not in message
    assert snapshot(finished) == before


def with_little_space(*words):
    return subprocess.run(
        [sys.executable, "-m", "shoal", *words],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000,) * 2),
        capture_output=True,
        text=True,
    )


def test_a_project_that_does_not_fit_on_the_disk_leaves_no_file(tmp_path):
    done = with_little_space("init", tmp_path / "study", write_claims(tmp_path), *OPTIONS)
    assert done.returncode == 2 and "Free some space" in done.stderr
    assert [path for path in (tmp_path / "study").rglob("*") if path.is_file()] == []


def test_scores_that_do_not_fit_on_the_disk_leave_no_file(finished, tmp_path):
    (tmp_path / "rows.csv").write_text("Region\n" + "01\n" * 2000)
    out = tmp_path / "scores" / "priced.xlsx"
    done = with_little_space("predict", finished, tmp_path / "rows.csv", "--out", out)
    assert done.returncode == 2 and "Free some space" in done.stderr
    assert "Traceback" not in done.stderr and list(out.parent.iterdir()) == []


@pytest.mark.slow
def test_two_runs_at_once_both_finish_and_one_stands_whole(finished, shoal):
    runs = [start(finished), start(finished)]
    messages = [run.communicate()[1] for run in runs]
    assert [run.returncode for run in runs] == [0, 0], messages
    assert any(str(results_in(finished)["run"]["seed"]) in run.args for run in runs)
    assert set(snapshot(finished)) == {*FILES, RECORD} - {"years.csv"}
    assert shoal("verify", finished).status == 0


def test_an_interrupt_that_the_sampler_swallows_still_stops_the_run(finished, shoal, monkeypatch):
    import nutpie

    def stopped_early(*model, draws, real=nutpie.sample, **settings):
        return real(*model, draws=draws // 2, **settings)

    before, seed = snapshot(finished), secrets.randbelow(2**31)
    words = ["fit", finished.parent / "claims.csv", *OPTIONS, "--seed", seed, "--out", finished]
    with monkeypatch.context() as patch:
        patch.setattr(nutpie, "sample", stopped_early)
        assert shoal(*words).status == 130 and snapshot(finished) == before
    again = shoal(*words)
    assert again.status == 0 and "Reusing" not in again.err
