"""The lines of a script that leave rows out, each as a rule."""

from collections.abc import Iterable, Iterator, Mapping

from shoal.data.bounds import BOUNDS
from shoal.data.recipe import ConditionRecipe
from shoal.data.rules import LARGEST
from shoal.data.table import TOTALS
from shoal.script.columns import ColumnReader, Inexpressible
from shoal.spec import Spec
from shoal.spec.selection import Condition


def strays(columns: ColumnReader, sha256: str | None) -> Iterator[str]:
    """Take totals and the like out of `cells`."""
    recipe = columns.recipe
    found = recipe.strays
    if found.rows:
        # Row numbers would reveal counts that `suppress` hides, and hold only for a known file.
        if columns.spec.suppress or not sha256:
            raise Inexpressible("Some rows, such as totals, were left out for their place alone")
        first = recipe.titles + 2 if recipe.storage.form in ("text", "workbook") else 1
        yield "# These rows are not data, and no rule finds them in another file."
        yield f"if not {is_recorded(columns.spec, sha256)}:"
        yield "    raise SystemExit('This is another file. Edit the rows that read() leaves out.')"
        yield f"cells = cells[~(cells.index + {first}).isin({list(found.rows)})]"
    if found.labelled or found.worded:
        yield "# Totals and statistics of other rows are not data."
    for name, pattern in found.labelled.items():
        yield f"cells = cells[~{columns.text(name)}.str.contains({pattern!r})]"
    if found.worded:
        yield f"words = {list(TOTALS)!r}"
        yield "spelt = [f(w) for w in words for f in (str, str.upper, str.title, str.capitalize)]"
        yield "cells = cells[~cells.isin(spelt + [w + ':' for w in spelt]).any(axis=1)]"


def is_recorded(spec: Spec, sha256: str) -> str:
    """Whether `path`, and any claims file, holds the very bytes that Shoal read."""
    read = "Path(path).read_bytes()"
    if spec.claims:
        each = "hashlib.sha256(Path(p).read_bytes()).hexdigest() for p in (path, claims_path)"
        read = f"''.join({each}).encode()"
    return f"hashlib.sha256({read}).hexdigest().startswith({sha256[:16]!r})"


def filters(columns: ColumnReader) -> Iterator[str]:
    """Keep the rows of `cells` that pass the filter."""
    if columns.spec.conditions:
        yield "# The filter."
    for condition, test in zip(columns.spec.conditions, columns.recipe.tests, strict=False):
        yield f"cells = cells[{_meets(columns, condition, test)}]"


def holdout(columns: ColumnReader, ordered: Iterable[str]) -> Iterator[str]:
    """Take the held-out rows out of `data`. A share is drawn in the order of some columns."""
    spec = columns.spec
    for condition in spec.holdout_conditions:
        yield f"held_out = {_meets(columns, condition, columns.recipe.tests[-1])}"
        yield "data = data[~held_out[data.index]]"
    if spec.holdout_share:
        names = list(dict.fromkeys(ordered))
        yield f"held_out = drawn(data[{names!r}], {spec.holdout_share!r}, seed={spec.seed})"
        yield "data = data[~held_out]"


def _meets(columns: ColumnReader, condition: Condition, test: ConditionRecipe) -> str:
    """Whether each row of `cells` meets a condition."""
    name, listed = condition.column, condition.operator in ("in", "not in")
    sign = "==" if listed else condition.operator
    met = [f"{columns.numbers(name, how)} {sign} {bound!r}" for how, bound in test.bounds]
    met = [f"({each})" for each in met] if listed else met
    if test.labels:
        met.append(columns.among(name, columns.text(name), test.labels))
    rule = " | ".join(met)
    if condition.operator == "not in":
        return f"~({rule})" if len(met) > 1 else f"~{rule}"
    return rule


def gaps(spec: Spec, names: Mapping[str, str]) -> Iterator[str]:
    """Take the rows with a gap out of `data`, but for claims that have no amount yet."""
    value, count = (f"data[{names.get(role)!r}]" for role in ("value", "count"))
    if spec.value and spec.count:
        yield f"{value} = {value}.mask({value}.isna() & ({count} == 0), 0)  # nothing was paid"
    if spec.value and (spec.catastrophe or (spec.count and spec.exposure)):
        yield "# Rows with a gap are left out, but a claim with no amount yet still counts."
        yield f"data = data.dropna(subset=data.columns.drop({names['value']!r}))"
    else:
        for role in sorted(BOUNDS.keys() & names.keys()):
            column, blank = f"data[{names[role]!r}]", "np.inf" if role == "limit" else "0"
            yield f"{column} = {column}.fillna({blank})  # no {role}"
        yield "data = data.dropna()  # rows with a gap"


def rules(spec: Spec, names: Mapping[str, str], dated: bool) -> Iterator[str]:
    """The rules on a row's numbers. They follow from the settings, and tell nothing of the data."""
    column = {role: f"data[{name!r}]" for role, name in names.items()}
    for rule, why in _invalid(spec, column) if "invalid" in spec.exclude else ():
        yield f"data = data[{rule}]  # {why}"
    volume = "count" if spec.kind == "severity" else "trials" if spec.trials else "exposure"
    if volume in column:
        yield f"data = data[{column[volume]} != 0]  # rows with no volume say nothing"
    if "nonpositive" in spec.exclude:
        value, low = column["value"], f"({column['value']} <= 0)"
        if spec.kind == "pure-premium":
            low = f"({low} & ({column['count']} > 0))" if spec.count else f"({value} < 0)"
        yield f"data = data[~{low}]  # exclude: nonpositive"
    if spec.catastrophe and spec.catastrophe.period and spec.time:
        start, end = spec.catastrophe.span(dated)
        time = column["time"]
        yield f"data = data[({time} >= {start!r}) & ({time} < {end!r})]  # the study's period"


def bounds(spec: Spec, column: Mapping[str, str]) -> tuple[str, str]:
    """Expressions for the limit and the deductible, given those for the columns."""
    study = spec.catastrophe
    limit = spec.limit or (study and study.max_loss)
    return (
        column.get("limit") or (repr(limit) if limit else "np.inf"),
        column.get("deductible") or repr(spec.deductible or 0.0),
    )


def _invalid(spec: Spec, column: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """For `exclude: invalid`, each condition that a row must meet, and what it rules out."""
    numbers = "data.select_dtypes(float)" + ".replace(np.inf, 0)" * ("limit" in column)
    yield f"~({numbers}.abs() > {LARGEST}).any(axis=1)", "too large to compute with"
    if spec.bounded:
        limit, deductible = bounds(spec, column)
        value = f"{column['value']}.between({deductible}, {limit})"
        yield f"{value} & ({limit} > {deductible}) & ({deductible} >= 0)", "outside its bounds"
    for role in ("count", "trials"):
        if it := column.get(role):
            yield f"({it} >= 0) & (({it} - {it}.round()).abs() <= 1e-9)", "not a count"
    for role in ("exposure", "weight", "se", "variance", "expected"):
        if role in column:
            yield f"{column[role]} > 0", "zero or negative"
    if spec.trials:
        yield f"{column['count']}.round() <= {column['trials']}.round()", "more events than trials"
    elif spec.kind == "proportion":
        yield f"{column['count' if spec.count else 'value']}.isin([0, 1])", "neither 0 nor 1"
    if spec.value and spec.count:
        yield f"({column['count']} != 0) | ({column['value']} == 0)", "an amount with no claim"


def threshold(columns: ColumnReader, names: Mapping[str, str]) -> Iterator[str]:
    """Keep the losses that reach a catastrophe study's threshold."""
    spec = columns.spec
    if not (spec.catastrophe and spec.catastrophe.threshold and spec.value and spec.time):
        return
    loss, limit = f"data[{names['value']!r}]", spec.catastrophe.threshold
    if not columns.recipe.unpriced and not spec.suppress:
        yield f"data = data[{loss} >= {limit!r}]  # the threshold"
        return
    groups = ", ".join(columns.key(name, f"data[{name!r}]") for name in spec.group)
    groups = groups or "np.zeros(len(data))"
    yield from (
        "# Keep the losses that reach the threshold, and the same share of each group's events",
        "# with no amount, evenly spaced in time.",
        f"reaches = ({loss} >= {limit!r}).astype(float).where({loss}.notna())",
        f"groups = reaches.groupby([{groups}])",
        "share = groups.transform('mean').fillna(reaches.mean())",
        f"blank = data[{loss}.isna()].sort_values({names['time']!r}, kind='stable')",
        "turn = blank.groupby(groups.ngroup()[blank.index]).cumcount()",
        "chosen = np.floor(share * (turn + 1) + 0.5) > np.floor(share * turn + 0.5)",
        "data = data[(reaches == 1) | chosen]",
    )
