"""One model as one function, from the user's rows to draws of each group's expected value."""

from shoal.models.model import Model


def plain_function(
    model: Model, name: str, reported: str | None = None, by_row: bool = False
) -> str:
    """The source of `name(rows, x, w)`, which takes `time` as well if `model.periods`.

    `rows` holds the factors and covariates, `x` each row's value per unit and `w` its volume. A row
    of no volume says nothing, and only lists its group. A group's figure averages its cells by
    volume, or over those that the expression `reported` picks. If `by_row`, the result also
    holds each row's fitted mean, in `attrs["fitted"]`.
    """
    observations, period = model.observations, model.periods
    timing = [term for term in (period, model.season) if term]
    factors = [str(column) for column in observations.levels]
    keys = factors + [key.column for key in observations.covariates]
    keys += [column for term in timing for column in term.plain().by]
    result = f"return group_draws(m, {reported or 'volume'}, group)"
    if by_row:
        result = "return draws_and_means(m, volume, group, every_cell)"
    lines = [
        *(line for term in timing for line in term.plain_numbering()),
        "# Rows that share a linear predictor make a cell.",
        f"cell = codes(rows, {keys!r})",
        "cells = rows.iloc[np.unique(cell, return_index=True)[1]]",
        f"group, volume = labels(cells, {factors!r}), np.bincount(cell, w)",
        *["every_cell = cell"] * by_row,
        "rows, cell, x, w = rows[w > 0], cell[w > 0], x[w > 0], w[w > 0]",
        "with pm.Model():",
        _indented([*model.plain(), result]),
    ]
    head = f"def {name}(rows, x, w{', time' * bool(period)}):"
    about = '"""Draws of each group\'s expected value of x, whose volume is w."""'
    return f"{head}\n{_indented([about, *lines])}"


def _indented(lines: list[str]) -> str:
    return "    " + "\n".join(lines).replace("\n", "\n    ")
