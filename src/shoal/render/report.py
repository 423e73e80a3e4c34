"""`shoal report`: run the analysis while Quarto starts, and render the formats in parallel."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from shoal import store
from shoal.analysis.cache import PINNED_DATA, Progress, data_digest
from shoal.folders import unwritable
from shoal.render.ahead import make_ahead
from shoal.render.job import Job, formats, report_project
from shoal.render.toolchain import find_quarto
from shoal.results.folder import check_folders, write_results
from shoal.results.publish import Published
from shoal.spec import Spec

if TYPE_CHECKING:
    from shoal.analysis.records import Analysis


def write_report(
    spec: Spec, out: Path, to: str, progress: Progress, analysis: "Analysis | None" = None
) -> tuple["Analysis", Published]:
    """Write the documents and the result files to `out`, or leave it as it was.

    Quarto starts first. By the time its cells ask for the report, this process is making
    it, and they wait for it in the cache.
    """
    names = formats(to)
    check_folders(spec, out)
    sha = analysis.provenance.data_sha256 if analysis and analysis.provenance else data_digest(spec)
    quarto = find_quarto(progress)
    quarto = replace(quarto, environment=quarto.environment | {PINNED_DATA: sha})
    with ExitStack() as stack:
        try:
            work = Path(stack.enter_context(store.scratch("projects")))
            folders = {name: report_project(spec, work / name) for name in names}
            jobs = [stack.enter_context(Job(quarto, *f, "report.qmd")) for f in folders.items()]
        except OSError as error:
            raise unwritable(error) from error
        analysis = make_ahead(spec, sha, work / names[0], progress, analysis)
        documents = []
        for job in jobs:
            progress(f"Rendering report.{job.name}")
            documents.append(job.document())
        return analysis, write_results(analysis, out, documents)
