"""The values of a monitoring document."""

import calendar

import numpy as np

from shoal import words
from shoal.analysis.experience import Monitoring as MonitoringRecord
from shoal.analysis.monitoring.findings import Judge
from shoal.checks.measures import change, critical
from shoal.content import Bullets, Callout, Prose, Topic, code, strong
from shoal.topics.common.phrases import unstopped
from shoal.topics.validation.review import beside, review_points

ADVICE = {
    "pass": "No refit is called for",
    "review": "No refit is called for yet, but something has changed",
    "fail": "Refit the model",
}


class Monitoring(Topic[MonitoringRecord]):
    """A stored model against later experience."""

    in_monitoring = rates = True

    def applies(self) -> MonitoringRecord | None:
        return self.c.analysis.monitoring

    def file(self) -> str:
        """The name of the file of later rows."""
        return code(self.c.analysis.account.source)

    def size(self) -> str:
        """The later rows used: *1,204 policies*."""
        return self.c.rows(self.c.analysis.account.used)

    def fitted_size(self) -> str:
        """The same, of the rows that the model was fitted to."""
        return self.c.rows(self.record.fitted_rows)

    def same_data(self) -> bool:
        """Whether those are the same rows."""
        return self.record.same_data

    def none_later(self) -> bool:
        """Whether they differ from the fitted rows, but none is later."""
        return self.record.none_later

    def failed_when_fitted(self) -> bool:
        """Whether the model's own report had the verdict *fail*."""
        return self.record.model["verdict"] == "fail"

    def model_digest(self) -> str:
        """The digest of the run that made the model."""
        return code(self.record.model["digest"])

    def box(self) -> Callout:
        """The verdict and the findings behind it, in a box."""
        analysis = self.c.analysis
        review = analysis.review
        shown = list(review.doubts.values()) or analysis.findings[:1]
        points = [f"{strong(f.title + '.')} {f.message} {beside(review, f)}".strip() for f in shown]
        title = f"Verdict: {analysis.verdict}. {ADVICE[analysis.verdict]}"
        points += review_points(review)
        return Callout(title, Bullets(points) if len(points) > 1 else points, analysis.verdict)

    def remedies(self) -> str | None:
        """What to do about the two worst findings."""
        found = dict.fromkeys(f.remedy for f in self.c.analysis.findings if f.remedy)
        return unstopped(" ".join(list(found)[:2]))

    def period_effects(self) -> bool:
        """Whether the intervals allow for good and bad periods."""
        return self.record.period_effects

    def unseen_months(self) -> str | None:
        """The months of these rows that the model’s season lacks: *July or August*."""
        months = [calendar.month_name[month + 1] for month in self.record.unseen_months]
        return words.listing(months, 12, "or") if months else None

    def excess(self) -> str | None:
        """A sentence on the cost above the cap."""
        if not self.record.excess:
            return None
        actual, expected = map(self.c.amount, self.record.excess)
        return (
            f"Claims are capped at {words.exact(self.c.spec.cap or 0)}, as they were in the fit. "
            f"Above that they cost {actual} where {expected} was expected, which is not tested"
        )

    def resolution(self) -> str:
        """The overall gap that would be flagged half the time: *9%*."""
        found = self.record.experience
        whole, level = found[0].overall.iloc[0], Judge(self.c.spec).limits["significance"]
        # Rescale the margin of the 95% interval to the significance level of the check.
        gap = (whole.upper - whole.expected) / critical(0.05) * critical(level, len(found))
        if found[0].logged:
            return words.percent(np.expm1(gap / whole.volume))
        if found[0].signed:
            return self.c.amount(gap / whole.volume)
        return words.percent(gap / whole.expected)

    def outside_interval(self) -> str:
        """A sentence on how many segments lie outside their intervals."""
        table = self.record.experience[0].segments
        n, chance = int(table.outside.sum()), words.number(len(table) / 20, digits=2)
        verb = words.agree(max(n, 1), "lies outside its interval", "lie outside theirs")
        said = f"Of the {words.spelt(len(table))} segments, {words.spelt(n, len(table))} {verb}"
        return f"{said}, where chance alone would leave about {chance}"

    def span(self) -> str | None:
        """The first and last period: *2024 Q1 to 2024 Q4*."""
        periods = self.record.experience[0].periods
        return f"{periods.level.iloc[0]} to {periods.level.iloc[-1]}" if len(periods) else None

    def mix_effect(self) -> str:
        """The mix's effect on the average: *from 0.102 to 0.108, which is 5.9% higher*."""
        before, now = self.record.average
        ends = f"from {self.c.amount(before)} to {self.c.amount(now)}"
        return f"{ends}, which is {change(now, before)}" if min(before, now) > 0 else ends

    def significance(self) -> str:
        """Each check's chance of a false alarm: *1%*."""
        return f"{words.exact(100 * Judge(self.c.spec).limits['significance'])}%"

    def material(self) -> str:
        """The gap that matters: *10%*, or *10% of the rows’ standard deviation*."""
        own = self.record.experience[0]
        measured = own.kind in ("mean", "known-se") and not own.logged
        size = " of the rows’ standard deviation" + " or of the estimate" * (not own.signed)
        return f"{words.exact(100 * Judge(self.c.spec).limits['material'])}%{size * measured}"

    def account(self) -> Prose:
        """The rows read and left out, and what became of the model's filter, as a list."""
        account = self.c.analysis.account
        lines = [f"Read: {self.c.rows(account.read)}. Used: {self.c.rows(account.used)}."]
        lines += [f"Left out: {self.c.rows(n)}, {why}." for why, n in account.reasons.items()]
        if claims := account.claims:
            fates = (f"{words.count(f.claims, 'claim')}, {f.outcome}" for f in claims.left_out)
            lines += [f"Left out of {code(claims.source)}: {fate}." for fate in fates]
        if account.unpriced:
            waiting = words.count(account.unpriced.count, "claim")
            lines.append(f"With no amount yet, and counted at the average cost: {waiting}.")
        for text, applied in self.record.filters.items():
            fate = "is applied here too" if applied else "is not applied here"
            lines.append(f"The fitted rows were chosen by {code(text)}, which {fate}.")
        return Bullets(lines)
