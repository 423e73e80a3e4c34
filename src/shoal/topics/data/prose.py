"""The account of the data."""

from shoal import words
from shoal.content import Prose, Topic, code, public_value
from shoal.topics.common.headline import extremes
from shoal.topics.common.phrases import named, unstopped
from shoal.topics.data.cautions import rises_with_weight


def _column(name: str | None) -> str | None:
    return code(name) if name else None


def skipped_lines(skipped: tuple[str, ...]) -> str:
    """`row 1 (a line above the header) and row 9 (a total of other rows)`."""
    entries = (entry.partition(": ") for entry in skipped)
    return words.listing((f"{rows.lower()} ({kind})" for rows, _, kind in entries), 10)


class Data(Topic):
    """Where the data come from, and how their columns are used."""

    @public_value
    def file(self) -> str:
        """The file and its sheet, or *a data frame*."""
        account = self.c.analysis.account
        place = "a data frame" if account.source == "data frame" else account.source
        return place + (f", sheet {account.sheet}" if account.sheet else "")

    @public_value
    def subject(self) -> str | None:
        """The spec's `subject`."""
        return self.c.spec.subject

    @public_value
    def source(self) -> str | None:
        """The spec's `source`."""
        return unstopped(self.c.spec.source)

    @public_value
    def basis(self) -> str | None:
        """The spec's `basis`."""
        return unstopped(self.c.spec.basis)

    @public_value
    def notes(self) -> Prose:
        """The spec's `notes`, a paragraph each."""
        return list(self.c.spec.notes)

    @public_value
    def size(self) -> str | None:
        """The rows used: *158 fish*."""
        used = self.c.analysis.rows.get("used")
        return None if used is None else self.c.rows(used)

    @public_value
    def group_count(self) -> str:
        """The number of groups: *seven species*."""
        return self.c.groups(self.c.group_count)

    @public_value
    def columns(self) -> str:
        """Each column used, with its role."""
        columns = self.c.analysis.account.columns.items()
        return words.listing((f"{code(column)} ({role})" for column, role in columns), 50)

    @public_value
    def several_factors(self) -> bool:
        """Whether a group is a combination of levels."""
        return len(self.c.spec.group) > 1

    @public_value
    def unadjusted_amounts(self) -> bool:
        """Whether there are amounts that inflation could affect, on no stated basis."""
        c = self.c
        dated = c.spec.time or c.kind in ("severity", "pure-premium")
        return bool(c.spec.value and dated and not c.spec.basis)

    @public_value
    def value_column(self) -> str | None:
        """The column of values, or else of counts."""
        return _column(self.c.spec.value or self.c.spec.count)

    @public_value
    def weight_column(self) -> str | None:
        """The column of weights."""
        return _column(self.c.spec.weight)

    @public_value
    def known_error(self) -> str | None:
        """The column that gives each value's error: *standard error in `SE`*."""
        spec = self.c.spec
        if spec.se:
            return f"standard error in {code(spec.se)}"
        return spec.variance and f"variance in {code(spec.variance)}"

    @public_value
    def divisor_column(self) -> str | None:
        """The column that a rate is per."""
        spec = self.c.spec
        per = spec.exposure or spec.trials or (spec.count if spec.value else None)
        return None if spec.catastrophe else _column(per)

    @public_value
    def missing_codes(self) -> str:
        """The codes read as no value."""
        return words.listing(map(code, self.c.spec.missing), 20)

    def correlation_with_weight(self) -> str | None:
        """The rank correlation of value with weight, where the values look like totals."""
        rank = rises_with_weight(self.c)
        return f"{rank:.2f}" if rank else None

    def has_open_claims(self) -> bool:
        """Whether the totals stand in for claims that have no amount."""
        return bool(self.c.analysis.account.unpriced) and self.c.kind != "severity"

    def imbalance(self) -> str | None:
        """How unequal the groups are: *six fish for Whitefish to 56 for Perch*."""
        c = self.c
        small, large = extremes(c.analysis.estimates.groups, "volume")
        if small.volume == large.volume or c.kind == "known-se":
            return None
        if c.volume and not c.spec.catastrophe:
            least, most = (
                words.integer(v) if v == round(v) else words.number(v)
                for v in (small.volume, large.volume)
            )
            least += f" ({c.volume})"
        else:
            least, most = c.rows(small.n), words.spelt(large.n)
        return f"{least} for {named(c, small.group)} to {most} for {named(c, large.group)}"


class Rows(Topic):
    """How many rows were read, used and left out."""

    def all_used(self) -> str | None:
        """The number of rows, if none was left out: *All 64*, or *Both*."""
        account = self.c.analysis.account
        every = "Both" if account.read == 2 else f"All {words.spelt(account.read)}"
        return None if account.excluded else every

    def used_of_read(self) -> str | None:
        """The rows used, if any was left out: *158 of the 159*."""
        account = self.c.analysis.account
        return words.out_of(account.used, account.read) if account.excluded else None

    @public_value
    def left_out(self) -> str | None:
        """How many were left out: *one row was*, *12 rows were*."""
        c = self.c
        if (n := c.analysis.rows.get("excluded")) is None:
            return f"fewer than {c.spec.suppress:,} rows were"
        return f"{words.count(n, 'row')} {words.agree(n, 'was', 'were')}" if n else None

    @public_value
    def reasons(self) -> str:
        """Why, where there is one reason. Under `suppress`, each reason that may be counted."""
        reasons = self.c.analysis.account.reasons
        if self.c.spec.suppress:
            return words.listing((f"{reason} ({n:,})" for reason, n in reasons.items()), 20)
        return next(iter(reasons)) if len(reasons) == 1 else ""

    @public_value
    def level(self) -> str | None:
        """Under `by`, the rows that this report is of: *Region is North*."""
        spec = self.c.spec
        return spec.level and f"{spec.by} is {spec.level}"

    def filter(self) -> str:
        """The conditions that a row must meet."""
        return words.listing(self.c.spec.filter, 10)

    def skipped(self) -> str:
        """The lines of the file that are not data."""
        return skipped_lines(self.c.analysis.account.skipped)

    def heavy_losers(self) -> str:
        """The groups that lost over a tenth of their rows, if page one cannot name them all."""
        lost = self.c.analysis.account.lost
        shares = (f"{label}: {gone:,} of {read:,}" for label, (gone, read) in lost.items())
        return words.listing(shares, 100) if len(lost) > 7 else ""

    def bands(self) -> str:
        """Each column that was cut into bands, and the bands."""
        return "; ".join(
            f"{column} into {words.listing(bands, 30)}"
            for column, bands in self.c.analysis.account.bands.items()
        )

    def respelt_labels(self) -> str:
        """How many labels stand for several spellings."""
        n = sum(map(len, self.c.analysis.account.spellings.values()))
        return words.count(n, "label") if n else ""

    def merged_labels(self) -> str:
        """How many labels the settings form from others."""
        n = sum(map(len, self.c.analysis.account.merged.values()))
        return words.count(n, "label") if n else ""
