"""The file that `shoal predict` writes, and its summary for the terminal."""

import csv
import io
import os
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from shoal import words
from shoal.analysis.archive import RECORD, read_record
from shoal.arrays import Array
from shoal.data.table import Column, flags
from shoal.errors import ShoalError, cannot_write
from shoal.folders import cache_folder
from shoal.results.publish import drafting, free_name
from shoal.scoring.scores import Scores, own_names
from shoal.store import digest, file_digest

_FORMULA = r"^[=@\t\r].|^[-+].*[\pL(=|!]"
"""Text that a spreadsheet could run as a formula."""
_HARMLESS = r'^="\d+"$|^[-+][\d.,]+[eE][-+]?\d+$|^[-+] ?[\d.,\' ]+ ?\pL{1,3}\.?$'
"""Those that are only numbers: `="007"`, `-1e5`, `-12 kr`."""
_SHEET_ROWS = 1_048_575
"""Excel's limit, less the header."""
_UNITS_APART = 5
"""Totals that differ by more than this factor are probably in different units."""


def check_target(out: Path, data: Path, folder: Path) -> None:
    """Check the output path first, so that a bad one fails before any row is scored."""
    if out.is_dir() or out.suffix.lower() not in _WRITERS:
        endings = words.listing(_WRITERS, joiner="or")
        raise ShoalError(f"--out {out} must be a file whose name ends in {endings}.")
    ours = read_record(folder).files if (folder / RECORD).is_file() else ()
    for other in (data, *(folder / name for name in ours)):
        if out.resolve() == other.resolve():
            raise ShoalError(f"The scores would replace {other}. Give --out another file.")


def write_scores(scores: Scores, out: Path) -> list[str]:
    """Write the file whole or not at all. A user's file of the same name is renamed and kept."""
    names = own_names((column.name for column in scores.written), scores.added.columns)
    added = pa.Table.from_pandas(scores.added, preserve_index=False)
    columns = [*scores.written, *map(Column, added.column_names, added.columns)]
    mark, said = cache_folder("scored") / digest(str(out.resolve())), [f"Wrote {out}"]
    try:
        with drafting(out.parent, f".shoal-scores-{digest(out.name)[:8]}-") as folder:
            draft = folder / out.name
            _WRITERS[out.suffix.lower()]([*names, *scores.added.columns], columns, draft)
            sha = file_digest(draft)
            ours = (sha, mark.read_text() if mark.is_file() else "")
            if os.path.lexists(out) and not (out.is_file() and file_digest(out) in ours):
                kept = out.rename(out.with_name(free_name(out.parent, out.name)))
                said.append(f"Kept your {out.name} as {kept.name}")
            draft.replace(out)
    except OSError as error:
        raise cannot_write(out, error) from error
    mark.write_text(sha)
    return said


def _write_text(names: list[str], columns: list[Column], path: Path) -> None:
    """Write CSV or TSV in UTF-8, with an apostrophe before text that looks like a formula."""
    separator = "\t" if path.suffix.lower() == ".tsv" else ","
    cells, quoted = [], False
    for column in columns:
        own, kind = column.cells, column.cells.type
        if not (pa.types.is_integer(kind) or pa.types.is_floating(kind)):
            own = own.cast(pa.string())
            if pa.types.is_timestamp(kind):
                own = pc.replace_substring_regex(own, r" 00:00:00(\.0+)?$", "")
            quoted |= _holds(own, f'"\r\n{separator}')
            own = _guarded(own)
        cells.append(own)
    header = io.StringIO()
    headings = _guarded(pa.chunked_array([names], pa.string())).to_pylist()
    csv.writer(header, delimiter=separator, lineterminator="\n").writerow(headings)
    style = "needed" if quoted else "none"
    options = pyarrow.csv.WriteOptions(
        include_header=False, delimiter=separator, quoting_style=style
    )
    with path.open("wb") as file:
        file.write(header.getvalue().encode())
        pyarrow.csv.write_csv(pa.table(cells, names), file, options)


def _holds(cells: pa.ChunkedArray, characters: str) -> bool:
    """Whether any cell may hold one of `characters`. It searches the raw bytes, for speed."""
    blocks = (bytes(chunk.buffers()[2] or b"") for chunk in cells.chunks)
    return any(code in block for block in blocks for code in characters.encode())


def _guarded(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """The cells, with an apostrophe before any that looks like a formula."""
    if not _holds(cells, "=+-@\t\r"):
        return cells
    risky = flags(pc.match_substring_regex(cells, _FORMULA))
    if not risky.any():
        return cells
    risky &= ~flags(pc.match_substring_regex(cells, _HARMLESS))
    return pc.if_else(risky, pc.binary_join_element_wise("'", cells, ""), cells)


def _write_parquet(names: list[str], columns: list[Column], path: Path) -> None:
    from pyarrow import parquet

    parquet.write_table(pa.table([column.values for column in columns], names), path)


def _write_workbook(names: list[str], columns: list[Column], path: Path) -> None:
    from shoal.results.xlsx import new_workbook

    if len(columns[0].cells) > _SHEET_ROWS:
        raise ShoalError(f"A sheet holds {_SHEET_ROWS:,} rows. Give --out a .csv or .parquet file.")
    options = dict.fromkeys(("strings_to_formulas", "strings_to_urls"), False)
    options |= dict.fromkeys(("constant_memory", "remove_timezone", "nan_inf_to_errors"), True)
    with new_workbook(
        path, tmpdir=path.parent, default_date_format="yyyy-mm-dd", **options
    ) as book:
        sheet = book.add_worksheet("scores")
        sheet.add_write_handler(str, lambda own, *cell: own.write_string(*cell) if cell[2] else 0)
        sheet.freeze_panes(1, 0)
        sheet.write_row(0, 0, names, book.add_format({"bold": True, "bottom": 1}))
        for place, row in enumerate(zip(*map(_cells, columns), strict=True), 1):
            sheet.write_row(place, 0, row)


def _cells(column: Column) -> list[object]:
    """A column's values for a sheet. Text becomes numbers only if none changes, as 007 would."""
    cells = column.values
    if pa.types.is_string(cells.type):
        plain = r"^(-?(0|[1-9]\d{0,14})(\.\d+)?)?$"
        if flags(pc.match_substring_regex(cells, plain)).all():
            cells = pc.if_else(pc.equal(cells, ""), None, cells).cast(pa.float64())
    return list(cells.to_pylist())


_WRITERS: dict[str, Callable[[list[str], list[Column], Path], None]] = {
    ".csv": _write_text,
    ".tsv": _write_text,
    ".xlsx": _write_workbook,
    ".parquet": _write_parquet,
}


def score_lines(scores: Scores) -> list[str]:
    """How many rows were scored, flagged and refused, and how the figures would change."""
    added = scores.added
    estimate = added["estimate"].to_numpy()
    lines = [
        f"Scored {np.isfinite(estimate).sum():,} of {len(added):,} row{'s' * (len(added) != 1)}"
    ]
    phrases = {
        "reason": "not scored, as {}",
        "unseen": "a level of {} that the model has not seen",
        "outside": "{} outside the fitted range",
    }
    for name, phrase in phrases.items():
        counts = added[name].value_counts().drop("")
        lines += [f"  {n:,}: {phrase.format(what)}" for what, n in counts[counts > 0][:8].items()]
    return lines if scores.current is None else lines + _changes(estimate, scores.current)


def _changes(estimate: Array, current: Array) -> list[str]:
    both = np.isfinite(estimate) & np.isfinite(current)
    if not both.any() or (level := estimate[both].sum() / current[both].sum()) <= 0:
        return []
    ratios = estimate[both] / current[both]
    points = np.quantile(ratios / level - 1, [0.05, 0.25, 0.5, 0.75, 0.95])
    spread = ", ".join(words.percent(point, signed=True) for point in points)
    overall = words.percent(level - 1, 1, signed=True)
    lines = [
        f"Change on {both.sum():,} rows: {overall} in all, and "
        f"{words.percent(np.mean(ratios > 1))} of them rise",
        f"  At an unchanged total, the 5%, 25%, 50%, 75% and 95% points are {spread}",
    ]
    if both.sum() == 1:
        lines = [f"Change on 1 row: {overall}"]
    if not 1 / _UNITS_APART < level < _UNITS_APART:
        lines.append("  The current figures seem to be in other units than the estimates.")
    return lines
