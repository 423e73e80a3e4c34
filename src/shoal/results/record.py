"""The record of a run, and finding its data again."""

import os
from datetime import UTC, datetime
from pathlib import Path

from shoal.analysis.archive import RunRecord
from shoal.analysis.cache import analysis_key
from shoal.analysis.provenance import machine, provenance
from shoal.errors import ShoalError
from shoal.folders import cache_folder
from shoal.spec import Spec
from shoal.store import digest, file_digest


def run_record(spec: Spec, data_sha256: str, out: Path) -> RunRecord:
    """The record of a run that is about to be written to `out`."""
    for key in ("data", "claims", *spec.place_files):
        if path := getattr(spec, key):
            _bookmark(data_sha256, key).write_bytes(bytes(path))
    return RunRecord(
        created=datetime.now(UTC).replace(microsecond=0),
        provenance=provenance(spec, data_sha256),
        data_path=_nearby(spec.data, out) if spec.data else None,
        claims_path=_nearby(spec.claims, out) if spec.claims else None,
        place_paths={key: _nearby(path, out) for key, path in spec.place_files.items()},
        machine=machine(),
        analysis=analysis_key(spec, data_sha256),
        files={},
    )


def find_data(record: RunRecord, folder: Path, key: str = "data") -> Path:
    """Find the run's input file for `key` (`data`, `claims` or a file of places).

    Its recorded relative path comes first. Among the other candidates, one whose digest matches is
    preferred.
    """
    name, sha = record.provenance.settings.get(key), record.provenance.data_sha256
    if name is None:
        raise ShoalError("This run read a data frame. Use shoal.verify(folder, data=frame).")
    nearby = ({"data": record.data_path, "claims": record.claims_path} | record.place_paths)[key]
    if nearby and (place := folder.resolve() / nearby).is_file():
        return place
    places = [folder / name, Path(name)]
    if (bookmark := _bookmark(sha, key)).is_file():
        places.insert(0, Path(os.fsdecode(bookmark.read_bytes())))
    found = [place for place in places if place.is_file()]
    if not found:
        raise ShoalError(f"Cannot find the {key} file {name}. Give its new place with --{key}.")
    sha = record.provenance.place_files.get(key, sha)
    return min(found, key=lambda place: file_digest(place) != sha)


def _nearby(data: Path, out: Path) -> str | None:
    """The data's path relative to `out`; None if that would reveal most of the absolute path."""
    data, out = data.parent.resolve() / data.name, out.resolve()
    shared = next((f for f in (out, *out.parents) if data.is_relative_to(f)), None)
    if shared is None or len(shared.parts) < 3:
        return None
    return data.relative_to(out, walk_up=True).as_posix()


def _bookmark(data_sha256: str, key: str) -> Path:
    """The cache file that remembers the data's absolute path, which the results must not reveal."""
    return cache_folder("places") / (digest(data_sha256) + ("" if key == "data" else f"-{key}"))
