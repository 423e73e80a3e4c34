import pickle

import numpy as np
import pandas as pd
import pytest
from reading import read

from shoal.data.load import load
from shoal.spec import Spec


def identifiers(**columns):
    rows = pd.DataFrame({"g": np.arange(120) % 3, "x": np.arange(120.0), **columns})
    return load(Spec(group="g", value="x"), rows).identifiers


@pytest.mark.parametrize(
    "name", ["Patient", "policy_no", "IDpol", "Member Number", "id", "DriverId", "id_police"]
)
def test_an_identifier_is_known_by_its_name(name):
    assert identifiers(**{name: np.arange(120) // 2})[name].nunique() == 60


@pytest.mark.parametrize("name", ["Paid", "PAID", "PolicyYear", "PatientAge", "Insured", "Claims"])
def test_other_columns_are_not_read(name):
    assert identifiers(**{name: np.arange(120) // 2}) is None


def test_a_column_that_never_repeats_or_has_few_values_is_of_no_use():
    assert identifiers(ClaimID=np.arange(120), ProductID=np.arange(120) % 4) is None


def test_codes_follow_the_rows_used_and_hide_the_cells(tmp_path):
    lines = [f"Secret{k // 2},a,{k + 1}" for k in range(80)]
    lines[3], lines[4] = "Secret1,a,", ",a,5"
    data = read(tmp_path, "A title\nPatient,g,x\n\n" + "\n".join(lines))
    assert data.identifiers.index.equals(data.numbers.index)
    assert list(data.identifiers["Patient"][:7]) == [0, 0, 1, -1, 2, 3, 3]
    assert b"Secret" not in pickle.dumps(data)
