"""The page in real Chromium, alone and offline."""

import csv
import io
import shutil

import numpy as np
import openpyxl
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright
from pypdf import PdfReader
from specimen import LABELS

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "chrome"))), None)
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not installed")
VALUES = [(-1) ** i * 10.0 ** (i % 5) / 3 for i in range(len(LABELS))]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=CHROMIUM)
        yield chromium
        chromium.close()


@pytest.fixture
def visit(browser, tmp_path):
    """Open a copy of a file; the test fails on any request or console error."""
    context = browser.new_context(offline=True, permissions=["clipboard-read", "clipboard-write"])
    faults = []

    def open_page(path, width=1200):
        address = shutil.copy(path, tmp_path / "alone.html").as_uri()
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        own = (address, "data:", "blob:")
        page.on("request", lambda r: None if r.url.startswith(own) else faults.append(r.url))
        page.on("console", lambda m: faults.append(m.text) if m.type == "error" else None)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.goto(address)
        return page

    yield open_page
    context.close()
    assert faults == []


@pytest.fixture
def page(visit, rendered):
    return visit(rendered("html"))


def first_column(table):
    return table.locator("tbody td:first-child").all_text_contents()


def downloaded(page, table, name):
    with page.expect_download() as download:
        table.get_by_role("button", name=name).click()
    return download.value.path().read_bytes()


def test_columns_sort_as_numbers_and_totals_stay_last(page):
    table = page.locator("#tbl-labels")
    table.get_by_role("button", name="Value").click()
    assert first_column(table) == sorted(LABELS, key=lambda label: VALUES[LABELS.index(label)])
    wide = page.locator("#tbl-wide")
    for _ in range(2):
        wide.get_by_role("button", name="A0").click()
    assert first_column(wide)[0] == "Segment 149"
    assert wide.locator("tr").last.locator("td").first.text_content() == "Total"


def test_long_tables_page_and_search_every_row(page):
    table = page.locator("#tbl-long")
    table.get_by_role("button", name="Next").click()
    assert first_column(table) == [f"C{i}" for i in range(25, 50)]
    table.get_by_role("searchbox").fill("c699")
    assert table.locator("tbody td").all_text_contents() == ["C699", "10%"]
    table.get_by_role("searchbox").fill("")
    assert len(downloaded(page, table, "CSV").splitlines()) == 701


@pytest.mark.parametrize("button", ["CSV", "Copy"])
def test_text_exports_are_exact_and_guard_formulas(page, button):
    table = page.locator("#tbl-labels")
    if button == "CSV":
        rows = csv.reader(io.StringIO(downloaded(page, table, "CSV").decode("utf-8-sig")))
    else:
        table.get_by_role("button", name="Copy").click()
        table.get_by_text("Copied").wait_for()
        copied = page.evaluate("navigator.clipboard.readText()")
        rows = csv.reader(io.StringIO(copied), delimiter="\t")
    _, *rows = rows
    assert [row[0] for row in rows] == ["'" * (label[0] in "=@-") + label for label in LABELS]
    assert [float(row[1]) for row in rows] == VALUES


@pytest.mark.filterwarnings("ignore:Workbook contains no default style")
def test_the_workbook_holds_labels_as_text_and_values_as_numbers(page):
    data = downloaded(page, page.locator("#tbl-labels"), "Excel")
    _, *rows = openpyxl.load_workbook(io.BytesIO(data)).active.rows
    assert [(row[0].value, row[0].data_type) for row in rows] == [(x, "s") for x in LABELS]
    assert [row[1].value for row in rows] == VALUES


def test_tabs_show_one_picture_each(page):
    page.get_by_role("tab", name="A-B").click()
    shown = page.locator("#fig-tabs img:visible")
    assert shown.count() == 1
    assert shown.get_attribute("alt") == "A-B. Dots"


def red_dots(page):
    """Where the two dots of the marked figure are on the screen, from its pixels."""
    picture = page.locator("#fig-marks img")
    picture.scroll_into_view_if_needed()
    box = picture.bounding_box()
    pixels = np.asarray(Image.open(io.BytesIO(picture.screenshot())).convert("RGB"), int)
    y, x = np.nonzero((pixels[..., 0] > 220) & (pixels[..., 1:].max(axis=2) < 40))
    return [
        (box["x"] + x[half].mean(), box["y"] + y[half].mean())
        for half in (x < x.mean(), x > x.mean())
    ]


def test_pointing_at_a_mark_names_it(page):
    low, high = red_dots(page)
    for place, words in ((low, "C650 low"), (high, "</script> <b>high</b>")):
        page.mouse.move(*place)
        assert page.get_by_role("tooltip").text_content() == words
    page.mouse.move(low[0], high[1])
    assert page.get_by_role("tooltip").count() == 0


def test_one_search_marks_a_group_in_figures_and_paged_tables(page):
    low, _ = red_dots(page)
    picture = page.locator("#fig-marks img").bounding_box()
    page.get_by_label("Find a group").fill("c650")
    ring, now = (
        page.locator(f"#fig-marks {part}").bounding_box() for part in (".shoal-ring", "img")
    )
    for axis, place in zip("xy", low, strict=True):
        assert ring[axis] + 9 - now[axis] == pytest.approx(place - picture[axis], abs=2)
    row = page.locator("tr.shoal-found")
    assert row.locator("td").first.text_content() == "C650"
    for _ in range(2):
        page.keyboard.press("Enter")
    assert in_view(page, row) and in_view(page, page.get_by_label("Find a group"))
    page.get_by_label("Find a group").fill("")
    assert page.locator(".shoal-found").count() == 0


def in_view(page, locator):
    box = locator.bounding_box()
    return 0 <= box["y"] <= page.viewport_size["height"] - box["height"]


@pytest.mark.parametrize("width", [375, 1200])
def test_matches_and_the_last_page_stay_in_view(visit, rendered, width):
    page = visit(rendered("html"), width)
    table = page.locator("#tbl-wide")
    search = table.get_by_role("searchbox")
    search.evaluate("box => box.scrollIntoView({behavior: 'instant'})")
    search.fill("Segment 77")
    assert in_view(page, search) and in_view(page, table.locator("tbody tr"))
    search.fill("")
    table.get_by_role("button", name="Next").focus()
    for _ in range(5):
        page.keyboard.press("Enter")
    assert first_column(table)[-1] == "Segment 149"
    assert in_view(page, table.locator("tbody tr").first)
    assert page.evaluate("document.activeElement.textContent") == "Previous"


def test_printing_gives_every_row_column_and_tab(page):
    page.locator("#tbl-long").get_by_role("button", name="Next").click()
    pdf = PdfReader(io.BytesIO(page.pdf(format="A4")))
    words = " ".join(sheet.extract_text() for sheet in pdf.pages).split()
    assert {f"C{i}" for i in range(700)} <= set(words)
    assert "123,456,789,161" in words and words.count("A9") > 1
    assert sum(len(sheet.images) for sheet in pdf.pages) == page.locator("main img").count() == 5
    assert first_column(page.locator("#tbl-long"))[0] == "C25"
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 700, "height": 800})
    assert page.locator("#tbl-wide table").evaluate("t => t.getBoundingClientRect().right") <= 700


@pytest.mark.parametrize("width", [375, 640], ids=["phone", "200% of 1280"])
def test_what_is_too_wide_says_so_and_scrolls_by_keyboard(visit, rendered, width):
    page = visit(rendered("html"), width)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.locator("#tbl-wide .shoal-more").wait_for()
    assert page.locator("#tbl-long .shoal-more").is_hidden()
    # Labels of 8.5 points are then at least 10 pixels high.
    assert page.locator("#fig-labels img").bounding_box()["width"] / 6.5 / 72 * 8.5 >= 10
    page.locator("#tbl-wide").get_by_role("button", name="Next").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")
    page.wait_for_function("document.querySelector('#tbl-wide .shoal-scroll').scrollLeft > 0")


def test_tabs_and_sorting_need_no_mouse(page):
    page.get_by_role("tab", name="A B").focus()
    page.keyboard.press("ArrowLeft")
    assert page.locator("#fig-tabs img:visible").get_attribute("alt") == "<25. Dots"
    page.locator("#tbl-labels").get_by_role("button", name="Value").press("Enter")
    assert first_column(page.locator("#tbl-labels"))[0] == LABELS[VALUES.index(min(VALUES))]


def test_the_fish_report_is_one_small_file_that_fits_a_phone(visit, fish_output):
    path = fish_output / "report.html"
    assert path.stat().st_size < 5_000_000
    page = visit(path, width=375)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert page.evaluate("[...document.images].every(i => i.naturalWidth > 0 && i.alt)")
    page.locator("summary", has_text="Contents").click()
    assert page.get_by_role("link", name="Conclusion").first.is_visible()
    assert page.locator("math").count() > 10
    assert page.locator("p > .shoal-more:visible").count() > 0
    links = "[...document.querySelectorAll('main a[href^=\"#\"]')].map(a => a.hash.slice(1))"
    assert page.evaluate(f"{links}.filter(id => !document.getElementById(id))") == []
    floats = "[...document.querySelectorAll('div.quarto-float')].map(f => f.id)"
    assert set(page.evaluate(floats)) - set(page.evaluate(links)) == set()
