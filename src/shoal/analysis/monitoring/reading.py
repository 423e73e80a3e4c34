"""Later experience, read as the fitted rows were."""

from shoal.data.dataset import Dataset
from shoal.data.filtering import evaluate
from shoal.data.header import fold, matches
from shoal.data.later import as_saved
from shoal.data.load import load
from shoal.data.numbers import NumberReader
from shoal.data.sources import open_table
from shoal.data.table import SourceTable
from shoal.errors import ShoalError
from shoal.scoring.storage import StoredModel
from shoal.spec import Spec
from shoal.spec.selection import Condition
from shoal.spec.stored import DEFINING


def read_experience(spec: Spec, model: StoredModel) -> tuple[Spec, Dataset]:
    """The rows, and the settings with the model's time column and filter where those apply."""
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
        used = [*named, *own.roles.values(), *own.key, *(c.column for c in own.conditions)]
        used = [fold(name or "") for name in (*used, time, spec.expected, "")]
        idle = {code for code in fitted.missing if fold(code.rpartition("=")[0]) not in used}
        own = own.model_copy(update={"missing": tuple(m for m in own.missing if m not in idle)})
        return own, load(own, fitted=model.bands)

    return as_saved(read, spec, fitted)


def _lasting(condition: Condition, table: SourceTable, spec: Spec, fitted: Spec) -> bool:
    """Whether a condition of the model's filter applies to the later rows too. It does if it is
    not on the time column and some later row meets it; otherwise it is taken to have chosen the
    period that was fitted."""
    places = matches(condition.column, table.header)
    if not places or matches(condition.column, [spec.time or "", fitted.time or ""]):
        return False
    column = table.read(places[:1]).columns[places[0]]
    try:
        reader = NumberReader(table, spec.decimal)
        return bool(evaluate((condition,), {condition.column: column}, reader)[0].met.any())
    except ShoalError:
        return False
