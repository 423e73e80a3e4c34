"""From a spec and clean rows to the finished analysis."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from shoal.analysis.atlas import atlas_of
from shoal.analysis.compiling import compiling_ahead
from shoal.analysis.disclosure import check_held_out, withhold
from shoal.analysis.estimates import entries, estimates
from shoal.analysis.excess import Excess, fit_excess
from shoal.analysis.holdout import held_observations, score_holdout
from shoal.analysis.impact import impact_of
from shoal.analysis.league import leagues
from shoal.analysis.limits import limits_of
from shoal.analysis.observations import capped, headline_observations, parts_of
from shoal.analysis.places import places_of
from shoal.analysis.rating import base_levels
from shoal.analysis.records import Analysis, Estimates, Part
from shoal.analysis.tariff import axes_of
from shoal.arrays import Array
from shoal.catastrophe.events import check_settings, gather
from shoal.catastrophe.projection import on_level, project
from shoal.catastrophe.study import run_study
from shoal.checks.table import check_thresholds
from shoal.checks.validation import validate
from shoal.data.dataset import Dataset
from shoal.errors import ShoalError
from shoal.models.buhlmann import buhlmann_straub
from shoal.models.choice import Choice, choose
from shoal.models.fit import fit_model
from shoal.models.observations import Observations
from shoal.models.support import check_estimable, family_named, prepare
from shoal.spec import ModelSettings, Spec

type Progress = Callable[[str], None]

MAX_DRAWS = 1_000_000_000
"""Over all chains and groups: 8 GB for each quantity that is drawn."""


def run(spec: Spec, dataset: Dataset, progress: Progress = lambda message: None) -> Analysis:
    """Choose, fit and check the models, and collect their figures."""
    check_thresholds(spec)
    if spec.catastrophe:
        return _finished(_run_catastrophe(spec, dataset, progress))
    observations = replace(headline_observations(spec, dataset), interactions=spec.interactions)
    observations = replace(observations, places=places_of(spec, dataset, observations))
    modelled = capped(observations, spec.cap)
    # These two are called only to refuse a bad `predict` or `base` before the slow fit.
    entries(observations, spec)
    base_levels(observations, spec.base)
    held = held_observations(spec, dataset.held) if dataset.held else None
    check_held_out(held, spec.suppress)
    parts = fit_parts(parts_of(modelled), spec, progress)
    limits = limits_of(parts[0].validation)
    excess = None
    if spec.cap:
        axes = axes_of(observations, spec.base)
        excess = fit_excess(parts_of(observations)[-1], parts[-1].recommended, spec, axes)
    figures = collect(observations, parts, spec, excess)
    analysis = Analysis(
        spec, dataset.account, observations, parts, *figures, excess=excess, limits=limits
    )
    tariff, holdout = analysis.tariff, None
    assert tariff
    if held is not None:
        progress("Scoring the held-out rows")
        holdout = score_holdout(spec, observations, held, tariff, analysis.multiplied, excess)
    return _finished(replace(analysis, holdout=holdout, impact=impact_of(observations, tariff)))


def _finished(analysis: Analysis) -> Analysis:
    """With its league tables and maps. Under `suppress`, those leave out what is withheld."""
    if analysis.spec.suppress:
        ranked = withhold(analysis)
    else:
        ranked = replace(analysis, leagues=leagues(analysis))
    return replace(ranked, atlas=atlas_of(ranked))


def _run_catastrophe(spec: Spec, dataset: Dataset, progress: Progress) -> Analysis:
    """Expected annual loss as frequency times severity, and the years simulated beside it."""
    check_settings(spec)
    events = gather(spec, headline_observations(spec, dataset), dataset.account)
    frequency, severity = parts = fit_parts([events.frequency, events.severity], spec, progress)
    fits = {name: project(fit, events) for name, fit in frequency.fits.items()}
    frequency = replace(frequency, validation=replace(frequency.validation, fits=fits))
    study = run_study(spec, events, frequency.recommended, severity.validation, progress)
    observations = on_level(frequency.recommended, events)
    figures = collect(observations, (frequency, severity), spec, rows=events.listed.moments.n)
    return Analysis(spec, dataset.account, observations, parts, *figures, catastrophe=study)


def fit_parts(
    quantities: Sequence[Observations], spec: Spec, progress: Progress
) -> tuple[Part, ...]:
    """Fit and check each part, having first refused anything that cannot be fitted."""
    plans = [
        (rows, *_plan(rows, _spec_for(at, quantities, spec))) for at, rows in enumerate(quantities)
    ]
    with compiling_ahead(plans):
        return tuple(_fit_part(*plan, len(plans) > 1, progress) for plan in plans)


def _fit_part(
    observations: Observations, choice: Choice, spec: Spec, named: bool, progress: Progress
) -> Part:
    what = f" of {observations.kind}" * named
    progress(f"Fitting the {family_named(choice.settings.family).title} model{what}")
    fit = fit_model(observations, choice.settings, spec.sampler, spec.seed)
    validation = validate(fit, spec, progress, choice.automatic)
    # Classical credibility would take the recorded losses as complete.
    benchmark = None if observations.bounds or spec.ungrouped else buhlmann_straub(observations)
    return Part(observations, choice, benchmark, validation)


def _plan(observations: Observations, spec: Spec) -> tuple[Choice, Spec]:
    """The model to fit first, and the spec with a family chosen for each alternative."""
    check_estimable(observations, not spec.ungrouped)
    draws = spec.sampler.chains * (spec.sampler.draws or 0)
    if draws * observations.n_groups > MAX_DRAWS:
        raise ShoalError(
            f"{draws:,} draws of {observations.n_groups:,} groups would not fit in memory. Set "
            f"--draws to {MAX_DRAWS // observations.n_groups // spec.sampler.chains:,} or fewer."
        )
    choice = choose(observations, spec.model)
    chosen = {
        name: choose(observations, given).settings for name, given in spec.alternatives.items()
    }
    for settings in chosen.values():
        prepare(observations, settings)  # Only a built model knows which priors it can take.
    return choice, spec.model_copy(update={"alternatives": chosen})


def _spec_for(position: int, quantities: Sequence[Observations], spec: Spec) -> Spec:
    """With two parts, each gets its own seed and the model settings that suit its kind."""
    if len(quantities) == 1:
        return spec

    def suits(settings: ModelSettings) -> bool:
        family = family_named(settings.family) if settings.family else None
        suited = [
            part
            for part in quantities
            if family and part.kind in family.kinds and (family.for_losses or not part.bounds)
        ] or quantities[-1:]
        # Settings other than the family, such as priors, go to the last suitable part alone.
        if settings != ModelSettings(family=settings.family):
            suited = suited[-1:]
        return any(part is quantities[position] for part in suited)

    own = dict(spec.model if suits(spec.model) else ModelSettings())
    if spec.catastrophe and spec.catastrophe.severity and quantities[position].bounds:
        own["family"] = spec.catastrophe.severity
    alternatives = {name: other for name, other in spec.alternatives.items() if suits(other)}
    return spec.model_copy(
        update=own | {"alternatives": alternatives, "seed": (spec.seed + position) % 2**64}
    )


def collect(
    observations: Observations,
    parts: Sequence[Part],
    spec: Spec,
    excess: Excess | None = None,
    rows: Array | None = None,
) -> tuple[dict[str, Estimates], str, str]:
    """Every model's figures by name, and the names of the requested and the recommended."""
    requested = [part.validation.requested for part in parts]
    recommended = [part.validation.recommended for part in parts]
    models = {}
    for names in dict.fromkeys([tuple(requested), tuple(recommended)]):
        fits = [part.fits[name] for part, name in zip(parts, names, strict=True)]
        models[" × ".join(names)] = estimates(observations, fits, spec, excess, rows=rows)
    for part in parts:
        for name, fit in part.fits.items():
            if len(parts) > 1:
                own = estimates(part.observations, [fit], spec, rated=False)
                models[f"{part.observations.kind}: {name}"] = own
            elif name not in models:
                models[name] = estimates(observations, [fit], spec, excess, rated=False)
    return models, " × ".join(requested), " × ".join(recommended)
