"""What the study pages share: the reports' theme, tables and rule for convergence."""

import inspect
from pathlib import Path

import numpy as np
import pandas as pd
from IPython.display import Markdown
from plotnine.options import set_option

from shoal import words
from shoal.content import Table
from shoal.content.items import WIDTH
from shoal.content.style import Style
from shoal.document.drawing import draw, house_theme, indexed
from shoal.document.fonts import register_fonts
from shoal.document.tabulation import table_record
from shoal.inference.diagnostics import ESS, RHAT

ROOT, STYLE = Path(__file__).parents[2], Style()
register_fonts(STYLE)
set_option("current_theme", house_theme(STYLE, (STYLE.font, "DejaVu Sans")))


def data(name):
    """One of the shipped tables."""
    return pd.read_csv(ROOT / "data" / f"{name}.csv")


def figure(plot, height=3.2):
    """A plot, drawn as the reports draw theirs."""
    return indexed(draw(plot, WIDTH, height))


def _markup(frame, formats):
    markup = table_record(Table(frame, "", formats, brief=True))["html"]
    markup = markup.replace("<table", '<table data-quarto-disable-processing="true"', 1)
    # As Markdown: for an HTML output, Quarto would have the page fetch jQuery.
    return f'```{{=html}}\n<div class="site-table">{markup}</div>\n```'


def table(frame, places=None, formats=None):
    """A table, with its decimal columns to `places` unless `formats` says otherwise."""
    decimal = frame.select_dtypes("floating").columns
    fixed = dict.fromkeys(decimal, lambda value: words.number(value, places=places))
    return Markdown(_markup(frame, fixed | (formats or {})))


def binned(values, bins=50):
    """The share of values in each bin, without the outer 0.1% at each end."""
    low, high = np.quantile(values, [0.001, 0.999])
    edges = np.linspace(low, high, bins + 1)
    if (values % 1 == 0).all():
        edges = np.arange(np.floor(low) - 0.5, high + 1)
    share = np.histogram(values, edges)[0] / len(values)
    return pd.DataFrame({"left": edges[:-1], "right": edges[1:], "share": share})


def source(*functions):
    """Print the code that was run."""
    print("```python", "\n\n".join(map(inspect.getsource, functions)) + "```", sep="\n")


def diagnostics(log):
    """Each fit's worst diagnostics, and their formats."""
    frame = pd.DataFrame(log)
    frame.columns = ["Fit", "Draws", "Largest R-hat", "Smallest ESS", "Divergences", "Converged"]
    formats = {"Largest R-hat": lambda r: words.number(r, places=3), "Smallest ESS": words.integer}
    return frame, formats


def convergence(log):
    """Say whether the fits converged, with each one's diagnostics folded beneath."""
    short = [fit.fit for fit in log if not fit.converged]
    subject = {1: "The fit meets", 2: "Both fits meet"}.get(len(log), f"All {len(log)} fits meet")
    verdict = f"**Not every fit converged:** {words.listing(short)} fell short of" if short else ""
    print(
        f"{verdict or subject} the reports' rule for convergence: R-hat at most {RHAT}, an "
        f"effective sample size (ESS) of at least {ESS}, and next to no divergences. The largest "
        f"R-hat is {max(fit.rhat for fit in log):.3f} and the smallest ESS "
        f"{words.integer(min(fit.ess for fit in log))}, with "
        f"{words.count(sum(fit.divergences for fit in log), 'divergence')} in "
        f"{sum(fit.draws for fit in log):,} draws.\n"
    )
    print(f"<details><summary>Each fit</summary>\n\n{_markup(*diagnostics(log))}\n\n</details>")
