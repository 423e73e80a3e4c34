"""Compile the models that an analysis will need later, on a core that would otherwise be idle."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from shoal.checks.observed import CheckedRows
from shoal.errors import ShoalError
from shoal.inference import compiled
from shoal.models.choice import Choice, routine_settings
from shoal.models.observations import Observations
from shoal.models.support import prepare
from shoal.spec import Spec
from shoal.workers import cores, workers

type Plans = Sequence[tuple[Observations, Choice, Spec]]


@contextmanager
def compiling_ahead(plans: Plans) -> Iterator[None]:
    """If a model has to be compiled in this block, a second process starts on the others, from the
    last to the first. The cache's locks keep the two from compiling the same one."""
    if cores() == 1:
        yield
        return
    with workers(plans, 1) as submit:

        def start() -> None:
            # Unset this before the fork, or the worker would inherit it and wait on itself.
            compiled.before_compiling.set(lambda: None)
            submit(_compile)

        token = compiled.before_compiling.set(start)
        try:
            yield
        finally:
            compiled.before_compiling.reset(token)


def _compile(plans: Plans) -> None:
    """Any error is left for the analysis itself to meet and report."""
    for observations, choice, spec in reversed(plans):
        challenged = spec.validation != "none" and not CheckedRows(observations, spec).costly
        every = [choice.settings, *spec.alternatives.values()]
        if challenged or observations.bounds:
            every[1:1] = routine_settings(observations, choice.settings)
        for settings in reversed(every):
            with suppress(ShoalError):
                compiled.compiled_for(prepare(observations, settings)[1].definition())
