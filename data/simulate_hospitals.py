"""Write simulated_hospitals.csv: `./run python data/simulate_hospitals.py`.

No hospital in it is real. Each has its own case mix, and odds of death that differ by about 20%.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy import special

REGIONS, HOSPITALS_EACH = ("East", "North", "South", "West"), 10
RISKS = {"Low": 0.01, "Medium": 0.05, "High": 0.18}

rng, rows = np.random.default_rng(1), []
for region in REGIONS:
    for number in range(1, HOSPITALS_EACH + 1):
        size, effect = np.exp(rng.uniform(np.log(150), np.log(4_000))), rng.normal(0, 0.2)
        operations = rng.multinomial(round(size), rng.dirichlet([8, 5, 3]))
        for (risk, usual), n in zip(RISKS.items(), operations, strict=True):
            deaths = rng.binomial(n, special.expit(special.logit(usual) + effect))
            rows.append((region, f"{region} {number}", risk, n, deaths))
table = pd.DataFrame(rows, columns=["Region", "Hospital", "Risk", "Operations", "Deaths"])
table.to_csv(Path(__file__).with_name("simulated_hospitals.csv"), index=False, lineterminator="\n")
