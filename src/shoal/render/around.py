"""What happens before and after a plain `quarto render`."""

import os
import re
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from shoal import store
from shoal.analysis.archive import RECORD, RESULTS
from shoal.analysis.cache import data_digest, prebuilt_key
from shoal.errors import ShoalError
from shoal.process import tune
from shoal.render import site, watch
from shoal.render.ahead import make_ahead
from shoal.render.job import FORMATS
from shoal.results.folder import FILES, result_files
from shoal.results.publish import publish, remove_outdated
from shoal.results.record import run_record
from shoal.spec import Spec
from shoal.spec.quarto import Metadata, document_spec, metadata
from shoal.words import printable

_OPENS_A_REPORT = re.compile(rb"^\s*from shoal\.document import .*\bopen_report\b", re.MULTILINE)


def before() -> None:
    """Fill the cache for each report about to be rendered. Its own cells report any bad input."""
    for document in filter(_is_report, _listed("INPUT")):
        with suppress(ShoalError):
            if not (spec := document_spec(document)).many:
                _prepare(spec)


def after() -> None:
    """Write the result files of each report that was rendered."""
    # Quarto's paths keep any symbolic link on the way to the project; the working folder does not.
    given = os.environ["QUARTO_PROJECT_OUTPUT_DIR"], os.environ["QUARTO_PROJECT_DIR"]
    output = Path(os.path.relpath(*given)).absolute()
    try:
        rendered = _rendered(output)
        watch.start(list(rendered), Path(sys.argv[0]).absolute().parent)
        for source, documents in rendered.items():
            for line in _write_results(metadata(source), source, documents, output):
                print(line, file=sys.stderr)
    except ShoalError as error:
        sys.exit(f"ShoalError: {error}")


def _rendered(output: Path) -> dict[Path, list[Path]]:
    """The files just rendered, by source. Quarto lists the files, but not their sources."""
    rendered: dict[Path, list[Path]] = {}
    reports: dict[Path, dict[Path, set[str]]] = {}
    for file in _listed("OUTPUT"):
        folder = Path(os.path.relpath(file.parent, output))
        if folder not in reports:
            found = filter(_is_report, sorted(folder.glob("*.qmd")))
            reports[folder] = {source: metadata(source).outputs for source in found}
        sources = [s for s, names in reports[folder].items() if names & {file.name, file.stem}]
        if sources:
            # A source whose `output-file` is this name wins over one whose own name is the same.
            source = min(sources, key=lambda source: source.stem == file.stem)
            rendered.setdefault(source, []).append(file)
    return rendered


def _write_results(
    settings: Metadata, source: Path, documents: list[Path], output: Path
) -> list[str]:
    """Result files go beside a folder's main report, and to `NAME-results/` for any other."""
    main = "report" if _is_report(source.with_name("report.qmd")) else "index"
    folder = source.parent if source.stem == main else source.with_name(f"{source.stem}-results")
    spec, out, names = settings.spec, output / folder, site.published(settings)
    private = Path(".quarto", "shoal", store.digest(os.path.relpath(out)))
    if spec.many:
        return _write_levels(settings, source, documents, out, private)
    sha = data_digest(spec)
    files = {file.name: file for file in result_files(spec, sha)}
    record = run_record(spec, sha, out)
    published = publish(
        [file for name, file in files.items() if name in names],
        record,
        out,
        documents if source.stem == main else (),
        withheld=[name for name in (*FILES, RECORD) if name not in names],
        private=private,
    )
    if source.stem != main:
        outdated = remove_outdated(documents, record, private / "documents")
        published = replace(published, removed=(*published.removed, *outdated))
    lines = published.lines()[1:]
    if site.is_site(settings):
        lines.append(site.disclosure(spec, documents, files[RESULTS], names))
    return lines


def _write_levels(
    settings: Metadata, source: Path, documents: list[Path], out: Path, private: Path
) -> list[str]:
    """Render the document for each level. Its own web page then becomes their index."""
    from shoal.render.batch import Template
    from shoal.render.many import Plan, write_levels
    from shoal.results.index import LIST, PAGE, index_lines, index_page

    spec, public = settings.spec, site.is_site(settings)
    formats = tuple(name for name in FORMATS if f".{name}" in (f.suffix for f in documents))
    template = Template.of(source, spec, [out, *documents, out / LIST, out / PAGE])
    # A site's front page is the user's own, unless it is only Quarto's redirection to this one.
    beside = out.resolve() == documents[0].parent.resolve()
    taken = (beside and public and any(source.parent.glob("index.*md"))) or source.stem == "index"
    if beside and public and not taken:
        (out / PAGE).unlink(missing_ok=True)
    names = site.published(settings)
    plan = Plan(spec, out, formats, None, template, names, private.absolute(), not taken)
    index, notes = write_levels(plan, lambda step: print(printable(step), file=sys.stderr))
    for page in (file for file in documents if file.suffix == ".html"):
        prefix = "" if beside else f"{quote(out.name)}/"
        page.write_text(index_page(index, spec, plan.style, prefix), "utf-8")
    if public and not spec.suppress:
        notes.append(
            "Public: these reports can show single rows. To withhold them, set `suppress`."
        )
    return list(map(printable, index_lines(index, spec) + notes))


def _prepare(spec: Spec) -> None:
    sha = data_digest(spec)
    # The entry is empty: that it exists shows that this report's work is already in the cache.
    store.entry("prepared", prebuilt_key(spec, sha), lambda _: make_ahead(spec, sha, Path.cwd()))


def _listed(kind: str) -> list[Path]:
    return list(map(Path, os.environ.get(f"QUARTO_PROJECT_{kind}_FILES", "").splitlines()))


def _is_report(path: Path) -> bool:
    return path.is_file() and bool(_OPENS_A_REPORT.search(path.read_bytes()))


if __name__ == "__main__":
    tune()
    before()
