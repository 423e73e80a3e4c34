"""The things a document is made of. Every string is plain text, with marks from `markup`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from shoal.content.markup import to_plain

if TYPE_CHECKING:
    import pandas as pd
    from plotnine import ggplot

type Tone = Literal["pass", "review", "fail"]
type Format = Callable[[Any], str] | Sequence[str]
"""How a column is printed: a function of one value, or the finished text of every row."""

WIDTH = 6.5
"""The width of the printed text, in inches."""
LONG = 50
"""On paper, a table of more rows would interrupt the text, and is abridged or goes to the end."""


@dataclass(frozen=True)
class Figure:
    """A plot. The document applies the house theme beneath any `theme()` that the plot adds."""

    plot: "ggplot | Mapping[str, ggplot]"
    """One plot, or one per label: tabs in HTML and a grid on paper."""
    caption: str
    alt: str
    height: float = 3.4
    width: float = WIDTH
    """In inches; of each plot, where there are several."""
    marks: "pd.DataFrame | None" = None
    """Tooltips for the web page: each `label` and its `text`, at the point `x`, `y` in the data's
    units. Searching the page for a label circles its point."""


@dataclass(frozen=True)
class Table:
    """Full-precision numbers under their printed headings. The index is not shown."""

    data: "pd.DataFrame"
    caption: str
    formats: Mapping[str, Format] = field(default_factory=dict)
    """By heading. The default is whole numbers as they are, and others to three figures."""
    tones: Mapping[str, Sequence[Tone | None]] = field(default_factory=dict)
    """By heading, a colour for each row. The cell's words must say the same."""
    note: str = ""
    footer: int = 0
    """How many last rows are totals or the like, which stay last when the table is sorted."""
    brief: bool = False
    """Whether to leave out the export buttons, as for a legend of symbols."""
    abridged: bool = False
    """Whether paper may show only the opening rows, if there are over `LONG`."""

    def plain(self) -> "pd.DataFrame":
        """The data without markup, for export."""
        frame = self.data.reset_index(drop=True).rename(columns=lambda name: to_plain(str(name)))
        for position, (_, column) in enumerate(frame.items()):
            if column.dtype.kind == "O":
                cells = [to_plain(v) if isinstance(v, str) else v for v in column]
                frame.isetitem(position, cells)
        return frame


@dataclass(frozen=True)
class Bullets:
    """A bulleted list. An empty one is not shown."""

    points: Sequence[str]


@dataclass(frozen=True)
class Equation:
    """Displayed mathematics, in TeX without dollar signs."""

    tex: str


@dataclass(frozen=True)
class Code:
    """Source code: folded in HTML, printed on paper."""

    text: str
    summary: str = "Code"
    language: str = "python"


@dataclass(frozen=True)
class Callout:
    """Paragraphs set apart in a box, coloured by a status if they have one."""

    title: str
    body: "Prose"
    tone: Tone | None = None


type Block = str | Bullets | Equation | Code | Callout | None
type Prose = Block | Sequence[Block]
"""A paragraph, or a list of blocks in which empty strings and None are skipped."""
type Item = Figure | Table | None
