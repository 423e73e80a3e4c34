"""The house theme, and a plot as a picture that serves every format."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from shoal.content.style import Style

if TYPE_CHECKING:
    import pandas as pd
    from PIL.Image import Image
    from plotnine import ggplot, theme

DPI = 220


def house_theme(style: Style, families: Sequence[str]) -> "theme":
    """Quiet grid lines, the document's typeface, and dollar signs that are not mathematics."""
    from plotnine import element_blank, element_line, element_rect, element_text, theme_minimal
    from plotnine import theme as tweak

    house = theme_minimal(base_size=9.5) + tweak(
        text=element_text(color=style.ink),
        axis_text=element_text(size=8.5, color=style.ink),
        axis_text_y=element_text(va="center"),
        strip_text=element_text(size=9, weight="bold", color=style.ink),
        legend_text=element_text(size=8.5),
        legend_title=element_text(size=8.5, color=style.muted),
        legend_position="bottom",
        legend_key=element_blank(),
        legend_box_spacing=0.01,
        axis_ticks=element_blank(),
        panel_grid_major=element_line(color=style.rule, size=0.5),
        panel_grid_minor=element_blank(),
        plot_background=element_rect(fill="white", color="white"),
    )
    # Plotnine would deal a list of families out, one to each label; Matplotlib falls back along it.
    del house.themeables["text"].theme_element.properties["family"]
    house._rcParams.update(
        {"text.parse_math": False, "text.hinting": "none", "font.family": list(families)}
    )
    return house


@contextmanager
def house_style(style: Style, families: Sequence[str]) -> Iterator[None]:
    """Plots made inside start from the house theme; the user's own default is then restored."""
    from plotnine.options import set_option

    before = set_option("current_theme", house_theme(style, families))
    try:
        yield
    finally:
        set_option("current_theme", before)


def draw(plot: "ggplot", width: float, height: float, dpi: int = DPI) -> "Image":
    """The plot's pixels."""
    return draw_marked(plot, width, height, None, dpi)[0]


def draw_marked(
    plot: "ggplot", width: float, height: float, marks: "pd.DataFrame | None", dpi: int = DPI
) -> "tuple[Image, list[tuple[str, str, float, float]]]":
    """The plot's pixels, and each mark's label, text and place, in per cent from the top left.

    It is laid out once and painted once, where `save` would do both twice.
    """
    import matplotlib as mpl
    import numpy as np
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from PIL import Image
    from plotnine import coord_cartesian, theme

    sized = plot + theme(figure_size=(width, height), dpi=dpi)
    with mpl.rc_context(sized.theme.rcParams), warnings.catch_warnings():
        # `fonts.typefaces` reports missing glyphs once, with the labels that need them.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure = sized.draw()
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
    picture = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
    # An author's facets or turned axes would put the marks elsewhere.
    if marks is None or len(figure.axes) != 1 or type(sized.coordinates) is not coord_cartesian:
        return picture, []
    scales = ((sized.scales.get_scales(axis), marks[axis].to_numpy(float)) for axis in "xy")
    with np.errstate(all="ignore"):
        points = np.column_stack([scale.transform(v) if scale else v for scale, v in scales])
        x, y = (100 * figure.axes[0].transData.transform(points) / picture.size).round(2).T
    placed = zip(
        marks["label"], marks["text"], x.tolist(), (100 - y).round(2).tolist(), strict=True
    )
    return picture, [mark for mark in placed if 0 <= mark[2] <= 100 and 0 <= mark[3] <= 100]


def grid(pictures: Sequence["Image"], across: int) -> "Image":
    """Pictures of one size, side by side in rows."""
    from PIL import Image

    width, height = pictures[0].size
    sheet = Image.new("RGB", (width * across, height * -(-len(pictures) // across)), "white")
    for position, picture in enumerate(pictures):
        sheet.paste(picture, (position % across * width, position // across * height))
    return sheet


def indexed(picture: "Image") -> "Image":
    """The picture in 256 colours, which is a third of the size, on a background of pure white."""
    from PIL import Image

    reduced = picture.quantize(256, Image.Quantize.FASTOCTREE)
    palette = reduced.getpalette() or []
    counts = reduced.histogram()
    paper = 3 * counts.index(max(counts))
    if min(palette[paper : paper + 3]) > 248:
        palette[paper : paper + 3] = [255] * 3
    reduced.putpalette(palette)
    return reduced
