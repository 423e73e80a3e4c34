"""What the data lack, for page one: lost rows, claims with no amount, and undeclared codes."""

from collections.abc import Mapping

import numpy as np

from shoal.arrays import Array
from shoal.data.claims import Claims
from shoal.data.codes import suspect_codes
from shoal.data.dataset import Suspect, Unpriced
from shoal.data.ledger import Ledger
from shoal.data.parsing import ParsedColumns, column_roles
from shoal.data.remedies import missing_option
from shoal.data.table import Column
from shoal.spec import Spec

NOTABLE = 0.1
"""A label is named on page one if it loses more than this share of its rows or amounts."""


def lost_rows(spec: Spec, read: ParsedColumns, ledger: Ledger) -> dict[str, tuple[int, int]]:
    """Labels that lose a notable share of their rows, the worst first."""
    if not ledger.losses.any():
        return {}
    return _notable(spec, read, ledger, ledger.losses, ledger.used | ledger.losses)


def unpriced_claims(
    spec: Spec, read: ParsedColumns, ledger: Ledger, joined: Claims | None
) -> Unpriced | None:
    """The claims or events with no amount. For severity alone, their rows were left out."""
    if not spec.value or not (spec.count or spec.catastrophe):
        return None
    blank = np.isnan(read.roles["value"].values)
    rows = ledger.used | (ledger.losses & blank if spec.kind == "severity" else False)
    if joined:
        claims = rows * joined.per_policy()
        lacking = rows * joined.per_policy(np.isnan(joined.amounts))
    else:
        claims = rows * (np.nan_to_num(read.roles["count"].values).clip(0) if spec.count else 1)
        lacking = claims * blank
    if not (count := round(lacking.sum())):
        return None
    return Unpriced(count, round(claims.sum()), _notable(spec, read, ledger, lacking, claims))


def _notable(
    spec: Spec, read: ParsedColumns, ledger: Ledger, part: Array, whole: Array
) -> dict[str, tuple[int, int]]:
    """The sums of `part` and `whole` for each label where the first is a notable share."""
    found = {}
    for name in spec.group:
        labels = read.labels[name]
        codes, size = labels.codes + 1, len(labels.level) + 2
        some, every = (np.bincount(codes, values, size)[1:] for values in (part, whole))
        names = labels.names(whole > 0) | labels.names(ledger.used)
        for level in np.flatnonzero(some > NOTABLE * every).tolist():
            label = names[level][0] if len(spec.group) == 1 else f"{name} {names[level][0]}"
            found[label] = (round(some[level]), round(every[level]))
    return dict(sorted(found.items(), key=lambda item: (-item[1][0], item[0])))


def suspects(
    spec: Spec, read: ParsedColumns, columns: Mapping[str, Column], used: Array
) -> tuple[Suspect, ...]:
    """The values in the used rows that look like codes, each with the option that declares it."""
    numeric = {columns[name].name: read.roles[role] for role, name in column_roles(spec).items()}
    numeric |= {columns[name].name: numbers for name, numbers in read.measures.items()}
    found = {name: suspect_codes(numbers.values[used]) for name, numbers in numeric.items()}

    def option(name: str, code: float) -> str:
        """For one column alone, if the code may be a true value or a label in another."""
        text = f"{code:.15g}"
        true_value = any(code not in found[n] and code in numeric[n].values[used] for n in numeric)
        label = any(text in labels.texts.to_pylist() for labels in read.labels.values())
        return missing_option(f"{name}={text}" if true_value or label or spec.filter else text)

    return tuple(
        Suspect(name, code, rows, option(name, code))
        for name, codes in found.items()
        for code, rows in codes.items()
    )
