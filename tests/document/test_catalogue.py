"""Every item, on analyses of each shape."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from passages import catalogue, plain, woven
from reading import DATA

from shoal.content import Table
from shoal.content.registry import entries
from shoal.document import templates
from shoal.document.tabulation import cell_text, table_record

ROOT = Path(__file__).parents[2]
REPORT = "".join(
    map(templates.document, ("article", "rating", "losses", "catastrophe", "audit", "monitoring"))
)
SEAMS = re.compile(
    r"\bnan\b|\bNone\b[^ ]|(?<![\d.,])\b1 (?:rows|ages|groups)\b|\ba age|\(\)| [,.;] |\{|[<=>]{4}"
)


def many(groups):
    rng = np.random.default_rng(groups)
    age = np.repeat(np.arange(groups), rng.integers(2, 12, groups))
    return pd.DataFrame({"Age": age, "Paid": rng.gamma(2, rng.lognormal(6, 0.4, groups)[age])})


def swedish():
    return pd.read_csv(DATA / "swedish_motor_severity.csv")


def motor():
    return pd.read_csv(DATA / "uk_motor.csv").assign(Tariff=lambda d: 0.13 * d.Holders)


AMOUNTS = {"group": "Age", "value": "Paid", "family": "means"}
COUNTS = {"count": "Claims", "exposure": "Holders"}
PREMIUM = {"group": "Zone", "value": "Payment", "count": "Claims", "exposure": "Insured"}
CASES = {
    "two groups": lambda: catalogue(many(2), **AMOUNTS),
    "500 groups": lambda: catalogue(many(500), **AMOUNTS),
    "a covariate": lambda: catalogue(
        many(6).assign(Size=lambda rows: rows.index % 9), covariates="Size", **AMOUNTS
    ),
    "factors": lambda: catalogue(motor(), group=("District", "Group", "Age"), **COUNTS),
    "tariff": lambda: catalogue(motor(), group="Age", expected="Tariff", **COUNTS),
    "two parts": lambda: catalogue(swedish(), **PREMIUM),
}


@pytest.mark.parametrize("case", CASES)
def test_every_document_is_whole_cited_and_free_of_seams(case):
    made = CASES[case]()
    for id_ in made.slots:
        if isinstance(item := made.item(id_), Table):
            assert item.data.columns.is_unique
            assert {len(column) for column in cell_text(item)} == {len(item.data)}, id_
    for job in ("article", "rating"):
        markdown = woven(made, job)
        prose = re.sub(r"(?s)```.*?```|\$\$.*?\$\$|(?<!\\)\$[^$\n]*\$", "x", markdown)
        assert SEAMS.findall(plain(prose)) == []
        floats = re.findall(r"\{#((?:fig|tbl)-[\w-]+)", markdown)
        assert len(floats) == len(set(floats))
        assert set(floats) == set(re.findall(r"@((?:fig|tbl)-[\w-]*\w)", markdown))
    estimates = made.frame("estimates")[1]
    assert len(estimates) == made.analysis.observations.n_groups + 1
    assert len(made.frame("summary")[1]) <= 13
    if case == "500 groups":
        assert table_record(made.item("tbl-estimates"))["rows"] == 501
        supporting = table_record(made.item("tbl-benchmark"))
        assert (supporting["rows"], len(supporting["export"]["values"])) == (30, 500)
        assert made.frame("benchmark")[1]["Volume"].is_monotonic_decreasing


def test_the_documents_show_every_item():
    shown = re.findall(r'"((?:fig|tbl)-[\w-]+)"', REPORT)
    shown += [f"fig-{name}" for name in re.findall(r'report.figure\("([\w-]+)', REPORT)]
    shown += [f"tbl-{name}" for name in re.findall(r'report.table\("([\w-]+)', REPORT)]
    assert set(shown) == set(entries())


def test_every_section_that_the_code_cites_is_in_the_report():
    source = "".join(file.read_text("utf-8") for file in (ROOT / "src/shoal").rglob("*.py"))
    cited = set(re.findall(r"""["'](sec-[\w-]+)["']""", source))
    assert cited
    assert cited <= set(re.findall(r"\{#(sec-[\w-]+)", REPORT))


def test_the_fish_report_has_all_that_the_manual_says_it_has(fish_output):
    manual = (ROOT / "docs" / "article.md").read_text("utf-8").partition("## Where the findings")[0]
    listed = set(re.findall(r"`((?:fig|tbl)-[\w-]+)`", manual))
    page = (fish_output / "report.html").read_text("utf-8")
    assert len(listed) == 24
    assert {name for name in listed if f'id="{name}"' not in page} == set()
