"""What changed since the previous run."""

import pandas as pd

from shoal import words
from shoal.analysis.changes import Difference, compare
from shoal.content.context import Context
from shoal.content.items import Table, Tone
from shoal.content.registry import item
from shoal.topics.common.columns import STATUS, fixed, following_intervals, percentage
from shoal.topics.common.disclosure import known_movements


@item("tbl-changes")
def changes(c: Context) -> Table | None:
    """Data, settings, software and conclusions that differ."""
    if (found := compare(c.analysis)) is None or (now := c.analysis.provenance) is None:
        return None
    before, results = found.previous.record.provenance, found.previous.results
    account, verdict = c.analysis.account, results["verdict"]
    data = [
        Difference("File", *(p.settings.get("data") or "data frame" for p in (before, now))),
        Difference("SHA-256", before.data_sha256[:12], now.data_sha256[:12]),
        *(
            Difference(f"Rows {kind}", words.integer(n), words.integer(getattr(account, kind)))
            for kind in ("read", "used")
            if (n := results["rows"].get(kind)) is not None
        ),
    ]
    outcome = [
        Difference("Leading model", results["recommended"], c.analysis.recommended),
        Difference("Verdict", STATUS.get(verdict, verdict), STATUS[c.analysis.verdict]),
    ]
    outcome += [
        Difference(title, *(STATUS.get(status, "Not tested") for status in statuses))
        for title, *statuses in found.findings[["title", "before", "now"]].to_numpy()
    ]
    kinds = {"Data": data, "Setting": found.settings, "Software": found.software, "Result": outcome}
    rows = [(kind, *d) for kind, listed in kinds.items() for d in listed if d.before != d.now]
    table = pd.DataFrame(rows, columns=["Kind", "Item", "Previous", "Now"])
    return Table(table, "What differs from the previous run.") if rows else None


@item("tbl-movements", rates=True)
def movements(c: Context) -> Table | None:
    """Each estimate against the previous one and its interval, the largest movement first."""
    if (found := compare(c.analysis)) is None or not found.comparable:
        return None
    return movement_table(c, known_movements(found))


def movement_table(c: Context, moved: pd.DataFrame) -> Table | None:
    """Some rows of `Changes.movements`, unless none has moved."""
    moved = moved.sort_values("movement", key=abs, ascending=False, kind="stable")
    moved = moved.assign(**moved.filter(regex="^(before|now|change)").mul(c.per))
    if moved["change"].eq(0).all():
        return None
    places = list(map(_place, moved["before"], moved["now"], moved["movement"]))
    named = {"share": "Change, %", "by_data": "From data", "by_settings": "From settings"}
    shares = {heading: moved[column] for column, heading in named.items() if column in moved}
    table = pd.DataFrame(
        {
            "Group": moved["group"],
            "Previous": moved["before"],
            "Now": moved["now"],
            "Change": moved["change"],
            **shares,
            "Change ÷ margin": moved["movement"],
            "Against previous interval": places,
        }
    )
    write = following_intervals(moved["before_lower"], moved["before_upper"])
    tones: list[Tone | None] = ["review" if place == "Outside" else None for place in places]
    return Table(
        table,
        f"{c.axis()}: how far each estimate has moved since the previous run.",
        formats=dict.fromkeys(("Previous", "Now", "Change"), write)
        | dict.fromkeys(shares, percentage(1, signed=True))
        | {"Change ÷ margin": fixed(2)},
        tones={"Against previous interval": tones},
        note="The margin is the distance from the previous estimate to the end of its 95% "
        "interval, on the side of the change.",
    )


def _place(before: float, now: float, movement: float) -> str:
    if pd.isna(before) or pd.isna(now):
        return "New" if pd.isna(before) else "Gone"
    return "Outside" if abs(movement) > 1 else "Inside"
