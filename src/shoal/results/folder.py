"""The result files of an analysis, made once and then copied to wherever they are wanted."""

import os
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from shoal import store
from shoal.analysis.archive import RECORD, RESULTS, read_archive
from shoal.analysis.cache import cached_analysis, prebuilt_key
from shoal.errors import ShoalError
from shoal.results.publish import Published, publish
from shoal.results.record import run_record
from shoal.spec import Spec
from shoal.spec.stored import MODEL

if TYPE_CHECKING:
    from shoal.analysis.records import Analysis

SCRIPT, TARIFF, YEARS = "model.py", "tariff.xlsx", "years.csv"
_PRIVATE = (SCRIPT, MODEL, TARIFF, YEARS)
"""Not written under `suppress`, as they hold figures of every group."""
FILES = (RESULTS, "groups.csv", "league.csv", "results.xlsx", "posterior.nc", *_PRIVATE)


def check_folders(spec: Spec, out: Path | None) -> None:
    """Check the output and previous folders first, so that a bad path fails before the fit."""
    if spec.previous:
        read_archive(spec.previous)
    if out is None:
        return
    if spec.monitor and out.resolve() == spec.monitor.resolve():
        raise ShoalError(f"The results would replace the model in {out}. Choose another folder.")
    nearest = next(path for path in (out, *out.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise ShoalError(f"{nearest} is not a folder. Choose another place for the output.")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise ShoalError(f"You may not write to {nearest}. Choose another folder.")
    for read in filter(None, (spec.data, spec.claims, *spec.place_files.values())):
        if read.resolve() in [out.resolve() / name for name in (*FILES, RECORD)]:
            raise ShoalError(f"The results would replace {read.name}. Choose another folder.")


def result_files(spec: Spec, data_sha256: str, analysis: "Analysis | None" = None) -> list[Path]:
    """The files, in the cache. If they are there already, no analysis is loaded."""
    names = [name for name in FILES if name not in _PRIVATE or not spec.suppress]
    names = [n for n in names if n != YEARS or (spec.catastrophe and spec.catastrophe.year_table)]
    names = [RESULTS, "results.xlsx"] if spec.audit or spec.monitor else names

    def build(folder: Path) -> None:
        from shoal.analysis.stored import stored_model
        from shoal.results.posterior import write_posterior
        from shoal.results.summary import write_groups, write_json, write_league, write_years
        from shoal.results.tariff import write_tariff
        from shoal.results.workbook import write_workbook
        from shoal.scoring.storage import write_model
        from shoal.script.assembly import write_script

        found = analysis or cached_analysis(spec, data_sha256=data_sha256)
        model = cache(lambda: stored_model(found))
        writers: dict[str, Callable[[Analysis, Path], None]] = {
            RESULTS: write_json,
            "groups.csv": write_groups,
            "league.csv": write_league,
            "results.xlsx": write_workbook,
            "posterior.nc": write_posterior,
            SCRIPT: write_script,
            MODEL: lambda _, path: write_model(model(), path),
            TARIFF: lambda _, path: write_tariff(found, model(), path),
            YEARS: write_years,
        }
        for name in names:
            writers[name](found, folder / name)

    folder = store.entry("results", prebuilt_key(spec, data_sha256), build)
    return [folder / name for name in names]


def write_results(analysis: "Analysis", out: Path, documents: Sequence[Path] = ()) -> Published:
    """Write the result files and any documents to `out`."""
    assert analysis.provenance
    spec, sha = analysis.spec, analysis.provenance.data_sha256
    files = [*documents, *result_files(spec, sha, analysis)]
    return publish(files, run_record(spec, sha, out), out)
