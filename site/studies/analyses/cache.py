"""Run a study once for its code, libraries and data."""

import pickle
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from shoal import store
from shoal.analysis.provenance import ANALYTIC_CODE, versions
from shoal.folders import open_own


def cached[Study](run: Callable[..., Study], *tables: pd.DataFrame) -> Study:
    """`run(*tables)`, from the cache if nothing that it depends on has changed."""

    def build(folder: Path) -> None:
        (folder / "study.pickle").write_bytes(pickle.dumps(run(*tables)))

    data = [table.to_csv() for table in tables]
    own = [store.file_digest(file) for file in sorted(Path(__file__).parent.rglob("*.py"))]
    code = own, store.code_digest(*ANALYTIC_CODE)
    key = store.digest(run.__module__, run.__qualname__, data, code, versions())
    with open_own(store.entry("studies", key, build) / "study.pickle") as file:
        return pickle.load(file)
