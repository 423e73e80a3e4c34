"""The tally of the checks, and what each cannot tell."""

from collections import Counter

from shoal import words
from shoal.checks.check import SIGNIFICANCE
from shoal.content import Context, Prose, code, emphasis, item, ref, strong
from shoal.prose.base import model_name
from shoal.prose.validation.shown import untested

_VERBS = {
    "fail": ("fails", "fail"),
    "review": ("calls for review", "call for review"),
    "pass": ("passes", "pass"),
}
_LIMITS = {
    "convergence": ("convergence",),
    "prior-predictive": ("priors",),
    "fit": ("fit", "weights", "nesting", "population"),
    "scan": ("scan", "balance"),
    "loo": ("loo",),
    "time": ("drift", "backtest"),
    "challengers": ("challengers",),
    "sensitivity": ("sensitivity", "influence"),
    "reliance": ("reliance",),
    "calibration": ("calibration",),
}


def _declare_limits(section: str, checks: tuple[str, ...]) -> None:
    @item(f"txt-{section}-limits")
    def limits(c: Context) -> Prose:
        """What a section's checks cannot tell."""
        parts = [part.validation for part in c.analysis.parts]
        ran = [v.finding(m, k) for k in checks for v in parts for m in (v.requested, v.recommended)]
        said = dict.fromkeys(finding.blind_spot for finding in ran if finding)
        return f"{emphasis('What this cannot tell.')} {' '.join(said)}" if said else None


for _section, _checks in _LIMITS.items():
    _declare_limits(_section, _checks)


def not_tested(c: Context) -> list[str]:
    """For page one: what the verdict does not cover."""
    parts = c.analysis.parts
    titles = [
        check.title.lower() + f" ({part.sample.kind})" * (len(parts) > 1)
        for part in parts
        for check in part.validation.untested.get(part.validation.recommended, ())
    ]
    if not titles:
        return []
    return [
        f"{strong('Not tested:')} {words.listing(titles, len(titles))}. The verdict says nothing "
        f"of {words.agree(len(titles), 'this', 'these')}. {ref('tbl-checks')} gives the reason."
    ]


@item("txt-validation")
def validation(c: Context) -> Prose:
    """The tally, the rule for who leads, and any limits on the work."""
    analysis, parts = c.analysis, [part.validation for part in c.analysis.parts]
    if c.spec.validation == "none":
        return (
            f"Only the sampler was checked ({ref('tbl-checks')}). Nothing here shows that the "
            f"model suits the data: {code('--validation standard')} runs the other checks."
        )
    tally = Counter[str](finding.status for finding in analysis.findings)
    counts = [
        f"{words.count(tally[status], 'check')} {words.agree(tally[status], *verb)}"
        for status, verb in _VERBS.items()
        if tally[status]
    ]
    if skipped := untested(c):
        counts.append(f"{words.spelt(skipped)} could not be made")
    elif len(tally) == 1 and len(analysis.findings) > 2:
        counts = [f"all {counts[0]}"]
    level = c.spec.thresholds.get(SIGNIFICANCE.name, SIGNIFICANCE.default)
    said = [
        f"For the {model_name(c)}, {words.listing(counts)} ({ref('tbl-checks')}). A model fails "
        "only if its sampler does not converge, or if a misfit moves a reported figure "
        "materially; any other doubt calls for review. Each p-value allows for the number of "
        f"tests behind it, and none above {level:g} counts against the model. "
        f"{ref('tbl-thresholds')} gives the limits."
    ]
    if analysis.requested != analysis.recommended:
        asked = next(v for v in parts if v.requested != v.recommended)
        failed = [f.title.lower() for f in asked.findings[asked.requested] if f.status == "fail"]
        said.append(
            f"The {asked.titles[asked.requested]} fails on {words.listing(failed)} "
            f"({ref('tbl-checks-set-aside')}), so a challenger leads. Among those that fail "
            "nothing and whose totals balance, one with no misfit is preferred, then the best "
            "predictor. A better score alone never replaces a model."
        )
    elif any(v.findings[v.requested][0].status == "fail" and len(v.fits) > 1 for v in parts):
        said.append("No challenger passed either, so there are no sound figures to put first.")
    notes = dict.fromkeys(note for v in parts for note in v.notes)
    return [*said, " ".join(notes)]
