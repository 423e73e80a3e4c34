"""One function for each command, which returns its exit status.

Each imports what it needs when it runs, so that no command waits for the libraries of another.
"""

import subprocess
from argparse import Namespace
from collections.abc import Iterable
from typing import TYPE_CHECKING

from shoal import shell
from shoal.cli.options import READING, given_keys
from shoal.cli.progress import Progress
from shoal.errors import ShoalError
from shoal.spec import Spec
from shoal.spec.load import audit_spec, load_spec
from shoal.words import printable

if TYPE_CHECKING:
    from shoal.analysis.records import Analysis
    from shoal.results.publish import Published


def report(arguments: Namespace, progress: Progress) -> int:
    """Analyse, and write the documents and the result files."""
    from shoal.render.job import formats

    if (spec := _spec(arguments)).many:
        return _many(arguments, progress, spec, formats(arguments.to))
    return _write(arguments, progress, spec)


def fit(arguments: Namespace, progress: Progress) -> int:
    """Analyse, and write the result files if there is a folder for them."""
    from shoal.analysis.cache import cached_analysis
    from shoal.results.folder import check_folders, write_results

    if (spec := _spec(arguments)).many:
        return _many(arguments, progress, spec, ())
    check_folders(spec, arguments.out)
    analysis = cached_analysis(spec, progress=progress)
    published = None
    if arguments.out:
        progress("Writing the result files")
        published = write_results(analysis, arguments.out)
    return _finish(arguments, progress, analysis, published)


def audit(arguments: Namespace, progress: Progress) -> int:
    """Check a stored fit, and write the documents and the result files."""
    spec = audit_spec(arguments.input, **given_keys(arguments))
    return _write(arguments, progress, spec)


def predict(arguments: Namespace, progress: Progress) -> int:
    """Score a file's rows with a stored model."""
    from shoal.results.scored import check_target, score_lines, write_scores
    from shoal.scoring.scores import score
    from shoal.scoring.storage import read_model

    model = read_model(arguments.folder)
    check_target(arguments.out, arguments.input, arguments.folder)
    progress(f"Scoring {arguments.input.name}")
    reading = {key: getattr(arguments, key) for key in READING}
    scores = score(model, arguments.input, arguments.current, reading)
    lines = score_lines(scores)
    if scores.added["estimate"].isna().all():
        reason = scores.added["reason"].mode()[0]
        raise ShoalError(
            f"No row of {arguments.input.name} can be scored. In most, {reason}. Correct the file."
        )
    if model.run["verdict"] == "fail":
        lines.append("This model failed its checks. Read its report before using these figures.")
    lines += write_scores(scores, arguments.out)
    _show(lines, progress)
    return 0


def monitor(arguments: Namespace, progress: Progress) -> int:
    """Set a stored model against later rows, and write the documents and the result files."""
    spec = load_spec(arguments.input, **given_keys(arguments) | {"monitor": arguments.folder})
    return _write(arguments, progress, spec)


def init(arguments: Namespace, progress: Progress) -> int:
    """Make a project, or add a report to one."""
    from shoal.render.init import init_project

    document = init_project(arguments.folder, _spec(arguments), arguments.name)
    render = f"quarto render {shell.quote(str(arguments.folder))}"
    print(f"Wrote {document}. To render it:\n  {render}\nor, with no Quarto:\n  shoal {render}")
    return 0


def upgrade(arguments: Namespace, progress: Progress) -> int:
    """Bring a project's files up to this version."""
    from shoal.render.upgrade import upgrade_project

    _show(upgrade_project(arguments.folder), progress)
    return 0


def verify(arguments: Namespace, progress: Progress) -> int:
    """Rerun a finished analysis."""
    from shoal.results.verify import verify

    moved = {key: getattr(arguments, key) for key in ("claims", "neighbours", "map")}
    verification = verify(arguments.folder, arguments.data, progress, **moved)
    _show(verification.lines(), progress)
    return 0 if verification.reproduces else 1


def quarto(arguments: Namespace, progress: Progress) -> int:
    """Hand over to Quarto."""
    from shoal.render.toolchain import find_quarto

    found = find_quarto(progress)
    progress.clear()
    return subprocess.call([found.path, *arguments.words], env=found.environment)


def _spec(arguments: Namespace) -> Spec:
    return load_spec(arguments.input, **given_keys(arguments))


def _show(lines: Iterable[str], progress: Progress) -> None:
    progress.clear()
    print(*map(printable, lines), sep="\n", flush=True)


def _write(arguments: Namespace, progress: Progress, spec: Spec) -> int:
    from shoal.render.report import write_report

    analysis, published = write_report(spec, arguments.out, arguments.to, progress)
    return _finish(arguments, progress, analysis, published)


def _many(arguments: Namespace, progress: Progress, spec: Spec, formats: tuple[str, ...]) -> int:
    """A report for each level of `--by`, and their index."""
    from shoal.render.many import Plan, write_levels
    from shoal.results.index import PAGE, index_lines
    from shoal.results.levels import FAILED

    index, notes = write_levels(Plan(spec, arguments.out, formats), progress)
    notes += [f"The index is {arguments.out / PAGE}"] if arguments.out else []
    _show(index_lines(index, spec) + notes, progress)
    return int(arguments.strict and any(e.verdict in ("fail", FAILED) for e in index.levels))


def _finish(
    arguments: Namespace, progress: Progress, analysis: "Analysis", published: "Published | None"
) -> int:
    from shoal.results.text import summary_lines

    _show(summary_lines(analysis) + (["", *published.lines()] if published else []), progress)
    return int(arguments.strict and analysis.verdict == "fail")
