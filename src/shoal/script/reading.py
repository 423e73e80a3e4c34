"""The half of a script that reads the user's file, and leaves out the rows that Shoal did."""

import ast
import inspect
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from shoal.analysis.records import Analysis
from shoal.data.dataset import Account
from shoal.data.holdout import drawn
from shoal.data.parsing import column_roles, file_roles
from shoal.data.recipe import Recipe
from shoal.script import claims, exclusions
from shoal.script.columns import ColumnReader, Inexpressible
from shoal.script.opening import opening
from shoal.spec import Spec

_IMPORTS = {
    "hashlib": "import hashlib",
    "Path": "from pathlib import Path",
    "np": "import numpy as np",
    "pd": "import pandas as pd",
    "pyreadstat": "import pyreadstat",
}
_WIDTH = 96
"""The longest generated line that is not split."""


@dataclass(frozen=True)
class Reading:
    """A function `read(path)`, or `read(path, claims_path)`, that gives the rows used."""

    imports: tuple[str, ...]
    code: str
    path: str
    """The data file's name, as `run.json` records it; empty for a data frame."""
    names: dict[str, str]
    """The frame's column for each role. It is the spec's name, unless labels have that name."""


def reading_code(analysis: Analysis) -> Reading:
    """The code that reads an analysis's data."""
    # The digest of one level is not that of the file.
    record = None if analysis.spec.level else analysis.provenance
    sha256 = record.data_sha256 if record else None
    return write_reading(analysis.spec, analysis.account, sha256)


def write_reading(spec: Spec, account: Account, sha256: str | None) -> Reading:
    """The code that gives the rows of `account`. `sha256` is that of the file."""
    recipe = account.recipe
    assert recipe
    from_file = recipe.storage.form != "frame"
    labelled = _labelled(spec, recipe)
    names = {r: f"{n} ({r})" if n in labelled else n for r, n in column_roles(spec).items()}
    columns = ColumnReader(spec, recipe)
    try:
        steps = list(_steps(columns, names, account, sha256 if from_file else None))
        lines = [*columns.functions, *steps]
        others = claims.functions(spec, recipe.claims) if recipe.claims else []
        others += [inspect.getsource(drawn).strip()] if spec.holdout_share else []
    except Inexpressible as cause:
        message = f"{cause}, which this script cannot repeat. Tidy the data and run Shoal again."
        lines, others = [f"raise SystemExit({message!r})"], []
    body = "".join(f"    {line}\n" if line else "\n" for line in lines)
    paths = "path, claims_path" if recipe.claims else "path"
    code = f'def read({paths}):\n    """The rows that the analysis used."""\n{body}'
    code = "\n\n\n".join([*others, code])
    used = {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}
    imports = tuple(line for name, line in _IMPORTS.items() if name in used)
    return Reading(imports, code, account.source if from_file else "", names)


def _explanatory(spec: Spec) -> list[str]:
    return [*spec.group, *(covariate.column for covariate in spec.covariates)]


def _labelled(spec: Spec, recipe: Recipe) -> list[str]:
    """The factors and covariates that end as labels and not as numbers."""
    return [n for n in _explanatory(spec) if n in recipe.bands or n not in recipe.measures]


def _steps(
    columns: ColumnReader, names: Mapping[str, str], account: Account, sha256: str | None
) -> Iterator[str]:
    """The body of `read`, line by line."""
    spec, recipe = columns.spec, columns.recipe
    yield from opening(recipe)
    if recipe.claims:
        yield from claims.policy_keys(columns, recipe.claims)
    yield from exclusions.strays(columns, sha256)
    yield from exclusions.filters(columns)
    made = {
        n: columns.numbers(n, recipe.measures[n]) if n in recipe.measures else columns.text(n)
        for n in _explanatory(spec)
    }
    labelled = _labelled(spec, recipe)
    if recipe.claims:
        lines, joined = claims.joined(spec)
        made |= {names[role]: joined[role] for role in spec.joined}
        yield from lines
    for role, name in file_roles(spec).items():
        made[names[role]] = columns.numbers(name, recipe.roles[role])
    entries = [f"{name!r}: {expression}" for name, expression in made.items()]
    if len(line := f"data = pd.DataFrame({{{', '.join(entries)}}})") <= _WIDTH:
        yield line
    else:
        yield from ("data = pd.DataFrame({", *(f"    {entry}," for entry in entries), "})")
    for name in labelled:
        yield from columns.labels(name)
    yield from exclusions.gaps(spec, names)
    yield from exclusions.rules(spec, names, account.dated)
    yield from exclusions.threshold(columns, names)
    for name in filter(columns.loose, labelled):
        column = f"data[{name!r}]"
        yield "# Each label takes its commonest spelling."
        yield f"spellings = {column}.groupby({columns.key(name, column)})"
        yield f"{column} = spellings.transform(lambda labels: labels.mode()[0])"
    yield from exclusions.holdout(columns, [*names.values(), *_explanatory(spec)])
    repaired = account.excluded or account.skipped or columns.functions
    if repaired and sha256 and not spec.suppress:
        yield f"if {exclusions.is_recorded(spec, sha256)}:"
        yield f"    assert len(data) == {account.used}, 'These are not the rows that Shoal used.'"
    if "value" in spec.joined:
        yield f"data[{claims.EACH!r}] = by_policy.agg(list)"
    yield "return data.reset_index(drop=True)"
