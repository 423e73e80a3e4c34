"""The passages of a report under `suppress`: the rule, and the findings that it leaves."""

from shoal import words
from shoal.analysis.blurring import ERRORS, EVENTS
from shoal.analysis.changes import compare
from shoal.analysis.records import Disclosure
from shoal.catastrophe.tails.families import TAILS
from shoal.content import Bullets, Callout, Context, Prose, code, public_item, ref, strong
from shoal.content.catastrophe import one_in, rounded, simulated, simulated_year
from shoal.content.headline import extremes, is_rated
from shoal.content.public import disclosure, public_movements, shown_groups
from shoal.prose import summary
from shoal.prose.base import figure_of, model_limits, model_name, named, with_interval
from shoal.prose.technical.model import source_code
from shoal.prose.title import factors
from shoal.prose.validation.overview import not_tested
from shoal.prose.validation.review import review_points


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


@public_item("txt-withheld")
def withheld(c: Context) -> Prose:
    """Page one's notice."""
    return (
        f"{strong('Withheld.')} {what_is_withheld(c)} No single {c.nouns.row} is quoted or drawn. "
        f"{ref('sec-withheld')} gives the rule."
    )


@public_item("txt-suppression")
def rule(c: Context) -> Prose:
    """The rule in full, as it applies to these data."""
    found, nouns = disclosure(c), c.nouns
    blur = f"{words.spelt(ERRORS)} standard errors"
    if c.kind in ("frequency", "proportion"):
        blur += f", and by {words.count(EVENTS, nouns.event, nouns.events)},"
    totals = (
        f"Totals over all {nouns.groups} are given, since the withheld ones are together large "
        "enough to hide each other."
        if found.totals
        else f"Totals over all {nouns.groups}, the number of {nouns.rows} among them, are "
        "withheld: subtraction would give too much back."
    )
    touched = [
        f"{strong('Own figures.')} The size, observed figure and credibility of such "
        f"{words.a(nouns.group)} are left blank, and its posterior draws are left out.",
        f"{strong('Estimates.')} An exact estimate could be solved for the observed figure. One is "
        f"given only where it rests mainly on other {nouns.groups} and is not unusual among them. "
        f"It is rounded to steps so wide that the observed figure could move by about {blur} "
        "within one step, and its interval is widened to match.",
        f"{strong('Totals.')} {totals}",
        f"{strong('Levels.')} A level’s totals and one-way figure are withheld if it, or for the "
        f"one-way figure its base, holds a withheld {nouns.group}. Its indicated figure is "
        "withheld if the level or its base is itself too small." * (len(c.spec.group) > 1),
    ]
    return [
        f"This report withholds the figures of any {nouns.group} with {_too_few(c, found)}: here, "
        f"{words.out_of(int(found.withheld.sum()), len(found.withheld))}. The model was fitted to "
        f"all {nouns.groups}, and the result files follow the same rule.",
        Bullets(
            [
                *(touched if found.withheld.any() else ()),
                f"{strong(f'Single {nouns.rows}.')} None is quoted or drawn, and no smallest or "
                "largest value is given. The exploration of the data, the priors, the benchmark "
                "and the evidence behind each check are left out, since they draw on such figures.",
            ]
        ),
    ]


@public_item("txt-question")
def question(c: Context) -> Prose:
    """What was estimated, and the range among the groups shown."""
    groups, several = shown_groups(c), len(c.spec.group) > 1
    each = f"combination of {factors(c)}" if several else c.nouns.group
    units = f", in {c.units}," if c.kind == "frequency" else ""
    said = f"This report estimates the {c.quantity}{units} for each {each}, by the {model_name(c)}."
    if len(groups) < 2 or several:
        return f"{said} {ref('tbl-summary')} gives the main figures."
    low, high = extremes(groups, "estimate")
    among = "Among those shown in full, the" if disclosure(c).withheld.any() else "The"
    return (
        f"{said} {among} estimates run from {figure_of(c, low)} for {named(c, low.group)} to "
        f"{figure_of(c, high)} for {named(c, high.group)} ({ref('tbl-summary')})."
    )


@public_item("txt-catastrophe-summary")
def catastrophe(c: Context) -> Prose:
    """The expected loss and the key return period."""
    if (study := c.analysis.catastrophe) is None:
        return None
    mean, lower, upper = study.expected
    expected = (
        f"The expected loss {simulated_year(c)} is {strong(c.amount(rounded(mean)))} (95% "
        f"interval {simulated(lower)} to {simulated(upper)}). "
        if disclosure(c).totals
        else ""
    )
    return (
        f"{expected}The {one_in(study.key_period)} annual loss is "
        f"{strong(c.amount(rounded(study.key_losses[study.leading])))} under a "
        f"{TAILS[study.leading].title} tail, fitted to the years {study.first} to {study.last}. "
        f"{ref('tbl-return-periods')} gives other return periods, and {ref('fig-exceedance')} "
        "other tails."
    )


@public_item("txt-verdict")
def verdict(c: Context) -> Prose:
    """The verdict, and the names of the checks that did not pass."""
    analysis, points = c.analysis, []
    doubts = [finding for finding in analysis.findings if finding.status != "pass"]
    for status, lead in (("fail", "Failed"), ("review", "In question"), ("pass", "Passed")):
        titles = dict.fromkeys(f.title.lower() for f in analysis.findings if f.status == status)
        if titles and (status != "pass" or not doubts):
            points.append(
                f"{strong(f'{lead}:')} {words.listing(titles, 20)} ({ref('tbl-checks')})."
            )
    if analysis.requested != analysis.recommended:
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
    points += not_tested(c) + review_points(analysis.review)
    unchecked = c.spec.validation == "none" and analysis.verdict == "pass"
    body = Bullets(points) if len(points) > 1 else points
    return Callout(
        summary.verdict_title(c, doubts), body, "review" if unchecked else analysis.verdict
    )


@public_item("txt-next")
def next_steps(c: Context) -> Prose:
    """Where the rest of the evidence is, and the limits that most affect use."""
    limits = [
        *map(words.sentence, c.spec.control.limits),
        "Each interval is for an expected value; actual experience will vary more.",
        f"Pooling presumes that the {c.nouns.groups} are comparable, and that the future will "
        "resemble these data.",
        words.sentence(f"Basis of the amounts: {c.spec.basis}") if c.spec.basis else "",
    ]
    return [
        f"{strong('Next.')} Whoever holds the data should read the report made without "
        f"{code('--suppress')}, which has each check’s findings and any cautions about the data.",
        f"{strong('Limits.')} {' '.join(limits)}",
    ]


@public_item("txt-introduction")
def introduction(c: Context) -> Prose:
    """A map of the report."""
    return (
        f"This edition is for publication. {ref('sec-withheld')} says what it leaves out, and "
        f"{ref('sec-results')} gives the figures to use."
    )


@public_item("txt-data")
def data(c: Context) -> Prose:
    """The source, the columns, and such numbers of rows as may be given."""
    spec, account, rows = c.spec, c.analysis.account, c.analysis.rows
    place = "a data frame" if account.source == "data frame" else account.source
    columns = (f"{code(column)} ({role})" for column, role in account.columns.items())
    said = [
        f"The data come from {place}{f', and describe {spec.subject}' if spec.subject else ''}.",
        f"The columns used are {words.listing(columns, 50)}.",
        words.sentence(f"Source: {spec.source}") if spec.source else "",
        f"The analysis uses {c.rows(rows['used'])}." if "used" in rows else "",
    ]
    left = words.count(rows["excluded"], "row") if "excluded" in rows else None
    left = left or f"fewer than {disclosure(c).minimum:,} rows"
    why = words.listing((f"{reason}: {n:,}" for reason, n in account.reasons.items()), 20)
    said.append(f"{words.capital(left)} were left out{f' ({why})' if why else ''}.")
    return " ".join(filter(None, said))


@public_item("txt-estimates")
def estimates(c: Context) -> Prose:
    """The way into the table, and a group with no data."""
    unseen = "with no data of its own" if len(c.spec.group) == 1 else "whose levels are all new"
    found = c.analysis.estimates
    capped = ""
    if c.spec.cap and found.load != 1:
        capped = (
            f" Amounts are capped at {words.exact(c.spec.cap)}, and the excess is spread back as "
            f"a load of {words.percent(found.load - 1)}."
        )
    return (
        f"{ref('tbl-estimates')} gives the {c.quantity} by {c.nouns.group} under the "
        f"{model_name(c)}. {ref('fig-caterpillar')} puts those shown in full in order. For "
        f"{words.a(c.nouns.group)} {unseen}, the estimate would be "
        f"{with_interval(c, found.new_group)}.{capped}"
    )


@public_item("txt-rating")
def rating(c: Context) -> Prose:
    """How to read the table, and why a whole factor may be blank."""
    if not is_rated(c):
        return None
    table = c.analysis.estimates.rating
    blank = table.factor[table.base & table.relativity.isna()]
    small = (
        f" The base of {words.listing(blank)} is too small to compare with; name a larger one "
        f"under {code('base')}."
    )
    return (
        f"{ref('tbl-rating')} compares each level with a base. The one-way figure is raw; the "
        f"indicated one is pooled{', and allows for the other factors' * (len(c.spec.group) > 1)}."
        + small
        * (len(blank) > 0)
    )


@public_item("txt-totals")
def totals(c: Context) -> Prose:
    """The fitted total against the actual."""
    if not disclosure(c).totals:
        return None
    total = c.analysis.estimates.total
    error = (total["upper"] - total["lower"]) / 4
    return (
        f"Applied to the data’s own volumes, the estimates give a total of "
        f"{words.number(total['fitted'], error)} (95% interval "
        f"{words.interval(total['lower'], total['upper'])}), against an actual "
        f"{words.number(total['actual'], min(error, 10))}."
    )


@public_item("txt-changes")
def changes(c: Context) -> Prose:
    """What differs from the previous run, whose figures are quoted only if they were public."""
    if (found := compare(c.analysis)) is None:
        return None
    made = found.previous.record.created
    settings = words.listing(code(difference.name) for difference in found.settings)
    said = (
        f"The previous run was made on {made.day} {made:%B %Y}. The data "
        f"{'are the same' if found.same_data else 'have changed'}, and the settings "
        f"{f'differ in {settings}' if settings else 'are the same'}."
    )
    if not found.comparable:
        return f"{said} The two runs estimate different quantities."
    if (moved := public_movements(c, found)) is None:
        return (
            f"{said} Its figures are not quoted, since it was not made with "
            f"{code(f'--suppress {disclosure(c).minimum}')} or more."
        )
    if moved.empty:
        return f"{said} No {c.nouns.group} is shown in full in both runs."
    left = int((moved.movement.abs() > 1).sum())
    return (
        f"{said} Of the {c.groups(len(moved))} shown in full in both runs, "
        f"{words.spelt(left, len(moved))} moved outside the previous 95% interval "
        f"({ref('tbl-movements')})."
    )


@public_item("txt-assumptions")
def model(c: Context) -> Prose:
    """What the leading models assume. Their priors are scaled to the data, and are left out."""
    parts = c.analysis.parts
    assumed = (line for part in parts for line in part.recommended.description.assumptions)
    return [
        f"The figures come from the {model_name(c)}, on these assumptions:",
        Bullets(list(dict.fromkeys(assumed))),
        " ".join(dict.fromkeys(model_limits(c, parts))),
    ]


@public_item("txt-code-appendix")
def code_appendix(c: Context) -> Prose:
    """The source of the leading models."""
    return list(dict.fromkeys(source_code(part.recommended) for part in c.analysis.parts))


@public_item("txt-validation")
def validation(c: Context) -> Prose:
    """The way into the table of checks."""
    return (
        f"The checks ran on all the data. {ref('tbl-checks')} gives each outcome; the measurements "
        f"are withheld, since they can quote a small {c.nouns.group} or a single {c.nouns.row}."
    )
