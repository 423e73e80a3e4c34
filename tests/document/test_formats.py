"""The specimen in HTML, PDF and Word."""

import html
import re
import zipfile

import pytest
import specimen
from pypdf import PdfReader
from specimen import LABELS, LONG_LABEL, TITLE

FORMATS = ("html", "typst", "docx")


def squeezed(text):
    return re.sub(r"[\s\u200b]", "", text)


def word_xml(path):
    with zipfile.ZipFile(path) as archive:
        return archive.read("word/document.xml").decode()


@pytest.fixture(scope="module", params=FORMATS)
def text(request, rendered):
    path = rendered(request.param)
    if request.param == "typst":
        return squeezed("".join(page.extract_text() for page in PdfReader(path).pages))
    markup = word_xml(path) if request.param == "docx" else path.read_text("utf-8")
    markup = re.sub(r"<(script|style)\b.*?</\1>", "", markup, flags=re.DOTALL)
    return squeezed(html.unescape(re.sub(r"<[^>]*>", "", markup)))


def test_labels_are_literal_in_prose_captions_cells_and_title(text):
    said = squeezed(";".join(LABELS))
    for place in ("Prose", "Inline", "Own"):
        assert f"{place};{said};end" in text
    assert f"Caption;{said};end" in text
    assert squeezed("".join(LABELS)) in text
    assert squeezed(TITLE) in text
    for label in LABELS:
        assert re.search(re.escape(squeezed(label)) + r"−?[\d.,]+Pass", text), label


def test_sections_drop_out_with_their_mentions(text):
    assert "Staticwordsof" not in text
    assert ";end.KeptisTable1,Figure1andAppendixA." in text
    assert "StaticwordsonTable2." in text


def test_each_part_cites_its_own_table(text):
    assert re.search(r"FrequencySaidonce\.SeeTable2\..*SeveritySeeTable3\.", text)
    assert text.count("Saidonce") == 1


def test_long_tables_keep_their_rows(text):
    assert all(f"Segment{i}123" in text for i in range(2, 150))
    assert LONG_LABEL in text
    assert "C29" in text


def test_paper_points_to_long_tables_which_keep_their_numbers(rendered):
    pages = [squeezed(page.extract_text()) for page in PdfReader(rendered("typst")).pages]
    start = next(number for number, page in enumerate(pages, 1) if "Table4.Wide" in page)
    assert f"Table4islong,andstartsonpage{start}.Table5.Long" in "".join(pages)
    assert "Table4islong" in squeezed(re.sub(r"<[^>]*>", "", word_xml(rendered("docx"))))


def test_the_pdf_is_archival_and_its_pictures_are_described(rendered):
    pdf = PdfReader(rendered("typst"))
    assert (pdf.xmp_metadata.pdfaid_part, pdf.xmp_metadata.pdfaid_conformance) == ("2", "B")
    assert pdf.metadata.title == TITLE

    def alts(node):
        node = node.get_object()
        if isinstance(node, list):
            return [alt for child in node for alt in alts(child)]
        if not isinstance(node, dict):
            return []
        return [node["/Alt"]] if "/Alt" in node else alts(node["/K"]) if "/K" in node else []

    assert f"Alt ; {' ; '.join(LABELS)}" in alts(pdf.trailer["/Root"]["/StructTreeRoot"])


def test_the_pdf_repeats_headers_and_says_where_it_stops(rendered):
    pages = [squeezed(page.extract_text()) for page in PdfReader(rendered("typst")).pages]
    wide = [page for page in pages if "123,456,789" in page]
    assert len(wide) > 2
    assert all("SegmentA0A1A2" in page for page in wide)
    assert "Thefirst30of700rows" in "".join(pages)


def test_word_has_real_tables_equations_and_alt_text(rendered):
    xml = word_xml(rendered("docx"))
    assert xml.count("<w:tbl>") == xml.count("<w:tblHeader") == 5
    assert "<m:oMathPara>" in xml
    assert 'descr="Dots"' in xml


@pytest.mark.slow
def test_a_reference_that_exists_nowhere_fails_the_build(tmp_path):
    specimen.write(tmp_path, specimen.BODY.replace("words on @tbl-part.", "words on @tbl-prat."))
    run = specimen.render(tmp_path, "docx")
    assert run.returncode != 0
    assert "@tbl-prat" in run.stderr
    assert not (tmp_path / "report.docx").exists()
