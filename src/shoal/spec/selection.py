"""Settings that say which rows are used and how labels are formed."""

import re
from itertools import pairwise
from typing import Annotated, Literal, NamedTuple

from pydantic import BeforeValidator, Field, field_validator

from shoal.spec.base import Names, Settings, listed

_FORM = r"""(?i)\s*(?P<column>`[^`]+`|"[^"]+"|.+?){}(?P<operand>\S.*?)\s*"""
_COMPARISON = re.compile(_FORM.format(r"\s*(?P<operator><=|>=|!=|<>|==|=|<|>)\s*"))
_MEMBERSHIP = re.compile(_FORM.format(r"\s+(?P<operator>not\s+in|in)\s+"))
_ITEM = re.compile(r"""\s*("(?:[^"]|"")*"|'[^']*'|[^,]+?)\s*(?:,|$)""")
_HOLDOUTS = "Write one such as 'Split = test', 'Year >= 2024', 0.2 or 20%."
_OPERATORS = {"=": "in", "==": "in", "!=": "not in", "<>": "not in"}


class Condition(NamedTuple):
    """One entry of `filter`. Equality is membership of a list of one."""

    text: str
    column: str
    operator: str
    operands: tuple[str, ...]

    @classmethod
    def parse(cls, text: str) -> "Condition":
        """Read a condition such as `Year >= 1990` or `State in A, B`."""
        match = _COMPARISON.fullmatch(text)
        # In `Age in <25, >35` the signs belong to the labels; in `Paid in full = yes` they do not.
        if not match or re.search(r"\sin(\s*[\[(]?$|\s.*,)", match["column"], re.IGNORECASE):
            match = _MEMBERSHIP.fullmatch(text)
        if not match:
            raise ValueError(
                f"'{text}' is not a condition. Write one such as 'Year >= 1990', "
                "'State != TX' or 'State in FL, TX'."
            )
        operator = " ".join(match["operator"].lower().split())
        operands = [match["operand"]]
        if match.re is _MEMBERSHIP:
            items = re.sub(r"^\[(.*)\]$|^\((.*)\)$", r"\1\2", match["operand"])
            operands = _ITEM.findall(items)
        if not operands:
            raise ValueError(f"'{text}' lists nothing. Put a value in its list, or remove it.")
        bare = tuple(map(_unquoted, operands))
        return cls(text, match["column"].strip('`"'), _OPERATORS.get(operator, operator), bare)


def _unquoted(item: str) -> str:
    quoted = re.fullmatch(r"""(["'])(.*)\1""", item.strip())
    return quoted[2].replace('""', '"') if quoted else item.strip()


def _share(text: str) -> float | None:
    found = re.fullmatch(r"\s*([-+]?(?:\d*\.)?\d+(?:e-\d+)?)\s*(%?)\s*", text)
    return float(found[1]) / (100 if found[2] else 1) if found else None


class Selection(Settings):
    """How the file is read, filtered and grouped."""

    sheet: str | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str | None = Field(None, pattern=r"^[^\x00]*$")
    missing: Names = ()
    filter: Names = ()
    by: str | None = Field(None, min_length=1)
    level: str | None = Field(None, min_length=1)
    holdout: str | None = None
    exclude: Annotated[tuple[Literal["invalid", "nonpositive"], ...], BeforeValidator(listed)] = ()
    bands: dict[str, Annotated[tuple[float, ...], BeforeValidator(listed)]] = {}
    merge: dict[str, dict[str, Names]] = {}

    @field_validator("filter")
    @classmethod
    def _readable(cls, conditions: tuple[str, ...]) -> tuple[str, ...]:
        for text in conditions:
            Condition.parse(text)
        return conditions

    @field_validator("holdout")
    @classmethod
    def _share_or_condition(cls, text: str | None) -> str | None:
        if text is None:
            return None
        if (share := _share(text)) is None:
            try:
                Condition.parse(text)
            except ValueError:
                raise ValueError(f"'{text}' is not a condition or a share. {_HOLDOUTS}") from None
        elif not 0 < share < 1:
            raise ValueError(f"the share {text} is not between 0 and 1. {_HOLDOUTS}")
        return text

    @field_validator("bands")
    @classmethod
    def _rising(cls, bands: dict[str, tuple[float, ...]]) -> dict[str, tuple[float, ...]]:
        for column, edges in bands.items():
            if not edges or any(low >= high for low, high in pairwise(edges)):
                raise ValueError(f"list the edges for '{column}' rising, such as [25, 35, 50].")
        return bands

    @property
    def conditions(self) -> tuple[Condition, ...]:
        """The filter's conditions, after that of any `level`; a row must meet them all."""
        given = tuple(Condition.parse(text) for text in self.filter)
        if not (self.by and self.level):
            return given
        quoted = self.level.replace('"', '""')
        return Condition(f'`{self.by}` = "{quoted}"', self.by, "in", (self.level,)), *given

    @property
    def many(self) -> bool:
        """Whether these settings stand for one report for each level of `by`."""
        return bool(self.by and not self.level)

    @property
    def holdout_share(self) -> float | None:
        """The share of rows to hold out at random, if `holdout` gives one."""
        return _share(self.holdout) if self.holdout else None

    @property
    def holdout_conditions(self) -> tuple[Condition, ...]:
        """The condition that held-out rows meet, if `holdout` gives one."""
        return (Condition.parse(self.holdout),) if self.holdout and not self.holdout_share else ()
