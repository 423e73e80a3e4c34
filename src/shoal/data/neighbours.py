"""A table of pairs of neighbouring places."""

from pathlib import Path

import pandas as pd

from shoal.data.sources import open_table
from shoal.errors import ShoalError
from shoal.spec import Spec

_WIDEST = 8
"""A table with more columns is a matrix, or no list of pairs at all."""


def read_neighbours(path: Path, encoding: str | None) -> pd.DataFrame:
    """Every column as text. If a name in the header recurs below it, the header is a pair too."""
    try:
        try:
            table = open_table(Spec(data=path), None, ())
        except ShoalError:
            if not encoding:
                raise
            table = open_table(Spec(data=path, encoding=encoding), None, ())
        if not 2 <= len(table.header) <= _WIDEST:
            raise ShoalError(
                f"{path.name} is not a list of pairs. Give it two columns, and a row for each pair "
                "of neighbouring places."
            )
        body = table.read(list(range(len(table.header))))
    except ShoalError as error:
        raise ShoalError(f"In the file of --neighbours: {error}") from None
    frame = pd.DataFrame({at: column.texts for at, column in body.columns.items()})
    if frame.isin(set(table.header) - {""}).any(axis=None):
        frame.loc[len(frame)] = table.header
    return frame
