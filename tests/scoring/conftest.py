import numpy as np
import pytest
from motor import RATED, policies

import shoal


def _result(rows, **settings):
    return shoal.analyse(rows, validation="none", sampler={"draws": 500, "chains": 2}, **settings)


@pytest.fixture(scope="session")
def rows():
    return policies()


@pytest.fixture(scope="session")
def result(rows):
    """A frequency with factors, a curve, a category and a pair."""
    return shoal.analyse(rows, **RATED, interactions=["Use:Age"], validation="none")


@pytest.fixture(scope="session")
def rated(result):
    return result.analysis


@pytest.fixture(scope="session")
def folder(result, tmp_path_factory):
    """Its result files. Do not write to it."""
    return result.save(tmp_path_factory.mktemp("rated"))


@pytest.fixture(scope="session")
def awkward(rows, tmp_path_factory):
    """Frequency times severity, with bands, merged labels, a code for no value, labels that a
    spreadsheet would misread, a logarithm, and pairs of each kind."""
    given = rows.assign(
        Use=rows.Use.replace({"Farm": "=F*rm?", "Business": "007"}),
        Power=np.random.default_rng(1).integers(40, 200, len(rows)),
    )
    given.loc[:5, "Age"] = -99
    found = _result(
        given,
        group=["Zone", "Use", "Age"],
        count="Claims",
        value="Paid",
        exposure="Years",
        covariates=[
            {"column": "Value", "log": True, "shape": "line"},
            {"column": "Power", "shape": "line"},
        ],
        bands={"Age": [25, 40, 60]},
        merge={"Zone": {"Far": ["Isles", "West"]}},
        missing=["Age=-99"],
        interactions=["Zone:Use", "Use:Value", "Value:Power"],
    )
    return given, found, found.save(tmp_path_factory.mktemp("awkward"))


@pytest.fixture
def quick():
    """`quick(rows, **settings)` is a short, unchecked run."""
    return _result
