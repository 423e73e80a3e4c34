"""One level of `by`: its folder's name, its settings, and its line in the index."""

import re
import unicodedata
from math import isfinite
from typing import TYPE_CHECKING, Annotated

from pydantic import BaseModel, StringConstraints

from shoal import store
from shoal.analysis.archive import RECORD
from shoal.errors import ShoalError
from shoal.spec import Spec

if TYPE_CHECKING:
    from shoal.analysis.records import Analysis

FAILED, PENDING = "not fitted", "not yet written"
WORST_FIRST = (FAILED, "fail", "review", "pass", PENDING)
_LONGEST = 40
"""The most characters of a label that go into its folder's name."""
_DEVICES = re.compile(r"con|prn|aux|nul|com\d|lpt\d")
"""Windows allows no folder of these names."""
_REFUSALS = r"(All the data together|The held-out rows) rest on fewer than"
"""The errors that quote no data, and so can be published under `suppress`."""
_PRIVATE = "The reason may quote a row, so it is given only where the command was run."


class Entry(BaseModel, frozen=True):
    """What the index says of a level. Rates are per unit."""

    level: str
    folder: Annotated[str, StringConstraints(pattern=r"^[a-z0-9][a-z0-9_-]*$")]
    verdict: str = PENDING
    reason: str = ""
    """Why it could not be fitted."""
    doubts: tuple[str, ...] = ()
    """The checks that did not pass, worst first."""
    rows: int | None = None
    groups: int | None = None
    estimate: float | None = None
    """Of the level as a whole; for a catastrophe study, its expected annual loss."""
    lower: float | None = None
    upper: float | None = None
    above: int | None = None
    """How many of its groups its league table names as above the reference."""
    below: int | None = None
    key: str = ""
    """A cache key that changes whenever any of the level's files could."""
    files: dict[Annotated[str, StringConstraints(pattern=r"^\w+\.\w+$")], str] = {}
    """The SHA-256 of each file that Shoal wrote to its folder."""


def folder_name(label: str) -> str:
    """A level's folder: `North East` gives `north-east`.

    A label that would lose more than its case and spaces gets a digest added, so that no two levels
    share a folder, even on a file system that ignores case.
    """
    plain = label.lower().replace(" ", "-")
    simple = re.fullmatch(r"[A-Za-z0-9]+( [A-Za-z0-9]+)*", label) and len(label) <= _LONGEST
    if simple and not _DEVICES.fullmatch(plain):
        return plain
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", plain))
    stem = "-".join(re.findall("[a-z0-9]+", unaccented))[:_LONGEST] or "level"
    return f"{stem}_{store.digest(label.lower())[:8]}"


def level_spec(spec: Spec, label: str) -> Spec:
    """The settings of one level. Filters on the `by` column are dropped: they name other levels."""
    from shoal.data.header import fold

    assert spec.by
    kept = tuple(each.text for each in spec.conditions if fold(each.column) != fold(spec.by))
    earlier = spec.previous and spec.previous / folder_name(label)
    previous = earlier if earlier and (earlier / RECORD).is_file() else None
    return spec.model_copy(update={"level": label, "filter": kept, "previous": previous})


def entry_of(analysis: "Analysis") -> Entry:
    """A level's entry. It holds only what its report prints, so it is safe under `suppress`."""
    label, found = analysis.spec.level, analysis.estimates
    assert label
    volume = analysis.observations.weight.sum()
    whole = [found.total[name] / volume for name in ("fitted", "lower", "upper")]
    whole = list(analysis.catastrophe.expected) if analysis.catastrophe else whole
    estimate, lower, upper = (float(value) if isfinite(value) else None for value in whole)
    standing = analysis.leagues[0].table["standing"] if analysis.leagues else None
    above, below = (
        None if standing is None else int((standing == side).sum()) for side in ("above", "below")
    )
    return Entry(
        level=label,
        folder=folder_name(label),
        verdict=analysis.verdict,
        doubts=tuple(dict.fromkeys(f.title for f in analysis.findings if f.status != "pass")),
        rows=analysis.rows.get("used"),
        groups=analysis.observations.detailed.n_groups,
        estimate=estimate,
        lower=lower,
        upper=upper,
        above=above,
        below=below,
    )


def failure(label: str, error: Exception) -> Entry:
    """The entry of a level that has no report."""
    reason = str(error)
    if not isinstance(error, ShoalError):
        reason = f"Shoal stopped with {type(error).__name__}: {error}"
    return Entry(level=label, folder=folder_name(label), verdict=FAILED, reason=reason)


def public(entry: Entry, spec: Spec) -> Entry:
    """The entry to publish. Under `suppress`, a reason that might quote a row is replaced."""
    safe = not spec.suppress or not entry.reason or re.match(_REFUSALS, entry.reason)
    return entry if safe else entry.model_copy(update={"reason": _PRIVATE})


def worst_first(entries: list[Entry]) -> list[Entry]:
    """By verdict, then by the number of checks in question, and otherwise as they were."""
    return sorted(entries, key=lambda entry: (WORST_FIRST.index(entry.verdict), -len(entry.doubts)))
