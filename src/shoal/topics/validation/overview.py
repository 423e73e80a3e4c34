"""The tally of the checks, and what each cannot tell."""

from collections import Counter

from shoal import words
from shoal.checks.check import SIGNIFICANCE
from shoal.content import Context, Topic, ref, strong
from shoal.topics.common.phrases import check_titles, unstopped

_VERBS = {
    "fail": ("fails", "fail"),
    "review": ("calls for review", "call for review"),
    "pass": ("passes", "pass"),
}


def not_tested(c: Context) -> list[str]:
    """For page one: what the verdict does not cover."""
    parts = c.analysis.parts
    titles = [
        check.title.lower() + f" ({part.observations.kind})" * (len(parts) > 1)
        for part in parts
        for check in part.validation.untested.get(part.validation.recommended, ())
    ]
    if not titles:
        return []
    # A reason may describe a withheld group, so under `suppress` the table gives none.
    where = "" if c.spec.suppress else f" {ref('tbl-checks')} gives the reason."
    return [
        f"{strong('Not tested:')} {words.listing(titles, len(titles))}. The verdict says nothing "
        f"of {words.agree(len(titles), 'this', 'these')}.{where}"
    ]


class Checks(Topic):
    """The tally of the checks, and why another model leads."""

    def tally(self) -> str:
        """The outcomes: *one check calls for review and nine checks pass*."""
        findings = self.c.analysis.findings
        tally = Counter[str](finding.status for finding in findings)
        counts = [
            f"{words.count(tally[status], 'check')} {words.agree(tally[status], *verb)}"
            for status, verb in _VERBS.items()
            if tally[status]
        ]
        if skipped := len(self.c.analysis.untested):
            counts.append(f"{words.spelt(skipped)} could not be made")
        return "all " * (len(counts) == 1 and len(findings) > 2) + words.listing(counts)

    def significance(self) -> str:
        """The level at which a p-value counts."""
        return f"{SIGNIFICANCE.value(self.c.spec):g}"

    def failure_set_aside(self) -> str | None:
        """Why the requested model was replaced: *conjugate model fails on fit within groups*."""
        for found in (part.validation for part in self.c.analysis.parts):
            if found.requested != found.recommended:
                own = found.findings[found.requested]
                failed = words.listing(f.title.lower() for f in own if f.status == "fail")
                return f"{found.titles[found.requested]} fails on {failed}"
        return None

    def challengers_failed_too(self) -> bool:
        """Whether the requested model failed, and none that was tried could replace it."""
        parts = (part.validation for part in self.c.analysis.parts)
        failed = any(v.findings[v.requested][0].status == "fail" and len(v.fits) > 1 for v in parts)
        return failed and not self.failure_set_aside()

    def notes(self) -> str | None:
        """Any limits on the work, such as checks made on a sample of the rows."""
        parts, notes = self.c.analysis.parts, []
        for part in parts:
            for note in part.validation.notes:
                shared = all(note in other.validation.notes for other in parts)
                own = f"For {part.observations.kind}, {note[0].lower()}{note[1:]}"
                notes.append(note if shared else own)
        return unstopped(" ".join(dict.fromkeys(notes)))

    def in_question(self) -> str:
        """Those that did not pass."""
        return check_titles(self.c.doubts, 12)

    def limits_set(self) -> str | None:
        """How many thresholds the spec sets: *two limits*."""
        chosen = len(self.c.spec.thresholds)
        return words.count(chosen, "limit") if chosen else None


class BlindSpots(Topic):
    """What the checks that ran cannot tell."""

    in_audits = True

    def _of(self, *checks: str) -> str | None:
        parts = [part.validation for part in self.c.analysis.parts]
        ran = [v.finding(m, k) for k in checks for v in parts for m in (v.requested, v.recommended)]
        return unstopped(" ".join(dict.fromkeys(found.blind_spot for found in ran if found)))

    def convergence(self) -> str | None:
        """Of the check of convergence."""
        return self._of("convergence")

    def priors(self) -> str | None:
        """Of the prior predictive check."""
        return self._of("priors")

    def fit(self) -> str | None:
        """Of the checks of fit."""
        return self._of("fit", "weights", "independence", "nesting", "population")

    def scan(self) -> str | None:
        """Of the checks of actual against expected."""
        return self._of("scan", "balance")

    def held_out(self) -> str | None:
        """Of the check of held-out rows."""
        return self._of("loo")

    def time(self) -> str | None:
        """Of the checks over time."""
        return self._of("drift", "backtest")

    def challengers(self) -> str | None:
        """Of the comparison of models."""
        return self._of("challengers")

    def sensitivity(self) -> str | None:
        """Of the checks of sensitivity and influence."""
        return self._of("sensitivity", "influence")

    def reliance(self) -> str | None:
        """Of the check of reliance."""
        return self._of("reliance")

    def calibration(self) -> str | None:
        """Of the check of calibration."""
        return self._of("calibration")
