"""The lines of a script that join the claims file to the policies."""

import inspect
from collections.abc import Iterator, Mapping

from shoal.data.keys import owners, tidy_keys
from shoal.data.recipe import Join, Recipe
from shoal.script.columns import ColumnReader
from shoal.script.opening import opening
from shoal.spec import Spec

EACH = "Each claim's amount"
"""The column of the script's rows that lists the amounts of a policy's claims."""


def functions(spec: Spec, join: Join) -> list[str]:
    """The source of `read_claims`, and of what it calls."""
    columns = ColumnReader(spec, join.recipe)
    amounts = "pd.Series(1.0, cells.index)"
    if spec.value:
        amounts = columns.numbers(spec.value, join.recipe.roles["value"])
    lines = [
        '"""Each claim of the kept policies, under the row of its policy."""',
        *columns.functions,
        *opening(join.recipe),
        f"cells.index = owners(policies, {_keys(spec, join, join.recipe)}, exposure)",
        "cells = cells[cells.index.isin(kept)]",
        f"return {amounts}",
    ]
    body = "\n".join(f"    {line}".rstrip() for line in lines)
    own = f"def read_claims(path, policies, exposure, kept):\n{body}"
    return [*(inspect.getsource(function).strip() for function in (tidy_keys, owners)), own]


def policy_keys(columns: ColumnReader, join: Join) -> Iterator[str]:
    """The lines that take the keys of all policies, including those that are later left out."""
    spec = columns.spec
    yield f"policies = {_keys(spec, join, columns.recipe)}"
    if join.weighted and spec.exposure:
        yield f"exposure = {columns.numbers(spec.exposure, join.weights)}.to_numpy()"
    else:
        yield "exposure = np.ones(len(cells))  # only for sharing the claims of a repeated key"


def joined(spec: Spec) -> tuple[list[str], Mapping[str, str]]:
    """The lines that read the claims, and an expression for each role that they supply."""
    lines = [
        "cells = cells[policies[cells.index].notna()]",
        "claims = read_claims(claims_path, policies, exposure, cells.index)",
    ]
    if "nonpositive" in spec.exclude:
        lines.append("claims = claims[~(claims <= 0)]  # exclude: nonpositive")
    lines.append("by_policy = claims.groupby(level=0)")
    counted = "count" if spec.kind == "severity" else "size"
    return lines, {
        "value": "by_policy.sum(min_count=1).reindex(cells.index)",
        "count": f"by_policy.{counted}().reindex(cells.index).fillna(0).astype(float)",
    }


def _keys(spec: Spec, join: Join, recipe: Recipe) -> str:
    return " + '\\t' + ".join(
        f"tidy_keys(cells[{recipe.headers[name]!r}], loose={loose})"
        for name, loose in zip(spec.key, join.loose, strict=True)
    )
