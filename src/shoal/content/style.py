"""One typeface and one palette, for figures and pages alike."""

from dataclasses import dataclass
from pathlib import Path

FONTS = Path(__file__).parents[1] / "document" / "assets" / "fonts"


@dataclass(frozen=True)
class Style:
    """Hex colours and a font family. A project's `_brand.yml` overrides them."""

    primary: str = "#14507a"
    """Estimates, and anything drawn in one colour."""
    accent: str = "#d55e00"
    """Observed figures, or whatever is contrasted with the primary colour."""
    ink: str = "#1f2933"
    muted: str = "#66727f"
    rule: str = "#e3e7eb"
    good: str = "#1b7047"
    warning: str = "#946200"
    bad: str = "#b3261e"
    series: tuple[str, ...] = (
        "#0072b2",
        "#d55e00",
        "#009e73",
        "#cc79a7",
        "#e69f00",
        "#56b4e9",
        "#5b4b8a",
        "#8c8c8c",
    )
    """Colours told apart under the common kinds of colour blindness (after Okabe and Ito)."""
    font: str = "Source Sans 3"
    font_files: tuple[Path, ...] = ()
