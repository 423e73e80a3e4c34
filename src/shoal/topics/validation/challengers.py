"""The model against other families, simple methods and the user's alternatives."""

import pandas as pd

from shoal import words
from shoal.content import Bullets, Prose, Topic, strong
from shoal.topics.common.phrases import above_or_below


class Challengers(Topic):
    """Which model predicts best, and whether the difference is beyond chance."""

    per_part = True

    def applies(self) -> object:
        return len(self.c.part.validation.comparison) > 1

    @property
    def _rivals(self) -> pd.DataFrame:
        found = self.c.part.validation
        own = [found.requested, *(extension.name for extension in found.extensions)]
        return found.comparison[~found.comparison["name"].isin(own)].dropna(subset="gain")

    def against_simple_methods(self) -> str | None:
        """The leading model's held-out error: *18% below that of complete pooling*."""
        found = self.c.part.validation
        errors = found.comparison.set_index("name")["error"].dropna()
        own = found.finding(found.recommended, "challengers") and errors.get(found.recommended)
        if not own or not errors.get("no pooling") or not errors.get("complete pooling"):
            return None

        def against(method: str) -> str:
            change = errors[found.recommended] / errors[method] - 1
            side = above_or_below(change) if abs(change) >= 0.0005 else "level with"
            return f"{side} that of {method}"

        # With one row to a cell, no pooling falls back to complete pooling: name it only once.
        methods = errors[["complete pooling", "no pooling"]].drop_duplicates().index
        return ", and ".join(map(against, methods))

    def beaten_by(self) -> str:
        """Those clearly above the requested model in log density, each with its gain."""
        rivals, titles = self._rivals, self.c.part.validation.titles
        better = rivals[rivals["clear"].astype(bool) & (rivals["gain"] > 0)]
        return words.listing(
            f"the {titles[row['name']]} (by {words.number(row['gain'], places=1)}, "
            f"SE {words.number(row['gain_se'], places=1)})"
            for _, row in better.sort_values("gain", ascending=False).iterrows()
        )

    def all_are_worse(self) -> bool:
        """Whether there are challengers, and each is clearly below it."""
        rivals = self._rivals
        return bool(len(rivals) and rivals["clear"].astype(bool).all() and not self.beaten_by())

    def none_is_better(self) -> bool:
        """Whether none is clearly above it, though not all are clearly below."""
        return bool(len(self._rivals)) and not (self.beaten_by() or self.all_are_worse())

    def extensions(self) -> Prose:
        """Whether each of the spec's `alternatives` helps, as a list."""
        found = self.c.part.validation.extensions
        return Bullets([f"{strong(f'{own.name}: {own.verdict}.')} {own.message}" for own in found])
