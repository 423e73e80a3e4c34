"""What changed since the previous run, and whether it matters."""

import pandas as pd

from shoal import words
from shoal.analysis.changes import Changes, compare
from shoal.content.context import Context
from shoal.content.items import Prose
from shoal.content.markup import code, ref
from shoal.content.public import known_movements
from shoal.content.registry import item


@item("txt-changes", rates=True)
def changes(c: Context) -> Prose:
    """The causes, then the effect on the estimates."""
    found = compare(c.analysis)
    return [_causes(c, found), _effects(c, found)] if found else None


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
    if not found.comparable:
        return "The two runs estimate different quantities, so their figures are not compared."
    table = known_movements(found)
    sentences = [_movement(c, table.dropna(subset="change"))]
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
        f"from {c.amount(top['before'], error)} to {c.amount(top['now'], error)}."
    )
