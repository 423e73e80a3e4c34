"""A table as great-tables' `GT`, with the numbers and layout that each format needs beside it."""

import math
import re
from collections.abc import Callable, Sequence
from functools import partial
from html import unescape
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from shoal import words
from shoal.content import Table
from shoal.content.items import LONG, WIDTH
from shoal.content.markup import to_html, to_plain
from shoal.content.style import Style

if TYPE_CHECKING:
    from great_tables import GT

PRINTED_ROWS, OPENING_ROWS = 600, 30
"""Past the first number, paper shows only the opening rows, and a script adds the rest to HTML."""
_PORTRAIT, _LANDSCAPE, _SIZE, _SMALLEST = WIDTH * 72, 715.0, 9.0, 6.0
"""Widths of the page and sizes of type, in points."""
_COMPACT = 7.5
"""Type shrinks this far to keep the labels of a table of figures on one line."""
_PADDING, _AIR = 1.1, 7.0
"""The least and the most spare width of a column, in units of the type size."""
_CELL = re.compile(r"(<t[dh]\b[^>]*>)(.*?)</t[dh]>", re.DOTALL)


def _default(column: pd.Series) -> Callable[[Any], str]:
    numbers = column.dropna() if _numeric(column) else pd.Series(dtype=float)
    whole = bool((numbers == numbers.round()).all())

    def write(value: Any) -> str:
        if isinstance(value, bool | np.bool_):
            return "Yes" if value else "No"
        if isinstance(value, Real):
            integral = isinstance(value, Integral) or (whole and len(numbers) > 0)
            return words.integer(float(value)) if integral else words.number(float(value))
        return str(value)

    return write


def _numeric(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf"


def cell_text(table: Table) -> list[list[str]]:
    """Every cell as marked text, column by column."""
    columns = []
    for heading, column in table.data.items():
        form = table.formats.get(str(heading), _default(column))
        if callable(form):
            columns.append([words.MISSING if pd.isna(v) else form(v) for v in column.tolist()])
        else:
            columns.append(list(form))
    return columns


def _right(column: pd.Series) -> bool:
    numbers = (isinstance(v, Real) and not isinstance(v, bool) for v in column.dropna().head(50))
    return _numeric(column) or any(numbers)


def _cell_html(table: Table, text: list[list[str]]) -> list[list[str]]:
    columns = []
    for heading, cells in zip(table.data.columns, text, strict=True):
        tones = table.tones.get(heading, [None] * len(cells))
        columns.append(
            [
                f'<span class="shoal-{tone}">{to_html(cell)}</span>' if tone else to_html(cell)
                for cell, tone in zip(cells, tones, strict=True)
            ]
        )
    return columns


def _great_table(table: Table, cells: list[list[str]], rows: Sequence[int]) -> "GT":
    """Some rows, as numbers under their headings, so that an author can format them anew."""
    from great_tables import GT, html

    data = table.plain().iloc[list(rows)].reset_index(drop=True)
    made = GT(data).cols_align("left")
    for name, (heading, column), written in zip(data, table.data.items(), cells, strict=True):
        # The cells are HTML already, and great-tables leaves what a formatter returns alone.
        by_value: dict[str | None, str] = {}
        for position, (value, row) in enumerate(zip(data[name], rows, strict=True)):
            if by_value.setdefault(_key(value), written[row]) != written[row]:
                made = made.fmt(partial(_given, written[row]), columns=name, rows=position)
        same = [i for i, v in enumerate(data[name]) if by_value[_key(v)] == written[rows[i]]]
        made = made.fmt(partial(_looked_up, by_value), columns=name, rows=same)
        made = made.cols_label({str(name): html(to_html(str(heading)))})
        if _right(column):
            made = made.cols_align("right", columns=name)
    return made


def _given(text: str, _: object) -> str:
    return text


def _key(value: Any) -> str | None:
    return None if pd.isna(value) else str(value)


def _looked_up(written: dict[str | None, str], value: object) -> str:
    return written[_key(value)]


def great_table(table: Table, style: Style, caption: str) -> "GT":
    """The whole table, styled to stand alone."""
    from great_tables import html

    tones = {"pass": style.good, "review": style.warning, "fail": style.bad}
    cells = _cell_html(table, cell_text(table))
    made = _great_table(table, cells, range(len(table.data))).tab_options(
        table_font_size="14px",
        heading_title_font_size="14px",
        heading_align="left",
        column_labels_font_weight="600",
        column_labels_border_bottom_color=style.primary,
        table_additional_css=[f".shoal-{t} {{ color: {c}; }}" for t, c in tones.items()],
    )
    made = made.tab_header(html(to_html(caption))) if caption else made
    return made.tab_source_note(html(to_html(table.note))) if table.note else made


def _markup(made: "GT") -> str:
    """The table element alone. The page styles all tables at once, and their ids would clash."""
    markup = made.as_raw_html()
    markup = markup[markup.index("<table") : markup.rindex("</table>") + len("</table>")]
    return re.sub(r"(?<=>)\s*\n\s*(?=<)", "", re.sub(r"<t[dh] [^>]*>", _bare_cell, markup))


def changed_record(made: "GT", origin: Table | None) -> dict[str, Any]:
    """The record of a table that a cell gave. It exports if it has kept its origin's shape."""
    markup = _markup(made)
    foot = re.search(r"<tfoot.*</tfoot>", markup, re.DOTALL)
    notes = _CELL.findall(foot[0]) if foot else []
    markup = markup.replace(foot[0], "") if foot else markup
    head, _, body = markup.partition("<tbody")
    rows = [_CELL.findall(row) for row in body.split("<tr")[1:]]
    width = max(map(len, rows), default=0)
    rows = [row for row in rows if len(row) == width]
    titles = [_words(title) for _, title in _CELL.findall(head)[-width:]]
    # The words alone say how wide each column must be.
    text = [[_words(cell) for _, cell in column] for column in zip(*rows, strict=True)]
    shape = Table(pd.DataFrame(dict(enumerate(text))).set_axis(titles, axis="columns"), "")
    record = _paper(shape, text) | {
        "html": markup,
        "note": " ".join(note for _, note in notes),
        "cut": "",
        "rows": len(rows),
        "footer": 0,
        "right": ["gt_right" in tag for tag, _ in rows[0]] if rows else [],
        "export": None,
    }
    if origin and origin.data.shape == (len(rows), width) and head.count("<tr") == 1:
        record |= {"footer": origin.footer, "export": _export(origin, [])}
    return record


def _words(markup: str) -> str:
    return unescape(re.sub(r"<[^>]*>", "", markup))


def table_record(table: Table) -> dict[str, Any]:
    """What the filters need: the GT's markup, a layout for paper, and the numbers to export."""
    text, rows = cell_text(table), len(table.data)
    cells, body = _cell_html(table, text), rows - table.footer
    written = body if body <= (LONG if table.abridged else PRINTED_ROWS) else OPENING_ROWS
    shown = [*range(written), *range(body, rows)]
    cut = f"The first {written} of {body:,} rows. The web page and results.xlsx hold all."
    return _paper(table, [[column[i] for i in shown] for column in text]) | {
        "html": _markup(_great_table(table, cells, shown)),
        "note": to_html(table.note),
        "cut": cut if written < body else "",
        "rows": len(shown),
        "footer": table.footer,
        "right": [_right(column) for _, column in table.data.items()],
        "export": _export(table, [[column[i] for column in cells] for i in range(written, body)]),
    }


def _paper(table: Table, text: list[list[str]]) -> dict[str, Any]:
    size, widths = _layout(table, text, _PORTRAIT)
    if landscape := size < _SMALLEST:
        size, widths = _layout(table, text, _LANDSCAPE)
    return {"size": size, "landscape": landscape, "widths": widths}


def _export(table: Table, more: list[list[str]]) -> dict[str, Any] | None:
    """The numbers behind the buttons, and the cells of the rows that the markup lacks."""
    if table.brief:
        return None
    plain = table.plain()
    values = [[_json(v) for v in row] for row in plain.astype(object).to_numpy().tolist()]
    return {"headings": list(plain.columns), "values": values, "footer": table.footer, "more": more}


def _bare_cell(tag: re.Match[str]) -> str:
    kept = re.findall(r' (?:scope="\w+"|style="[^"]*"|(?:col|row)span="(?!1")\d+")', tag[0])
    return tag[0][:3] + ' class="gt_right"' * ("gt_right" in tag[0]) + "".join(kept) + ">"


def _json(value: Any) -> float | str | bool | None:
    if pd.isna(value):
        return None
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, Real) and math.isfinite(value):
        return int(value) if isinstance(value, Integral) else float(value)
    return str(value)


def _ems(text: str) -> float:
    """Roughly the width of text in the house font, in units of its size."""
    narrow = sum(letter in " ,.:;ijlft()" for letter in text)
    wide = sum(letter.isupper() or letter in "mw%" for letter in text)
    square = sum(letter >= "\u2e80" for letter in text)
    return 0.53 * len(text) - 0.25 * narrow + 0.14 * wide + 0.5 * square


def _layout(table: Table, text: list[list[str]], room: float) -> tuple[float, list[float]]:
    """A font size at which no word overflows its column, and each column's share of the page."""
    least, most, after_numbers = [], [], False
    for (heading, column), marked in zip(table.data.items(), text, strict=True):
        title, cells = to_plain(str(heading)), {to_plain(cell) for cell in marked}
        # Paper breaks a longer word than this wherever it must.
        parts = {word[:18] for cell in cells for word in cell.split()}
        unbroken = [*(cells if _numeric(column) else parts), *(w[:18] for w in title.split()), "0"]
        natural = max(map(_ems, [*cells, title[: len(title) * 2 // 3]]))
        # Words that follow numbers are indented.
        padding = _PADDING + (after_numbers and not _right(column))
        after_numbers = _right(column)
        least.append(max(*map(_ems, unbroken), min(natural / 4, 9)) + padding)
        most.append(max(min(natural, 45) + padding, least[-1]))
    figures = all(_right(column) for _, column in table.data.iloc[:, 1:].items())
    if figures and least and room / (most[0] + sum(least[1:])) >= _COMPACT:
        least[0] = most[0]
    size = min(_SIZE, room / sum(least))
    spare, wanted = room / size - sum(least), sum(most) - sum(least)
    share = min(1.0, spare / wanted) if wanted else 0.0
    widths = [low + share * (high - low) for low, high in zip(least, most, strict=True)]
    # A narrow table is not stretched across the page.
    air = min(max(room / size - sum(widths), 0) / len(widths), _AIR)
    return math.floor(size * 10) / 10, [(width + air) * size / room for width in widths]
