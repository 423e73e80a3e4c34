"""The fonts in which figures are drawn: the style's own, then any that the labels need."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from shoal import words
from shoal.content import Context
from shoal.content.style import FONTS, Style


@dataclass(frozen=True)
class Typefaces:
    """Font families in order of preference, and what none of them can draw."""

    families: tuple[str, ...]
    missing: str = ""
    notice: str = ""
    filed: str = ""
    """The family name stored in the style's font file. Typst knows the font by no other."""


@cache
def _register(path: Path, family: str) -> None:
    from matplotlib import font_manager

    entry = font_manager.ttfFontProperty(font_manager.get_font(path))
    # The house font's semibold serves as its bold.
    weight = 700 if entry.weight == 600 else entry.weight
    font_manager.fontManager.ttflist.insert(0, replace(entry, name=family, weight=weight))


def users_words(c: Context) -> Iterator[str]:
    """The labels, names and notes that the document may print."""
    analysis = c.analysis
    for _, levels in analysis.estimates.levels.items():
        yield from map(str, levels.unique())
    if analysis.monitoring:
        yield from analysis.monitoring.experience[0].segments["level"]
    yield from analysis.account.columns
    yield from vars(c.nouns).values()
    yield from _strings(c.spec.model_dump(exclude={"data", "previous"}))
    yield from _strings(analysis.account.excluded_rows.to_dict("list"))
    yield analysis.account.source


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings(inner)


def register_fonts(style: Style) -> None:
    """Make the house font, and the style's own files, known to Matplotlib."""
    # Matplotlib would warn on every plot that a font with no bold is drawn regular.
    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)
    for path in sorted(FONTS.glob("*.ttf")):
        _register(path, Style.font)
    for path in style.font_files:
        if path.suffix.lower() in (".ttf", ".otf"):
            _register(path, style.font)


def typefaces(c: Context) -> Typefaces:
    """The style's fonts, then installed ones for any other script in the labels."""
    from matplotlib.font_manager import fontManager, get_font

    register_fonts(c.style)
    upright = (
        f for f in fontManager.ttflist if f.style == "normal" and f.weight in (400, "normal")
    )
    installed = {font.name: font.fname for font in upright if "Last Resort" not in font.name}
    preferred = dict.fromkeys((c.style.font, Style.font, "DejaVu Sans"))
    families = [name for name in preferred if name in installed]
    texts = list(users_words(c))
    needed = {ord(letter) for text in texts for letter in text if letter.isprintable()}
    others = sorted(installed.keys() - families, key=lambda name: ("Sans" not in name, name))
    for name in [*families, *others]:
        if not needed:
            break
        drawn = needed & get_font(installed[name]).get_charmap().keys()
        needed -= drawn
        if drawn and name not in families:
            families.append(name)
    missing = "".join(map(chr, sorted(needed)))
    lacking = dict.fromkeys(text for text in texts if any(letter in missing for letter in text))
    notice = (
        f"No installed font can draw {words.listing(lacking)}, so figures and the PDF show boxes "
        "there. Install a font for that script (the Noto family covers most) and clear "
        "Matplotlib's font cache, or rename the labels with the merge setting."
    )
    filed = get_font(installed[families[0]]).family_name if c.style.font_files else c.style.font
    return Typefaces(tuple(families), missing, notice if missing else "", filed)
