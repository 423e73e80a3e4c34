"""Do many amounts equal one value, as they do at a policy limit?"""

import numpy as np
from scipy import stats

from shoal import words
from shoal.arrays import Array
from shoal.checks.check import SIGNIFICANCE, Check, Outcome, Remedy, Threshold
from shoal.checks.context import CheckContext
from shoal.data.codes import suspect_codes

PILE = Threshold(
    "pile",
    0.05,
    "The largest share of amounts that may equal one value; a fifth of it at the largest value",
    1,
)
_DISTINCT, _NEIGHBOURS, _TIMES, _FEWEST = 15, 5, 4, 5
"""A pile needs at least `_DISTINCT` distinct amounts to stand out from. It has at least `_FEWEST`
rows, and `_TIMES` the count that is usual among the `_NEIGHBOURS` values on each side."""
_ROUND = (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8)
"""The leading digits of the amounts that people round to."""
_LISTED = 0.03
"""If two random amounts are equal more often than this, the amounts come from a price list."""


def measure(context: CheckContext) -> Outcome | None:
    """Set each value's count against its neighbours', so that rounding is not taken for a pile."""
    rows = context.data.scanned
    if rows.counted or rows.kind == "known-se":
        return None
    amounts = context.data.values(rows)
    amounts = amounts[(amounts != 0) & (amounts < rows.bounds.limit if rows.bounds else True)]
    values, counts = np.unique(_unrounded(amounts), return_counts=True)
    if len(values) < _DISTINCT:
        return None
    share = counts / len(amounts)
    enough = np.append(share[:-1] > context.limit(PILE), share[-1] > context.limit(PILE) / 5)
    enough &= (counts >= _FEWEST) & ~np.isclose(values, context.spec.cap or np.nan)
    enough &= ~np.isin(values, list(suspect_codes(amounts)))
    piles = [k for k in np.flatnonzero(enough).tolist() if _stands_out(counts, k, context.level)]
    piles = [k for k in piles if k == len(values) - 1 or not _heaped(values, counts, k)]
    rest = np.delete(counts, np.argmax(counts))
    # Where the other amounts also keep repeating, as prices do, only a pile at the top is telling.
    if rest @ (rest - 1) > _LISTED * rest.sum() ** 2:
        piles = [k for k in piles if k == len(values) - 1]
    if not piles:
        return Outcome("pass", "No value holds a pile of equal amounts.", share.max())
    k = piles[-1] if piles[-1] == len(values) - 1 else max(piles, key=lambda k: counts[k])
    value, top = words.exact(values[k]), k == len(values) - 1
    others = [words.exact(values[j]) for j in piles if j != k]
    message = (
        f"{context.data.column} is exactly {value} in {counts[k]:,} of the {len(amounts):,} rows "
        f"with an amount ({words.percent(share[k])})"
    )
    message += ", and never more." if top else "."
    message += f" There are piles at {words.listing(others, 3)} too." if others else ""
    limit = "a limit" if top else "a limit on some of the rows"
    message += f" If that is {limit}, the estimates understate the full losses."
    return Outcome(
        "review",
        message,
        share[k],
        _remedy(context, values[k], top),
        place=value,
        figures={"value": values[k], "rows": counts[k]},
        summary="Many amounts equal one value. If it is a limit, the estimates understate the "
        "losses.",
    )


def _unrounded(amounts: Array) -> Array:
    """Undo the last-digit error of dividing a total by its weight and multiplying it back."""
    fraction, power = np.frexp(amounts)
    return np.ldexp(np.round(fraction * 2.0**44), power - 44)


def _stands_out(counts: Array, k: int, level: float) -> bool:
    """Whether value `k` is far commoner than its neighbours. It is compared with the second
    commonest of them, since the commonest may be another pile."""
    near = np.append(counts[max(k - _NEIGHBOURS, 0) : k], counts[k + 1 : k + 1 + _NEIGHBOURS])
    usual = np.sort(near)[-2]
    chance = stats.poisson.sf(counts[k] - 1, usual)
    return bool(counts[k] >= _TIMES * usual and chance < level / min(len(counts), 100) * 10)


def _heaped(values: Array, counts: Array, k: int) -> bool:
    """Whether other round numbers of this size are common too, as they are among estimates."""
    size = abs(values[k])
    powers = 10.0 ** (np.floor(np.log10(size)) + np.arange(-1, 2))
    rounds = np.outer(powers, _ROUND).ravel()
    rounds = rounds[(rounds >= size / 3) & (rounds <= size * 3) & ~np.isclose(rounds, size, atol=0)]
    found = np.isclose(np.abs(values), rounds[:, None], rtol=1e-9, atol=0) @ counts
    return bool(counts[k] < _TIMES * np.median(found))


def _remedy(context: CheckContext, value: float, top: bool) -> Remedy:
    spec, amount = context.spec, f"{value:.12g}"
    single = list(spec.roles) == ["value"] and context.traits.origin != "elsewhere"
    single &= not (spec.catastrophe or spec.expected or spec.cap or spec.holdout)
    if single and top and not spec.limit and context.observations.y.min() >= 0:
        unknown = "If it stands in for unknown amounts, leave those rows out"
        return Remedy(f"{unknown}. If it is a limit, say so: --limit {amount}.", {"limit": value})
    at_limit = "If it is a limit, use the estimates only for cover with that limit."
    if single:
        at_limit = (
            "If it is a limit, give each row’s limit in a column, and name that with --limit."
        )
    lead = f"{at_limit} If it stands in for unknown amounts, leave those rows out"
    if context.observations.kind == "pure-premium" or (
        context.spec.count and context.spec.exposure
    ):
        return Remedy(f"{at_limit} If it stands in for unknown amounts, leave those cells blank.")
    return context.leave_out(lead, context.data.column, amount)


CHECK = Check(
    "pile",
    "Piles of equal amounts",
    measure,
    "It cannot see limits that differ from policy to policy.",
    (SIGNIFICANCE, PILE),
    "data",
)
