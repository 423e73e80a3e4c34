"""Do a report's work in this process while Quarto starts, so that its cells only print."""

import warnings
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from shoal.analysis.cache import Progress, cached_analysis, silent
from shoal.document.report import Report, prebuilt_of
from shoal.results.folder import result_files
from shoal.spec import Spec

if TYPE_CHECKING:
    from shoal.analysis.records import Analysis


def make_ahead(
    spec: Spec,
    data_sha256: str,
    project: Path,
    progress: Progress = silent,
    finished: "Analysis | None" = None,
) -> "Analysis":
    """Put the analysis, the figures and tables, and the result files in the cache."""

    @cache
    def analysis() -> "Analysis":
        return finished or cached_analysis(spec, progress=progress, data_sha256=data_sha256)

    def to_draw() -> "Analysis":
        made = analysis()
        progress("Drawing the figures and tables")
        return made

    # This locks the prebuilt folder before the analysis starts, so the document's cells wait for
    # it and do not load a second copy of the analysis.
    if notice := Report(prebuilt_of(spec, data_sha256, to_draw, project), spec).prebuilt["notice"]:
        warnings.warn(notice, stacklevel=2)
    result_files(spec, data_sha256, analysis())
    return analysis()
