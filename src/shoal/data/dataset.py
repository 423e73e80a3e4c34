"""Clean rows, and the account of every row left out."""

from dataclasses import dataclass, field

import pandas as pd

from shoal.arrays import Array
from shoal.data.recipe import Recipe


@dataclass(frozen=True)
class Unpriced:
    """The claims or events that have no amount."""

    count: int
    total: int
    """All claims or events, with an amount or without."""
    labels: dict[str, tuple[int, int]]
    """The same two numbers for each label where they are over a tenth, the most first."""


@dataclass(frozen=True)
class Suspect:
    """A value that was used as a number, and looks like a code for no value."""

    column: str
    code: float
    rows: int
    option: str
    """The option that would leave out these cells and no others."""


@dataclass(frozen=True)
class Fate:
    """The number and amount of the claims that were used, or left out for one reason."""

    outcome: str
    claims: int
    amount: float | None
    """None without amounts, and for the claims of policies that the filter removes."""


@dataclass(frozen=True)
class Reconciliation:
    """What became of the claims in a claims file. It holds no policy's key."""

    source: str
    read: int
    used: Fate
    left_out: tuple[Fate, ...]
    unmatched: int
    unmatched_rows: str
    """The first of those claims that match no policy: `rows 4, 9 and 12`."""
    no_amount: int | None
    repeated: int | None
    """The used claims that have the policy and the amount of an earlier one."""
    policies_with_several: int
    duplicate_keys: int
    """The keys that stand on more than one row of the policy file."""
    duplicate_key_rows: int
    duplicate_key_claims: int
    counts_differ: int | None
    """The policies whose own count is not that of the claims file, where `count` names one."""
    skipped: tuple[str, ...]


@dataclass(frozen=True)
class Account:
    """What became of the file. It holds no column that the analysis does not use."""

    source: str
    """The file's name without its folder, or `data frame`."""
    read: int
    used: int
    columns: dict[str, str]
    """Each column used, as the file spells it, and its role: `group`, `value`, `time`…"""
    reasons: dict[str, int] = field(default_factory=dict)
    """How many rows were excluded for each reason."""
    excluded_rows: pd.DataFrame = field(default_factory=pd.DataFrame)
    """`row`, `reason` and the used columns as written, for the first excluded rows. It holds no
    row that the filter removes."""
    lost: dict[str, tuple[int, int]] = field(default_factory=dict)
    """Rows excluded and rows read, for each label that loses over a tenth of its rows.
    Rows that the user filtered out, or that carry no information, are not losses."""
    skipped: tuple[str, ...] = ()
    """Lines that are not data (titles, totals, footnotes), each described by place and kind."""
    spellings: dict[str, dict[str, tuple[str, ...]]] = field(default_factory=dict)
    """Per factor, each label and the spellings merged into it."""
    totals: dict[str, float] = field(default_factory=dict)
    """Control totals of the used rows, by column."""
    sheet: str | None = None
    """The sheet read, where the workbook has several."""
    merged: dict[str, dict[str, tuple[str, ...]]] = field(default_factory=dict)
    """Per factor, each label made by the `merge` setting and the labels that it joins."""
    bands: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """Per banded column, its bands in order."""
    dated: bool = False
    """Whether the time column holds dates, not years or period numbers."""
    span: tuple[float, float] | None = None
    """The first and last time among the rows that pass the filter, used or not."""
    unpriced: Unpriced | None = None
    suspects: tuple[Suspect, ...] = ()
    claims: Reconciliation | None = None
    recipe: Recipe | None = None
    """How a script can read the file again."""

    @property
    def excluded(self) -> int:
        """The number of rows read but not used."""
        return self.read - self.used


@dataclass(frozen=True)
class Dataset:
    """The used rows. The three frames share an index: the row's number in the file."""

    numbers: pd.DataFrame
    """Finite float columns named by role: value, weight, se, count, exposure, trials, expected,
    and time (a date becomes a decimal year); or variance in place of se. The exceptions are NaN
    for the value of claims or an event with no amount yet, and for a blank limit or deductible."""
    factors: pd.DataFrame
    """One categorical per `group` column, in natural order, with no unused category."""
    covariates: pd.DataFrame
    """One float or categorical column per covariate, in the spec's order."""
    account: Account
    amounts: pd.Series | None = None
    """From a claims file, each claim's amount under its policy's row. `value` is their sum, and
    leaves out any claim that has none."""
    held: "Dataset | None" = None
    """The rows that `holdout` keeps out of the fit. The account counts them as excluded."""
    coordinates: pd.DataFrame | None = None
    """The two columns that `coordinates` names. A blank is NaN."""
    identifiers: pd.DataFrame | None = None
    """Codes for the patient or policy of each of the first million rows, from columns that the
    model does not use. `take` leaves it whole."""

    def take(self, chosen: Array) -> "Dataset":
        """Some of the rows, with no trace of the others' labels."""

        def some(frame: pd.DataFrame) -> pd.DataFrame:
            frame = frame[chosen]
            for name, labels in frame.select_dtypes("category").items():
                frame[name] = labels.cat.remove_unused_categories()
            return frame

        numbers, amounts = self.numbers[chosen], self.amounts
        if amounts is not None:
            amounts = amounts[amounts.index.isin(numbers.index)]
        located = None if self.coordinates is None else self.coordinates[chosen]
        labels = some(self.factors), some(self.covariates)
        return Dataset(numbers, *labels, self.account, amounts, None, located, self.identifiers)
