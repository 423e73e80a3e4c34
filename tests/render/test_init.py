import re
import subprocess
import sys
import time
from contextlib import suppress
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest
from claims import OPTIONS, results_in, write_claims

from shoal.render.toolchain import find_quarto
from shoal.spec.load import load_spec
from shoal.spec.quarto import document_spec

DIRECT = build_opener(ProxyHandler({}))
SHORT = """
```{python}
from shoal.document import open_report
report = open_report()
```

# Mine

A sentence of my own, about REFERENCE.

```{python}
report.show("tbl-estimates")
```
"""


@pytest.fixture
def project(tmp_path, shoal):
    folder = tmp_path / "Q4 réserves (final)"
    assert shoal("init", folder, write_claims(tmp_path), *OPTIONS).status == 0
    return folder


def tree(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def shorten(document, reference="@tbl-estimates"):
    front = document.read_text().partition("\n---\n")
    document.write_text(front[0] + front[1] + SHORT.replace("REFERENCE", reference))


def test_the_project_points_to_the_data_and_holds_no_copy_or_absolute_path(project):
    spec = load_spec(project / "_quarto.yml")
    assert spec.data.resolve() == project.parent / "claims.csv"
    assert (spec.group, spec.title, spec.family) == (("Region",), None, "normal")
    assert not list(project.rglob("*.csv"))
    assert not any(bytes(project.parent) in text for text in tree(project).values())


def test_nothing_is_overwritten_and_a_second_report_has_its_own_spec(project, shoal):
    (project / "_shoal" / "report.css").write_text("mine")
    before, data = tree(project), project.parent / "claims.csv"
    done = shoal("init", project, data, *OPTIONS)
    assert done.status == 2 and "--name" in done.err and tree(project) == before
    assert shoal("init", project, data, *OPTIONS[:4], "--name", "second").status == 0
    assert before.items() < tree(project).items()
    assert document_spec(project / "second.qmd").family is None


@pytest.mark.parametrize("words", [["--value", "Piad"], ["--name", "../up"]])
def test_bad_input_makes_no_project(tmp_path, shoal, words):
    assert shoal("init", tmp_path / "new", write_claims(tmp_path), *OPTIONS, *words).status == 2
    assert not (tmp_path / "new").exists()


def test_filters_of_another_version_are_pointed_out_and_renewed(project, shoal):
    def hook():
        command = [sys.executable, "_shoal/before.py"]
        return subprocess.run(command, cwd=project, capture_output=True, check=True).stderr

    shorten(project / "report.qmd")
    before, name = tree(project), "_shoal/filters/html.lua"
    assert "up to date" in shoal("upgrade", project).out and tree(project) == before
    for kept in ("_before-upgrade", "_before-upgrade-2"):
        (project / name).write_text(f"-- {kept}")
        assert b"shoal upgrade" in hook()
        assert shoal("upgrade", project).status == 0
        assert hook() == b"" and before.items() < tree(project).items()
        assert (project / kept / name).read_text() == f"-- {kept}"
    assert shoal("upgrade", project.parent).status == 2


@pytest.mark.parametrize("step", ["shutil.copy2", "pathlib.Path.replace"])
def test_an_upgrade_that_stops_leaves_every_file_whole(project, shoal, monkeypatch, step):
    def full(*_):
        raise OSError(28, "No space left on device")

    shorten(document := project / "report.qmd")
    document.write_text(document.read_text().replace('"tbl-estimates"', '"txt-question"'))
    (project / "notes.qmd").write_bytes("Not in UTF-8: é".encode("latin-1"))
    before = tree(project)
    with monkeypatch.context() as patch:
        patch.setattr(step, full)
        assert "Free some space" in shoal("upgrade", project).err
    assert before.items() <= tree(project).items()
    assert "Wrote report.qmd anew" in shoal("upgrade", project).out


@pytest.mark.slow
def test_an_outdated_document_stops_with_the_step_that_mends_it(project, shoal, quarto):
    document = project / "report.qmd"
    shorten(document)
    old = document.read_text().replace("---\n", "---\nauthor: Pricing\n", 1)
    document.write_text(old := old.replace('"tbl-estimates"', '"txt-question"'))
    done = quarto(project, "render", "--to", "html")
    assert done.returncode != 0 and "shoal upgrade" in done.stdout
    assert "_before-upgrade" in shoal("upgrade", project).out
    assert (project / "_before-upgrade" / "report.qmd").read_text() == old
    assert "author: Pricing" in document.read_text()
    (link := project.with_name("link")).symlink_to(project)
    done = quarto(project.parent, "render", link, "--to", "html")
    assert done.returncode == 0, done.stdout
    assert [page.name for page in (project / "_output").rglob("*.html")] == ["report.html"]
    assert results_in(project / "_output"), "A project may be reached through a link."


@pytest.mark.slow
def test_a_site_holds_the_groups_figures_and_the_rest_is_opt_in(project, shoal, quarto):
    data, site = project.parent / "claims.csv", project / "_site"
    assert shoal("init", project, data, *OPTIONS, "--name", "b").status == 0
    for name in ("report.qmd", "b.qmd"):
        shorten(project / name)
    with (project / "report.qmd").open("a") as file:
        file.write('\n```{python}\nreport.show("tbl-excluded")\n```\n')
    profile = project / "_quarto-site.yml"
    profile.write_text(profile.read_text().replace("shoal-publish", "# "))

    def render(*words):
        done = quarto(project, "render", *words, "--profile", "site", "--to", "html")
        assert done.returncode == 0, done.stdout
        return dict(re.findall(r"Public: (\S+)\. (.*)", done.stdout))

    def result_files():
        names = (path.relative_to(site).as_posix() for path in tree(site))
        return {name for name in names if re.search(r"(groups|results|posterior|run)\.", name)}

    said = render()
    assert "the rows left out" in said["report.html"] and "left out" not in said["b.html"]
    assert "A sentence of my own" in (site / "report.html").read_text()
    assert all(link in (site / "index.html").read_text() for link in ("report.html", "b.html"))
    assert ">From the settings<" not in (site / "index.html").read_text()
    assert result_files() == {"groups.csv", "b-results/groups.csv"}
    assert not any(b"../claims.csv" in text for text in tree(site).values())

    assert "run.json" in render("report.qmd", "-M", "shoal-publish:all")["report.html"]
    assert shoal("verify", site).status == 0
    render("report.qmd")
    assert result_files() == {"groups.csv", "b-results/groups.csv"}


@pytest.mark.slow
def test_a_document_of_another_name_gets_its_own_runs_results(project, quarto):
    document, out = project / "report.qmd", project / "_output"
    shorten(document)

    def render(*words):
        done = quarto(project, "render", "report.qmd", "--to", "html", *words)
        assert done.returncode == 0, done.stdout
        return results_in(out)["run"]["seed"], [page.name for page in out.glob("*.html")]

    assert render() == (1, ["report.html"])
    front = "---\noutput-file: Q4 review.html\n"
    document.write_text(document.read_text().replace("---\n", front, 1))
    (project / "_quarto.yml.local").write_text("shoal: {seed: 2}")
    assert render() == (2, ["Q4 review.html"])
    (project / "more.yml").write_text("shoal: {seed: 3, title: From the command line}")
    assert render("--metadata-file", "more.yml", "-o", "last.html") == (3, ["last.html"])
    assert "From the command line" in (out / "last.html").read_text()


@pytest.mark.slow
def test_a_further_report_leaves_no_document_of_an_earlier_analysis(project, shoal, quarto):
    data = project.parent / "claims.csv"
    assert shoal("init", project, data, *OPTIONS, "--name", "b").status == 0
    shorten(project / "b.qmd")

    def render(name):
        done = quarto(project, "render", "b.qmd", "--to", "html", "-o", name)
        assert done.returncode == 0, done.stdout
        return {page.name for page in (project / "_output").glob("*.html")}

    assert render("all.html") == {"all.html"}
    with (project / "b.yml").open("a") as file:
        file.write("suppress: 5\n")
    assert render("public.html") == {"public.html"}


@pytest.mark.slow
@pytest.mark.parametrize("site", [False, True])
def test_a_preview_shows_a_change_to_the_data_or_the_spec(project, tmp_path, site):
    shorten(project / "report.qmd")
    if site:  # Code of the user's own, which is run at each render.
        with (project / "report.qmd").open("a") as file:
            file.write("\n```{python}\nunseen = 1\n```\n")
    found, log = find_quarto(print), tmp_path / "preview.log"
    words = ["--profile", "site"] if site else ["report.qmd", "--to", "html"]
    command = [found.path, "preview", *words, "--no-browser", "--host", "127.0.0.1"]

    def wait_for(text):
        deadline = time.monotonic() + 180
        while time.monotonic() < deadline and preview.poll() is None:
            if address := re.search(r"http://127\.0\.0\.1:\d+", log.read_text()):
                with suppress(OSError), DIRECT.open(f"{address[0]}/report.html") as page:
                    if text in page.read().decode():
                        return
            time.sleep(0.5)
        pytest.fail(f"The preview never showed {text}:\n{log.read_text()}")

    with log.open("w") as file:
        preview = psutil.Popen(
            command, cwd=project, env=found.environment, stdout=file, stderr=file
        )
    try:
        wait_for("Łódź")
        data = project.parent / "claims.csv"
        data.write_text(data.read_text("utf-8").replace("Łódź", "Gdańsk"), "utf-8")
        wait_for("Gdańsk")
        settings = project / "_quarto.yml"
        settings.write_text(settings.read_text() + "  title: A new title\n")
        wait_for("A new title")
    finally:
        for process in (*preview.children(recursive=True), preview):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        preview.wait()


@pytest.mark.parametrize(
    ("value", "reference", "message"),
    [("Piad", "@tbl-estimates", "Did you mean 'Paid'"), ("Paid", "@fig-nothing", "@fig-nothing")],
)
def test_a_fault_gives_one_message_and_leaves_the_output(
    project, quarto, value, reference, message
):
    settings = project / "_quarto.yml"
    settings.write_text(settings.read_text().replace("Paid", value))
    shorten(project / "report.qmd", reference)
    (project / "_output").mkdir()
    (project / "_output" / "report.html").write_text("earlier")
    before = tree(project / "_output")
    done = quarto(project, "render", "--to", "html")
    assert done.returncode != 0 and message in done.stdout.partition("ShoalError")[2]
    assert done.stdout.count("ShoalError") == 1
    assert "Traceback" not in done.stdout and "Stack trace" not in done.stdout
    assert tree(project / "_output") == before
