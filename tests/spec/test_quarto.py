import json

import pytest

from shoal.errors import ShoalError
from shoal.spec.quarto import document_spec


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.delenv("QUARTO_PROFILE", raising=False)
    (tmp_path / "_quarto.yml").write_text("shoal: {data: a.csv, group: 008, value: X, units: g}")
    (tmp_path / "pages").mkdir()
    return tmp_path


def page(project, front):
    path = project / "pages" / "one.qmd"
    path.write_text(f"---\ntitle: T\n{front}\n---\n\nText\n\n---\n")
    return path


def test_front_matter_lies_over_profiles_and_profiles_over_the_project(project, monkeypatch):
    (project / "_quarto-a.yml").write_text("shoal: {seed: 2, units: kg}")
    (project / "_quarto-b.yml").write_text("shoal: {seed: 3, author: B}")
    monkeypatch.setenv("QUARTO_PROFILE", "a,b")
    spec = document_spec(page(project, "shoal: {units: t}"))
    assert (spec.data, spec.group) == (project / "a.csv", ("008",))
    assert (spec.seed, spec.author, spec.units) == (2, "B", "t")


def test_a_page_with_its_own_data_inherits_nothing(project):
    spec = document_spec(page(project, "shoal: {data: b.csv, group: G, count: N}"))
    assert (spec.data, spec.value, spec.units) == (project / "pages" / "b.csv", None, None)


def test_the_document_is_the_one_that_quarto_is_executing(project, monkeypatch):
    info = project / "info.json"
    info.write_text(json.dumps({"document-path": str(page(project, "shoal: {seed: 9}"))}))
    monkeypatch.setenv("QUARTO_EXECUTE_INFO", str(info))
    assert document_spec().seed == 9


def test_a_project_with_no_block_says_so(project):
    (project / "_quarto.yml").write_text("project: {}")
    with pytest.raises(ShoalError, match=r"Neither one\.qmd nor _quarto\.yml"):
        document_spec(page(project, ""))


@pytest.mark.parametrize("suffix", ["yml", "yaml"])
def test_each_file_that_quarto_merges_lies_over_the_one_before(
    project, monkeypatch, quarto, suffix
):
    base = (project / "_quarto.yml").rename(project / f"_quarto.{suffix}")
    base.write_text(base.read_text() + "\nmetadata-files: [shared.yml]\nproject: {type: default}")
    document = page(project, "metadata-files: [own.yml]")
    monkeypatch.setenv("QUARTO_PROFILE", "empty a")
    names = ["shared.yml", f"_quarto-a.{suffix}", f"_quarto.{suffix}.local"]
    names += [f"pages/_metadata.{suffix}", "pages/own.yml"]
    for seed, name in enumerate(names, 2):
        (project / name).write_text(f"shoal: {{seed: {seed}}}")
    (project / "_quarto-empty.yml").write_text("# Nothing yet.\n")
    for seed, name in reversed(list(enumerate(names, 2))):
        assert document_spec(document).seed == seed
        if suffix == "yml":
            merged = json.loads(quarto(project, "inspect", document, "--profile", "a").stdout)
            assert merged["formats"]["html"]["metadata"]["shoal"]["seed"] == seed
        (project / name).unlink()


def test_a_block_for_one_format_is_refused(project):
    with pytest.raises(ShoalError, match="Move it to the top level"):
        document_spec(page(project, "format: {html: {shoal: {seed: 2}}}"))
