"""Prepare one report on one core, and write down the processor time that the libraries took.

`python -m benchmarks.libraries PROJECT` writes `libraries.json` and `woven.json` in the project.
The second is its document with every value filled in, as Quarto's engine is given it.
"""

import importlib
import json
import os
import pkgutil
import sys
import time
from collections import Counter
from functools import wraps
from pathlib import Path

from shoal.process import tune

_IMPORTED = ("pandas", "scipy.stats", "numba", "nutpie", "plotnine", "great_tables")
_CALLS = {
    "shoal.inference.compiled:_compile": "compiling",
    "shoal.inference.compiled:_load": "loading models",
    "nutpie:sample": "sampling",
    "arviz_stats.base:array_stats.ess": "ArviZ",
    "arviz_stats.base:array_stats.rhat": "ArviZ",
    "arviz_stats.base:array_stats.psislw": "ArviZ",
    "plotnine:ggplot.draw": "drawing",
    "matplotlib.backends.backend_agg:FigureCanvasAgg.draw": "drawing",
    "PIL.Image:Image.quantize": "drawing",
    "PIL.Image:Image.save": "drawing",
    "great_tables:GT.as_raw_html": "drawing",
}
"""No one of these calls another, so no time is counted twice."""


def _time_calls(name: str, stage: str, seconds: Counter[str]) -> None:
    module, _, path = name.partition(":")
    parent, _, attribute = path.rpartition(".")
    owner = pkgutil.resolve_name(f"{module}:{parent}")
    function = getattr(owner, attribute)

    @wraps(function)
    def timed(*arguments: object, **keywords: object) -> object:
        start = time.process_time()
        try:
            return function(*arguments, **keywords)
        finally:
            seconds[stage] += time.process_time() - start

    setattr(owner, attribute, timed)


def main(project: Path) -> None:
    os.chdir(project)
    # On one core Shoal starts no workers, so this process sees all the work.
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    tune()
    for module in _IMPORTED:
        importlib.import_module(module)
    seconds = Counter({"importing": time.process_time()})
    for name, stage in _CALLS.items():
        _time_calls(name, stage, seconds)

    from shoal.analysis.cache import data_digest
    from shoal.document.report import Report, prebuilt_of
    from shoal.document.weave import weave
    from shoal.render.ahead import make_ahead
    from shoal.spec.quarto import document_spec

    document = Path("report.qmd")
    spec = document_spec(document)
    analysis = make_ahead(spec, data_digest(spec), Path.cwd())
    report = Report(prebuilt_of(spec, None, lambda: analysis, Path.cwd()), spec)
    Path("woven.json").write_text(json.dumps(vars(weave(document.read_text("utf-8"), report))))
    Path("libraries.json").write_text(json.dumps(seconds))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
