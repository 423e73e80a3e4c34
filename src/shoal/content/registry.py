"""Every figure, table and topic, by name."""

import importlib
import pkgutil
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from shoal.content.context import Context
from shoal.content.items import Item
from shoal.content.topics import TOPICS, Topic


@dataclass(frozen=True)
class Entry:
    """A function that makes an item, or returns None where the item does not apply."""

    build: Callable[[Context], Item]
    per_part: bool
    rates: bool


_ENTRIES: dict[str, Entry] = {}
_PUBLIC: dict[str, Entry] = {}
_IN_AUDITS = re.compile(
    r"...-(audit-.*|checks|chains|prior-predictive|scan|loo-pit|drift|changes|thresholds|fit)"
)
"""The items shown in an audit: they need no `Fit` or estimates, which an audit lacks."""
_EMPTY = Entry(lambda c: None, per_part=False, rates=False)


def item[F: Callable[[Context], Item]](
    name: str, *, per_part: bool = False, rates: bool = False
) -> Callable[[F], F]:
    """Declare a figure (`fig-…`) or a table (`tbl-…`).

    With `per_part`, it is made once for frequency and once for severity where there are both. With
    `rates`, its rates are scaled by the setting `per`: `c.units` and `c.amount` allow for that, and
    the item must multiply any other rate by `c.per`. Otherwise rates are per unit.
    """

    def declare(build: F) -> F:
        if name in _ENTRIES or not name.startswith(("fig-", "tbl-")):
            raise ValueError(f"'{name}' is taken, or does not start with fig- or tbl-.")
        _ENTRIES[name] = Entry(build, per_part, rates)
        return build

    return declare


def public_item[F: Callable[[Context], Item]](name: str) -> Callable[[F], F]:
    """Declare the version of an item that is shown under `suppress`.

    The author must make sure that it reveals no small group: it may take no figure from
    `analysis.observations`, from a fit, or from the numbers of rows in `account`.
    """

    def declare(build: F) -> F:
        if name in _PUBLIC:
            raise ValueError(f"'{name}' is taken.")
        _PUBLIC[name] = Entry(build, per_part=False, rates=True)
        return build

    return declare


@cache
def entries() -> dict[str, Entry]:
    """Everything declared by any module of `shoal.topics`."""
    package = importlib.import_module("shoal.topics")
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        importlib.import_module(module.name)
    for name in _PUBLIC:
        _ENTRIES.setdefault(name, _EMPTY)
    return _ENTRIES


def topics() -> dict[str, type[Topic]]:
    """Every topic that `shoal.topics` declares."""
    entries()
    return TOPICS


def public_entries() -> dict[str, Entry]:
    """The same names under `suppress`, where an item is empty unless it is declared safe."""
    return dict.fromkeys(entries(), _EMPTY) | _PUBLIC


def monitoring_entries() -> dict[str, Entry]:
    """The same names when monitoring, where only the monitoring items and the checks are shown."""
    kept = re.compile(r"...-(monitor-.*|checks)")
    return {name: e if kept.fullmatch(name) else _EMPTY for name, e in entries().items()}


def audit_entries() -> dict[str, Entry]:
    """The same names in an audit, where items outside `_IN_AUDITS` are empty."""
    return {name: e if _IN_AUDITS.fullmatch(name) else _EMPTY for name, e in entries().items()}
