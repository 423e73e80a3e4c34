"""Would the exact likelihood give other figures than the approximation that was sampled?"""

import numpy as np

from shoal import words
from shoal.checks.check import Check, Outcome, Remedy, Threshold, grade
from shoal.checks.context import CheckContext

SHIFT = Threshold(
    "approximation",
    0.5,
    "How far the exact likelihood may move the typical figure, in posterior standard deviations",
)


def measure(context: CheckContext) -> Outcome | None:
    """The root mean square over cells, by volume, of the move that the exact likelihood implies."""
    if (shift := context.model.approximation()) is None:
        return None
    typical = float(np.sqrt(np.mean(shift**2)))
    message = (
        "To save time, part of the likelihood was taken as quadratic. The exact one would "
        f"move the typical figure by {words.number(typical, places=2)} posterior standard "
        f"deviations, and one in a hundred by {np.quantile(np.abs(shift), 0.99):.2f} or more."
    )
    remedy = Remedy(
        "Some terms rest on too few events. Fit fewer of them, as with --interactions none.",
        {"interactions": "none"},
    )
    if context.spec.interactions == "none":
        remedy = Remedy("Some terms rest on too few events. Merge thin levels, or drop a column.")
    summary = "The approximation to the likelihood moves the figures."
    return Outcome(grade(typical > context.limit(SHIFT)), message, typical, remedy, summary=summary)


CHECK = Check(
    "approximation",
    "Approximation",
    measure,
    "It measures how far the figures would move, and not how their intervals would change.",
    (SHIFT,),
)
