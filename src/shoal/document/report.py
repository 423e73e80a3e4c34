"""The `report` that a document's cells and inline expressions use.

Every value, and each figure and table of the default document, is made once and cached in the
*prebuilt* folder. So a second format, or a render after editing a sentence, computes nothing.
"""

import json
import os
from collections.abc import Callable, Iterable
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from shoal import store
from shoal.analysis.cache import cached_analysis, prebuilt_key
from shoal.document.brand import Brand, read_brand
from shoal.document.values import UnknownName, Values
from shoal.errors import ShoalError, suggest
from shoal.spec import Spec
from shoal.spec.load import validated
from shoal.spec.quarto import document_spec, executing

if TYPE_CHECKING:
    import pandas as pd
    from great_tables import GT
    from plotnine import ggplot

    from shoal.analysis.records import Analysis
    from shoal.document.catalogue import Catalogue, Tabs

UPGRADE = (
    "This project was made by another version of Shoal. In its folder, run `shoal upgrade`, which "
    "keeps a copy of every file that it replaces."
)
PASSAGE = "txt-"
"""The prefix of passages that older projects passed to `show`. Such a project needs upgrading."""
WEAVING = "SHOAL_WEAVING"
"""Set by Shoal's Quarto engine, without which a document's conditions would be ignored."""
LEVELS = "SHOAL_LEVELS"
"""Under `by`, names the folder that holds each level's spec and the path of its prebuilt folder."""


class DoesNotApply(ShoalError):
    """This analysis has no such figure or table. A cell that asks for it is left out."""


class Report:
    """Values by topic, as in `report.estimates.highest`, and figures and tables by name."""

    def __init__(self, folder: Path, spec: Spec, analysis: "Analysis | None" = None) -> None:
        self.folder, self.spec, self._analysis = folder, spec, analysis
        self.prebuilt: dict[str, Any] = json.loads((folder / "prebuilt.json").read_bytes())
        self.part: int | None = None
        """Which of frequency and severity an `each-part` block is being written for."""
        self.asked: list[str] = []
        """The ids of the figures and tables that the current cell has asked for."""
        self.shown: list[str] = []
        """The names that the current cell has given to `show`."""

    def __getattr__(self, name: str) -> Values:
        topics = {} if name.startswith("_") or name == "prebuilt" else self.prebuilt["topics"]
        if name not in topics:
            raise UnknownName(f"report has no '{name}'. {_nearest(name, topics)}")
        return Values(name, topics[name], lambda: self.part)

    def figure(self, name: str) -> "ggplot | Tabs":
        """A figure as a plotnine object; one for each label, where the report shows tabs."""
        return self.catalogue.figure(self._ask("fig-", name))

    def table(self, name: str) -> "GT":
        """A table as a great-tables object."""
        return self.catalogue.table(self._ask("tbl-", name), titled=False)

    def frame(self, name: str) -> "pd.DataFrame":
        """A table's numbers, at full precision."""
        return self.catalogue.frame(self._applying("tbl-", name))[1]

    def show(self, *names: str) -> None:
        """Put figures and tables in the document as they are: `"fig-boxes"`, `"tbl-sample"`."""
        for name in names:
            self.ids(name)
        self.shown += names

    @property
    def analysis(self) -> "Analysis":
        """Everything computed."""
        self._analysis = self._analysis or cached_analysis(self.spec)
        return self._analysis

    @cached_property
    def catalogue(self) -> "Catalogue":
        """What builds the figures and tables."""
        from shoal.document.catalogue import Catalogue

        return Catalogue(self.analysis, _brand(None).style)

    def ids(self, name: str) -> list[str]:
        """An item's ids. With two parts: the current part's, or both outside `each-part`."""
        items: dict[str, list[str]] = self.prebuilt["items"]
        if any(name in ids and name not in items for ids in items.values()):
            return [name]
        if name not in items:
            kin = [other for other in items if other[:4] == name[:4]] or items
            if name.startswith(PASSAGE):
                raise ShoalError(f"Nothing is called '{name}'. {UPGRADE}")
            hint = suggest(name, kin, 100).replace(name[:4], "")
            raise ShoalError(f"Nothing is called '{name[4:]}'. {hint}")
        ids = items[name]
        return ids if self.part is None or len(ids) == 1 else [ids[self.part]]

    def _ask(self, prefix: str, name: str) -> str:
        self.asked.append(self._applying(prefix, name))
        return self.asked[-1]

    def _applying(self, prefix: str, name: str) -> str:
        name = prefix + name.removeprefix(prefix)
        for id_ in () if name in self.spec.omit else self.ids(name):
            if self.catalogue.item(id_) is not None:
                return id_
        raise DoesNotApply(f"'{name}' does not apply to this analysis.")


def _nearest(name: str, topics: dict[str, Any]) -> str:
    values = [f"{topic}.{value}" for topic, own in topics.items() for value in own["names"]]
    known: Iterable[str] = [*topics, "figure", "table", "frame", "analysis", "spec"]
    if not get_close_matches(name, known) and (near := get_close_matches(name, values, 1, 0.5)):
        return f"Did you mean '{near[0]}'?"
    return suggest(name, sorted(known), 100)


def open_report() -> Report:
    """The report of the document that Quarto is rendering."""
    if "QUARTO_EXECUTE_INFO" in os.environ and WEAVING not in os.environ:
        raise ShoalError(UPGRADE)
    if folder := os.environ.get(LEVELS):
        given = json.loads(Path(folder, f".{executing().stem}.json").read_bytes())
        return Report(Path(given["prebuilt"]), validated(given["spec"]))
    spec = document_spec()
    return Report(prebuilt_of(spec, None, lambda: cached_analysis(spec), None), spec)


def _brand(project: Path | None) -> Brand:
    return read_brand(project or Path(os.environ.get("QUARTO_PROJECT_DIR", ".")))


def prebuilt_of(
    spec: Spec, data_sha256: str | None, analysis: Callable[[], "Analysis"], project: Path | None
) -> Path:
    """The folder of prebuilt figures, tables and values. Only a cache miss calls `analysis`."""
    brand = _brand(project)

    def build(folder: Path) -> None:
        # The analysis comes first, since it loads most of the libraries while it reads the data.
        made = analysis()
        from shoal.document.prebuilt import write_prebuilt

        write_prebuilt(made, brand, folder)

    return store.entry("prebuilt", store.digest(prebuilt_key(spec, data_sha256), brand.key), build)
