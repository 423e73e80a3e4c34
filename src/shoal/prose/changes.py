"""What changed since the previous run, and whether it matters."""

import pandas as pd

from shoal import words
from shoal.analysis.changes import Changes, compare
from shoal.content.context import Context
from shoal.content.items import Prose
from shoal.content.markup import code, ref
from shoal.content.public import known_movements
from shoal.content.registry import item

_LEADS = {
    "new": "New findings",
    "cleared": "Cleared",
    "worse": "Now failing",
    "eased": "Eased from fail to review",
    "no longer tested": "Doubted before, and no longer tested",
}


@item("txt-changes", rates=True)
def changes(c: Context) -> Prose:
    """The causes, then the effect on the estimates."""
    found = compare(c.analysis)
    return [_causes(c, found), _effects(c, found), changed_findings(found)] if found else None


def changed_findings(found: Changes) -> str:
    """The findings that are new or have cleared. It names only checks, so `suppress` keeps it."""
    by_change = found.findings.groupby("change", sort=False)["title"]
    said = [
        f"{_LEADS[str(change)]}: {words.listing(map(str.lower, titles), 20)}."
        for change, titles in by_change
    ]
    return " ".join(said) or "No finding is new, and none has cleared."


def _causes(c: Context, found: Changes) -> str:
    results, made = found.previous.results, found.previous.record.created
    before, now = results["rows"].get("used"), c.analysis.account.used
    data = "The data are the same" if found.same_data else "The data have changed"
    if before is not None and before != now:
        data += f", {'but' if found.same_data else 'and'} {now:,} rows are used against {before:,}"
    settings = words.listing(code(difference.name) for difference in found.settings)
    software = words.listing(difference.name for difference in found.software)
    sentences = [
        f"The previous run was made on {made.day} {made:%B %Y} ({ref('tbl-changes')}).",
        f"{data}.",
        f"The settings differ in {settings}." if settings else "The settings are the same.",
        f"The software differs in {software}." if software else "The software is the same.",
    ]
    if results["recommended"] != c.analysis.recommended:
        sentences.append(
            f"The leading model was {code(results['recommended'])} and is now "
            f"{code(c.analysis.recommended)}."
        )
    if results["verdict"] != c.analysis.verdict:
        sentences.append(f"The verdict has gone from {results['verdict']} to {c.analysis.verdict}.")
    return " ".join(sentences)


def _effects(c: Context, found: Changes) -> str:
    if c.spec.audit:
        return ""
    if not found.comparable:
        return "The two runs estimate different quantities, so their figures are not compared."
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
    return (
        f"{lead} ({ref('tbl-movements')}). Against its uncertainty, {top['group']} moved most, "
        f"from {c.amount(top['before'], error)} to {c.amount(top['now'], error)}"
        + (f" ({_signed(top['share'])})." if pd.notna(top["share"]) else ".")
    )


def _signed(share: float) -> str:
    return words.percent(share, 1, signed=True)


def _split(found: Changes, shared: pd.DataFrame) -> list[str]:
    """How much of the change is the data's, and how much the settings'."""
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
