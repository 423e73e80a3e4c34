"""Whether the computation can be trusted: convergence and calibration."""

from shoal import words
from shoal.content import Context, Prose, item, ref
from shoal.prose.validation.shown import findings, models


@item("txt-convergence", per_part=True)
def convergence(c: Context) -> Prose:
    """Where to look."""
    titles = c.part.validation.titles
    errors = [
        f"{words.percent(c.part.fits[name].diagnostics['mcse'].max())}"
        + f" under the {titles[name]}" * (len(models(c)) > 1)
        for name in models(c)
    ]
    return (
        f"For the {c.part.requested.family.title} model, {ref('fig-chains')} shows the quantities "
        "that mixed least well. As a share of a posterior standard deviation, the Monte Carlo "
        f"error is at most {words.listing(errors)} ({ref('tbl-diagnostics')})."
    )


@item("txt-calibration", per_part=True)
def calibration(c: Context) -> Prose:
    """Where to look."""
    if not findings(c, "calibration"):
        return None
    return (
        f"{ref('fig-calibration')} shows the ranks for the {c.quantity}. A U shape would mean "
        "intervals that are too narrow, a hump too wide, and a slope a bias."
    )
