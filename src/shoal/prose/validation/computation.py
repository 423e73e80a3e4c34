"""Whether the computation can be trusted: convergence and calibration."""

from shoal import words
from shoal.content import Context, Prose, item, ref
from shoal.prose.validation.shown import findings


@item("txt-convergence", per_part=True)
def convergence(c: Context) -> Prose:
    """Where to look."""
    fit = c.part.requested
    return (
        f"For the {fit.family.title} model, {ref('fig-chains')} shows the quantities that mixed "
        f"least well. The Monte Carlo error is at most "
        f"{words.percent(fit.diagnostics['mcse'].max())} of a posterior standard deviation "
        f"({ref('tbl-diagnostics')})."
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
