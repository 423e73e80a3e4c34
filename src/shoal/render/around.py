"""What happens before and after a plain `quarto render`."""

import os
import re
import sys
from contextlib import suppress
from pathlib import Path

from shoal import store
from shoal.analysis.cache import data_digest, edition_key
from shoal.errors import ShoalError
from shoal.process import tune
from shoal.render.ahead import make_ahead
from shoal.results.folder import result_files
from shoal.results.publish import publish
from shoal.results.record import run_record
from shoal.spec import Spec
from shoal.spec.quarto import document_spec

_OPENS_A_REPORT = re.compile(rb"^\s*from shoal\.document import .*\bopen_report\b", re.MULTILINE)


def before() -> None:
    """Fill the cache for each report about to be rendered. Each reports its own bad input."""
    for document in filter(_is_report, _listed("INPUT")):
        with suppress(ShoalError):
            _prepare(document_spec(document))


def after() -> None:
    """Write the result files of each report that was rendered."""
    output = Path(os.environ["QUARTO_PROJECT_OUTPUT_DIR"])
    rendered: dict[Path, list[Path]] = {}
    for file in _listed("OUTPUT"):
        source = Path(os.path.relpath(file, output)).with_suffix(".qmd")
        rendered.setdefault(source, []).append(file)
    try:
        for source in filter(_is_report, rendered):
            spec, out = document_spec(source), output / source.parent
            beside = source.stem in ("report", "index")
            out = out if beside else out / f"{source.stem}-results"
            sha = data_digest(spec)
            files, record = result_files(spec, sha), run_record(spec, sha, out)
            published = publish(files, record, out, rendered[source] if beside else ())
            for line in published.lines()[1:]:
                print(line, file=sys.stderr)
    except ShoalError as error:
        sys.exit(f"ShoalError: {error}")


def _prepare(spec: Spec) -> None:
    sha = data_digest(spec)
    # The entry is only a mark that this edition needs no more work.
    store.entry("prepared", edition_key(spec, sha), lambda _: make_ahead(spec, sha, Path.cwd()))


def _listed(kind: str) -> list[Path]:
    return list(map(Path, os.environ.get(f"QUARTO_PROJECT_{kind}_FILES", "").splitlines()))


def _is_report(path: Path) -> bool:
    return path.is_file() and bool(_OPENS_A_REPORT.search(path.read_bytes()))


if __name__ == "__main__":
    tune()
    before()
