"""Run an analysis once for its data, settings, code and libraries."""

from __future__ import annotations

import hashlib
import os
import pickle
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from shoal import store
from shoal.analysis.digests import files_digest
from shoal.analysis.provenance import machine, provenance
from shoal.errors import ShoalError
from shoal.folders import open_own
from shoal.spec import Spec
from shoal.spec.stored import MODEL
from shoal.spec.wording import Wording
from shoal.workers import importing

if TYPE_CHECKING:
    import pandas as pd

    from shoal.analysis.records import Analysis
    from shoal.data.dataset import Dataset

type Progress = Callable[[str], None]

PINNED_DATA = "SHOAL_DATA_SHA256"
"""Set for the processes that render one report, so that all of them show the same data."""
_LONG_READ = 10_000_000
"""The bytes from which reading a file takes about a second."""
_NEEDED_NEXT = ("scipy.stats", "shoal.analysis.run", "nutpie", "plotnine", "great_tables")


def cached_analysis(
    spec: Spec,
    frame: pd.DataFrame | None = None,
    progress: Progress | None = None,
    *,
    data_sha256: str | None = None,
) -> Analysis:
    """The analysis from the cache, or newly run, under this spec's wording."""
    assert not spec.many, "Each level has an analysis of its own."
    progress = progress or silent
    dataset = None if frame is None else _read(spec, frame, progress)
    sha = _rows_digest(dataset) if dataset else data_sha256 or data_digest(spec)
    made: list[Analysis] = []

    def build(folder: Path) -> None:
        made.append(_run(spec, dataset, sha, progress))
        with (folder / "analysis.pickle").open("wb") as file:
            pickle.dump(made[0], file, pickle.HIGHEST_PROTOCOL)

    folder = store.entry("analyses", analysis_key(spec, sha), build)
    if not made:
        progress("Reusing the analysis of these data and settings")
        with open_own(folder / "analysis.pickle") as file:
            made.append(pickle.load(file))
    analysis = replace(made[0], spec=spec, provenance=provenance(spec, sha))
    return _with_halfway(analysis, frame, progress) if spec.previous else analysis


def _with_halfway(analysis: Analysis, frame: pd.DataFrame | None, progress: Progress) -> Analysis:
    """Where data and settings have both changed, fit these data under the previous settings."""
    from shoal.analysis.changes import halfway_spec

    assert analysis.provenance
    # The previous settings may name a column that has gone, or a family that no longer fits.
    with suppress(ShoalError):
        if spec := halfway_spec(analysis):
            progress("Applying the previous settings to these data")
            sha = analysis.provenance.data_sha256
            other = cached_analysis(spec, frame, progress, data_sha256=sha)
            return replace(analysis, halfway=other.estimates.groups)
    return analysis


def fresh_analysis(
    spec: Spec, frame: pd.DataFrame | None = None, progress: Progress | None = None
) -> Analysis:
    """The analysis run anew, whatever the cache holds."""
    progress = progress or silent
    dataset = None if frame is None else _read(spec, frame, progress)
    sha = _rows_digest(dataset) if dataset else data_digest(spec)
    analysis = _run(spec, dataset, sha, progress)
    return replace(analysis, spec=spec, provenance=provenance(spec, sha))


def analysis_key(spec: Spec, data_sha256: str | None = None) -> str:
    """Changes whenever a number could."""
    record = provenance(spec, data_sha256 or data_digest(spec))
    name = record.settings["data"], record.settings["audit"], record.settings["claims"]
    software = record.code, record.versions, machine()
    places = [(record.settings[key], sha) for key, sha in record.place_files.items()]
    return store.digest(record.data_sha256, name, places, spec.analytic(), software)


def prebuilt_key(spec: Spec, data_sha256: str | None = None) -> str:
    """Changes whenever a number, a word or the previous run could."""
    from shoal.analysis.archive import read_archive

    sha = data_sha256 or data_digest(spec)
    previous = read_archive(spec.previous).fingerprint if spec.previous else None
    settings = provenance(spec, sha).settings
    return store.digest(analysis_key(spec, sha), settings, previous, store.code_digest())


def data_digest(spec: Spec) -> str:
    """The SHA-256 of the data, with any fit that is audited or model that is monitored."""
    if pinned := os.environ.get(PINNED_DATA):
        return pinned
    if spec.level:
        return level_digest(spec)
    if spec.monitor:
        rows = files_digest(spec.data, spec.claims)
        return hashlib.sha256((files_digest(spec.monitor / MODEL) + rows).encode()).hexdigest()
    if spec.audit and spec.data:
        return files_digest(spec.audit, spec.data)
    return files_digest(spec.audit or spec.data, spec.claims)


def level_digest(spec: Spec, frame: pd.DataFrame | None = None) -> str:
    """The digest of the rows of one level of `by`, which a change to another level does
    not alter."""
    return _rows_digest(_read(spec, frame, silent))


def _rows_digest(dataset: Dataset) -> str:
    """The digest of the columns that were read. A data frame's others may not be hashable."""
    from pandas.util import hash_pandas_object

    account = dataset.account
    facts = {key: fact for key, fact in vars(account).items() if key != "recipe"}
    if not account.claims:
        del facts["claims"]  # So that earlier runs keep their digests.
    sha = hashlib.sha256(repr(facts | {"excluded_rows": None}).encode())
    frames = [dataset.numbers, dataset.factors, dataset.covariates, account.excluded_rows]
    if held := dataset.held:
        frames += [held.numbers, held.factors, held.covariates]
    frames += [
        each.coordinates for each in (dataset, held) if each and each.coordinates is not None
    ]
    frames += [
        each.amounts.to_frame() for each in (dataset, held) if each and each.amounts is not None
    ]
    frames += [] if dataset.identifiers is None else [dataset.identifiers]
    for frame in frames:
        for name, column in frame.items():
            sha.update(f"{name} {column.dtype!r}".encode())
            sha.update(hash_pandas_object(column).to_numpy().tobytes())
    return sha.hexdigest()


def _read(spec: Spec, frame: pd.DataFrame | None, progress: Progress) -> Dataset:
    progress(f"Reading {spec.data.name if spec.data else 'the data frame'}")
    from shoal.data.load import load

    # A long read leaves a core free to load the libraries that will be needed next.
    long = spec.data and spec.data.is_file() and spec.data.stat().st_size > _LONG_READ
    with importing(*(_NEEDED_NEXT if long else ())):
        return load(_unworded(spec), frame)


def _run(spec: Spec, dataset: Dataset | None, sha: str, progress: Progress) -> Analysis:
    if spec.audit:
        from shoal.analysis.audit import run_audit

        return run_audit(_unworded(spec), progress)
    if spec.monitor:
        from shoal.analysis.monitoring.run import run_monitoring

        return run_monitoring(_unworded(spec), progress)
    if dataset is None:
        dataset = _read(spec, None, progress)
        if (_rows_digest(dataset) if spec.level else files_digest(spec.data, spec.claims)) != sha:
            other = f" or {spec.claims.name}" if spec.claims else ""
            raise ShoalError(
                f"{dataset.account.source}{other} changed while it was read. Run again."
            )
    from shoal.analysis.run import run

    return run(_unworded(spec), dataset, progress)


def _unworded(spec: Spec) -> Spec:
    """The spec without its wording, which is not in the cache's key and so must not be stored."""
    return spec.model_copy(update={**dict(Wording()), "previous": None})


def silent(message: str) -> None:
    """Show no progress."""
