"""What changed since an earlier run."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from shoal.analysis.archive import Archive, read_archive
from shoal.analysis.provenance import Provenance
from shoal.checks.finding import SEVERITY
from shoal.errors import ShoalError
from shoal.spec import Spec
from shoal.spec.load import validated
from shoal.spec.settings import PATH_KEYS
from shoal.spec.wording import Wording

if TYPE_CHECKING:
    from shoal.analysis.records import Analysis

NOT_SET = "not set"
_SILENT = {*PATH_KEYS, *Wording.model_fields} - {"units", "basis"}
"""Keys that affect neither a figure nor its meaning, so that a change is not reported."""
_FIGURES = ["estimate", "lower", "upper"]
_ROWS = {
    "sheet",
    "decimal",
    "encoding",
    "missing",
    "filter",
    "exclude",
    "key",
    "claims_sheet",
    "holdout",
}
"""Keys that say which rows are read. A change to one of them counts as a change of data."""


class Difference(NamedTuple):
    """One thing's two values, as text."""

    name: str
    before: str
    now: str


@dataclass(frozen=True)
class Changes:
    """An analysis against the run that its spec names as `previous`."""

    previous: Archive
    same_data: bool
    comparable: bool
    """Whether both estimate the same kind of quantity."""
    settings: tuple[Difference, ...]
    software: tuple[Difference, ...]
    movements: pd.DataFrame
    """See `movements`. Where the change is split, also its shares `by_data` and `by_settings`."""
    findings: pd.DataFrame
    """id, title, before, now and `change` of each check that gave or gives a doubt, and differs."""
    mixed: bool
    """Whether the rows and the other settings have both changed."""

    @property
    def split(self) -> bool:
        """Whether each movement is divided between the two."""
        return "by_data" in self.movements


def compare(analysis: "Analysis") -> Changes | None:
    """The changes, if there is a previous run."""
    if analysis.spec.previous is None or analysis.provenance is None:
        return None
    archive, now = read_archive(analysis.spec.previous), analysis.provenance
    before = archive.record.provenance
    groups = pd.DataFrame(archive.results["groups"], columns=["group", *_FIGURES])
    moved = movements(groups, analysis.estimates.groups)
    if analysis.halfway is not None:
        halfway = moved["group"].map(analysis.halfway.set_index("group")["estimate"])
        size = _size(moved["before"])
        moved["by_data"] = (halfway - moved["before"]) / size
        moved["by_settings"] = (moved["now"] - halfway) / size
    return Changes(
        archive,
        before.data_sha256 == now.data_sha256,
        archive.results.get("kind") == analysis.spec.result_kind,
        settings_differences(before.settings, now.settings) + place_differences(before, now),
        software_differences(before, now),
        moved,
        _findings(archive.results["checks"], analysis),
        _mixed(before, now),
    )


def _mixed(before: Provenance, now: Provenance) -> bool:
    keys = {d.name.partition(".")[0] for d in settings_differences(before.settings, now.settings)}
    keys |= {d.name for d in place_differences(before, now)}
    keys -= {*Wording.model_fields, "suppress"}
    return bool((before.data_sha256 != now.data_sha256 or keys & _ROWS) and keys - _ROWS)


def halfway_spec(analysis: "Analysis") -> Spec | None:
    """The previous run's settings with the present data, if both have changed since. A fit of these
    splits each movement into a part due to the data and a part due to the settings.

    There is none under `suppress`, where differences from another fit could reveal withheld
    figures.
    """
    spec, now = analysis.spec, analysis.provenance
    assert spec.previous and now
    archive = read_archive(spec.previous)
    before = archive.record.provenance
    alike = archive.results.get("kind") == spec.result_kind
    if spec.suppress or spec.audit or not (alike and _mixed(before, now)):
        return None
    kept = {key: value for key, value in before.settings.items() if key not in _SILENT}
    rows = {key: getattr(spec, key) for key in (*_ROWS, "data", "claims", "suppress")}
    # The earlier files of places are at hand only if they are these same ones.
    if not before.place_files.items() <= now.place_files.items():
        return None
    rows |= {key: getattr(spec, key) for key in before.place_files}
    return validated(kept | rows)


def _findings(before: list[dict[str, Any]], analysis: "Analysis") -> pd.DataFrame:
    """Each check by its worst status. One that no longer runs is not said to have cleared."""
    then = {c["id"]: c for c in sorted(before, key=lambda c: SEVERITY.get(c["status"], 0))}
    now = {finding.id: vars(finding) for finding in reversed(analysis.findings)}
    records = []
    for id_ in dict.fromkeys([*reversed(now), *then]):
        was, is_now = (side.get(id_, {}).get("status") for side in (then, now))
        if was == is_now or {was, is_now} <= {None, "pass"}:
            continue
        change = {None: "no longer tested", "pass": "cleared"}.get(is_now)
        if change is None:
            change = "new" if was in (None, "pass") else "worse" if is_now == "fail" else "eased"
        records.append((id_, (then | now)[id_].get("title", id_), was, is_now, change))
    return pd.DataFrame(records, columns=["id", "title", "before", "now", "change"], dtype=object)


def settings_differences(before: dict[str, Any], now: dict[str, Any]) -> tuple[Difference, ...]:
    """Each setting that differs. One that the earlier Shoal lacked is taken at its default."""
    # Validation fills in the defaults at every depth. Settings that it refuses stay as written.
    with suppress(ShoalError):
        before = validated(before).model_dump(mode="json")
    before = Spec().model_dump(mode="json") | before
    bearing = ({k: v for k, v in keys.items() if k not in _SILENT} for keys in (before, now))
    return _differences(*(dict(_flattened(keys)) for keys in bearing))


def place_differences(before: Provenance, now: Provenance) -> tuple[Difference, ...]:
    """Each file of neighbours or borders that differs, by the start of its SHA-256."""
    files = (p.place_files.items() for p in (before, now))
    return _differences(*({f"the {key} file": sha[:12] for key, sha in own} for own in files))


def software_differences(before: Provenance, now: Provenance) -> tuple[Difference, ...]:
    """Each version that differs; Shoal's code counts even under the same version number."""
    return _differences(*(p.versions | {"shoal's code": p.code[:8]} for p in (before, now)))


def movements(before: pd.DataFrame, now: pd.DataFrame) -> pd.DataFrame:
    """group, before and now (each with _lower and _upper), change, share and movement.

    `share` is the change over the size of the earlier estimate.
    `movement` is the change as a share of the distance from the earlier estimate to the end of
    its 95% interval on that side: beyond ±1 the estimate has left that interval. A group that
    only one run has is missing the other's figures.
    """
    sides = [
        frame.set_index(frame["group"].astype(str))[_FIGURES]
        .astype(float)
        .set_axis([side, f"{side}_lower", f"{side}_upper"], axis=1)
        for side, frame in (("now", now), ("before", before))
    ]
    table = pd.concat(sides, axis=1).rename_axis("group").reset_index()
    change = table["now"] - table["before"]
    share = change / _size(table["before"])
    return table.assign(change=change, share=share, movement=change / reach(table, change > 0))


def _size(estimate: pd.Series) -> pd.Series:
    return estimate.abs().where(estimate != 0)


def reach(table: pd.DataFrame, upward: Any) -> pd.Series:
    """The distance from each earlier estimate to the upper, or else lower, end of its interval."""
    end = np.where(upward, table["before_upper"], table["before_lower"])
    return (table["before"] - end).abs()


def _flattened(keys: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in keys.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        elif value is not None and value != []:
            items = value if isinstance(value, list) else [value]
            texts = (v if isinstance(v, str) else json.dumps(v, ensure_ascii=False) for v in items)
            yield prefix + key, ", ".join(texts)


def _differences(before: dict[str, str], now: dict[str, str]) -> tuple[Difference, ...]:
    pairs = (Difference(k, before.get(k, NOT_SET), now.get(k, NOT_SET)) for k in now | before)
    return tuple(pair for pair in pairs if pair.before != pair.now)
