from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from shoal.analysis.observations import headline_observations
from shoal.analysis.run import run
from shoal.catastrophe.events import check_settings, gather
from shoal.data.load import load
from shoal.spec import Spec
from shoal.spec.load import load_spec

EXAMPLE = Path(__file__).parents[2] / "examples" / "hurricanes-catastrophe.yml"


@pytest.fixture(scope="session")
def hurricanes():
    """The example, with the checks of the two parts left to their own tests."""
    spec = load_spec(EXAMPLE, validation="none")
    return run(spec, load(spec))


@pytest.fixture(scope="session")
def events_of():
    """Events from columns: two alternating perils and forty rising losses, unless given."""

    def build(catastrophe=True, settings=None, **columns):
        size = len(next(iter(columns.values()), range(40)))
        row = np.arange(size)
        frame = pd.DataFrame({"g": row % 2, "x": row + 1.0, "t": 2000 + row % 10} | columns)
        keys = {"group": "g", "value": "x", "time": "t", "catastrophe": catastrophe}
        spec = Spec(**keys | (settings or {}))
        check_settings(spec)
        dataset = load(spec, frame)
        return gather(spec, headline_observations(spec, dataset), dataset.account)

    return build
