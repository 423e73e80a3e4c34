"""The built wheel, installed apart from the checkout, on a machine with no Quarto."""

import os
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest
from claims import OPTIONS, SECRET, results_in, write_claims
from pypdf import PdfReader
from uv import find_uv_bin

ROOT = Path(__file__).parents[1]


def install(folder):
    """A new environment that has the wheel, and borrows this one's libraries."""
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder],
        cwd=ROOT,
        check=True,
    )
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / "env"], check=True)
    wheel, python = next(folder.glob("*.whl")), folder / "env" / "bin" / "python"
    subprocess.run([find_uv_bin(), "pip", "install", "--no-deps", "-p", python, wheel], check=True)
    packages = next(folder.glob("env/lib/*/site-packages"))
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    with zipfile.ZipFile(wheel) as archive:
        assert (
            archive.read("shoal/render/template/report.qmd") == (ROOT / "report.qmd").read_bytes()
        )
    return python.with_name("shoal")


@pytest.mark.slow
def test_the_wheel_fetches_quarto_and_writes_every_format(tmp_path):
    shoal, data = install(tmp_path), write_claims(tmp_path / "Q4 réserves (final)")
    (decoys := tmp_path / "decoys").mkdir()
    for name in ("python", "python3", "jupyter", "quarto"):
        (decoys / name).write_text("#!/bin/sh\nexit 1\n")
        (decoys / name).chmod(0o755)
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("QUARTO", "DENO"))}
    done = subprocess.run(
        [shoal, "report", data, *OPTIONS, "--to", "html,pdf,docx", "--out", "a review"],
        cwd=decoys,
        env=environment | {"PATH": f"{decoys}:{os.defpath}"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    out = decoys / "a review"
    with zipfile.ZipFile(out / "report.docx") as word:
        texts = [word.read("word/document.xml").decode(), (out / "report.html").read_text("utf-8")]
    texts.append("".join(page.extract_text() for page in PdfReader(out / "report.pdf").pages))
    estimate = results_in(out)["groups"][0]["estimate"]
    for text in texts:
        assert "Łódź" in text and f"{estimate:.1f}" in text
        assert SECRET not in text and str(tmp_path) not in text
