"""The stored observations as rows, with their groups and covariates from the user's file."""

import numpy as np
import pandas as pd

from shoal.arrays import Array
from shoal.data.dataset import Account, Dataset
from shoal.data.header import fold, locate
from shoal.data.load import load
from shoal.data.sources import open_table
from shoal.errors import ShoalError
from shoal.spec import Spec

_PLACE = "(row)"
_YES_OR_NO = {"1", "0", "1.0", "0.0", "yes", "no", "y", "n", "true", "false"}


def columns_of(spec: Spec) -> list[str]:
    """The columns that the settings name."""
    named = [*spec.group, spec.exposure, spec.trials, spec.time]
    named += [each.column for each in spec.covariates] + [each.column for each in spec.conditions]
    return list(dict.fromkeys(filter(None, named)))


def unlabelled(source: str, n: int) -> Dataset:
    """Rows of one group, for a fit that comes with no data file."""
    index = pd.RangeIndex(1, n + 1)
    groups = pd.DataFrame({"group": pd.Categorical(["all rows"] * n)}, index)
    empty = pd.DataFrame(index=index)
    return Dataset(empty, groups, empty, Account(source, n, n, {}))


def labelled(spec: Spec, observed: Array) -> tuple[Dataset, str | None]:
    """The file's rows, and the column that holds the observations in their order, if one does."""
    table = open_table(spec, None, set(map(fold, columns_of(spec))))
    places = {locate(name, table.header, table.source) for name in columns_of(spec)}
    body = table.read(list(range(len(table.header))))
    # The reader needs a value column, so give it each row's position. That also shows which rows it
    # kept.
    frame = pd.DataFrame({table.header[at]: body.columns[at].texts for at in places})
    frame[_PLACE] = np.arange(1.0, len(frame) + 1)
    roles = {"value": _PLACE, "exposure": spec.exposure or spec.trials, "trials": None}
    reading = {"audit": None, "observed": None, "sheet": None, "encoding": None}
    found = load(spec.model_copy(update=roles | reading), frame[body.filled > 0])
    used = found.numbers["value"].to_numpy(int) - 1
    if len(used) != len(observed):
        raise ShoalError(
            f"{table.source} has {len(used):,} usable rows, and the fit has {len(observed):,} "
            "observations. Give the rows that the model was fitted to, in the same order; "
            "--filter can select them."
        )
    texts = {column.name: column.texts[used] for column in body.columns.values()}
    index = pd.Index(body.rows[used], name="row")
    columns = {name: role for name, role in found.account.columns.items() if name != _PLACE}
    frames = (found.numbers.drop(columns="value"), found.factors, found.covariates)
    account = Account(table.source, found.account.read, len(used), columns, found.account.reasons)
    values, factors, covariates = (part.set_axis(index) for part in frames)
    matching = _matching_column(texts, observed, table.source)
    return Dataset(values, factors, covariates, account), matching


def _matching_column(texts: dict[str, Array], observed: Array, source: str) -> str | None:
    """The column that holds the observations in the fit's order, if any. If one holds them in
    another order, refuse: every observation would be given the wrong group."""

    def same(first: Array, second: Array) -> bool:
        return np.allclose(first, second, rtol=1e-5, atol=0)

    shuffled = [
        (name, values)
        for name, cells in texts.items()
        for values in _as_numbers(cells)
        if same(np.sort(values), np.sort(observed))
    ]
    found = next((name for name, values in shuffled if same(values, observed)), None)
    # Two labels such as A and B can split as the observations do by design, so they prove nothing.
    certain = [name for name, _ in shuffled if not _two_labels(texts[name])]
    if certain and not found:
        raise ShoalError(
            f"Column '{certain[0]}' of {source} holds the fit's observations in another order. "
            "Sort the file as the data were when the model was fitted."
        )
    return found


def _as_numbers(cells: Array) -> list[Array]:
    """The numbers that a model could have been given for a column. Of two values, such as yes and
    no, either could have been coded as 1."""
    codes, distinct = pd.factorize(cells)
    numbers = pd.to_numeric(distinct, "coerce")[codes]
    return [numbers, codes, 1 - codes] if len(distinct) == 2 else [numbers]


def _two_labels(cells: Array) -> bool:
    """Whether a column has two values that do not mean yes and no."""
    distinct = {cell.lower() for cell in pd.unique(cells)}
    return len(distinct) == 2 and not distinct <= _YES_OR_NO
