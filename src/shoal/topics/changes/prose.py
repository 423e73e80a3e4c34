"""What changed since the previous run, and whether it matters."""

import pandas as pd

from shoal import words
from shoal.analysis.changes import Changes as Comparison
from shoal.analysis.changes import compare
from shoal.content import Context, Topic, code, public_value, ref
from shoal.topics.common.disclosure import known_movements, public_movements
from shoal.topics.common.phrases import unstopped

_INCOMPARABLE = "The two runs estimate different quantities, so their figures are not compared."
_LEADS = {
    "new": "New findings",
    "cleared": "Cleared",
    "worse": "Now failing",
    "eased": "Eased from fail to review",
    "no longer tested": "Doubted before, and no longer tested",
}


class Changes(Topic[Comparison]):
    """What differs from the run that `previous` names."""

    rates = in_audits = True

    def applies(self) -> Comparison | None:
        return compare(self.c.analysis)

    @public_value
    def previous_date(self) -> str:
        """When it was made."""
        made = self.record.previous.record.created
        return f"{made.day} {made:%B %Y}"

    @public_value
    def same_data(self) -> bool:
        """Whether the data are the same."""
        return self.record.same_data

    def rows(self) -> str | None:
        """The rows used in each run, if they differ: *160 rows are used against 158*."""
        before, now = self.record.previous.results["rows"].get("used"), self.c.analysis.account.used
        return None if before in (None, now) else f"{now:,} rows are used against {before:,}"

    @public_value
    def settings(self) -> str:
        """The settings that differ."""
        return words.listing(code(difference.name) for difference in self.record.settings)

    @public_value
    def software(self) -> str:
        """The software that differs."""
        return words.listing(difference.name for difference in self.record.software)

    def leading_model(self) -> str | None:
        """The leading model, if it has changed: *was gamma and is now lognormal*."""
        before, now = self.record.previous.results["recommended"], self.c.analysis.recommended
        return f"was {code(before)} and is now {code(now)}" if before != now else None

    def verdict(self) -> str | None:
        """The verdict, if it has changed: *from pass to review*."""
        before, now = self.record.previous.results["verdict"], self.c.analysis.verdict
        return f"from {before} to {now}" if before != now else None

    @public_value
    def movements(self) -> str | None:
        """How far the estimates moved, and why, in sentences."""
        return unstopped(
            (_public_effects if self.c.spec.suppress else _effects)(self.c, self.record)
        )

    @public_value
    def findings(self) -> str:
        """The findings that are new or have cleared, by name."""
        by_change = self.record.findings.groupby("change", sort=False)["title"]
        return ". ".join(
            f"{_LEADS[str(change)]}: {words.listing(map(str.lower, titles), 20)}"
            for change, titles in by_change
        )


def _public_effects(c: Context, found: Comparison) -> str:
    """Under `suppress`, the previous figures are quoted only if they were public."""
    if not found.comparable:
        return _INCOMPARABLE
    if (moved := public_movements(c, found)) is None:
        return (
            "The previous figures are not quoted, since that run was not made with "
            f"{code(f'--suppress {c.spec.suppress}')} or more."
        )
    if moved.empty:
        return f"No {c.nouns.group} is shown in full in both runs."
    left = int((moved.movement.abs() > 1).sum())
    return (
        f"Of the {c.groups(len(moved))} shown in full in both runs, "
        f"{words.spelt(left, len(moved))} moved outside the previous 95% interval "
        f"({ref('tbl-movements')})."
    )


def _effects(c: Context, found: Comparison) -> str:
    if c.spec.audit:
        return ""
    if not found.comparable:
        return _INCOMPARABLE
    table = known_movements(found)
    shared = table.dropna(subset="change")
    sentences = [_movement(c, shared), *_split(found, shared)]
    if unknown := len(found.movements) - len(table):
        sentences.append(f"The previous run withheld {c.groups(unknown)}.")
    for side, verbs in (("before", ("is new", "are new")), ("now", ("has gone", "have gone"))):
        if labels := list(table.loc[table[side].isna(), "group"]):
            subject = words.capital(c.groups(len(labels)))
            sentences.append(
                f"{subject} {words.agree(len(labels), *verbs)}: {words.listing(labels)}."
            )
    return " ".join(sentences)


def _movement(c: Context, shared: pd.DataFrame) -> str:
    if shared.empty:
        return f"The two runs have no {c.nouns.group} in common ({ref('tbl-movements')})."
    if shared["change"].eq(0).all():
        return "No estimate has moved."
    ranked = shared.sort_values("movement", key=abs, ascending=False)
    outside, top = ranked.loc[ranked["movement"].abs() > 1, "group"], ranked.iloc[0]
    lead = "Every estimate lies inside its previous 95% interval"
    if len(outside):
        lead = (
            f"Of {c.groups(len(shared))} in both runs, {words.spelt(len(outside), len(shared))} "
            f"{words.agree(len(outside), 'has left its', 'have left their')} previous 95% "
            f"{words.agree(len(outside), 'interval', 'intervals')}: {words.listing(outside)}"
        )
    error = min(words.interval_error(top["before_lower"], top["before_upper"]), abs(top["change"]))
    share = f" ({words.percent(top['share'], 1, signed=True)})" if pd.notna(top["share"]) else ""
    return (
        f"{lead} ({ref('tbl-movements')}). Against its uncertainty, {top['group']} moved most, "
        f"from {c.amount(top['before'], error)} to {c.amount(top['now'], error)}{share}."
    )


def _split(found: Comparison, shared: pd.DataFrame) -> list[str]:
    """How much of the change is due to the new data, and how much to the new settings."""
    if not found.mixed or shared.empty:
        return []
    if not found.split or (known := shared.dropna(subset=["by_data", "by_settings"])).empty:
        return [
            "The previous settings cannot be applied to these data, so the change is not split "
            "between the two."
        ]
    data, settings = (known[part].abs().median() for part in ("by_data", "by_settings"))
    software = ", with the change of software," * bool(found.software)
    return [
        f"Under the previous settings, the new data{software} move a typical estimate by "
        f"{words.percent(data, 1)}; the new settings then move it by {words.percent(settings, 1)}."
    ]
