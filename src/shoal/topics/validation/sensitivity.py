"""How much the estimates depend on the priors, on single rows and on the other groups."""

from functools import cached_property
from typing import Any

import pandas as pd

from shoal import words
from shoal.checks.fitted import FACTOR
from shoal.content import Topic
from shoal.topics.common.phrases import named
from shoal.topics.validation.shown import MODEL, evidence, models, under

_SLIGHT = 0.005
"""A smaller sensitivity is not worth quoting."""


class Sensitivity(Topic):
    """Power-scaling of the leading model, and refits with other settings."""

    per_part = True

    def applies(self) -> object:
        return len(evidence(self.c, "sensitivity", "scaling"))

    @cached_property
    def _own(self) -> pd.DataFrame:
        scaling = evidence(self.c, "sensitivity", "scaling")
        return scaling[scaling[MODEL] == scaling[MODEL].iloc[-1]]

    @property
    def _worst(self) -> Any:
        return self._own.iloc[int(self._own["prior"].argmax())]

    def groups_examined(self) -> str:
        """The groups tested: *seven species*."""
        return self.c.groups(len(self._own))

    def to_priors(self) -> str | None:
        """The greatest sensitivity to the priors, if it reaches 0.005: *0.007, for Smelt*."""
        prior, label = self._worst["prior"], self._worst["label"]
        return f"{prior:.3f}, for {named(self.c, label)}" if prior >= _SLIGHT else None

    def to_likelihood(self) -> str | None:
        """That group's sensitivity to the likelihood."""
        known = self._own["likelihood"].notna().all()
        return f"{self._worst['likelihood']:.3f}" if known else None

    def refits(self) -> str | None:
        """How the refits differ: *under the gamma model, with default priors*."""
        if (refits := evidence(self.c, "sensitivity", "refits")).empty:
            return None
        varied = f"with each fixed setting divided and multiplied by {FACTOR}"
        how = "with default priors" if refits["chosen"].all() else varied
        return ", ".join(filter(None, (under(self.c, refits).strip(), how)))

    def refits_that_move(self) -> str | None:
        """How many move an estimate materially: *two move*, *none moves*."""
        if (refits := evidence(self.c, "sensitivity", "refits")).empty:
            return None
        moved = int(refits["material"].sum())
        return f"{words.spelt(moved)} {words.agree(moved or 1, 'moves', 'move')}"


class Reliance(Topic):
    """How much of the portfolio rests on its own data."""

    per_part = True

    def applies(self) -> object:
        return len(evidence(self.c, "reliance", "weights"))

    def weight_on_own_data(self) -> str:
        """Averaged by volume: *99% under the gamma model*."""
        c, weights, shares = self.c, evidence(self.c, "reliance", "weights"), []
        for name, title in models(c).items():
            if len(own := weights[weights[MODEL] == title]):
                share = own["weight"] @ own["volume"] / own["volume"].sum()
                shares.append(f"{words.percent(share)} under the {c.part.validation.titles[name]}")
        return words.listing(shares)
