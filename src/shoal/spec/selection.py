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
        bare = tuple(map(_unquoted, operands))
        return cls(text, match["column"].strip('`"'), _OPERATORS.get(operator, operator), bare)


def _unquoted(item: str) -> str:
    quoted = re.fullmatch(r"""(["'])(.*)\1""", item.strip())
    return quoted[2].replace('""', '"') if quoted else item.strip()


class Selection(Settings):
    """How the file is read, filtered and grouped."""

    sheet: str | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str | None = Field(None, pattern=r"^[^\x00]*$")
    missing: Names = ()
    filter: Names = ()
    exclude: Annotated[tuple[Literal["invalid", "nonpositive"], ...], BeforeValidator(listed)] = ()
    bands: dict[str, Annotated[tuple[float, ...], BeforeValidator(listed)]] = {}
    merge: dict[str, dict[str, Names]] = {}

    @field_validator("filter")
    @classmethod
    def _readable(cls, conditions: tuple[str, ...]) -> tuple[str, ...]:
        for text in conditions:
            Condition.parse(text)
        return conditions

    @field_validator("bands")
    @classmethod
    def _rising(cls, bands: dict[str, tuple[float, ...]]) -> dict[str, tuple[float, ...]]:
        for column, edges in bands.items():
            if not edges or any(low >= high for low, high in pairwise(edges)):
                raise ValueError(f"list the edges for '{column}' rising, such as [25, 35, 50].")
        return bands

    @property
    def conditions(self) -> tuple[Condition, ...]:
        """The filter's conditions; a row must meet them all."""
        return tuple(Condition.parse(text) for text in self.filter)
