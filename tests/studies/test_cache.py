import pandas as pd

from analyses.cache import cached
from shoal import store


def test_a_study_reruns_only_when_its_data_or_code_change(tmp_path, monkeypatch):
    monkeypatch.setenv("SHOAL_CACHE", str(tmp_path))
    calls = []

    def run(table):
        calls.append(table)
        return table["x"].sum()

    assert [cached(run, pd.DataFrame({"x": [1, last]})) for last in (2, 2, 5)] == [3, 3, 6]
    assert len(calls) == 2
    monkeypatch.setattr(store, "code_digest", lambda *packages: "edited")
    assert cached(run, pd.DataFrame({"x": [1, 2]})) == 3
    assert len(calls) == 3
