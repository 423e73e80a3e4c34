"""Rerun a finished analysis from its record, and say whether it reproduces."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from shoal import words
from shoal.analysis.archive import RECORD, RESULTS, Archive, read_archive
from shoal.analysis.cache import Progress, data_digest, fresh_analysis
from shoal.analysis.changes import (
    Difference,
    movements,
    place_differences,
    reach,
    settings_differences,
    software_differences,
)
from shoal.analysis.provenance import machine, provenance
from shoal.errors import ShoalError
from shoal.results.folder import FILES
from shoal.results.record import find_data
from shoal.results.summary import summary
from shoal.spec.load import validated
from shoal.spec.settings import PLACE_FILES
from shoal.store import digest, file_digest

EXACT = 1e-9
"""The relative difference within which a figure counts as the same."""
NOISE = {"": 0.15, "_lower": 0.4, "_upper": 0.4}
"""How far an estimate and its limits may move under other software, as shares of the interval's
half-width: about four standard errors of the gap between two runs of 400 effective draws."""
REBUILT = (0, 3)
"""The last release to change the default model."""


@dataclass(frozen=True)
class Verification:
    """The outcome, with a sentence for each of data, settings, versions, files and figures.

    Where the default model has changed since the run, `model` says so.
    """

    reproduces: bool
    findings: dict[str, str]
    differing: tuple[str, ...]

    def lines(self) -> list[str]:
        """The outcome as lines for the terminal."""
        verdict = "Reproduces." if self.reproduces else "Does not reproduce."
        if not self.reproduces:
            verdict += f" The {words.listing(self.differing)} differ."
        return [*(f"{name + ':':<10}{text}" for name, text in self.findings.items()), verdict]


def verify(
    folder: Path,
    data: Path | pd.DataFrame | None = None,
    progress: Progress | None = None,
    **moved: Path | None,
) -> Verification:
    """Run the recorded settings again, never from the cache, and compare.

    `moved` gives the new place of the file under `claims`, `neighbours` or `map`.
    """
    archive = read_archive(folder)
    recorded = archive.record.provenance
    if recorded.settings.get("audit"):
        raise ShoalError(
            f"{folder} holds an audit. Run `shoal audit` again, and compare the two runs' digests."
        )
    if recorded.settings.get("monitor"):
        raise ShoalError(
            f"{folder} holds monitoring. Run `shoal monitor` again, and compare the runs' digests."
        )
    frame = data if isinstance(data, pd.DataFrame) else None
    path = None if isinstance(data, pd.DataFrame) else data or find_data(archive.record, folder)
    place = {"data": path, "previous": None}
    for key in ("claims", *PLACE_FILES):
        if recorded.settings.get(key):
            place[key] = moved.get(key) or find_data(archive.record, folder, key)
        elif moved.get(key):
            raise ShoalError(f"The run in {folder} read no {key} file. Remove --{key}.")
    spec = validated(recorded.settings | place)
    now = provenance(spec, data_digest(spec) if path else "")
    rerun = validated(_as_fitted(recorded.settings) | place)
    environment = _described(software_differences(recorded, now))
    if archive.record.machine != machine():
        environment.append(f"the machine was {archive.record.machine}, is {machine()}")

    sha, only_noise = now.data_sha256, False
    try:
        results = summary(fresh_analysis(rerun, frame, progress))
        sha = results["run"]["data_sha256"]
        figures = list(_inexact(_figures(archive.results), _figures(results)))
        only_noise = bool(figures and environment) and _within_noise(archive, results)
    except ShoalError as error:
        if sha == recorded.data_sha256 and not (environment or place_differences(recorded, now)):
            raise
        figures = [f"the analysis stopped: {error}"]

    differences = {
        "data": _data_differences(archive, sha) + _described(place_differences(recorded, now)),
        "settings": _settings_differences(archive, now.settings),
        "versions": environment,
        "files": _file_differences(archive, folder),
        "figures": [] if only_noise else figures,
    }
    findings = {
        name: f"differ: {words.listing(found, limit=4)}" if found else "same"
        for name, found in differences.items()
    }
    if only_noise:
        findings["figures"] = "same within Monte Carlo error, though not to the last digit"
    if _default_has_changed(archive):
        release = recorded.versions["shoal"]
        findings["model"] = (
            f"the default model has changed since Shoal {release}, which made this folder. Verify "
            "it with that release to repeat its figures, or run the analysis again with "
            "--previous to see how they move."
        )
    differing = tuple(name for name, found in differences.items() if found)
    return Verification(set(differing) <= {"versions"}, findings, differing)


def _default_has_changed(archive: Archive) -> bool:
    """Whether the run used the default model, `means`, in a release before `REBUILT`."""
    recorded = archive.record.provenance
    release = tuple(map(int, re.findall(r"\d+", recorded.versions.get("shoal", ""))[:2]))
    names = [recorded.settings.get("family") or "means", archive.results["recommended"]]
    names += [part.get("recommended") for part in archive.results.get("parts", [])]
    return () < release < REBUILT and any(str(name).lower() == "means" for name in names)


def _as_fitted(settings: dict[str, Any]) -> dict[str, Any]:
    """The settings that repeat an old run.

    A record with no `interactions` is from a release that fitted no pairs and no curves.
    """
    if "interactions" in settings:
        return settings
    covariates = [covariate | {"shape": "line"} for covariate in settings.get("covariates", [])]
    pairs = {"interactions": "none"} if len(covariates) + len(settings.get("group", [])) > 1 else {}
    return settings | {"covariates": covariates} | pairs


def _described(differences: Iterable[Difference]) -> list[str]:
    return [f"{d.name} was {d.before}, is {d.now}" for d in differences]


def _data_differences(archive: Archive, sha: str) -> list[str]:
    recorded = archive.record.provenance.data_sha256
    return [] if sha == recorded else [f"the SHA-256 was {recorded[:12]}…, is {sha[:12]}…"]


def _settings_differences(archive: Archive, now: dict[str, Any]) -> list[str]:
    recorded = archive.record.provenance.settings
    if archive.results.get("run", {}).get("settings_digest") != digest(recorded):
        return [f"those in {RECORD} are not the ones that made {RESULTS}"]
    return _described(settings_differences(recorded, now))


def _file_differences(archive: Archive, folder: Path) -> list[str]:
    """The result files that have changed or gone. Documents are not checked: people edit them."""
    return [
        f"{name} has been {'changed' if (folder / name).is_file() else 'deleted'}"
        for name, sha in archive.record.files.items()
        if name in FILES and not ((folder / name).is_file() and file_digest(folder / name) == sha)
    ]


def _figures(results: dict[str, Any]) -> dict[str, Any]:
    return {
        key: value for key, value in results.items() if key not in ("run", "cautions", "changes")
    }


def _inexact(before: Any, now: Any, place: str = "") -> Iterator[str]:
    """Each recorded value that the rerun does not repeat. New keys in the rerun are ignored."""
    if isinstance(before, dict) and isinstance(now, dict):
        for key, value in before.items():
            yield from _inexact(value, now.get(key), f"{place} {key}")
    elif isinstance(before, list) and isinstance(now, list) and len(before) == len(now):
        for position, (old, new) in enumerate(zip(before, now, strict=True), 1):
            name = old.get("group", old.get("id", position)) if isinstance(old, dict) else position
            yield from _inexact(old, new, f"{place}[{name}]")
    elif isinstance(before, float) and isinstance(now, float):
        if not math.isclose(before, now, rel_tol=EXACT):
            yield f"{place.strip()} was {before:.10g}, is {now:.10g}"
    elif before != now:
        short = all(not isinstance(v, list | dict) and len(str(v)) < 40 for v in (before, now))
        yield place.strip() + (f" was {before}, is {now}" if short else "")


def _within_noise(archive: Archive, results: dict[str, Any]) -> bool:
    """Whether the conclusions are the same, and every estimate is within `NOISE` of the record."""
    if any(archive.results[key] != results[key] for key in ("rows", "recommended", "verdict")):
        return False
    table = movements(pd.DataFrame(archive.results["groups"]), pd.DataFrame(results["groups"]))
    for end, allowed in NOISE.items():
        change = table[f"now{end}"] - table[f"before{end}"]
        near = change.abs() <= allowed * reach(table, end == "_upper" if end else change > 0)
        withheld = table[[f"now{end}", f"before{end}"]].isna().all(axis=1)
        if not (near | withheld).all():
            return False
    return True
