"""What the reader found in a file: enough for a short script to read it the same way."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from shoal.arrays import Array
from shoal.data.conditions import ORDER, comparable
from shoal.data.filtering import ConditionResult
from shoal.data.header import matches
from shoal.data.labels import label_keys
from shoal.data.notation import NUMBER_AS_TEXT, TIME_OF_DAY, Notation, Rewrite, find_notation
from shoal.data.numbers import NumberReader
from shoal.data.parsing import ParsedColumns, file_roles
from shoal.data.table import Column, Storage, flags, is_text, value_type
from shoal.spec import Spec

_EDGE = "[\\s\xa0\u1680\u2000-\u200b\u2028\u2029\u202f\u205f\u3000\ufeff]"
_TIDYING = (
    Rewrite(r"[\x00-\x1f\x7f]+", " ", "line breaks and tabs"),
    Rewrite(f"^{_EDGE}+|{_EDGE}+$", "", "padding"),
    NUMBER_AS_TEXT,
)
_WHOLE = Rewrite(r"^(-?\d+)\.0$", r"\1", "whole numbers")
_MIDNIGHT = Rewrite(" 00:00:00$", "", "midnight")
_DAY = r"\d{4}-\d\d-\d\d"
_TRUTH = (Rewrite("^True$", "true", "yes"), Rewrite("^False$", "false", "no"))


@dataclass(frozen=True)
class Spelling:
    """How a column writes its labels."""

    rewrites: tuple[Rewrite, ...] = ()
    loose: bool = False
    """Whether labels must be matched whatever their case and typography."""
    codes: tuple[str, ...] = ()
    mixed: bool = False
    """Whether floating-point numbers stand among text."""
    repeatable: bool = True
    """Whether the rewrites turn the text that pandas gives a typed cell into its label."""


@dataclass(frozen=True)
class ConditionRecipe:
    """How one condition of the filter was evaluated, so that a script can do the same."""

    labels: tuple[str, ...]
    """The operands that were matched as labels."""
    bounds: tuple[tuple[Notation | None, float], ...]
    """The others as numbers, each with the notation in which the column was read for it."""


@dataclass(frozen=True)
class Strays:
    """Rows such as totals, which look like data and were left out for where they stand."""

    labelled: dict[str, str] = field(default_factory=dict)
    """By column, a pattern that finds some of them and no used row."""
    worded: bool = False
    """Whether a word such as `Total`, in any column, finds some of them and no used row."""
    rows: tuple[int, ...] = ()
    """The numbers of the rest."""


@dataclass(frozen=True)
class Recipe:
    """How to read the file again, with columns under the spec's names.

    It holds no label or value but those that the spec gives, so it is safe to publish.
    """

    storage: Storage
    titles: int
    """The number of rows above the header."""
    headers: dict[str, str]
    """Each column's name as pandas reads it."""
    merged_down: tuple[str, ...]
    """The columns in which a workbook's merged cell stands for each of its rows."""
    roles: dict[str, Notation | None]
    measures: dict[str, Notation | None]
    """As in `ParsedColumns`. None where no short list of steps reads the column."""
    spellings: dict[str, Spelling]
    bands: dict[str, tuple[str, ...]]
    tests: tuple[ConditionRecipe, ...]
    strays: Strays = field(default_factory=Strays)
    unpriced: bool = False
    """Whether some row that passes the filter has no amount."""
    claims: "Join | None" = None


@dataclass(frozen=True)
class Join:
    """How a claims file was read and matched."""

    source: str
    recipe: Recipe
    loose: tuple[bool, ...]
    """For each column of the key, whether case and leading zeros are ignored."""
    weighted: bool
    """Whether some rows share a key, and divide its claims by their exposure."""
    weights: Notation | None
    """If so, how exposure is written in every row, kept or not."""


def find_recipe(
    spec: Spec,
    columns: Mapping[str, Column],
    places: Mapping[str, int],
    read: ParsedColumns,
    filters: list[ConditionResult],
    reader: NumberReader,
) -> Recipe:
    """The recipe for the cells. Which rows are strays is known only after screening."""
    storage = reader.table.storage
    some = next(iter(columns.values()))
    every = np.ones(len(some.cells), dtype=bool)
    kept = some.among_kept(every)

    def notation(column: Column, values: Array, rows: Array = kept) -> Notation | None:
        if storage.form == "frame":  # The script reads it back from a CSV file, as text.
            truth = pa.types.is_boolean(column.cells.type)
            cells = column.cells.cast(pa.string()) if truth else column.cells
            column = replace(column, cells=cells, typed=None)
        found = find_notation(column, values, rows)
        if found and found.formats and storage.form != "text":  # pandas writes out midnight.
            return replace(found, rewrites=tuple(dict.fromkeys((TIME_OF_DAY, *found.rewrites))))
        return found

    def test(result: ConditionResult) -> ConditionRecipe:
        condition, column = result.condition, result.column
        labels: tuple[str, ...] = ()
        if condition.operator not in ORDER:
            found = flags(pc.is_in(label_keys(condition.operands), label_keys(column.distinct[1])))
            labels = tuple(o for o, hit in zip(condition.operands, found, strict=True) if hit)
        others = (o for o in condition.operands if o not in labels)
        sizes = (comparable(condition, operand, column, reader) for operand in others)
        return ConditionRecipe(
            labels, tuple((notation(column, n.values, every), b) for n, b in sizes)
        )

    tests = tuple(map(test, filters))
    bands = {n: tuple(f.texts.to_pylist()[:-1]) for n, f in read.labels.items() if f.ordered}
    named: dict[str, list[str]] = {name: [] for name in read.labels if name not in bands}
    for name, given in named.items():
        given += [label for new, old in merges(spec, name).items() for label in (new, *old)]
    for result, each in zip(filters, tests, strict=True):
        if each.labels:
            named.setdefault(result.condition.column, []).extend(each.labels)
    headers = {name: storage.names[at] for name, at in places.items()}
    summed = [spec.value, spec.count, spec.exposure, spec.trials, spec.expected]
    return Recipe(
        used_storage(storage, headers.values()),
        reader.table.titles,
        headers,
        tuple(n for n, c in columns.items() if c.continued is not None and n not in summed),
        {r: notation(columns[n], read.roles[r].values) for r, n in file_roles(spec).items()},
        {name: notation(columns[name], n.values) for name, n in read.measures.items()},
        {name: _spelling(columns[name], given, storage) for name, given in named.items()},
        bands,
        tests,
        unpriced=bool(spec.value and (np.isnan(read.roles["value"].values) & kept).any()),
    )


def used_storage(storage: Storage, used: Collection[str]) -> Storage:
    """The storage without the names of the columns that the analysis does not use."""
    return replace(
        storage,
        names=(),
        textual=[name for name in storage.textual if name in used],
        labelled=[name for name in storage.labelled if name in used],
        periods={name: each for name, each in storage.periods.items() if name in used},
    )


def merges(spec: Spec, name: str) -> dict[str, tuple[str, ...]]:
    """The entry of `merge` for a column."""
    return next((entry for key, entry in spec.merge.items() if matches(key, [name])), {})


def band_edges(spec: Spec, name: str) -> tuple[float, ...]:
    """The entry of `bands` for a column."""
    return next((edges for key, edges in spec.bands.items() if matches(key, [name])), ())


def _spelling(column: Column, given: list[str], storage: Storage) -> Spelling:
    """The steps from the text that pandas reads to the column's labels.

    `given` holds the labels that the settings name.
    """
    texts, textual = column.distinct[1], is_text(value_type(column.cells))
    spelt = pa.array({*texts.to_pylist(), *given, *column.codes}, pa.string())
    loose = len(label_keys(spelt).unique()) < len(spelt)
    cells, rewrites = pa.array(column.cells.unique().to_pandas().astype("str"), pa.string()), []
    for rewrite in _TIDYING if textual else (_WHOLE, _MIDNIGHT, *_TRUTH):
        if pc.any(pc.match_substring_regex(cells, rewrite.pattern)).as_py():
            cells = pc.replace_substring_regex(cells, rewrite.pattern, rewrite.replacement)
            rewrites.append(rewrite)
    if not textual:
        same = set(cells.fill_null("").to_pylist()) == set(texts.to_pylist())
        return Spelling(tuple(rewrites), loose, column.codes, repeatable=same)
    typed = np.array([]) if column.typed is None else column.typed[~np.isnan(column.typed)]
    if column.typed is not None and any(re.fullmatch(_DAY, text) for text in texts.to_pylist()):
        rewrites.append(_MIDNIGHT)
    if typed.size and storage.form == "frame":
        return Spelling((*rewrites, _WHOLE), loose, column.codes)
    mixed = (typed % 1).any() if storage.form == "workbook" else typed.size and not column.labelled
    return Spelling(tuple(rewrites), loose, column.codes, bool(mixed))
