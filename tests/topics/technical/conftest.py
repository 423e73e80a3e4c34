"""The technical sections of small analyses, as plain text, data and plots."""

from pathlib import Path

import pandas as pd
import pytest
from passages import said

from shoal.analysis.run import run
from shoal.content import Figure
from shoal.content.markup import to_plain
from shoal.content.registry import entries
from shoal.data.load import load
from shoal.document.catalogue import Catalogue
from shoal.document.drawing import draw
from shoal.spec import Spec

DATA = Path(__file__).parents[3] / "data"
TECHNICAL = (
    "exploration",
    "model",
    "posterior-means",
    "posterior-precisions",
    "joint-posterior",
    "priors",
    "hyperpriors",
)


class Sections:
    def __init__(self, analysis):
        self.analysis, self.catalogue = analysis, Catalogue(analysis)
        self.ids = [
            id_
            for id_, (name, _) in self.catalogue.slots.items()
            if ".technical." in entries()[name].build.__module__ and self[id_]
        ]

    def __getitem__(self, id_):
        return self.catalogue.item(id_)

    def text(self, id_):
        """A caption, or the words of a section."""
        return to_plain(self[id_].caption) if id_ in self.ids else said(self.catalogue, id_)

    @property
    def words(self):
        """The numbered sections, from the exploration to the hyperpriors."""
        return " ".join(said(self.catalogue, name) for name in TECHNICAL)

    def table(self, id_):
        return self[id_].plain()

    def plots(self):
        for figure in (self[id_] for id_ in self.ids if isinstance(self[id_], Figure)):
            for plot in figure.plot.values() if isinstance(figure.plot, dict) else [figure.plot]:
                yield plot, figure

    def draw(self):
        """Each plot's share of pixels that are not paper."""
        pictures = (draw(plot, f.width, f.height, dpi=40).convert("L") for plot, f in self.plots())
        return [sum(p.histogram()[:250]) / p.width / p.height for p in pictures]


@pytest.fixture(scope="session")
def sections():
    """`sections(frame or file name, **keys)` fits, without validation."""

    def make(data, **keys):
        frame = data if isinstance(data, pd.DataFrame) else None
        spec = Spec(**keys, validation="none", **({"data": DATA / data} if frame is None else {}))
        return Sections(run(spec, load(spec, frame)))

    return make


@pytest.fixture(scope="session")
def fish(fish_analysis):
    return Sections(fish_analysis)


@pytest.fixture
def fish_rows():
    return pd.read_csv(DATA / "fish.csv").query("Weight > 0").reset_index(drop=True)
