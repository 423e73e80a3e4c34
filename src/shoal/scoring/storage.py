"""`model.npz`: a tariff and its settings, as JSON and plain arrays in one archive."""

import io
import json
import zipfile
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from shoal.arrays import Array
from shoal.models.scales import IDENTITY, LOG, LOGIT, PROBIT
from shoal.scoring.axes import Knots, Levels
from shoal.scoring.baseline import Baseline
from shoal.scoring.table import EffectTable, Grid
from shoal.scoring.tariff import Formula, Tariff
from shoal.spec import Spec
from shoal.spec.stored import FORMAT_VERSION, HEADER, KEYS, open_model

_LINKS = {link.name: link for link in (IDENTITY, LOG, LOGIT, PROBIT)}
_ARRAYS = ("combinations", "values", "deviations")


@dataclass(frozen=True, eq=False)
class StoredModel:
    """All that it takes to score rows, and to monitor them. It holds no row of the data."""

    spec: Spec
    """How columns are read, with the kind of every covariate stated."""
    bands: dict[str, tuple[str, ...]]
    """The names of each banded column's bands."""
    tariff: Tariff
    baseline: Baseline
    run: dict[str, str]
    """The `digest`, `verdict` and `data_sha256` of the run that made it."""


def write_model(model: StoredModel, path: Path) -> None:
    """Write `model.npz`. The same model always gives the same bytes."""
    parts = model.tariff.parts
    tables = [table for part in parts for table in part.tables]
    axes = list(dict.fromkeys(axis for table in tables for axis in table.grid.axes))
    header = {
        "format_version": FORMAT_VERSION,
        "run": model.run,
        "settings": model.spec.model_dump(mode="json", include=set(KEYS), exclude_defaults=True),
        "bands": model.bands,
        "axes": [asdict(axis) for axis in axes],
        "parts": [
            {
                "name": part.name,
                "link": part.link.name,
                "shift": part.shift,
                "off_balance": part.off_balance,
                "tables": [list(map(axes.index, table.grid.axes)) for table in part.tables],
            }
            for part in parts
        ],
        "baseline": model.baseline.model_dump(),
    }
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(zipfile.ZipInfo(HEADER), json.dumps(header), zipfile.ZIP_DEFLATED)
        for p, part in enumerate(parts):
            for t, table in enumerate(part.tables):
                arrays = table.grid.combinations, table.values, table.deviations
                for name, array in zip(_ARRAYS, arrays, strict=True):
                    with archive.open(f"{p}-{t}-{name}.npy", "w") as file:
                        np.save(file, array, allow_pickle=False)


def read_model(folder: Path) -> StoredModel:
    """The model in a result folder."""
    with open_model(folder) as (header, archive):
        axes = list(map(_axis, header["axes"]))

        def array(name: str) -> Array:
            return np.load(io.BytesIO(archive.read(f"{name}.npy")), allow_pickle=False)

        def table(name: str, own: list[Levels | Knots]) -> EffectTable:
            combinations, values, deviations = (array(f"{name}-{each}") for each in _ARRAYS)
            levels = tuple(axis for axis in own if isinstance(axis, Levels))
            knots = tuple(axis for axis in own if isinstance(axis, Knots))
            grid = Grid(levels, knots, combinations)
            if not len(grid) == len(values) == len(deviations):
                raise ValueError(name)
            return EffectTable(grid, values, deviations)

        parts = []
        for p, part in enumerate(header["parts"]):
            listed = enumerate(part["tables"])
            tables = tuple(table(f"{p}-{t}", [axes[at] for at in own]) for t, own in listed)
            link = _LINKS[part["link"]]
            parts.append(Formula(part["name"], link, tables, part["shift"], part["off_balance"]))
        return StoredModel(
            # A key is valid only beside a claims file, and monitoring takes it from the header.
            Spec.model_validate(header["settings"] | {"key": ()}),
            {name: tuple(names) for name, names in header["bands"].items()},
            Tariff(tuple(parts)),
            Baseline.model_validate(header["baseline"]),
            header["run"],
        )


def _axis(keys: dict[str, Any]) -> Levels | Knots:
    if "labels" in keys:
        return Levels(keys["column"], tuple(keys["labels"]), keys["base"])
    return replace(Knots(**keys), values=tuple(keys["values"]))
