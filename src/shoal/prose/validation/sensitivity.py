"""What the estimates lean on: the priors, single rows and the other groups."""

from shoal import words
from shoal.checks.fitted import FACTOR
from shoal.content import Context, Prose, item, ref
from shoal.prose.base import named
from shoal.prose.validation.shown import MODEL, evidence, models, under


@item("txt-sensitivity", per_part=True)
def sensitivity(c: Context) -> Prose:
    """Power-scaling, the refits and the influential rows."""
    scaling, said = evidence(c, "sensitivity", "scaling"), []
    if scaling.empty:
        return None
    own = scaling[scaling[MODEL] == scaling[MODEL].iloc[-1]]
    worst = own.iloc[int(own["prior"].argmax())]
    found = "every sensitivity to the priors is below 0.005"
    if worst["prior"] >= 0.005:
        found = (
            f"the greatest sensitivity to the priors is {worst['prior']:.3f}, for "
            f"{named(c, worst['label'])}"
        )
        if own["likelihood"].notna().all():
            found += f", whose sensitivity to the likelihood is {worst['likelihood']:.3f}"
    said.append(
        f"Among the {c.groups(len(own))} examined under the {c.part.recommended.family.title} "
        f"model, {found}."
    )
    refits = evidence(c, "sensitivity", "refits")
    if len(refits):
        varied = f"with each fixed setting divided and multiplied by {FACTOR}"
        how = "with default priors" if refits["chosen"].all() else varied
        moved = int(refits["material"].sum())
        said.append(
            f"{ref('tbl-refits')} gives the refits{under(c, refits)}, {how}; "
            f"{words.spelt(moved)} {words.agree(moved or 1, 'moves', 'move')} an estimate "
            "materially."
        )
    if len(evidence(c, "influence", "rows")):
        said.append(f"{ref('tbl-influence')} leaves out the most influential rows, one at a time.")
    return " ".join(said)


@item("txt-reliance", per_part=True)
def reliance(c: Context) -> Prose:
    """How much of the portfolio rests on its own data."""
    weights = evidence(c, "reliance", "weights")
    if weights.empty:
        return None
    shares = []
    for name, title in models(c).items():
        if len(own := weights[weights[MODEL] == title]):
            share = own["weight"] @ own["volume"] / own["volume"].sum()
            shares.append(f"{words.percent(share)} under the {c.part.validation.titles[name]}")
    return (
        f"Averaged by volume, the weight on own data is {words.listing(shares)} "
        f"({ref('fig-reliance')}). The rest is assumption: that the {c.nouns.groups} are alike "
        "enough to inform one another."
    )
