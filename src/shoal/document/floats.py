"""Write the files of a float (a figure or table), from which the Lua filters typeset any format."""

import inspect
import json
import re
import textwrap
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from plotnine import ggplot

from shoal.content import Figure, Table
from shoal.content.items import LONG, WIDTH
from shoal.content.markup import to_plain
from shoal.document.catalogue import Catalogue
from shoal.document.drawing import DPI, draw, draw_marked, grid, house_theme, indexed
from shoal.document.passages import inline
from shoal.document.tabulation import changed_record, table_record

if TYPE_CHECKING:
    from great_tables import GT

_TALLEST = 8.4


def store_item(catalogue: Catalogue, id_: str, folder: Path) -> dict[str, Any] | None:
    """Write an unchanged item. Returns the fields of its `Float`, or None if it does not apply."""
    item = catalogue.item(id_)
    if isinstance(item, Table):
        record = table_record(replace(item, abridged=item.abridged or catalogue.context.spec.brief))
    elif isinstance(item, Figure):
        record = _figure_record(item, folder, id_)
        build = catalogue.entries[catalogue.slots[id_][0]].build
        record["source"] = textwrap.dedent(inspect.getsource(build))
    else:
        return None
    return _saved(record, folder, id_) | _caption(catalogue, id_, item)


def store_changed(
    made: "ggplot | dict[str, ggplot] | GT",
    catalogue: Catalogue,
    origins: list[str],
    options: dict[str, Any],
    folder: Path,
) -> dict[str, Any]:
    """Write a cell's result: an item that the cell changed, or the author's own plot or table."""
    drawn = isinstance(made, ggplot | dict)
    id_ = next((id_ for id_ in origins if id_.startswith("fig-") == drawn), "")
    item = catalogue.item(id_) if id_ else None
    name = id_ or ("fig-own" if drawn else "tbl-own")
    if isinstance(made, ggplot | dict):
        figure = (
            item if isinstance(item, Figure) else Figure(made, "", str(options.get("fig-cap", "")))
        )
        record = _figure_record(_resized(figure, made, catalogue, options), folder, name)
    else:
        record = changed_record(made, item if isinstance(item, Table) else None)
    caption = _caption(catalogue, id_, item) if isinstance(item, Figure | Table) else {}
    return {"name": name} | _saved(record, folder, name) | caption


def _resized(
    figure: Figure,
    made: "ggplot | dict[str, ggplot]",
    catalogue: Catalogue,
    options: dict[str, Any],
) -> Figure:
    """The figure with this plot, at the size that the cell's options or the plot's theme give."""
    first = made if isinstance(made, ggplot) else next(iter(made.values()))
    if not figure.caption and isinstance(made, ggplot):
        own = first.theme
        made = first + house_theme(catalogue.context.style, catalogue.typefaces.families)
        made = first if own is not None and own != ggplot().theme else made
        width, height = figure.width, figure.height
    else:
        width, height = first.theme.getp("figure_size")
    return replace(
        figure,
        plot=made,
        alt=str(options.get("fig-alt", figure.alt)),
        width=float(options.get("fig-width", width)),
        height=float(options.get("fig-height", height)),
    )


def _caption(catalogue: Catalogue, id_: str, item: Figure | Table) -> dict[str, str]:
    title, *notes = re.split(r"(?<=\.) (?=[A-Z\d])", item.caption, maxsplit=1)
    part = catalogue.part_of(id_).strip()
    return {"id": id_, "part": part, "title": inline(title), "notes": inline("".join(notes))}


def _saved(record: dict[str, Any], folder: Path, name: str) -> dict[str, bool]:
    for key in ("export", "marks"):
        if record.get(key):
            # Stored as text for a <script> tag. `<` is escaped so that no label can close the tag.
            record[key] = dumps(record[key]).replace("<", "\\u003c")
    (folder / f"{name}.json").write_text(dumps(record), "utf-8")
    return {"wide": record.get("landscape", False), "long": record.get("rows", 0) > LONG}


def _figure_record(figure: Figure, folder: Path, id_: str) -> dict[str, Any]:
    tabs, marks, width = [], None, figure.width
    if isinstance(figure.plot, ggplot):
        sheet, marks = draw_marked(figure.plot, width, figure.height, figure.marks)
    else:
        # A tab is shown larger in HTML than in the printed grid, so it needs more pixels.
        pictures = [draw(plot, width, figure.height, DPI * 5 // 4) for plot in figure.plot.values()]
        for position, (label, picture) in enumerate(zip(figure.plot, pictures, strict=True)):
            tabs.append({"label": label, "file": f"{id_}-{position}.png"})
            indexed(picture).save(folder / tabs[-1]["file"])
        across = min(len(pictures), max(1, round(WIDTH / width)))
        sheet, width = grid(pictures, across), min(WIDTH, width * across)
    indexed(sheet).save(folder / f"{id_}.png")
    width = min(width, _TALLEST * sheet.width / sheet.height, WIDTH)
    return {"alt": to_plain(figure.alt), "width": width, "tabs": tabs, "marks": marks or None}


def dumps(value: Any) -> str:
    """Compact JSON."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
