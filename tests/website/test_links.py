import json
from functools import cache
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

ROOT = Path(__file__).parents[2]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.ids, self.links, self.loads = {""}, [], []
        self.feed(path.read_text())

    def handle_starttag(self, tag, attrs):
        given = dict(attrs)
        self.ids.add(given.get("id"))
        for url in filter(None, (given.get("href"), given.get("src"))):
            (self.links if tag == "a" else self.loads).append(urlsplit(url))


read = cache(Page)


def faults(site):
    for path in site.rglob("*.html"):
        page = read(path)
        yield from ((path.name, u.geturl()) for u in page.loads if u.netloc)
        for url in page.links + page.loads:
            if url.scheme or url.netloc:
                continue
            target = (path.parent / unquote(url.path)).resolve() if url.path else path
            target = target / "index.html" if target.is_dir() else target
            found = target.is_relative_to(site.resolve()) and target.is_file()
            anchored = found and target.suffix == ".html"
            if not found or (anchored and unquote(url.fragment) not in read(target).ids):
                yield path.name, url.geturl()


@pytest.mark.slow
def test_every_link_resolves_and_nothing_is_loaded_from_elsewhere(site):
    assert list(faults(site)) == []


def test_each_kind_of_fault_is_noticed(tmp_path):
    bad = ["gone.html", "#gone", "/index.html"]
    links = "".join(f'<a href="{url}"></a>' for url in [*bad, "index.html#here"])
    (tmp_path / "index.html").write_text(f'<p id="here">{links}<img src="//example.invalid/a">')
    assert {url for _, url in faults(tmp_path)} == {*bad, "//example.invalid/a"}


@pytest.mark.slow
def test_every_manual_page_study_and_example_can_be_searched(site):
    indexed = {entry["href"] for entry in json.loads((site / "search.json").read_text())}
    sources = [*ROOT.glob("docs/*.md"), *ROOT.glob("site/studies/*.qmd")]
    pages = {source.relative_to(ROOT).with_suffix(".html").as_posix() for source in sources}
    pages |= {f"site/gallery/{spec.stem}.html" for spec in ROOT.glob("examples/*.yml")}
    assert pages - {href.partition("#")[0] for href in indexed} == set()


@pytest.mark.slow
def test_no_page_names_the_folder_it_was_built_in(site):
    text = [*site.rglob("*.html"), *site.rglob("*.json")]
    assert [path.name for path in text if f"{site.parent}/" in path.read_text()] == []


@pytest.mark.slow
def test_a_manual_page_takes_its_title_from_its_heading(site):
    page = (site / "docs" / "publishing.html").read_text()
    assert "<title>Publishing – Shoal</title>" in page
    assert page.count('<h1 class="title') == 1


@pytest.mark.slow
def test_every_fenced_block_of_the_manual_is_shown_as_one(site):
    for source in ROOT.glob("docs/*.md"):
        fences = sum(line.lstrip().startswith("```") for line in source.read_text().splitlines())
        page = (site / "docs" / f"{source.stem}.html").read_text()
        assert page.count("<pre") == fences // 2, source.name
