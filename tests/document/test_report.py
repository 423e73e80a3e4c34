import os
import subprocess
import sys
import uuid

import pytest
from specimen import SPEC

from shoal.document import Report
from shoal.errors import ShoalError

CELL = """
import sys
from shoal.document.templates import document
from shoal.document.weave import weave
print(weave(document("article")).markdown)
print("loaded:", sorted({"numpy", "pandas", "plotnine", "pymc"} & sys.modules.keys()))
"""


def test_a_prebuilt_report_is_shown_without_numerical_libraries(tmp_path):
    rows = "".join(f"{'ABC'[i % 3]},{i * i % 17}\n" for i in range(12))
    (tmp_path / "d.csv").write_text(f"g,x\n{rows}")
    (tmp_path / "_quarto.yml").write_text(
        "shoal: {data: d.csv, group: g, value: x, family: means, validation: none, "
        f"title: t{uuid.uuid4().hex}}}"
    )
    environment = {k: v for k, v in os.environ.items() if not k.startswith("QUARTO_")}
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", CELL], cwd=tmp_path, env=environment, text=True
        ).split("loaded:")
        for _ in range(2)
    )
    assert "plotnine" in first[1]
    assert second == [first[0], " []\n"]


def test_a_misspelt_item_is_named_with_the_nearest(specimen_project):
    with pytest.raises(ShoalError, match="Did you mean 'labels'"):
        Report(specimen_project / "prebuilt", SPEC).show("tbl-lables")
