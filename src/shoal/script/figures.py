"""The lines of `model.py` that go from the user's rows to each group's figure."""

from shoal.analysis.excess import Excess
from shoal.analysis.records import Analysis
from shoal.analysis.scaled_claims import LEAST, sized_by_tariff
from shoal.catastrophe.projection import Projected
from shoal.models.fit import Fit
from shoal.models.literals import listed
from shoal.models.losses import DEDUCTIBLE, LIMIT, LossLikelihood
from shoal.models.plain.function import plain_function
from shoal.script.claims import EACH
from shoal.script.exclusions import bounds
from shoal.spec.settings import ALL, ONE_GROUP

type Expressions = dict[str, str]
"""By role, an expression for its column."""

_EXCESS = "excess"


def function_of(fit: Fit, name: str | None = None, by_row: bool = False) -> str:
    """A fit's model, as `model.py` states it."""
    year = None
    if isinstance(fit, Projected):
        (key, values), *_ = fit.year.covariates.items()
        year = f"cells[{key.column!r}].to_numpy() == {values[0]:g}"
    return plain_function(fit.model, _name(fit, name), year, by_row)


def functions(analysis: Analysis) -> list[str]:
    """The models whose product is the estimate."""
    if not (excess := analysis.excess):
        return list(map(function_of, analysis.multiplied))
    *others, capped = analysis.multiplied
    own = function_of(capped, by_row=bool(excess.by_covariate))
    return [*map(function_of, others), own, function_of(excess.fit, _EXCESS)]


def figures(analysis: Analysis, names: dict[str, str]) -> list[str]:
    """Lines that set `parts`, a list of draws, and `estimate`. `names` gives each role's column."""
    fits, excess = analysis.multiplied, analysis.excess
    columns = {role: f"rows[{name!r}].to_numpy(float)" for role, name in names.items()}
    lines = [f"group = labels(rows, {_factors(analysis)!r})"]
    if analysis.spec.ungrouped:
        lines.insert(0, f"rows[{ONE_GROUP!r}] = {ALL!r}")
    if isinstance(likelihood := fits[-1].likelihood, LossLikelihood):
        limit, deductible = bounds(analysis.spec, columns)
        deductible = repr(likelihood.floor) if analysis.catastrophe else deductible
        lines.append(f"rows[{DEDUCTIBLE!r}], rows[{LIMIT!r}] = {deductible}, {limit}")
    if any(fit.model.periods for fit in fits) or (excess and excess.fit.model.periods):
        lines.append(f"time = {columns['time']}")
    if analysis.catastrophe:
        lines += _events(analysis, columns)
    else:
        lines += _totals(analysis, columns)
        lines += (_product if len(fits) > 1 else _alone)(analysis, columns)
    points = (f"parts[{k}].{fit.likelihood.statistic}()" for k, fit in enumerate(fits))
    lines.append(f"estimate = {' * '.join(points)}")
    return lines + (_excess(analysis, excess) if excess else [])


def _name(fit: Fit, name: str | None = None) -> str:
    return f"{name or fit.observations.kind.replace('-', '_')}_model"


def _factors(analysis: Analysis) -> list[str]:
    return [str(name) for name in analysis.observations.levels]


def _call(fit: Fit, x: str, w: str, rows: str = "rows") -> str:
    return f"{_name(fit)}({rows}, {x}, {w}{', time' * bool(fit.model.periods)})"


def _per(columns: Expressions) -> str | None:
    """The exposure, trials or claims that the outcome is a total over; None if it is no total."""
    claims = columns.get("count") if "value" in columns else None
    return columns.get("exposure") or columns.get("trials") or claims


def _totals(analysis: Analysis, columns: Expressions) -> list[str]:
    """Each row's `total`, and its volume `w`."""
    per = _per(columns)
    if given := per or columns.get("weight"):
        volume = given
    elif given := columns.get("se") or columns.get("variance"):
        volume = f"{given} ** {-2 if 'se' in columns else -1}"
    else:
        volume = "np.ones(len(rows))"
    total = columns.get("value") or columns["count"]
    lines = [f"w = {volume}", f"total = {total}{' * w' * (not per)}"]
    capped = f"total.clip(max={analysis.spec.cap!r})"
    if analysis.observations.amounts is not None:
        lines.append(f"each = rows[{EACH!r}].explode().dropna().astype(float)")
        capped = f"np.bincount(each.index, each.clip(upper={analysis.spec.cap!r}), len(rows))"
    if analysis.excess:
        lines.append(f"uncapped, total = total, {capped}")
    return lines


def _priced(analysis: Analysis) -> str:
    """The number of each row's claims that have an amount."""
    if analysis.observations.amounts is None:
        return "claims * ~np.isnan(total)"
    return "1.0 * np.bincount(each.index, minlength=len(rows))"


def _product(analysis: Analysis, columns: Expressions) -> list[str]:
    """The lines that fit frequency and severity apart."""
    frequency, severity = analysis.multiplied
    return [
        f"claims = {columns['count']}",
        f"frequency = {_call(frequency, 'claims / w', 'w')}",
        "# Severity rests on the claims that have an amount.",
        f"w = {_priced(analysis)}",
        f"parts = [frequency, {_call(severity, 'total / w.clip(1e-9)', 'w')}]",
    ]


def _alone(analysis: Analysis, columns: Expressions) -> list[str]:
    """The lines that fit a model of one part."""
    (fit,), spec, lines = analysis.multiplied, analysis.spec, []
    if analysis.observations.unpriced is not None:
        lines += [
            "# The claims that have an amount stand for those that have none yet.",
            f"claims = pd.Series({columns['count']})",
            f"priced = pd.Series({_priced(analysis)}).groupby(group).transform('sum').clip(1e-9)",
            "every = claims.groupby(group).transform('sum')",
            "total = np.nan_to_num(total) * (every / priced).to_numpy()",
        ]
    if not spec.expected:
        return [*lines, f"parts = [{_call(fit, 'total / w', 'w')}]"]
    return [
        *lines,
        "# The model is of actual over expected.",
        f"expected = {columns['expected']}{' * w' * (not _per(columns))}",
        "tariff = pd.Series(expected).groupby(group).sum() / pd.Series(w).groupby(group).sum()",
        f"parts = [{_call(fit, 'total / expected', 'expected')} * tariff]",
    ]


def _events(analysis: Analysis, columns: Expressions) -> list[str]:
    """The lines that fit a catastrophe study's yearly counts and its losses."""
    (frequency, severity), factors = analysis.multiplied, _factors(analysis)
    grid = frequency.observations
    assert grid.time is not None
    years, observed = grid.time[grid.group == 0], grid.weight[grid.group == 0]
    lines = [
        "# Count each group's events in each year, over the share of the year that was observed.",
        f"observed = pd.Series(1.0, np.arange({years[0]:g}, {years[-1] + 1:g}))",
    ]
    if (part := observed != 1).any():
        lines.append(f"observed[{listed(years[part])}] = {listed(observed[part])}")
    if isinstance(frequency, Projected) and frequency.year.time is not None:
        target = frequency.year.time[0]
        lines += [f"observed[{target:g}] = 1e-9  # The year to forecast."] * (target not in years)
    return [
        *lines,
        f"year = {columns['time']} // 1",
        f"table = pd.crosstab([rows[name] for name in {factors!r}], year)",
        "counts = table.reindex(columns=observed.index, fill_value=0).stack()",
        "year = counts.index.get_level_values(-1).to_numpy(float)",
        "grid = counts.index.droplevel(-1).to_frame(index=False)",
        *(f"grid[{key.column!r}] = year" for key in grid.covariates),
        f"w, loss = observed[year].to_numpy(), {columns['value']}",
        f"frequency = {_call(frequency, 'counts.to_numpy() / w', 'w', 'grid')}",
        f"parts = [frequency, {_call(severity, 'loss', '1.0 * ~np.isnan(loss)')}]",
    ]


def _excess(analysis: Analysis, excess: Excess) -> list[str]:
    """The lines that add the load for the excess over a cap, as `analysis/excess.py` does."""
    last, cap = analysis.multiplied[-1], analysis.spec.cap
    over, relative = f"(uncapped - {cap!r}).clip(0)", "uncapped / s"
    if analysis.observations.amounts is not None:
        over = f"np.bincount(each.index, (each - {cap!r}).clip(0), len(rows))"
        relative = "each.to_numpy() / s[each.index]"
    sizes = ['parts[-1].attrs["fitted"]'] * bool(excess.by_covariate)
    sizes += ["expected / (w + 1e-100)"] * sized_by_tariff(last.observations)
    within = [
        f"fitted = {' * '.join(sizes)}",
        f"fitted = fitted.clip({LEAST} * fitted @ w / w.sum())",
        "s = s * fitted / by_group(fitted)[group].values",
    ]
    time = ", time" * bool(excess.fit.model.periods)
    return [
        "# The excess over the cap is pooled around what each row would have, were its claims",
        "# like everyone's apart from their scale s.",
        "uncapped = np.nan_to_num(uncapped)",
        f"over = {over}",
        "summed = lambda x: pd.Series(x * (w + 1e-100)).groupby(group).sum()",
        "by_group = lambda x: summed(x) / summed(1)",
        f"least = {LEAST} * (uncapped - over).sum() / w.sum()",
        f"scale = parts[-1].{last.likelihood.statistic}().clip(least)",
        "s = scale[group].values",
        *(within if sizes else ()),
        f"relative = np.sort({relative})",
        f"first = np.searchsorted(relative, {cap!r} / s)",
        "beyond = np.append(relative[::-1].cumsum()[::-1], 0)[first]",
        f"tariff = (s * beyond - {cap!r} * (len(relative) - first)) / w.sum()",
        f"tariff = tariff.clip({LEAST} * s * over.sum() / (s @ w))",
        f"excess = {_EXCESS}_model(rows, over / (tariff * w + 1e-100), tariff * w{time})",
        "parts.append(1 + excess * by_group(tariff) / scale)",
        "estimate *= parts[-1].mean()",
    ]
