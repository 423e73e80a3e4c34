"""The site in real Chromium, at a phone's width, with every other address blocked."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not installed")
WIDTH = 375


@pytest.fixture
def page(address):
    """The test fails on any outside request, missing file or script error."""
    faults = []

    def refuse(route):
        faults.append(route.request.url)
        route.abort()

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        page = browser.new_page(viewport={"width": WIDTH, "height": 700})
        page.route(lambda url: not url.startswith(address), refuse)
        page.on("response", lambda r: faults.append(r.url) if r.status >= 400 else None)
        page.on("pageerror", lambda error: faults.append(f"{page.url}: {error}"))
        yield page
        browser.close()
    assert faults == []


@pytest.mark.slow
def test_every_page_loads_and_fits_a_phone(site, address, page):
    names = [p.relative_to(site).as_posix() for p in site.rglob("*.html") if p.stem != "report"]
    assert len(names) > 20
    wide = []
    for name in names:
        page.goto(address + name)
        if page.evaluate("document.documentElement.scrollWidth") > WIDTH:
            wide.append(name)
    assert wide == []


@pytest.mark.slow
def test_search_leads_to_a_page(address, page):
    page.goto(address)
    page.locator("#quarto-search button").click()
    page.locator("input.aa-Input").fill("Haldane")
    page.locator(".aa-Item a").first.click()
    page.wait_for_url(f"{address}site/studies/linkage.html*")
