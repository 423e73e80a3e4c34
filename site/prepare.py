"""Quarto runs this before it builds the site: the reports, then the pages made from code."""

import os
from pathlib import Path

from gallery import examples, render, write_page
from reference import write_reference

from shoal.process import tune

# Each report is a Quarto project of its own, which must not inherit this one's settings.
for name in list(os.environ):
    if name.startswith(("QUARTO_PROJECT_", "QUARTO_PROFILE")):
        del os.environ[name]
tune()

for order, example in enumerate(examples(Path(__file__).resolve().parents[1])):
    render(example)
    write_page(example, order)
write_reference(Path(__file__).with_name("reference.qmd"))
