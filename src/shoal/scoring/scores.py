"""Any rows' figures under a stored model, with what is doubtful or wrong in each."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from shoal.arrays import Array
from shoal.data.header import fold
from shoal.data.labels import Labels
from shoal.data.later import LaterRows, as_saved, read_later
from shoal.data.numbers import Numbers
from shoal.data.table import TOTALS, Column
from shoal.errors import ShoalError
from shoal.models.observations import JOINER
from shoal.scoring.axes import Knots, Labelled, RiskRows
from shoal.scoring.storage import StoredModel
from shoal.spec import Spec
from shoal.spec.load import load_spec
from shoal.spec.settings import ONE_GROUP
from shoal.spec.stored import SAVING

type Faults = dict[str, Array]
"""By the phrase that describes a fault, the rows that have it."""


@dataclass(frozen=True)
class Scores:
    """One row for each that was read, in order."""

    written: list[Column]
    """A file's own columns."""
    added: pd.DataFrame
    """estimate, lower, upper, any change; and unseen, outside and reason, which are text."""
    current: Array | None
    """What `change` is measured from."""


def score(
    model: StoredModel,
    data: Path | pd.DataFrame,
    current: str | None = None,
    reading: Mapping[str, object] | None = None,
) -> Scores:
    """Each row's estimate and interval, or the reason that it has none.

    `reading` holds any of the keys `sheet`, `decimal`, `encoding` and `missing`.
    """
    fitted, frame = model.spec, data if isinstance(data, pd.DataFrame) else None
    given = load_spec(data=data if frame is None else None, **reading or {})
    keys = {key: getattr(given, key) for key in ("data", *SAVING)}
    spec = fitted.model_copy(update=keys | {"missing": (*fitted.missing, *given.missing)})
    asked = [name for name in (spec.expected, current) if name]
    volume = spec.expected and (spec.exposure or spec.trials or (spec.value and spec.count))

    def read(spec: Spec) -> LaterRows:
        return read_later(spec, frame, model.bands, asked, [volume] if volume else [])

    later = as_saved(read, spec, fitted)
    rows, faults = _rows(model, later)
    offset = np.ones(later.size)
    if spec.expected:
        # Without its exposure, a row is taken as one unit.
        for name, power in ((spec.expected, 1), (volume, -1)):
            if name and name in later.numbers:
                faults |= _faults(name, later.numbers[name], positive=True)
                offset *= _above_zero(later.numbers[name]) ** power
    sound = ~np.logical_or.reduce(list(faults.values()))
    figures = np.full((3, later.size), np.nan)
    figures[:, sound] = model.tariff.figures(rows.take(np.flatnonzero(sound))) * offset[sound]
    added = pd.DataFrame(dict(zip(("estimate", "lower", "upper"), figures, strict=True)))
    now = None
    if current:
        now = _above_zero(later.numbers[current])
        if later.size and np.isnan(now).all():
            raise ShoalError(f"'{current}' holds no number above 0. Name another with --current.")
        now = offset if spec.expected and fold(current) == fold(spec.expected) else now
        added["change"] = figures[0] / now - 1
    unseen, outside = model.tariff.doubts(rows)
    for name, doubts in (("unseen", unseen), ("outside", outside)):
        added[name] = _phrases({column: at & sound for column, at in doubts.items()}, later.size)
    added["reason"] = _phrases(faults, later.size)
    return Scores(later.written, added, now)


def own_names(names: Iterable[str], added: Iterable[str]) -> list[str]:
    """The rows' own headings, kept apart from those that scoring adds."""
    names, added = list(names), set(added)
    for place, name in enumerate(names):
        if name in added:
            while name in names:
                name = f"{name} (data)"
            names[place] = name
    return names


def _rows(model: StoredModel, later: LaterRows) -> tuple[RiskRows, Faults]:
    """The rows as the tariff takes them, and the faults that stop any from being scored."""
    read, spec = later.read, model.spec
    faults = {"its cells do not match the header": later.misaligned}
    labels, numbers = {}, {}
    for name, axis in model.tariff.axes.items():
        if name in read.measures:
            logged = isinstance(axis, Knots) and axis.log
            faults |= _faults(name, read.measures[name], positive=logged)
        if isinstance(axis, Knots):
            numbers[name] = read.measures[name].values
            continue
        if spec.ungrouped and name == ONE_GROUP:
            labels[name] = Labelled(np.zeros(later.size, int), axis.labels)
            continue
        own = read.labels[name]
        labels[name] = _labelled(own)
        if name not in read.measures:
            faults[f"{name} is missing"] = own.codes < 0
        summing = {*TOTALS} - {label.rpartition(JOINER)[2].casefold() for label in axis.labels}
        totals = [at for at, text in enumerate(labels[name].labels) if text.casefold() in summing]
        faults[f"{name} names a total of other rows"] = np.isin(labels[name].codes, totals)
    for outer, inner in zip(spec.group, spec.group[1:] if spec.nested else (), strict=False):
        labels[inner] = _within(labels[outer], labels[inner])
    return model.tariff.respelt(RiskRows(later.size, labels, numbers)), faults


def _labelled(labels: Labels) -> Labelled:
    """A blank becomes a last label, so that every row has one."""
    every = np.ones(len(labels.spelling), dtype=bool)
    found = labels.categorical(every, labels.names(every))
    names = [*found.categories, ""]
    return Labelled(np.where(found.codes < 0, len(names) - 1, found.codes.astype(int)), names)


def _within(outer: Labelled, inner: Labelled) -> Labelled:
    """A nested factor's labels, each joined to that of the factor above it."""
    codes, pairs = pd.factorize(outer.codes * len(inner.labels) + inner.codes)
    places = zip(*np.divmod(pairs, len(inner.labels)), strict=True)
    return Labelled(codes, [JOINER.join((outer.labels[i], inner.labels[j])) for i, j in places])


def _faults(name: str, numbers: Numbers, positive: bool) -> Faults:
    faults = {f"{name} is missing": numbers.missing, f"{name} is not a number": numbers.unreadable}
    return faults | ({f"{name} is not above 0": numbers.values <= 0} if positive else {})


def _above_zero(numbers: Numbers) -> Array:
    return np.where(numbers.values > 0, numbers.values, np.nan)


def _phrases(marked: Faults, size: int) -> pd.Categorical:
    """For each row, the phrases that are true of it, or empty text."""
    codes, texts = np.zeros(size, int), [""]
    for phrase, rows in marked.items():
        before, place = np.unique(codes[rows], return_inverse=True)
        codes[rows] = len(texts) + place
        texts += [f"{texts[at]}; {phrase}" if at else phrase for at in before]
    kinds, distinct = pd.factorize(np.array(texts, dtype=object))
    return pd.Categorical.from_codes(kinds[codes], pd.Index(distinct, dtype="str"))
