import shutil
from pathlib import Path
from types import SimpleNamespace

import plotnine as p9
import pytest

ROOT = Path(__file__).parents[2]


def test_the_downloads_are_files_that_a_render_writes(scripts, fish_output):
    missing = [name for name in scripts[0].DOWNLOADS if not (fish_output / name).exists()]
    assert missing == ["report.docx"]


@pytest.mark.parametrize(
    ("changed", "renders"),
    [(None, 1), ("data/batting.csv", 2), ("examples/batting.yml", 2), ("report.qmd", 2)],
)
def test_a_report_is_rendered_again_only_after_a_change(
    scripts, tmp_path, monkeypatch, changed, renders
):
    gallery, calls = scripts[0], []

    def write_report(spec, out, *_):
        calls.append(spec)
        for name in ("report.html", *gallery.DOWNLOADS):
            (out / name).write_text('<header id="title-block-header">')
        return None, None

    result = SimpleNamespace(figures=["summary"], figure=lambda name: p9.ggplot())
    monkeypatch.setattr("shoal.render.report.write_report", write_report)
    monkeypatch.setattr("shoal.api.Result", lambda analysis: result)
    for name in ("data", "examples"):
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copy(ROOT / "report.qmd", tmp_path)
    path = tmp_path / "examples" / "batting.yml"
    gallery.render(gallery.Example(tmp_path, "batting", path))
    if changed:
        with (tmp_path / changed).open("a") as file:
            file.write("author: The pricing team\n")
    gallery.render(gallery.Example(tmp_path, "batting", path))
    assert len(calls) == renders


def test_a_report_links_back_to_the_gallery(scripts, fish_output):
    page = scripts[0].linked_back((fish_output / "report.html").read_text("utf-8"))
    assert page.index("<main") < page.index('href="../../gallery.html"') < page.index("<h1")


@pytest.mark.slow
def test_the_front_page_shows_each_job_with_a_picture(site, scripts):
    page = (site / "index.html").read_text("utf-8")
    jobs = [example.name for example in scripts[0].examples(ROOT)[1:13]]
    assert {"hospitals", "regions", "monitoring", "audit", "hurricanes-catastrophe"} <= set(jobs)
    assert [name for name in jobs if f"reports/{name}/cover.png" not in page] == []


@pytest.mark.slow
def test_the_site_holds_no_record_of_a_run(site):
    assert list(site.rglob("groups.csv")) and not list(site.rglob("run.json"))
