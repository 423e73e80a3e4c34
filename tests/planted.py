"""Simulated files in which small groups hold marked values, and a search of what was written."""

import io
import json
import re
import zipfile
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import xarray as xr
from pypdf import PdfReader

MINIMUM = 5
MARKS = (73_519.37, 68_243.91, 81_376.53, 77_654.29, 91_827.43, 64_738.17, 88_463.79)
"""Amounts that no other figure of these files comes near."""
EXPOSURES = (4_173.61, 3_829.47, 5_641.83)
SMALL = ("Tiny", "Wee", "Little")
LARGE = tuple("ABCDEFGH")


def salaries(small=SMALL):
    """Groups of 2, 1 and 3 marked rows. One marked row lies in a large group, and one is unused."""
    rng = np.random.default_rng(1)
    rows = [(team, rng.normal(300 + 9 * j, 40)) for j, team in enumerate(LARGE) for _ in range(30)]
    teams = [team for team, n in zip(small, (2, 1, 3), strict=False) for _ in range(n)]
    rows += [*zip(teams, MARKS, strict=False), ("A", MARKS[6]), (None, 59_317.77)]
    return pd.DataFrame(rows, columns=["Team", "Pay"]).round(2)


def cases():
    """One row for each area. Three have 1, 2 and 4 cases among a marked number of people."""
    rng = np.random.default_rng(2)
    people = rng.uniform(20_000, 40_000, 30).round()
    counts = rng.poisson(people * 0.001 * rng.lognormal(0, 0.25, 30)).clip(MINIMUM)
    areas = [f"Area {j}" for j in range(30)]
    return pd.DataFrame(
        {"Area": [*areas, *SMALL], "Cases": [*counts, 1, 2, 4], "People": [*people, *EXPOSURES]}
    )


def policies():
    """Zones by class. One zone is small, and so is one cell whose levels are both large."""
    rng = np.random.default_rng(3)
    cells = [(z, k) for z in LARGE[:5] for k in "xyz" if (z, k) != ("B", "y")]
    frame = pd.DataFrame(cells * 40, columns=["Zone", "Class"])
    frame["Years"] = rng.uniform(5, 15, len(frame)).round(2)
    frame["Claims"] = rng.poisson(0.06 * frame.Years)
    frame["Paid"] = rng.gamma(4 * frame.Claims, 2000).round(2)
    marked = zip(("B", "Tiny", "Tiny"), "yxz", (41.7361, 38.2947, 56.4183), (1, 2, 4), MARKS)  # noqa: B905
    return pd.concat([frame, pd.DataFrame(marked, columns=frame.columns)], ignore_index=True)


def events(small=SMALL):
    """A list of losses. The largest, in a common peril, and those of rare perils are marked."""
    rng = np.random.default_rng(4)
    perils = [*np.repeat(LARGE[:3], 50), *[p for p in small for _ in range(2)], "A"]
    losses = [*rng.lognormal(8, 1, 150).round(2), *MARKS[: 2 * len(small)], MARKS[6]]
    return pd.DataFrame(
        {"Peril": perils, "Loss": losses, "Year": rng.integers(2001, 2021, len(perils))}
    )


def texts(path):
    """All the text in a file, unpacked, less the pictures, fonts and libraries of a page."""
    if path.suffix in (".xlsx", ".docx", ".npz"):
        with zipfile.ZipFile(path) as archive:
            parts = (
                archive.read(n)
                for n in archive.namelist()
                if n.endswith((".xml", ".rels", ".json"))
            )
            inside = (re.sub(r"<[^>]*>", _attributes, part.decode()) for part in parts)
            return " ".join(inside)
    if path.suffix == ".pdf":
        return " ".join(page.extract_text() for page in PdfReader(path).pages)
    if path.suffix == ".nc":
        with xr.open_datatree(io.BytesIO(path.read_bytes()), engine="h5netcdf") as tree:
            return " ".join(json.dumps(node.attrs, default=str) for node in tree.subtree)
    text = path.read_text(encoding="utf-8")
    if path.suffix != ".html":
        return text
    page = _Page()
    page.feed(text)
    return " ".join(page.found)


class _Page(HTMLParser):
    """A page's words, alt text and embedded data."""

    def __init__(self):
        super().__init__()
        self.found, self.library = [], False

    def handle_starttag(self, tag, attrs):
        given = dict(attrs)
        self.library = tag == "style" or (tag == "script" and "json" not in given.get("type", ""))
        self.found += [value for value in given.values() if value and not value.startswith("data:")]

    def handle_endtag(self, tag):
        self.library = False

    def handle_data(self, data):
        self.found += [data] * (not self.library)


def _attributes(tag):
    return " ".join([" ", *re.findall(r'descr="([^"]*)"', tag[0])])


def leaks(text, marks):
    """The marks that some number in the text gives, whole or rounded to four figures or more."""
    found = set()
    for written in set(re.findall(r"(?<![\w.])\d[\d,]*\.?\d*(?![\w])", text)):
        for piece in {written.replace(",", ""), *written.split(",")} - {""}:
            places = len(piece.partition(".")[2])
            digits = len(piece.replace(".", "").strip("0"))
            # A small mark is matched to six figures, or any rate near it would pass for it.
            steps = {m: max(10.0**-places, 1e-6 * min(m, 1)) for m in marks if digits >= 4}
            found |= {m for m, step in steps.items() if abs(float(piece) - m) <= step / 2}
    return found
