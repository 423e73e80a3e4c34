"""The brief edition stays short however much there is to say. The data are simulated."""

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader


@pytest.mark.slow
def test_a_review_of_many_levels_fits_eight_pages(shoal, tmp_path):
    rng, n = np.random.default_rng(0), 4000
    rows = pd.DataFrame({"Zone": rng.integers(120, size=n), "Age": rng.integers(6, size=n)})
    rows["Years"] = rng.uniform(1, 20, n)
    rows["Claims"] = rng.poisson(0.1 * rows.Years * rng.lognormal(0, 0.3, 120)[rows.Zone])
    rows.to_csv(tmp_path / "policies.csv", index=False)
    done = shoal(
        "report", tmp_path / "policies.csv", "--group", "Zone", "--group", "Age",
        "--count", "Claims", "--exposure", "Years", "--validation", "none",
        "--brief", "--to", "pdf", "--out", tmp_path / "out",
    )  # fmt: skip
    assert done.status == 0, done.err
    pages = PdfReader(tmp_path / "out" / "report.pdf").pages
    text = " ".join(" ".join(page.extract_text() for page in pages).split())
    assert len(pages) <= 8 and 1 <= sum(len(page.images) for page in pages) <= 2
    for words in ("Unchecked", "Next.", "on these assumptions", "SHA-256", "first 30 of 126 rows"):
        assert words in text
    assert "Appendix" not in text
