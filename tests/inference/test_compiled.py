import os
import subprocess
import sys

import pytest
from numba.core.codegen import get_host_cpu_features

SCRIPT = """
import sys
import numpy as np
from shoal.inference.definition import ModelDefinition
from shoal.inference.sampling import Bound

def normal(data):
    import pymc as pm
    pm.Normal("x", data.mean, 1)

bound = Bound(ModelDefinition(normal, {"mean": 2.0}, {"x": (0.0, 1.0)}))
print(bound.logp(np.zeros(1))[1][0], "pymc" in sys.modules)
"""


@pytest.mark.slow
def test_machines_that_share_a_cache_each_get_their_own_machine_code(tmp_path):
    (model := tmp_path / "package" / "model.py").parent.mkdir()
    model.write_text(SCRIPT)

    def compiles(processor):
        # The features are the same, so only the name tells the two apart.
        own = {"SHOAL_CACHE": str(tmp_path / "cache")} | processor
        command = [sys.executable, model]
        gradient, used = subprocess.check_output(command, env=os.environ | own, text=True).split()
        assert float(gradient) == 2
        return used == "True"

    generic = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": get_host_cpu_features()}
    assert [compiles({}), compiles(generic), compiles({})] == [True, True, False]
