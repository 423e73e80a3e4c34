import shutil

import pytest
import specimen
from PIL import Image
from pypdf import PdfReader

from shoal.content.style import Style
from shoal.document.brand import read_brand
from shoal.errors import ShoalError

BRAND = """
color:
  palette: {plum: "#7A1F5C", paper: "#fafafa"}
  primary: plum
  secondary: teal
logo: {medium: logo.png}
typography:
  fonts: [{family: House, source: file, files: [{path: house.ttf}]}]
  base: House
"""


@pytest.fixture
def project(tmp_path):
    from matplotlib import font_manager

    (tmp_path / "_brand.yml").write_text(BRAND.replace("House", "DejaVu Serif"))
    Image.new("RGB", (120, 40), "#7a1f5c").save(tmp_path / "logo.png")
    shutil.copy(font_manager.findfont("DejaVu Serif"), tmp_path / "house.ttf")
    return tmp_path


def test_named_colours_are_resolved_and_pale_ones_colour_no_group(project):
    style = read_brand(project).style
    assert (style.primary, style.accent) == ("#7a1f5c", "#008080")
    assert style.series[:2] == ("#7a1f5c", "#008080")
    assert "#fafafa" not in style.series
    assert len(style.series) == len(Style.series)


def test_a_new_logo_changes_the_cache_key(project):
    before = read_brand(project).key
    Image.new("RGB", (10, 10)).save(project / "logo.png")
    assert read_brand(project).key != before


@pytest.mark.parametrize(
    ("text", "message"),
    [("color: {primary: plumm}", "'plumm'.*not a colour"), ("logo: gone.png", "gone.png")],
)
def test_a_mistake_is_named(tmp_path, text, message):
    (tmp_path / "_brand.yml").write_text(text)
    with pytest.raises(ShoalError, match=message):
        read_brand(tmp_path)


@pytest.mark.slow
def test_the_brand_reaches_figures_and_the_pdf(project):
    report = specimen.write(project)
    colours = Image.open(report.folder / "fig-labels.png").convert("RGB").getcolors()
    assert any(
        max(abs(a - b) for a, b in zip(c, b"\x7a\x1f\x5c", strict=True)) < 4 for _, c in colours
    )
    run = specimen.render(project, "typst")
    assert run.returncode == 0, run.stderr
    first = PdfReader(project / "report.pdf").pages[0]
    assert [image.image.size for image in first.images] == [(120, 40)]
    assert any("DejaVuSerif" in f["/BaseFont"] for f in first["/Resources"]["/Font"].values())
