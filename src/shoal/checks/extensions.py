"""Whether each of the user's alternative models improves on the model that it extends."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from shoal import words
from shoal.checks.candidates import Candidate, Candidates, with_default_priors
from shoal.checks.comparison import gain
from shoal.checks.context import CheckContext
from shoal.checks.measures import movement
from shoal.models.support import objection
from shoal.spec import ModelSettings

type Verdict = Literal["helps", "no clear gain", "does harm", "cannot be judged"]


@dataclass(frozen=True)
class Extension:
    """An alternative, the model that it is judged against, and the judgement in plain text."""

    name: str
    base: str
    verdict: Verdict
    message: str


def base_of(entry: Candidate, candidates: Candidates) -> Candidate | None:
    """The same model without its priors, or else the plain family that it extends."""
    settings, family = entry.fit.settings, entry.fit.family
    if (plain := with_default_priors(settings)) != settings:
        return candidates.entry(plain)
    nearest = ModelSettings(
        family=family.nearest,
        transform=settings.transform,
        shift=settings.shift,
        link=settings.link,
    )
    if family.routine or objection(candidates.data.observations, nearest):
        return None
    return candidates.entry(nearest)


def judge(entry: Candidate, base: Candidate) -> Extension:
    """By the held-out log density, and by what happens to the figures."""
    if not (entry.converged and base.converged):
        which = entry if not entry.converged else base
        message = f"The {which.subject.title} did not converge."
        return Extension(entry.name, base.name, "cannot be judged", message)
    verdict: Verdict = "cannot be judged"
    message = f"Its held-out log density cannot be compared with that of the {base.subject.title}."
    if found := gain(entry.subject, base.subject):
        size, error = (words.number(abs(x), places=1) for x in (found.value, found.error))
        side = f"{size} {'higher' if found.value > 0 else 'lower'} than"
        message = (
            f"Its held-out log density is {side if abs(found.value) >= 0.05 else 'the same as'} "
            f"that of the {base.subject.title} (SE {error})"
        )
        message += "." if found.reliable else ", but high Pareto k makes that unreliable."
        if found.clear():
            verdict = "helps" if found.value > 0 else "does harm"
        elif found.reliable or abs(found.value) < 4:
            verdict = "no clear gain"
    if entry.has("fail"):
        verdict, message = "does harm", f"{message} It fails a check."
    return Extension(entry.name, base.name, verdict, f"{message} {_figures(entry, base)}")


def _figures(entry: Candidate, base: Candidate) -> str:
    if entry.fit.likelihood.target != base.fit.likelihood.target:
        target = entry.fit.likelihood.target
        return f"It reports {target}s, so its figures do not answer the same question."
    settings = entry.fit.settings
    aimed = [
        entry.fit.observations.position(x, "group")
        for x in (*settings.priors.groups, *settings.mixture)
    ]
    moved = movement(CheckContext(entry.subject), base.subject.model)
    j = aimed[int(np.argmax(moved.share[aimed]))] if aimed else moved.worst
    ours, theirs = moved.figures(j)
    return (
        f"It puts {entry.subject.data.named(j)} at {ours} "
        f"({words.interval(*entry.fit.interval[:, j])}), against "
        f"{theirs} ({words.interval(*base.fit.interval[:, j])})."
    )
