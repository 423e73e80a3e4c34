"""Read the folder that an earlier run left."""

import json
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from shoal.analysis.provenance import FORMAT_VERSION, Provenance
from shoal.errors import ShoalError
from shoal.store import digest

RESULTS, RECORD = "results.json", "run.json"


class RunRecord(BaseModel, frozen=True):
    """The contents of `run.json`."""

    format_version: int = FORMAT_VERSION
    created: datetime
    provenance: Provenance
    data_path: str | None
    """From the folder to the data, where the two lie near each other."""
    claims_path: str | None = None
    """The same for a claims file."""
    place_paths: dict[str, str | None] = {}
    """The same for the files of `neighbours` and `map`."""
    machine: str
    analysis: str
    """The key of the analysis: runs that share it show the same numbers."""
    files: dict[str, str]
    """The SHA-256 of each file that Shoal wrote to the folder."""


class _Group(BaseModel):
    group: str
    estimate: float | None
    lower: float | None
    upper: float | None


class _Results(BaseModel):
    """The part of format 1 that later runs rely on."""

    rows: dict[str, int]
    groups: list[_Group]
    models: dict[str, dict[str, Any]]
    checks: list[dict[str, Any]]
    recommended: str
    verdict: str


@dataclass(frozen=True)
class Archive:
    """An earlier run's record and results."""

    record: RunRecord
    results: dict[str, Any]

    @property
    def fingerprint(self) -> str:
        """Changes if anything that a comparison shows does."""
        origin = self.record.model_dump(mode="json", include={"created", "provenance"})
        return digest(self.results, origin)


def read_archive(folder: Path) -> Archive:
    """The run in `folder`."""
    record = read_record(folder)
    results = _read(folder / RESULTS)
    _validate(_Results, results, folder / RESULTS)
    return Archive(record, results)


def read_record(folder: Path) -> RunRecord:
    """The record of the run in `folder`."""
    return _validate(RunRecord, _read(folder / RECORD), folder / RECORD)


def _read(path: Path) -> dict[str, Any]:
    try:
        contents = json.loads(path.read_bytes())
        newer = contents["format_version"] > FORMAT_VERSION
    except OSError as error:
        raise ShoalError(
            f"Cannot read {path}: {error.strerror}. Name a folder that `shoal report`, "
            "`shoal fit` or `quarto render` wrote."
        ) from None
    except (ValueError, KeyError, TypeError):
        raise ShoalError(f"{path} is damaged, or is not Shoal's. Restore it.") from None
    if newer:
        raise ShoalError(
            f"{path} is in format {contents['format_version']}, and this Shoal reads up to "
            f"{FORMAT_VERSION}. Upgrade Shoal."
        )
    return dict(contents)


def _validate[T](kind: type[T], contents: dict[str, Any], path: Path) -> T:
    try:
        return TypeAdapter(kind).validate_python(contents)
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"]))
        raise ShoalError(f"{path} is damaged at '{place}'. Restore it.") from None
