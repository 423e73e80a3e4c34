"""Open a table of text: find its separator and its header."""

import codecs
import csv
import io
from collections import Counter
from collections.abc import Collection
from functools import partial
from itertools import islice
from pathlib import Path

from shoal.data.delimited_rows import as_shoal_errors, read_rows, split_rows
from shoal.data.header import find_header, header_names
from shoal.data.table import HEAD_ROWS, Column, SourceTable, Storage
from shoal.errors import ShoalError

SEPARATORS = (",", ";", "\t", "|")
_HEAD_CHARACTERS = 1 << 18
"""How much of the file is read to find the separator and the header."""


def open_delimited(path: Path, wanted: Collection[str], encoding: str | None) -> SourceTable:
    """Try each separator on the first rows, and keep the one that finds the `wanted` columns."""
    with as_shoal_errors(path, encoding):
        codec = codecs.lookup(encoding or "utf-8").name
        with path.open(encoding=codec, newline="") as file:
            text = file.read(_HEAD_CHARACTERS).removeprefix("\ufeff")
        if "\0" in text[:4]:
            raise UnicodeError
        if len(text) >= _HEAD_CHARACTERS - 1:
            text = text.rpartition("\n")[0] or text
        heads = {s: list(islice(split_rows(text, s), HEAD_ROWS)) for s in SEPARATORS}
    if not text.strip():
        raise ShoalError(f"{path.name} is empty. Give a table with a header and rows.")

    def merit(separator: str) -> tuple[int, bool, int, int]:
        """A separator's rank: by the wanted columns found, then by whether it splits the header,
        then by the rows as wide as the header, and last by how early the header comes."""
        rows = heads[separator]
        at, named = find_header(rows, wanted)
        return named, len(rows[at]) > 1, sum(len(r) == len(rows[at]) > 1 for r in rows), -at

    separator = max(SEPARATORS, key=merit)
    at, _ = find_header(heads[separator], wanted)
    if len(heads[separator][at]) < 2 or not merit(separator)[0]:
        # Spaces are tried only as a last resort, since labels and titles hold spaces too.
        with as_shoal_errors(path, encoding):
            heads[" "] = list(islice(split_rows(text, " "), HEAD_ROWS))
        if merit(" ")[:2] > merit(separator)[:2] and (merit(" ")[0] > 1 or not merit(separator)[1]):
            separator, (at, _) = " ", find_header(heads[" "], wanted)
    header, above = header_names(heads[separator], at, wanted)
    rows = heads[separator][at + 1 :]
    # Unlike `split_rows`, pandas keeps a space after a separator.
    spaced = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
    cells = heads[" "][at] if separator == " " else next(islice(spaced, at, None), [])
    names = [cell or f"Unnamed: {i}" for i, cell in enumerate(cells + [""] * len(header))]
    if numbered := _numbered(header, rows, separator):
        header, names = ["", *header], ["", *names]
    ragged = not numbered and any(len(row) > len(header) for row in rows)
    returns = "\r" in text and "\n" not in text
    storage = Storage("text", names, separator, encoding, None, numbered, ragged, returns)
    # Rows of the commonest length take the fast path, whatever the header's length.
    width = max(len(header), Counter(map(len, rows or [header])).most_common(1)[0][0])
    head = [
        Column.of(name, [row[i] for row in rows if i < len(row)]) for i, name in enumerate(header)
    ]
    read = partial(read_rows, path, encoding, separator, header, width, at + 1)
    return SourceTable(
        path.name, header, head, read, storage, titles=at, separator=separator, above=above
    )


def _numbered(header: list[str], rows: list[list[str]], separator: str) -> bool:
    """Whether each row starts with a name of its own that the header lacks, as R writes them."""
    rows = [row for row in rows if row]
    if separator not in " \t" or {len(row) for row in rows} != {len(header) + 1}:
        return False
    # Between tabs, a spare cell is more often an empty one at the end, or a remark.
    counted = all(row[0].isdecimal() and row[-1] for row in rows)
    return len(rows) == len({row[0] for row in rows}) and (separator == " " or counted)
