"""How much do the estimates depend on the choice among tails that fit the data equally well?"""

from shoal import words
from shoal.checks.check import MATERIAL, Check, Outcome, Remedy, grade
from shoal.checks.context import CheckContext
from shoal.checks.measures import change, pair

TITLE = "Choice of tail"
BLIND_SPOT = "A family that was not tried could give a figure outside the range."
REMEDY = "Carry the range into any decision, and narrow it with outside evidence."


def measure(context: CheckContext) -> Outcome | None:
    """The average estimate under each plausible tail. A catastrophe study compares its own key
    figure instead."""
    if context.tails is None or context.spec.catastrophe:
        return None
    table, own, volume = context.tails, context.subject, context.observations.moments.weight
    family = str(own.family)
    if family in table.index and not table["plausible"][family]:
        name = str(table["gap"].idxmin())
        return Outcome(
            "review",
            f"The data rule out the {own.title}: its log score trails that of the "
            f"{table['title'][name]} by {words.number(table['gap'][family], places=1)}.",
            float("nan"),
            Remedy(f"Use --family {name}.", {"family": name}),
            summary="The data rule out the tail that was asked for.",
        )
    ours = float(own.model.figures.estimate @ volume / volume.sum())
    others = table[table["plausible"] & (table.index != own.family)]
    if others.empty:
        return Outcome("pass", f"The data rule out every tail tried but the {own.title}’s.", 0.0)
    furthest = others.iloc[int((others["average"] - ours).abs().argmax())]
    theirs = float(furthest["average"])
    texts = pair(theirs, ours)
    return Outcome(
        grade(abs(theirs / ours - 1) > context.material),
        f"The data do not rule out the {furthest['title']}, under which the average estimate is "
        f"{change(theirs, ours)}: {texts[0]} against {texts[1]}.",
        theirs / ours - 1,
        Remedy(REMEDY),
        summary="Another tail that fits the data gives materially different estimates.",
    )


CHECK = Check("tail-family", TITLE, measure, BLIND_SPOT, (MATERIAL,))
