"""The title block."""

from shoal import words
from shoal.content import Context
from shoal.content.nouns import spoken


def factors(c: Context) -> str:
    """What the data are grouped by: `species`, or `district, group and age`."""
    if len(c.spec.group) == 1:
        return c.nouns.group
    return words.listing(map(spoken, c.spec.group), limit=8)


def title(c: Context) -> str:
    """The user's title, or what is estimated and by what."""
    if audit := c.analysis.audit:
        return c.spec.title or f"Audit of a model{f' of {audit.outcome}' * bool(audit.outcome)}"
    if c.spec.monitor:
        return c.spec.title or f"Monitoring a model of the {c.quantity}"
    whole = c.spec.title or words.capital(c.quantity) + f" by {factors(c)}" * bool(c.spec.group)
    if c.spec.by and c.spec.level:
        return f"{whole}: {words.named(c.spec.by, c.spec.level)}"
    return whole


def subtitle(c: Context) -> str:
    """The method, and the size of the data."""
    if c.spec.audit:
        return "Checks of a Bayesian model that was fitted elsewhere"
    if c.spec.monitor:
        return "Actual against expected on later experience"
    groups = c.groups(c.group_count)
    used = c.analysis.rows.get("used")
    if c.spec.ungrouped:
        return f"A Bayesian model{f' of {c.rows(used)}' if used else ''}"
    return f"A Bayesian hierarchical model {f'of {c.rows(used)} ' if used else ''}covering {groups}"
