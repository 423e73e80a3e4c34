import subprocess
import sys
import time

import psutil
import pytest
from claims import LABELS, OPTIONS, results_in, snapshot, write_claims

from shoal.cli.arguments import parser
from shoal.cli.options import OPTIONS as SPEC_OPTIONS
from shoal.cli.options import given_keys
from shoal.cli.progress import Progress
from shoal.spec import Spec
from shoal.spec.load import load_spec


@pytest.fixture
def data(tmp_path):
    return write_claims(tmp_path)


def spec_of(*words):
    return load_spec(**given_keys(parser().parse_args(["fit", "a.csv", *words])))


@pytest.mark.parametrize("command", [[], ["report"], ["fit"], ["init"], ["verify"]])
def test_help_has_examples_and_imports_nothing_slow(command):
    words = [sys.executable, "-X", "importtime", "-m", "shoal", *command, "--help"]
    done = subprocess.run(words, capture_output=True, text=True, check=True)
    assert "examples:\n  shoal " in done.stdout
    assert not any(name in done.stderr for name in ("numpy", "pydantic", "yaml", "filelock"))


def test_every_key_that_is_not_a_block_has_an_option():
    offered = {o.key.split(".")[0] for options in SPEC_OPTIONS.values() for o in options}
    blocks = {"priors", "bands", "merge", "nouns", "columns", "control", "base", "alternatives"}
    assert set(Spec.model_fields) - offered == blocks | {
        "thresholds",
        "audit",
        "responses",
        "sign_off",
    }
    assert offered <= set(Spec.model_fields)


def test_options_become_keys():
    spec = spec_of(
        *("--group", "008", "--group", "no", "--value", "loss=paid", "--draws", "50"),
        *("--set", "sampler.chains=2", "--set", "bands.008=[25, 40]", "--set", "title=a: b=c"),
    )
    assert (spec.group, spec.value, spec.title) == (("008", "no"), "loss=paid", "a: b=c")
    assert (spec.sampler.draws, spec.sampler.chains, spec.bands) == (50, 2, {"008": (25, 40)})
    assert spec.catastrophe is None
    events = ("--group", "G", "--value", "V", "--time", "T")
    assert spec_of(*events, "--catastrophe").catastrophe.period is None
    assert spec_of(*events, "--period", "1990-2000").catastrophe.period == (1990, 2000)


def test_fit_prints_the_table_and_without_a_folder_writes_nothing(data, shoal, monkeypatch):
    monkeypatch.chdir(data.parent)
    done = shoal("fit", data, *OPTIONS, "--quiet")
    assert (done.status, done.err) == (0, "")
    assert all(f"\n{label} " in done.out for label in LABELS)
    assert "61 read = 60 used + 1 excluded" in done.out and "Verdict: pass" in done.out
    assert list(data.parent.iterdir()) == [data]


def test_fit_prints_what_predict_asks_for(data, shoal, tmp_path):
    done = shoal("fit", data, *OPTIONS, "--predict", "Elsewhere", "--out", tmp_path / "out")
    (asked,) = results_in(tmp_path / "out")["predictions"]
    printed = done.out.partition("Predicted for Elsewhere: ")[2].split()[0].replace(",", "")
    assert float(printed) == pytest.approx(asked["estimate"], rel=0.01)
    hidden = shoal("fit", data, *OPTIONS, "--predict", LABELS[0], "--suppress", "30")
    assert f"Predicted for {LABELS[0]}: withheld" in hidden.out


def test_strict_turns_a_failed_verdict_into_status_1(data, shoal, tmp_path):
    short = ["fit", data, *OPTIONS, "--draws", "20", "--out", tmp_path / "out"]
    assert shoal(*short, "--strict").status == 1
    assert results_in(tmp_path / "out")["verdict"] == "fail"
    assert shoal(*short).status == 0
    assert shoal("fit", data, *OPTIONS, "--strict").status == 0


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "--group Region --value Paid"),
        ([*OPTIONS, "--value", "Piad"], "Did you mean 'Paid'"),
        ([*OPTIONS, "--family", "nromal"], "Did you mean 'normal'"),
        ([*OPTIONS, "--seed", "x"], "'seed' is 'x'"),
        ([*OPTIONS, "--set", "grup=A"], "Did you mean 'group'"),
        ([*OPTIONS, "--set", "title"], "must be KEY=VALUE"),
        ([*OPTIONS, "--previous", "nowhere"], "run.json"),
    ],
)
def test_bad_input_is_status_2_and_writes_nothing(data, shoal, tmp_path, words, message):
    done = shoal("fit", data, *words, "--out", tmp_path / "out")
    assert (done.status, done.out) == (2, "") and message in done.err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("words", "message"), [(["--to", "htlm"], "Did you mean 'html'"), (["--value", "Piad"], "Piad")]
)
def test_a_report_of_bad_input_leaves_the_folder_and_no_process(finished, shoal, words, message):
    before, running = snapshot(finished), set(psutil.Process().children())
    done = shoal("report", finished.parent / "claims.csv", *OPTIONS, *words, "--out", finished)
    assert done.status == 2 and message in done.err
    assert snapshot(finished) == before and set(psutil.Process().children()) <= running


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_moves_on_a_terminal_and_is_plain_elsewhere(capsys, monkeypatch, terminal):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    monkeypatch.setenv("TERM", "xterm")
    with Progress() as progress:
        progress("Reading \x1b[2Ja.csv")
        time.sleep(0.7 * terminal)
    shown = capsys.readouterr().err
    assert "Reading  [2Ja.csv" in shown
    assert ("\r" in shown, "\n" in shown) == (terminal, not terminal)
