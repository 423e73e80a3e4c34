"""What a report under `suppress` says about what it withholds, and about its findings."""

from shoal import words
from shoal.analysis.blurring import ERRORS, EVENTS
from shoal.analysis.records import Disclosure
from shoal.content import Context, Topic, public_value, ref, strong
from shoal.topics.common.disclosure import disclosure
from shoal.topics.common.phrases import check_titles, model_name


def _too_few(c: Context, found: Disclosure) -> str:
    """What a withheld group has: `fewer than 5 claims`."""
    nouns, least = c.nouns, f"fewer than {found.minimum:,}"
    if c.kind == "proportion":
        return f"{least} {nouns.events}, or {least} trials without one"
    if c.spec.count or c.spec.catastrophe:
        return f"{least} {nouns.events}{' with an amount' * found.unpriced}"
    if c.kind == "pure-premium":
        return f"{least} {nouns.rows} with an amount"
    return f"{least} {nouns.rows}{' of either value' * found.binary}"


def what_is_withheld(c: Context) -> str:
    """The rule and how many groups it touched, in plain text."""
    found = disclosure(c)
    n, total = int(found.withheld.sum()), len(found.withheld)
    if not n:
        return f"No {c.nouns.group} has {_too_few(c, found)}, so the figures of all are given."
    said = (
        f"Of the {c.groups(total)}, {words.spelt(n, total)} "
        f"{words.agree(n, 'has', 'have')} {_too_few(c, found)}, so "
        f"{words.agree(n, 'its', 'their')} own figures are not given."
    )
    groups = c.analysis.estimates.groups
    if blurred := int(groups.estimate[found.withheld].notna().sum()):
        some = f"Of those, {words.spelt(blurred, total)}"
        some = words.agree(n, "It", "Each") if blurred == n else some
        has = "has" if blurred in (1, n) else "have"
        said += f" {some} {has} a pooled estimate, coarsely rounded."
    return said + " Totals are withheld too." * (not found.totals)


class Withheld(Topic[Disclosure]):
    """What `suppress` withholds."""

    def applies(self) -> Disclosure | None:
        return self.c.analysis.disclosure

    @public_value
    def summary(self) -> str:
        """The rule, and how many groups it touched."""
        return what_is_withheld(self.c).removesuffix(".")

    @public_value
    def too_few(self) -> str:
        """What a withheld group has: *fewer than 5 claims*."""
        return _too_few(self.c, self.record)

    @public_value
    def count(self) -> str:
        """How many groups are withheld: *3 of the 11*."""
        withheld = self.record.withheld
        return words.out_of(int(withheld.sum()), len(withheld))

    @public_value
    def any_group(self) -> bool:
        """Whether any group is withheld."""
        return bool(self.record.withheld.any())

    @public_value
    def totals(self) -> bool:
        """Whether the totals are withheld too."""
        return not self.record.totals

    @public_value
    def rounding_step(self) -> str:
        """How far an observed figure could move within one step of a rounded estimate."""
        nouns, step = self.c.nouns, f"{words.spelt(ERRORS)} standard errors"
        counted = self.c.kind in ("frequency", "proportion")
        return step + f", and by {words.count(EVENTS, nouns.event, nouns.events)}," * counted


def public_points(c: Context) -> list[str]:
    """The verdict's points under `suppress`: the names of the checks, with no measurements."""
    points = []
    for status, lead in (("fail", "Failed"), ("review", "In question"), ("pass", "Passed")):
        titles = check_titles((f for f in c.analysis.findings if f.status == status), 20)
        if titles and (status != "pass" or not c.doubts):
            points.append(f"{strong(f'{lead}:')} {titles} ({ref('tbl-checks')}).")
    if c.replaced:
        points.append(f"The {model_name(c, 'requested')} was set aside.")
    if disclosure(c).lossy:
        points.append(
            f"{strong('Missing data.')} Over a tenth of the rows were left out for at least one "
            f"{c.nouns.group}. If those differ from the rest, its estimate is biased."
        )
    if disclosure(c).unpriced:
        points.append(
            f"{strong('No amount yet.')} At least one {c.nouns.event} has no amount, and is taken "
            "to cost the same on average as those that have one."
        )
    return points
