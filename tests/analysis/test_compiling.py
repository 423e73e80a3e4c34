import os
import time

import numpy as np
import pytest

from shoal.analysis import compiling
from shoal.inference import compiled
from shoal.models.choice import choose
from shoal.models.observations import Observations
from shoal.spec import Spec


@pytest.mark.skipif(not hasattr(os, "fork"), reason="only a forked worker compiles ahead")
def test_a_second_process_compiles_the_challengers_once_a_model_is_missing(tmp_path, monkeypatch):
    def record(definition):
        compiled.before_compiling.get()()  # As for any model that is not in the cache.
        (tmp_path / f"{os.getpid()} {len(list(tmp_path.iterdir()))}").touch()

    monkeypatch.setattr(compiling, "cores", lambda: 2)
    monkeypatch.setattr(compiled, "compiled_for", record)
    rows = Observations.of("mean", np.arange(1.0, 31), np.arange(30) % 3)
    plans = [(rows, choose(rows, Spec().model), Spec())]
    with compiling.compiling_ahead(plans):
        time.sleep(0.3)
        assert not any(tmp_path.iterdir())
        compiled.before_compiling.get()()
        deadline = time.monotonic() + 60
        while len(list(tmp_path.iterdir())) < 4 and time.monotonic() < deadline:
            time.sleep(0.05)
    workers = [path.name.split()[0] for path in tmp_path.iterdir()]
    assert len(workers) >= 4 and len(set(workers)) == 1 and str(os.getpid()) not in workers
