"""Could the fitted tail have given the largest loss, and the total?"""

from shoal import words
from shoal.checks.check import SIGNIFICANCE, Check, Outcome, Remedy, grade
from shoal.checks.context import CheckContext
from shoal.checks.tails import MISFIT, replicated


def measure(context: CheckContext) -> Outcome | None:
    """Set each against data sets replicated under the same deductibles and limits."""
    if not context.observations.bounds:
        return None
    largest, total = replicated(context.subject)
    extreme = max(largest, total, key=lambda p: abs(p - 0.5))
    # A study's figures lie far out in the tail, so a slighter sign of misfit counts there.
    level = MISFIT if context.spec.catastrophe else context.level
    flagged = abs(extreme - 0.5) > (1 - level) / 2
    looks = f"The tail looks too {'heavy' if extreme > 0.5 else 'light'}."
    rows = context.data.rows
    at_limit = rows.y.max() >= rows.loss_bounds.limit.max()
    worst = "" if at_limit else f", and {words.percent(largest)} a larger worst loss"
    remedy = (
        "Fit the large losses alone: keep those above some amount, and give it as --deductible."
    )
    if context.spec.catastrophe:
        remedy = "Raise --threshold so that large events decide the tail, or set --max-loss."
    return Outcome(
        grade(flagged),
        f"Of data sets replicated under the {context.subject.title}, {words.percent(total)} have a "
        f"larger total than the real one{worst}." + f" {looks}" * flagged,
        extreme,
        Remedy(remedy),
        summary=looks,
    )


CHECK = Check(
    "tail-fit",
    "Fit of the tail",
    measure,
    "Nothing in the data tests losses beyond the largest one.",
    (SIGNIFICANCE,),
)
