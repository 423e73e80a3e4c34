"""A stored model from Python. Loading one imports nothing that fits or draws."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from shoal.errors import ShoalError
from shoal.scoring.scores import own_names, score
from shoal.scoring.storage import StoredModel, read_model

if TYPE_CHECKING:
    from shoal.spec import Spec


def load(folder: str | Path) -> "Scorer":
    """The model in a result folder: `load("motor").predict(renewals)`."""
    return Scorer(read_model(Path(folder).expanduser()))


class Scorer:
    """A fitted model, which needs neither its data nor a sampler."""

    def __init__(self, model: StoredModel) -> None:
        self.model = model

    @property
    def spec(self) -> "Spec":
        """The settings under which it reads rows."""
        return self.model.spec

    def predict(
        self, data: pd.DataFrame | str | Path, current: str | None = None, **reading: Any
    ) -> pd.DataFrame:
        """Every row, with its `estimate`, `lower` and `upper` per unit of exposure.

        `unseen` and `outside` name the columns in which a row lies beyond the fitted data, and
        `reason` says why it has no figures. `current` names a column of current rates, and adds
        the `change`. `reading` takes `sheet`, `decimal`, `encoding` and `missing`.
        """
        if not isinstance(data, pd.DataFrame | str | Path):
            raise ShoalError(
                f"The rows are a {type(data).__name__}. Give a pandas DataFrame or a path."
            )
        if extra := sorted(reading.keys() - {"sheet", "decimal", "encoding", "missing"}):
            raise ShoalError(f"predict takes no '{extra[0]}'. Remove it.")
        scores = score(self.model, Path(data) if isinstance(data, str) else data, current, reading)
        cells = [each.values.to_pandas().rename(each.name) for each in scores.written]
        rows = data if isinstance(data, pd.DataFrame) else pd.concat(cells, axis=1)
        added = scores.added.astype(dict.fromkeys(("unseen", "outside", "reason"), "str"))
        named = rows.set_axis(own_names(rows.columns, added.columns), axis=1)
        return named.assign(**{name: added[name].array for name in added.columns})

    def __repr__(self) -> str:
        return f"<shoal.Scorer: {self.spec.result_kind} by {', '.join(self.model.tariff.axes)}>"
