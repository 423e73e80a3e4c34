"""An analysis's figures and tables, by name."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import pandas as pd

from shoal.content import Context, Figure, Table
from shoal.content.context import PARTS
from shoal.content.items import Item
from shoal.content.markup import strong, to_plain
from shoal.content.registry import audit_entries, entries, monitoring_entries, public_entries
from shoal.content.style import Style
from shoal.document.drawing import house_style
from shoal.document.fonts import Typefaces, typefaces
from shoal.document.passages import passage_html
from shoal.document.tabulation import great_table
from shoal.errors import ShoalError, suggest
from shoal.topics.monitoring.prose import Monitoring
from shoal.topics.summary import verdict
from shoal.topics.suppression.prose import what_is_withheld
from shoal.topics.title import title

if TYPE_CHECKING:
    from great_tables import GT
    from plotnine import ggplot

    from shoal.analysis.records import Analysis


class Tabs(dict[str, "ggplot"]):
    """A plot for each tab's label. Adding a layer or theme adds it to every plot."""

    def __add__(self, other: object) -> "Tabs":
        return Tabs({label: plot + other for label, plot in self.items()})  # type: ignore[operator]


class Catalogue:
    """Builds figures and tables on demand. With two parts, an id ends in its part's name."""

    def __init__(self, analysis: "Analysis", style: Style | None = None) -> None:
        assert analysis.disclosure or analysis.spec.suppress is None, "Call `withhold` first."
        self.analysis = analysis
        self.context = Context(analysis, style or Style())
        parts = [Context(analysis, self.context.style, index) for index in range(len(PARTS))]
        self.slots: dict[str, tuple[str, Context]] = {}
        """Each id, with its declared name and the context in which it is built."""
        self.entries = public_entries() if analysis.spec.suppress else entries()
        self.entries = audit_entries() if analysis.audit else self.entries
        self.entries = monitoring_entries() if analysis.monitoring else self.entries
        for name, entry in self.entries.items():
            contexts = {name: self.context}
            if entry.per_part and len(analysis.parts) > 1:
                contexts = {f"{name}-{part.kind}": part for part in parts}
            for id_, context in contexts.items():
                self.slots[id_] = (name, replace(context, rates=entry.rates))
        self._built: dict[str, Item] = {}

    @cached_property
    def typefaces(self) -> Typefaces:
        """The fonts that this analysis's labels need."""
        return typefaces(self.context)

    def item(self, id_: str) -> Item:
        """The item, or None where it does not apply."""
        if id_ not in self._built:
            name, context = self.slots[id_]
            if name.startswith("fig-"):
                with house_style(context.style, self.typefaces.families):
                    self._built[id_] = self.entries[name].build(context)
            else:
                self._built[id_] = self.entries[name].build(context)
        return self._built[id_]

    def part_of(self, id_: str) -> str:
        """The prefix of the item's caption where there are two parts: `Severity. `."""
        context = self.slots[id_][1]
        return "" if context.index is None else f"{context.kind.capitalize()}. "

    @property
    def table_names(self) -> list[str]:
        """The tables that apply to this analysis."""
        return self._names("tbl-")

    @property
    def figure_names(self) -> list[str]:
        """The figures that apply to this analysis."""
        return self._names("fig-")

    def table(self, name: str, *, titled: bool = True) -> "GT":
        """A table, formatted as in the report. If `titled`, its caption is its header."""
        id_, table = self._find("tbl-", name, Table)
        caption = self.part_of(id_) + table.caption if titled else ""
        return great_table(table, self.context.style, caption)

    def frame(self, name: str) -> tuple[str, pd.DataFrame]:
        """A table's caption and all of its rows, at full precision."""
        id_, table = self._find("tbl-", name, Table)
        return to_plain(self.part_of(id_) + table.caption), table.plain()

    def figure(self, name: str) -> "ggplot | Tabs":
        """A figure; one per label, where the report shows tabs."""
        from plotnine import ggplot, theme

        figure = self._find("fig-", name, Figure)[1]
        size = theme(figure_size=(figure.width, figure.height))
        if isinstance(figure.plot, ggplot):
            return figure.plot + size
        return Tabs(figure.plot) + size

    def summary_html(self) -> str:
        """Page one in short, for a notebook."""
        c = self.context
        if c.spec.monitor:
            lead = passage_html([strong(title(c)), Monitoring(c).box()])
            return lead + self.table("monitor-overall").as_raw_html()
        withheld = what_is_withheld(c) if c.spec.suppress else None
        table = self.table("summary").as_raw_html() if self.item("tbl-summary") else ""
        return passage_html([strong(title(c)), verdict(c), withheld]) + table

    def _names(self, prefix: str) -> list[str]:
        ids = (id_ for id_ in self.slots if id_.startswith(prefix))
        return [id_.removeprefix(prefix) for id_ in ids if self.item(id_) is not None]

    def _find[T](self, prefix: str, name: str, kind: type[T]) -> tuple[str, T]:
        id_ = prefix + name.removeprefix(prefix)
        found = self.item(id_) if id_ in self.slots else None
        if not isinstance(found, kind):
            hint = suggest(name, self._names(prefix), shown=100)
            raise ShoalError(f"This analysis has no {kind.__name__.lower()} '{name}'. {hint}")
        return id_, found
