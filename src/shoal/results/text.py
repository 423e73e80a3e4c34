"""The estimates and the verdict as plain text, for a terminal."""

import textwrap
from math import isnan
from unicodedata import east_asian_width

from shoal import words
from shoal.analysis.records import Analysis
from shoal.auditing.records import Audit
from shoal.content.context import Context
from shoal.content.markup import to_plain
from shoal.results.summary import data_cautions
from shoal.topics.common.columns import following_intervals
from shoal.topics.common.phrases import finding_title
from shoal.topics.common.units import printed
from shoal.topics.holdout.prose import result, results_by_part
from shoal.topics.monitoring.prose import ADVICE
from shoal.topics.monitoring.tables import overall
from shoal.topics.suppression.prose import what_is_withheld
from shoal.topics.validation.review import beside, review_points

_SHOWN = 40
"""The most groups printed. `groups.csv` holds them all."""


def summary_lines(analysis: Analysis) -> list[str]:
    """What was estimated, a table of the groups, and each check that did not pass."""
    if analysis.audit:
        return _audit_lines(analysis, analysis.audit)
    if analysis.monitoring:
        return _monitoring_lines(analysis)
    c, rows = Context(analysis, rates=True), analysis.rows
    groups = printed(c, analysis.estimates.groups)
    shown = groups.loc[groups["volume"].fillna(0).nlargest(_SHOWN).index].sort_index()
    write = following_intervals(shown["lower"], shown["upper"])
    columns = {
        words.capital(c.nouns.group): [words.shorten(label, 40) for label in shown["group"]],
        "Rows": list(map(words.integer, shown["n"].astype(float))),
        "Observed": list(map(write, shown["observed"])),
        "Estimate": list(map(write, shown["estimate"])),
        "2.5%": list(map(write, shown["lower"])),
        "97.5%": list(map(write, shown["upper"])),
    }
    if shown["credibility"].notna().any():
        columns["Credibility"] = [words.number(z, places=2) for z in shown["credibility"]]
    title = c.axis() if c.spec.ungrouped else f"{c.axis()}, by {c.nouns.group}"
    lines = [title, "", *aligned(list(columns.items())), ""]
    if len(shown) < len(groups):
        lines.append(f"These are the largest {_SHOWN} of {len(groups):,}; groups.csv holds all.")
    if analysis.observations.combinations:
        lines.append(
            f"Of {analysis.observations.detailed.n_groups:,} combinations, the largest "
            f"{len(groups) - 1:,} are listed, and the others as one. Use shoal predict for any."
        )
    if medians := int((groups["statistic"] == "median").sum()):
        lines.append(f"The estimate is a posterior median for {c.groups(medians)}.")
    for asked in printed(c, analysis.estimates.predictions).to_dict("records"):
        estimate, lower, upper = (write(asked[name]) for name in ("estimate", "lower", "upper"))
        told = "withheld" if isnan(asked["estimate"]) else f"{estimate} ({lower} to {upper})"
        lines.append(f"Predicted for {asked['group']}: {told}")
    if analysis.disclosure:
        lines += textwrap.wrap(f"Withheld: {what_is_withheld(c)}", 96, subsequent_indent="  ")
    if "read" in rows:
        lines += _tally("Rows", rows["read"], rows["used"], analysis.account.reasons)
    if claims := analysis.account.claims:
        reasons = {fate.outcome: fate.claims for fate in claims.left_out}
        lines += _tally("Claims", claims.read, claims.used.claims, reasons)
    lines += [line for caution in data_cautions(analysis) for line in _wrapped(caution)]
    lines.append(f"Model: {analysis.recommended}")
    lines += [line for part in analysis.parts for line in _wrapped(part.validation.reason)]
    return lines + _holdout_lines(c) + verdict_lines(analysis)


def _tally(what: str, read: int, used: int, reasons: dict[str, int]) -> list[str]:
    return [
        f"{what}: {read:,} read = {used:,} used + {read - used:,} excluded",
        *(f"  {n:,}: {reason}" for reason, n in reasons.items()),
    ]


def _holdout_lines(c: Context) -> list[str]:
    if not c.analysis.holdout:
        return []
    said = [f"{words.capital(result(c))}.", *(f"For {part}." for part in results_by_part(c))]
    return [
        "Hold-out (a lower deviance is better):",
        *(line for text in said for line in _wrapped(text)),
    ]


def _audit_lines(analysis: Analysis, audit: Audit) -> list[str]:
    size = (
        f"{words.count(len(audit.parameters.table), 'parameter')}, in "
        f"{words.count(audit.chains, 'chain')} of {audit.draws:,} draws"
    )
    lines = [f"Audit of {audit.source}: {size}", *verdict_lines(analysis)]
    if codes := dict.fromkeys(check.code for check in analysis.untested if check.code):
        lines += ["To let the other checks run, add:", *(f"  {code}" for code in codes)]
    return lines


def _monitoring_lines(analysis: Analysis) -> list[str]:
    table, account = overall(Context(analysis)), analysis.account
    assert table and analysis.monitoring
    columns = [("", list(table.data["Of"]))]
    columns += [(name, list(cells)) for name, cells in table.formats.items() if not callable(cells)]
    return [
        *aligned(columns),
        "",
        *_tally("Rows", account.read, account.used, account.reasons),
        *["These are the rows that the model was fitted to."] * analysis.monitoring.same_data,
        *["None of these rows is later than the fitted period."] * analysis.monitoring.none_later,
        f"{ADVICE[analysis.verdict]}.",
        *verdict_lines(analysis),
    ]


def verdict_lines(analysis: Analysis) -> list[str]:
    """The verdict, each check that did not pass or could not run, and the review."""
    review, said = analysis.review, []
    if skipped := dict.fromkeys(check.title.lower() for check in analysis.untested):
        said.append(f"Not tested: {words.listing(skipped, len(skipped))}.")
    for finding in review.doubts.values():
        text = "" if analysis.disclosure else f" {finding.message} {finding.remedy}".rstrip()
        title = finding_title(analysis, finding)
        said.append(f"{title}: {finding.status}.{text} {beside(review, finding)}")
    if analysis.disclosure:
        said += dict.fromkeys(finding.remedy for finding in review.doubts.values())
    said += review_points(review)
    checked = "convergence and the hold-out were" if analysis.holdout else "convergence was"
    unchecked = f" (only {checked} checked)" * (analysis.spec.validation == "none")
    lines = [line for text in said for line in _wrapped(to_plain(text))]
    return [f"Verdict: {analysis.verdict}{unchecked}", *lines, f"Run: {review.digest}"]


def _wrapped(text: str) -> list[str]:
    """Wrap and indent. Lines never break at a hyphen, so that an option can be copied whole."""
    return textwrap.wrap(
        text, 96, initial_indent="  ", subsequent_indent="    ", break_on_hyphens=False
    )


def _width(text: str) -> int:
    """The columns that text takes in a terminal, where a CJK character takes two."""
    return sum(1 + (east_asian_width(character) in "WF") for character in text)


def aligned(columns: list[tuple[str, list[str]]]) -> list[str]:
    """Headed columns as lines, the first flush left and the rest flush right."""
    padded = []
    for position, (heading, cells) in enumerate(columns):
        width = max(map(_width, [heading, *cells]))
        pairs = [(cell, " " * (width - _width(cell))) for cell in [heading, "-" * width, *cells]]
        padded.append([gap + cell if position else cell + gap for cell, gap in pairs])
    return ["  ".join(row) for row in zip(*padded, strict=True)]
