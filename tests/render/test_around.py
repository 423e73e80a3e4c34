"""What a plain `quarto render` of the checkout leaves in `_output/`."""

import re

from claims import results_in, snapshot
from pypdf import PdfReader

from shoal.analysis.archive import read_record
from shoal.folders import cache_folder
from shoal.results.summary import summary
from shoal.store import file_digest


def test_the_documents_and_the_result_files_are_all_there_and_on_record(fish_output):
    files = {
        "report.html",
        "report.pdf",
        "results.json",
        "groups.csv",
        "league.csv",
        "results.xlsx",
        "posterior.nc",
        "model.py",
        "model.npz",
        "tariff.xlsx",
    }
    assert set(snapshot(fish_output)) == files | {"run.json"}
    assert read_record(fish_output).files == {n: file_digest(fish_output / n) for n in files}


def test_every_format_shows_the_one_analysis(fish_output, fish_analysis):
    results = results_in(fish_output)
    assert results == summary(fish_analysis) and len(results["models"]["conjugate"]["groups"]) == 7
    smelt = next(group for group in results["groups"] if group["group"] == "Smelt")
    first_pages = "".join(p.extract_text() for p in PdfReader(fish_output / "report.pdf").pages[:3])
    for text in (first_pages, (fish_output / "report.html").read_text("utf-8")):
        assert any(f"{smelt['estimate']:.{places}f}" in text for places in (1, 2))


def test_the_page_holds_its_own_pictures_and_data(fish_output):
    page = (fish_output / "report.html").read_text("utf-8")
    assert set(re.findall(r'<(?:img|script) [^>]*src="(.{5})', page)) == {"data:"}
    assert '<script type="application/json">{"headings":["Species"' in page


def test_no_output_holds_a_path_of_this_machine(fish_output):
    for contents in snapshot(fish_output).values():
        for folder in (fish_output.parent, cache_folder("prebuilt")):
            assert bytes(folder) not in contents and bytes(folder).hex().encode() not in contents
