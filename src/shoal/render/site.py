"""What a site publishes. Anyone can read a site, so all but the groups' figures is opt-in."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from shoal import words
from shoal.analysis.archive import RECORD
from shoal.errors import ShoalError, suggest
from shoal.results.folder import FILES
from shoal.spec import Spec
from shoal.spec.base import listed
from shoal.spec.quarto import Metadata

KEY, DEFAULT = "shoal-publish", "groups.csv"
ROW_LEVEL = {
    "tbl-excluded": "the rows left out",
    "tbl-influence": "the most influential rows",
    "fig-boxes": "single values as points",
    "fig-qq": "single values as points",
    "fig-covariate-scatter": "single values as points",
    "fig-catastrophe-summary": "the observed losses",
    "fig-exceedance": "the observed losses",
    "fig-mean-excess": "the observed losses",
    "fig-survival": "the observed losses",
}
"""The figures and tables that show single rows."""


def is_site(settings: Metadata) -> bool:
    """Whether the project's output is made to be served."""
    return settings.get("project", "type") not in (None, "default")


def published(settings: Metadata) -> tuple[str, ...]:
    """The result files that go beside the documents."""
    every, given = (*FILES, RECORD), settings.get(KEY)
    names = tuple(map(str, listed(DEFAULT if given is None else given)))
    for name in names:
        if name not in (*every, "all", "none"):
            raise ShoalError(f"`{KEY}` names '{name}'. {suggest(name, (*every, 'all', 'none'))}")
    if "all" in names or (given is None and not is_site(settings)):
        return every
    return tuple(name for name in every if name in names)


def disclosure(spec: Spec, documents: Sequence[Path], results: Path, names: Sequence[str]) -> str:
    """One line on the row-level facts that a report makes public."""
    pages = [file for file in documents if file.suffix == ".html"]
    line = f"Public: {words.listing([file.name for file in documents])}"
    if spec.suppress:
        return f"{line}. No single row is shown, nor what rests on fewer than {spec.suppress}."
    text = "".join(page.read_text("utf-8") for page in pages)
    facts = [fact for item, fact in ROW_LEVEL.items() if f'id="{item}' in text or not pages]
    if re.search(r"\b[Rr]ow \d", text):
        facts.append("rows quoted in the text")
    groups = json.loads(results.read_bytes())["groups"]
    if single := sum(group["n"] == 1 for group in groups):
        facts.append(f"{words.count(single, 'group')} of one row")
    if opted := [name for name in names if name != DEFAULT]:
        facts.append(f"whatever is in {words.listing(opted, len(opted))}")
    facts = list(dict.fromkeys(facts))
    facts = facts or ["none found, though the text may quote an extreme"]
    found = words.listing(facts, len(facts))
    return (
        f"{line}. Row-level facts {'shown' if pages else 'that may be shown'}: {found}. "
        "To withhold them, set `suppress` in the spec."
    )
