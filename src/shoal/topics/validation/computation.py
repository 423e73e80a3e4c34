"""Whether the computation can be trusted."""

from shoal import words
from shoal.content import Topic
from shoal.topics.validation.shown import models


class Convergence(Topic):
    """The chains of the requested model, and of any that replaces it."""

    per_part = True

    def monte_carlo_error(self) -> str:
        """The largest, as a share of a posterior standard deviation."""
        c, titles = self.c, self.c.part.validation.titles
        return words.listing(
            words.percent(c.part.fits[name].diagnostics["mcse"].max())
            + f" under the {titles[name]}" * (len(models(c)) > 1)
            for name in models(c)
        )
