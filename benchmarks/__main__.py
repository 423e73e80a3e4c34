"""Measure, and write the rows of docs/performance.md: `./run python -m benchmarks`."""

import argparse
import importlib
import pkgutil
import re
import tempfile
from pathlib import Path

import benchmarks
from benchmarks.harness import BENCHMARKS, ROOT, Bench, Row

PAGE = ROOT / "docs" / "performance.md"


def written(page: str, name: str, rows: list[Row]) -> str:
    """The page, with these rows in place of those that carry the benchmark's mark."""
    mark = f"<!-- {name} -->"
    lines = "".join(f"| {' | '.join(row.cells())} {mark} |\n" for row in rows)
    page, found = re.subn(rf"(?:^\|.*{mark} \|\n)+", lambda _: lines, page, flags=re.MULTILINE)
    if not found:
        raise SystemExit(f"{PAGE.name} needs a table row that ends in `{mark} |`.")
    return page


def main() -> None:
    for module in pkgutil.iter_modules(benchmarks.__path__):
        if module.name != "__main__":
            importlib.import_module(f"benchmarks.{module.name}")
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of: {', '.join(BENCHMARKS)}")
    parser.add_argument("--repeats", type=int, default=3, help="timings are the median of these")
    parser.add_argument("--scale", type=float, default=1, help="shrink the data; writes nothing")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(BENCHMARKS):
        parser.error(f"there is no benchmark called {', '.join(unknown)}")
    with tempfile.TemporaryDirectory(prefix="shoal-benchmarks-") as folder:
        bench = Bench(Path(folder), arguments.repeats, arguments.scale)
        for name in arguments.names or BENCHMARKS:
            rows = []
            for row in BENCHMARKS[name](bench):
                rows.append(row)
                print(f"{name}: {' | '.join(row.cells())}", flush=True)
            if arguments.scale == 1:
                PAGE.write_text(written(PAGE.read_text("utf-8"), name, rows), "utf-8")


if __name__ == "__main__":
    main()
