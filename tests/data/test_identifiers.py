import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet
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


@pytest.mark.parametrize("kind", [pa.binary(2), pa.large_binary()])
def test_an_identifier_of_raw_bytes_is_read(tmp_path, kind):
    ids = pa.array([bytes([255, k // 2]) for k in range(80)], kind)
    rows = pa.table({"patient_id": ids, "g": ["a", "b"] * 40, "x": np.arange(80.0)})
    parquet.write_table(rows, tmp_path / "rows.parquet")
    found = load(Spec(data=tmp_path / "rows.parquet", group="g", value="x")).identifiers
    assert found["patient_id"].nunique() == 40


def test_a_patient_is_found_behind_other_codes_and_in_a_filter():
    codes = {name: np.arange(120) % 4 for name in ("ProductID", "RegionID", "AgentID")}
    rows = pd.DataFrame({"g": 1, "x": np.arange(120.0), **codes, "PatientID": np.arange(120) // 2})
    found = load(Spec(group="g", value="x", filter="PatientID != 17"), rows).identifiers
    assert found["PatientID"].nunique() == 59
