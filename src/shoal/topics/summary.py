"""Page one: the verdict, and what to do next."""

from shoal import words
from shoal.checks.finding import Finding
from shoal.content import Bullets, Callout, Context, Prose, Topic, public_value, ref, strong
from shoal.topics.common.phrases import check_titles, finding_title, model_name, run_on
from shoal.topics.data.cautions import cautions, outside_observed, rises_with_weight
from shoal.topics.suppression.prose import public_points
from shoal.topics.validation.overview import not_tested
from shoal.topics.validation.review import current_answer, review_points

_FINDINGS = 3
"""The most findings that page one gives in full. It only names the rest."""


def _said(c: Context, finding: Finding) -> str:
    """A finding under its title, and its part where there are two."""
    answer = current_answer(c.analysis.review, finding)
    return f"{strong(finding_title(c.analysis, finding) + '.')} {finding.message} {answer}".strip()


def _replaced(c: Context) -> list[str]:
    """Why the figures are not those of the model that was asked for."""
    said, parts = [], c.analysis.parts
    for part in parts:
        if part.validation.requested != part.validation.recommended:
            of = f" of {part.observations.kind}" if len(parts) > 1 else ""
            lead = strong(f"The {part.requested.family.title} model{of} is set aside.")
            why = part.validation.reason
            if len(parts) == 1 and (outside := outside_observed(c)):
                why = f"{outside} The figures here are those of the {model_name(c)}."
            said.append(f"{lead} {why} {ref('sec-validation')} gives the evidence.")
    return said


def _verdict_title(c: Context) -> str:
    """The verdict in a line."""
    analysis = c.analysis
    if analysis.verdict == "fail":
        return "Verdict: fail. Do not rely on these figures"
    if c.spec.validation == "none":
        tested = "and the held-out rows were" if analysis.holdout else "was"
        return f"Unchecked: only the sampler’s convergence {tested} tested"
    after = ", after a change of model" if c.replaced else ""
    if c.doubts:
        points = words.count(len(c.doubts), "finding")
        return f"Verdict: review{after}. Weigh {points} before using these figures"
    checks = words.count(len(analysis.findings), "check")
    if skipped := len(analysis.untested):
        checks += f"; {words.spelt(skipped)} could not run"
    return f"Verdict: pass{after}. These figures held under {checks}"


def verdict(c: Context) -> Callout:
    """The verdict, with the worst findings first."""
    analysis, unchecked = c.analysis, c.spec.validation == "none"
    tone = "review" if unchecked and analysis.verdict == "pass" else analysis.verdict
    points = public_points(c) if c.spec.suppress else _points(c)
    points += not_tested(c) + review_points(analysis.review)
    return Callout(_verdict_title(c), Bullets(points) if len(points) > 1 else points, tone)


def _points(c: Context) -> list[str]:
    """The lines of the verdict's box: any change of model, the worst findings, then cautions."""
    analysis, doubts, unchecked = c.analysis, c.doubts, c.spec.validation == "none"
    points = [*_replaced(c), *(_said(c, finding) for finding in doubts[:_FINDINGS])]
    if rest := doubts[_FINDINGS:]:
        points.append(f"Also in question: {check_titles(rest)} ({ref('sec-validation')}).")
    if unchecked and (outside := outside_observed(c)):
        points.insert(len(points) if analysis.verdict == "fail" else 0, outside)
    if not analysis.audit:
        points += cautions(c, {finding.id for finding in doubts[:_FINDINGS]})
    if not points and not unchecked:
        titles = check_titles(analysis.findings, 12)
        points = [f"Tested: {titles}. {ref('tbl-checks')} gives each outcome."]
    return points


class Verdict(Topic):
    """What the checks found, and what follows."""

    in_audits = True

    @public_value
    def box(self) -> Prose:
        """The verdict, the worst findings and any cautions about the data, in a box."""
        return verdict(self.c)

    @public_value
    def status(self) -> str:
        """*pass*, *review* or *fail*."""
        return self.c.analysis.verdict

    @public_value
    def unchecked(self) -> bool:
        """Whether only the sampler was checked."""
        return self.c.spec.validation == "none"

    def first_remedies(self) -> str | None:
        """The remedies of the two worst findings."""
        remedies = dict.fromkeys(finding.remedy for finding in self.c.doubts if finding.remedy)
        return run_on(list(remedies)[:2])

    def nothing_to_mend(self) -> bool:
        """Whether the figures were checked, and can be used as they are."""
        return not (self.unchecked() or self.c.doubts or rises_with_weight(self.c))

    def findings(self) -> Prose:
        """Every finding that did not pass, each with its remedy."""
        return Bullets([f"{_said(self.c, f)} {f.remedy or ''}" for f in self.c.doubts])

    @public_value
    def passed(self) -> str:
        """How many checks passed: *14 of the 15 checks*."""
        statuses = [finding.status for finding in self.c.analysis.findings]
        passed, checks = statuses.count("pass"), words.count(len(statuses), "check")
        if passed == len(statuses):
            return f"all {checks}"
        return f"{words.out_of(passed, len(statuses))} checks"
