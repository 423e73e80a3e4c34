"""Actual against expected on later rows, and the shift in mix."""

from collections.abc import Sequence

import pandas as pd

from shoal import words
from shoal.analysis.experience import Experience
from shoal.analysis.monitoring.findings import STABLE
from shoal.checks.scan import SUMMED
from shoal.content import Context, Table, item
from shoal.content.items import Format
from shoal.topics.common.columns import data_heading, fixed, percentage

_SEGMENTS = {"variable": "Variable", "level": "Segment"}
_FIGURES = {"actual": "Actual", "expected": "Expected", "lower": "Lower 95%", "upper": "Upper 95%"}


def _measure(c: Context, own: Experience) -> str:
    """`Total Claims`, `Paid per claim`, `Average Weight`."""
    counted = own.kind in ("frequency", "proportion")
    column = str((counted and c.spec.count) or c.spec.value)
    column = f"log of {column}" if own.logged else column
    if own.kind == "severity":
        return f"Average {column} per {c.nouns.event}"
    return f"{'Total' if own.kind in SUMMED else 'Average'} {column}"


def _table(
    c: Context, part: str, heads: dict[str, str], caption: str, outside: bool = False
) -> Table | None:
    """The table `part` of each quantity, stacked; if `outside`, only rows off their interval."""
    found: Sequence[Experience] = c.analysis.monitoring.experience if c.analysis.monitoring else ()
    frames, texts = [], []
    for own in found:
        rows = getattr(own, part)
        if (rows := rows[rows.outside] if outside else rows).empty:
            continue
        figures = rows[list(_FIGURES)].div(1 if own.kind in SUMMED else rows.volume, axis=0)
        frame = rows[list(heads)].rename(columns=heads)
        frame.insert(0, "Of", _measure(c, own))
        frame[data_heading(words.capital(c.nouns.rows), frame)] = rows.n
        frame = frame.join(figures.rename(columns=_FIGURES))
        frame["Actual ÷ expected"] = (rows.actual / rows.expected).mask([own.signed] * len(rows))
        side = (rows.actual > rows.expected).map({True: "Above", False: "Below"})
        frames.append(frame.assign(Interval=side.where(rows.outside, "Inside")))
        for row in figures.itertuples():
            error = words.interval_error(row.lower, row.upper)
            text = {name: words.number(getattr(row, key), error) for key, name in _FIGURES.items()}
            if own.kind in ("frequency", "proportion"):
                whole = ("actual", "lower", "upper")
                text |= {_FIGURES[key]: words.integer(getattr(row, key)) for key in whole}
            texts.append(text)
    if not frames:
        return None
    data = pd.concat(frames, ignore_index=True).dropna(axis="columns", how="all")
    if len(found) == 1 and heads:
        data, caption = data.drop(columns="Of"), f"{_measure(c, found[0])}: {caption}"
    formats: dict[str, Format] = {name: [t[name] for t in texts] for name in _FIGURES.values()}
    if "Actual ÷ expected" in data:
        formats["Actual ÷ expected"] = fixed(2)
    tones: dict[str, Sequence] = {
        "Interval": [None if side == "Inside" else "review" for side in data["Interval"]]
    }
    return Table(data, words.capital(caption), formats, tones, abridged=True)


@item("tbl-monitor-overall")
def overall(c: Context) -> Table | None:
    """All the later rows together."""
    return _table(c, "overall", {}, "actual against expected, with 95% predictive intervals.")


@item("tbl-monitor-segments")
def segments(c: Context) -> Table | None:
    """Each class of each variable."""
    return _table(c, "segments", _SEGMENTS, "actual against expected by segment.")


@item("tbl-monitor-outside")
def segments_outside(c: Context) -> Table | None:
    """Those of the classes that lie outside their intervals."""
    caption = "the segments that lie outside their 95% predictive intervals."
    return _table(c, "segments", _SEGMENTS, caption, outside=True)


@item("tbl-monitor-periods")
def periods(c: Context) -> Table | None:
    """Each year, quarter or month."""
    return _table(c, "periods", {"level": "Period"}, "actual against expected by period.")


@item("tbl-monitor-mix")
def mix(c: Context) -> Table | None:
    """Each variable's stability, the least stable first."""
    if not c.analysis.monitoring:
        return None
    found = c.analysis.monitoring.mix.sort_values("index", ascending=False)
    shares = {
        "Share before": found.before,
        "Share now": found.now,
        "New or out of range": found.unseen + found.outside,
    }
    data = pd.DataFrame(
        {"Variable": found.variable, "Stability index": found["index"], "Moved most": found.level}
    ).assign(**shares)
    formats: dict[str, Format] = dict.fromkeys(shares, percentage(1))
    formats["Stability index"] = fixed(3)
    note = (
        "Shares are of the volume. The population stability index is 0 for the same mix, and "
        f"{STABLE} is the usual point of concern."
    )
    return Table(
        data, "The mix of the later rows against that of the fitted ones.", formats, note=note
    )
