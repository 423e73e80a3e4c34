"""Later experience, read as the fitted rows were."""

from functools import partial

import numpy as np

from shoal import shell, words
from shoal.analysis.monitoring.overlap import repeated
from shoal.analysis.observations import priced_observations
from shoal.arrays import Array
from shoal.data.dataset import Dataset
from shoal.data.filtering import ConditionResult, evaluate
from shoal.data.header import fold, locate, matches
from shoal.data.later import as_saved
from shoal.data.load import load
from shoal.data.numbers import NumberReader
from shoal.data.sources import open_table
from shoal.data.table import SourceTable
from shoal.data.times import read_times
from shoal.errors import ShoalError
from shoal.scoring.storage import StoredModel
from shoal.spec import Spec
from shoal.spec.selection import Condition
from shoal.spec.stored import DEFINING

SEEN = "already in the fit", "not after the fitted period"
"""The reasons for which rows are left out as not new."""
_YEARS = 1900, 2100
"""A column of numbers that lie between these is taken to hold years."""
_OPPOSITE = {"<": ">=", "<=": ">", "in": "not in", "not in": "in"}


def read_experience(spec: Spec, model: StoredModel) -> tuple[Spec, Dataset]:
    """The rows, less those that the model has seen; and the settings with the model's time column
    and filter where those apply."""
    fitted = model.spec
    for key in (key for key in DEFINING if getattr(spec, key) != getattr(fitted, key)):
        raise ShoalError(f"'{key}' is the stored model's, and cannot be changed here. Remove it.")
    if spec.roles.keys() != fitted.roles.keys() or bool(spec.expected) != bool(fitted.expected):
        roles = " + ".join([*fitted.roles, *["expected"] * bool(fitted.expected)])
        raise ShoalError(f"The stored model is of {roles}. Name those columns and no others.")

    def read(spec: Spec) -> tuple[Spec, Dataset]:
        named = [*spec.group, *(covariate.column for covariate in spec.covariates)]
        named += [name for role, name in spec.roles.items() if role not in spec.joined]
        table = open_table(spec, None, set(map(fold, named)))
        timed = fitted.time and matches(fitted.time, table.header)
        time = spec.time or (fitted.time if timed else None)
        kept = spec.filter or tuple(
            c.text for c in fitted.conditions if _lasting(c, table, spec, fitted)
        )
        own = spec.model_copy(update={"time": time, "filter": kept})
        for condition in () if spec.filter else fitted.conditions:
            if not (_same_clock(own, model) and matches(condition.column, [time or ""])):
                _check_period(condition, table, own)
        used = [*named, *own.roles.values(), *own.key, *(c.column for c in own.conditions)]
        used = [fold(name or "") for name in (*used, time, spec.expected, "")]
        idle = {code for code in fitted.missing if fold(code.rpartition("=")[0]) not in used}
        own = own.model_copy(update={"missing": tuple(m for m in own.missing if m not in idle)})
        return own, load(own, fitted=model.bands, unwanted=partial(_seen, own, model))

    return as_saved(read, spec, fitted)


def any_later(spec: Spec, model: StoredModel, dataset: Dataset) -> bool | None:
    """Whether some row is later than the fitted ones; None if no time column can tell."""
    return not _early(model, dataset).all() if _same_clock(spec, model) else None


def _same_clock(spec: Spec, model: StoredModel) -> bool:
    """Whether the rows' times can be set against those that were fitted."""
    stored = model.baseline.last_time is not None
    return stored and bool(spec.time and matches(spec.time, [model.spec.time or ""]))


def _early(model: StoredModel, dataset: Dataset) -> Array:
    return dataset.numbers["time"].to_numpy() <= model.baseline.last_time


def _seen(spec: Spec, model: StoredModel, dataset: Dataset) -> tuple[Array, str]:
    """The rows to leave out as not new, and why. None is left out if none would remain, or if the
    user has chosen the period."""
    timed = _same_clock(spec, model)
    if any(matches(c.column, [spec.time or ""]) for c in spec.conditions):
        marked = np.zeros(len(dataset.numbers), bool)
    elif timed:
        marked = _early(model, dataset)
    else:
        marked = repeated(priced_observations(spec, dataset), model)
    return marked & ~marked.all(), SEEN[timed]


def _check_period(condition: Condition, table: SourceTable, spec: Spec) -> None:
    """Refuse a condition on years or dates that splits the file into earlier and later rows. It may
    have chosen the fitted period, or as with a year of birth, a kind of risk."""
    if condition.operator not in _OPPOSITE:
        return
    try:
        result = _evaluated(condition, table, spec)
        times, dated = read_times(result.column, NumberReader(table, spec.decimal))
    except ShoalError:
        return
    known = np.isfinite(times.values)
    time, met = times.values[known], result.met[known]
    if not met.any() or not (dated or (time.clip(*_YEARS) == time).all()):
        return
    if later := int((time > time[met].max()).sum()):
        operands = ", ".join(condition.operands)
        opposite = f"{condition.column} {_OPPOSITE[condition.operator]} {operands}"
        others = [text for text in spec.filter if text != condition.text]
        new, same = (
            " ".join(f"--filter {shell.quote(text)}" for text in (own, *others))
            for own in (opposite, condition.text)
        )
        raise ShoalError(
            f"The model was fitted to rows with {condition.text}. {table.source} has such rows, "
            f"which may be the fitted ones, and {words.count(later, 'later row')}. To test the "
            f"model on the rest, give {new}. If the condition chose a kind of risk and not a "
            f"period, give {same}."
        )


def _lasting(condition: Condition, table: SourceTable, spec: Spec, fitted: Spec) -> bool:
    """Whether a condition of the model's filter applies to the later rows too. It does if it is
    not on the time column and some later row meets it; otherwise it is taken to have chosen the
    period that was fitted."""
    if matches(condition.column, [spec.time or "", fitted.time or ""]):
        return False
    try:
        return bool(_evaluated(condition, table, spec).met.any())
    except ShoalError:
        return False


def _evaluated(condition: Condition, table: SourceTable, spec: Spec) -> ConditionResult:
    place = locate(condition.column, table.header, table.source)
    columns = {condition.column: table.read([place]).columns[place]}
    return evaluate((condition,), columns, NumberReader(table, spec.decimal))[0]
