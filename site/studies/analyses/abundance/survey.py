"""Repeated counts at many sites."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from shoal.arrays import Array


@dataclass(frozen=True)
class Survey:
    """One entry per visit that was made. Each design matrix begins with a column of ones."""

    count: Array
    site: Array
    """Each visit's site, numbered from 0."""
    habitat: Array
    """What explains abundance: one row per site."""
    conditions: Array
    """What explains detection: one row per visit."""

    @property
    def sites(self) -> int:
        """How many sites were visited."""
        return len(self.habitat)

    def by_site(self, values: Array) -> Array:
        """Sum the last axis over each site's visits."""
        return values @ csr_array((np.ones(len(self.site)), (np.arange(len(self.site)), self.site)))


def mallard_survey(rows: pd.DataFrame) -> Survey:
    """Abundance by elevation and forest cover; detection by the date and its square."""
    made = rows.dropna(subset=["count", "date"])
    sites = made.groupby("site")[["elev", "forest"]].first()
    return Survey(
        made["count"].to_numpy(int),
        sites.index.get_indexer(pd.Index(made["site"])),
        np.column_stack([np.ones(len(sites)), sites]),
        np.vander(made["date"], 3, increasing=True),
    )


def plain_survey(counts: Array) -> Survey:
    """A table of sites by visits, with no covariates."""
    sites, visits = counts.shape
    site = np.repeat(np.arange(sites), visits)
    return Survey(counts.ravel(), site, np.ones((sites, 1)), np.ones((counts.size, 1)))
