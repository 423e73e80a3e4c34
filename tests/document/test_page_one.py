"""The PDF's summary is shrunk to fit page one, if it nearly does."""

import pytest
import specimen
from pypdf import PdfReader


@pytest.mark.slow
@pytest.mark.parametrize(
    ("lines", "between", "page"),
    [(37, "", 1), (60, "", 2), pytest.param(3, "{{< pagebreak >}}", 2, marks=pytest.mark.slow)],
    ids=["nearly fits", "too long", "page break"],
)
def test_the_page_on_which_the_summary_ends(tmp_path, lines, between, page):
    summary = "".join(f"Line {n}.\n\n" for n in range(lines))
    rest = "Finis.\n\n# Next\n\nMore.\n\n# Omitted {#sec-secret}\n"
    specimen.write(tmp_path, f"# Summary\n\n{summary}{between}\n\n{rest}")
    run = specimen.render(tmp_path, "typst")
    assert run.returncode == 0, run.stderr
    assert "Finis" in PdfReader(tmp_path / "report.pdf").pages[page - 1].extract_text()
