"""Quarto runs this first: it starts the analysis, which then overlaps Quarto's own start-up.

Bad input is reported when the document's cells run, where Quarto adds no stack trace.
"""

import filecmp
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

subprocess.Popen(
    [sys.executable, "-P", "-m", "shoal.render.around"],
    stdin=subprocess.DEVNULL,
    stdout=subprocess.DEVNULL,
    stderr=subprocess.DEVNULL,
)

# A project's filters read what the installed Shoal writes, so the two must keep in step.
own, shoal = Path(__file__).with_name("filters"), find_spec("shoal")
if own.parent.name == "_shoal" and shoal and shoal.origin:
    installed = Path(shoal.origin).parent / "document" / "assets" / "filters"
    if any(filecmp.cmpfiles(installed, own, [file.name for file in installed.iterdir()])[1:]):
        print(
            "_shoal/filters differs from the installed Shoal's. Unless the changes are yours, "
            "run `shoal upgrade`.",
            file=sys.stderr,
        )
