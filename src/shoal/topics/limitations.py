"""The limitations and assumptions of the figures."""

from collections.abc import Sequence

from shoal import words
from shoal.analysis.records import Part
from shoal.content import Bullets, Context, Prose, Topic, public_value
from shoal.models.losses import LossLikelihood
from shoal.topics.common.phrases import run_on


def _model_limits(c: Context, parts: Sequence[Part]) -> list[str]:
    """The models' stated limitations. A catastrophe study has its own, about the tail."""
    if c.spec.catastrophe:
        return [
            f"{words.capital(c.nouns.events)} are taken as independent, and losses beyond those "
            "observed rest on the tail assumed."
        ]
    return [limit for part in parts for limit in _publishable(c, part)]


def _publishable(c: Context, part: Part) -> list[str]:
    """Under `suppress`, without the amount of a ceiling that was set from the largest loss."""
    likelihood, limits = part.recommended.likelihood, list(part.recommended.description.limits)
    if c.spec.suppress and isinstance(likelihood, LossLikelihood):
        quoted = f"limited to {words.exact(likelihood.ceiling)}, about"
        return [limit.replace(quoted, "limited to about") for limit in limits]
    return limits


class Limits(Topic):
    """The limitations of the figures."""

    @public_value
    def stated(self) -> str | None:
        """The spec's `control.limits`."""
        return run_on(list(self.c.spec.control.limits))

    @public_value
    def chief(self) -> str | None:
        """The leading model's first limit."""
        return run_on(_model_limits(self.c, self.c.analysis.parts[-1:])[:1])

    @public_value
    def of_the_model(self) -> str | None:
        """All of its limits."""
        return run_on(_model_limits(self.c, self.c.analysis.parts))

    @public_value
    def assumptions(self) -> Prose:
        """Its assumptions, as a list."""
        made = {
            p.observations.kind: p.recommended.description.assumptions
            for p in self.c.analysis.parts
        }
        shared = set.intersection(*map(set, made.values()))
        lines = (
            line if line in shared else f"{kind.capitalize()}: {line}"
            for kind, own in made.items()
            for line in own
        )
        return Bullets(list(dict.fromkeys(lines)))

    @public_value
    def varies_more(self) -> str:
        """What varies more than the interval shows: *a single fish*, or *actual experience*."""
        c = self.c
        by_row = c.volume is None and not c.spec.catastrophe
        return f"a single {c.nouns.row}" if by_row else "actual experience"
