"""Run the code that is written for a data set, and compare its rows with Shoal's."""

import warnings

import numpy as np

from shoal.analysis.cache import data_digest
from shoal.data.bounds import BOUNDS
from shoal.data.dataset import Dataset
from shoal.script.claims import EACH
from shoal.script.reading import Reading, write_reading
from shoal.spec import Spec
from shoal.spec.settings import ONE_GROUP


def reading_of(spec: Spec, dataset: Dataset) -> Reading:
    return write_reading(spec, dataset.account, data_digest(spec) if spec.data else None)


def run(reading: Reading, *paths):
    scope: dict = {}
    exec("\n".join([*reading.imports, reading.code]), scope)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The default load_merged_cells")  # pandas leaves it unset
        return scope["read"](*paths)


def assert_same(reading: Reading, path, dataset: Dataset, *claims) -> None:
    data = run(reading, path, *claims)
    if dataset.amounts is not None:
        each = data.pop(EACH).explode().dropna()
        np.testing.assert_allclose(each.astype(float), dataset.amounts.sort_index(kind="stable"))
    numbers = dataset.numbers.fillna(BOUNDS)
    expected = [(reading.names[role], values) for role, values in numbers.items()]
    expected += [
        *dataset.factors.drop(columns=ONE_GROUP, errors="ignore").items(),
        *dataset.covariates.items(),
    ]
    assert set(data.columns) == {name for name, _ in expected}
    for name, values in expected:
        if values.dtype == "category":
            assert data[name].tolist() == values.tolist()
        else:
            assert data[name].dtype == float
            np.testing.assert_allclose(data[name], values, rtol=1e-9)
