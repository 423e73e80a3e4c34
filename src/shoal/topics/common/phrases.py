"""Phrases that several passages share."""

from collections.abc import Iterable
from typing import Any

from shoal import words
from shoal.analysis.records import Analysis
from shoal.checks.finding import Finding
from shoal.content import Context
from shoal.content.nouns import spoken


def model_name(c: Context, which: str = "recommended") -> str:
    """`lognormal model`, or `Poisson model of frequency and the gamma model of severity`.

    `which` is `recommended` or `requested`.
    """
    if c.spec.audit:
        return "audited model"
    if c.spec.monitor:
        return "stored model"
    names = []
    for part in c.analysis.parts:
        key = getattr(part.validation, which)
        title = part.fits[key].family.title
        # Where two fits are of one family, the user's name for a model tells them apart.
        twin = sum(fit.family.title == title for fit in part.fits.values()) > 1
        own = f" “{key}”" if twin and key != part.fits[key].family.name else ""
        of = f" of {part.observations.kind}" if len(c.analysis.parts) > 1 else ""
        names.append(f"{title} model{own}{of}")
    if len({name.rpartition(" of ")[0] for name in names}) < len(names):
        return f"{names[0]} and of severity"
    return " and the ".join(names)


def named(c: Context, label: str) -> str:
    """A group in a sentence: `Smelt`, `zone 3`."""
    return words.named(c.nouns.group, label, always=len(c.spec.group) > 1)


def level_named(c: Context, row: Any) -> str:
    """A row of the rating table in a sentence."""
    if len(c.spec.group) == 1:
        return named(c, row["level"])
    return words.named(row["factor"], row["level"], always=True)


def figure_of(c: Context, row: Any, column: str = "estimate") -> str:
    """One of a row's figures, in the digits that its interval supports."""
    return c.amount(row[column], words.interval_error(row["lower"], row["upper"]))


def with_interval(c: Context, row: Any) -> str:
    """`11.5 g (95% interval 9.5 to 14.9)`."""
    ends = words.interval(row["lower"] * c.per, row["upper"] * c.per)
    return f"{figure_of(c, row)} (95% interval {ends})"


def rate_range(c: Context, lower: float, upper: float) -> str:
    """`9.5 to 14.9`, or under `per`, `9.5 to 14.9 per 1,000`."""
    per = f" per {words.exact(c.per)}" * (c.per != 1)
    return words.interval(lower * c.per, upper * c.per) + per


def volume_noun(c: Context) -> str:
    """What a share of the data is a share of: `rows`, `exposure`."""
    if c.volume is None:
        return c.nouns.rows
    roles = {"severity": c.nouns.events, "proportion": "trials", "known-se": "precision"}
    return roles.get(c.kind, "exposure" if c.spec.exposure else spoken(c.volume))


def unstopped(text: str | None) -> str | None:
    """A sentence without its full stop, as the document supplies one after each value."""
    return text and text.strip().removesuffix(".")


def run_on(sentences: list[str]) -> str | None:
    """The distinct sentences joined together, without the last full stop."""
    return unstopped(" ".join(map(words.sentence, dict.fromkeys(sentences))))


def in_units(c: Context, text: str) -> str:
    """A title or caption, with the amounts' units if they are known."""
    return f"{text} ({c.spec.units})" if c.spec.units else text


def finding_title(analysis: Analysis, finding: Finding) -> str:
    """A finding's title, with its part where there are two: `Balance (severity)`."""
    parts = analysis.parts
    kinds = [p.observations.kind for p in parts if any(finding is own for own in p.findings)]
    return f"{finding.title} ({kinds[0]})" if kinds and len(parts) > 1 else finding.title


def check_titles(findings: Iterable[Finding], limit: int = 5) -> str:
    """Their checks, listed in a sentence: `balance and convergence`."""
    return words.listing(dict.fromkeys(finding.title.lower() for finding in findings), limit)


def above_or_below(change: float, places: int | None = None) -> str:
    """A relative difference: `12% above`, `0.4% below`."""
    return f"{words.percent(abs(change), places)} {'above' if change > 0 else 'below'}"
