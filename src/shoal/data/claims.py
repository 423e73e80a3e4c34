"""A file of one row per claim, joined to the policies, with an account of every claim."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
import pandas as pd
import pyarrow as pa

from shoal import words
from shoal.arrays import Array
from shoal.data import remedies
from shoal.data.dataset import Fate, Reconciliation
from shoal.data.formulas import check_calculated
from shoal.data.header import fold, locate
from shoal.data.keys import owners, tidy_keys
from shoal.data.labels import Labels, check_digits
from shoal.data.ledger import Ledger
from shoal.data.non_data import find_non_data, name_rows
from shoal.data.notation import find_notation
from shoal.data.numbers import NumberReader, Numbers
from shoal.data.recipe import Join, Recipe, used_storage
from shoal.data.sources import open_table
from shoal.data.table import TOTALS, Column, DataRows, SourceTable
from shoal.errors import ShoalError
from shoal.spec import Spec
from shoal.spec.settings import CLAIM_COUNT

UNMATCHED, FILTERED = "matches no policy", "its policy is outside the filter"


@dataclass(frozen=True)
class Claims:
    """The claims file, matched to the rows of the policy file."""

    ledger: Ledger
    owner: Array
    """Each claim's position among the policy file's rows, or -1."""
    amounts: Array
    """NaN where a claim has none."""
    keys: pd.Series
    """The key of each row of the policy file."""
    stated: Array | None
    """The policy file's own count of claims, where `count` names one."""
    names: dict[str, str]
    """Each column of the claims file that is used, as it spells it."""
    recipe: Join

    def per_policy(self, values: Array | bool = True) -> Array:
        """The sum of a figure over each policy's claims; by default, their number."""
        used = self.ledger.used
        each = np.nan_to_num(np.broadcast_to(values, used.shape)[used])
        return np.bincount(self.owner[used], each, len(self.keys)).astype(float)

    def roles(self, spec: Spec) -> dict[str, Numbers]:
        """Each policy's `value` and `count`. With no amount for any claim, its value is missing."""
        count, readable = self.per_policy(), np.zeros(len(self.keys), dtype=bool)
        if not spec.value:
            return {"count": Numbers(count, readable)}
        priced = self.per_policy(np.isfinite(self.amounts))
        value = np.where((count > 0) & (priced == 0), np.nan, self.per_policy(self.amounts))
        if spec.kind == "severity":
            count = np.where(priced > 0, priced, count)
        return {"value": Numbers(value, readable), "count": Numbers(count, readable)}

    def columns(self, spec: Spec, roles: Mapping[str, Numbers]) -> dict[str, Column]:
        """The roles that the claims supply, as if they were columns of the policy file."""
        cells = {r: pa.array(roles[r].values, from_pandas=True) for r in spec.joined}
        return {
            name: Column(self.names.get(name, name), pa.chunked_array([cells[role]]))
            for role, name in spec.joined.items()
        }

    def priced(self, rows: Array, chosen: Array) -> pd.Series:
        """The amounts of the chosen policies' claims, each under its policy's row number."""
        taken = (self.owner >= 0) & chosen[self.owner] & self.ledger.used
        taken &= np.isfinite(self.amounts)
        return pd.Series(self.amounts[taken], rows[self.owner[taken]].astype(np.int64))


def join_claims(
    spec: Spec,
    policies: Mapping[str, Column],
    exposure: Numbers | None,
    reader: NumberReader,
    codes: tuple[str, ...],
) -> Claims:
    """Read the claims, and find each one's policy. `codes` stand for no amount."""
    table, places, body = _read(spec)
    if spec.claims == spec.data and table.sheet == reader.table.sheet:
        raise ShoalError(
            f"--claims names the policies' own table in {table.source}. Name another file, or "
            "another sheet with --claims-sheet."
        )
    own, theirs = [policies[k] for k in spec.key], [body.columns[places[k]] for k in spec.key]
    keys, loose = zip(*map(_policy_keys, own), strict=True)
    key, kept = _together(keys), own[0].among_kept(np.ones(len(keys[0]), dtype=bool))
    wanted = _together([_keys(column, each) for column, each in zip(theirs, loose, strict=True)])
    owner = owners(key, wanted, np.ones(len(key)) if exposure is None else exposure.values)
    matched = owner >= 0
    # Messages may quote any claim but those of a policy that the filter removes.
    public = ~matched | kept[owner]
    theirs = [replace(column, kept=public) for column in theirs]
    for column in (*own, *theirs):
        check_digits(column)

    numbers = Numbers(np.where(matched, 1.0, np.nan), np.zeros(len(owner), dtype=bool))
    amount, own_reader = theirs[0], NumberReader(table, spec.decimal)
    if spec.value:
        amount = replace(body.columns[places[spec.value]], codes=codes, kept=public)
        numbers = own_reader.read(amount)
    ledger = Ledger(table.source, body.rows, False, public)
    _skip_non_data(table, body, theirs[0], (amount, numbers), ~matched, ledger)
    if not matched.any():
        _refuse_unmatched(own[0], theirs[0], reader.table.source, ledger)
    fix = "Put quotes around any cell that holds the separator"
    ledger.refuse(body.misaligned & public, "another number of cells than the header has", fix=fix)
    ledger.exclude(~matched, UNMATCHED)
    ledger.exclude(~public, FILTERED)
    if spec.value:
        _screen_amounts(spec, amount, numbers, own_reader, ledger)
    ledger.raise_faults()

    # How `model.py` can read and join the file again.
    headers = {name: table.storage.names[at] for name, at in places.items()}
    merged = tuple(k for k, c in zip(spec.key, theirs, strict=True) if c.continued is not None)
    notation = {"value": find_notation(amount, numbers.values, matched & public)}
    storage = used_storage(table.storage, headers.values())
    recipe = Recipe(storage, table.titles, headers, merged, notation, {}, {}, {}, ())
    shared = key.dropna().duplicated().any()
    weights = None
    if shared and spec.exposure and exposure is not None:
        weights = find_notation(policies[spec.exposure], exposure.values, np.ones_like(kept))
    stated = None
    if spec.count and spec.count != CLAIM_COUNT:
        stated = reader.read(policies[spec.count], counts=True).values
    return Claims(
        ledger,
        owner,
        numbers.values if spec.value else np.full(len(owner), np.nan),
        key,
        stated,
        {name: table.header[at] for name, at in places.items()},
        Join(table.source, recipe, loose, bool(shared and spec.exposure), weights),
    )


def reconcile(spec: Spec, claims: Claims, policies: Ledger, held: Array) -> Reconciliation:
    """What became of every claim, once the fate of every policy is known."""
    ledger, owner, used = claims.ledger, claims.owner, policies.used
    counts = claims.per_policy()
    ledger.mark_other_levels((owner >= 0) & policies.other_levels[owner])
    ledger.exclude(held[owner], "its policy is held out")
    ledger.exclude(~used[owner], "its policy was left out")

    def fate(outcome: str, rows: Array) -> Fate:
        priced = spec.value and outcome != FILTERED
        amount = float(np.nansum(claims.amounts[rows])) if priced else None
        return Fate(outcome, int(rows.sum()), amount)

    left = {reason: ledger.fate == code for code, reason in enumerate(ledger.reasons, 1)}
    shared = (claims.keys.duplicated(keep=False) & claims.keys.notna()).to_numpy() & (used | held)
    pairs = pd.DataFrame({"policy": owner, "amount": claims.amounts})[ledger.used].dropna()
    differing = None
    if claims.stated is not None:
        differing = int((np.nan_to_num(claims.stated) != counts)[used].sum())
    return Reconciliation(
        source=ledger.source,
        read=int((~ledger.non_data & ~ledger.other_levels).sum()),
        used=fate("used", ledger.used),
        left_out=tuple(fate(reason, rows) for reason, rows in left.items() if rows.any()),
        unmatched=int(left[UNMATCHED].sum()) if UNMATCHED in left else 0,
        unmatched_rows=name_rows(ledger.rows[left[UNMATCHED]]) if UNMATCHED in left else "",
        no_amount=int(np.isnan(claims.amounts[ledger.used]).sum()) if spec.value else None,
        repeated=int(pairs.duplicated().sum()) if spec.value else None,
        policies_with_several=int((counts[used] > 1).sum()),
        duplicate_keys=claims.keys[shared].nunique(),
        duplicate_key_rows=int(shared.sum()),
        duplicate_key_claims=int(counts[shared].sum()),
        counts_differ=differing,
        skipped=tuple(ledger.skipped),
    )


def _read(spec: Spec) -> tuple[SourceTable, dict[str, int], DataRows]:
    """The claims table, the position of each column used, and its rows.

    The two files may come from different systems, so UTF-8 is tried before `encoding`.
    """

    def read(encoding: str | None) -> tuple[SourceTable, dict[str, int], DataRows]:
        names = [*spec.key, *filter(None, [spec.value])]
        own = {"data": spec.claims, "sheet": spec.claims_sheet, "encoding": encoding}
        table = open_table(spec.model_copy(update=own), None, set(map(fold, names)))
        places = {name: locate(name, table.header, table.source) for name in names}
        body = table.read(sorted(set(places.values())))
        check_calculated(body, table.source)
        if not len(body.rows):
            raise ShoalError(f"{table.source} has a header but no claims.")
        return table, places, body

    try:
        if spec.encoding:
            with suppress(ShoalError):
                return read(None)
        return read(spec.encoding)
    except ShoalError as error:
        said = str(error).replace("--sheet", "--claims-sheet")
        raise ShoalError(f"In the claims file: {said}") from None


def _keys(column: Column, loose: bool) -> pd.Series:
    rows, texts = column.distinct
    return tidy_keys(texts.to_pandas(), loose).take(rows).reset_index(drop=True)


def _policy_keys(column: Column) -> tuple[pd.Series, bool]:
    """The keys, and whether case and leading zeros are ignored: only if no two then merge."""
    strict, loose = _keys(column, False), _keys(column, True)
    if strict.equals(loose) or strict.nunique() == loose.nunique():
        return loose, True
    return strict, False


def _together(parts: Sequence[pd.Series]) -> pd.Series:
    """Several columns of a key as one."""
    return reduce(lambda first, second: first + "\t" + second, parts)


def _skip_non_data(
    table: SourceTable,
    body: DataRows,
    key: Column,
    figures: tuple[Column, Numbers],
    unmatched: Array,
    ledger: Ledger,
) -> None:
    """Skip totals, notes and the like. A row that names a policy is always a claim."""
    ledger.skip_titles(table.titles)
    if unmatched.any():
        for kind, rows in find_non_data(body, [Labels.read(key)], [figures])[0].items():
            # With no amounts, a claim of an unknown policy would pass for a note.
            if kind == "note" and figures[0] is key:
                rows = rows & ~_keys(key, False).str.fullmatch(r"\S*\d\S*").to_numpy()
            ledger.skip(rows & unmatched & ledger.used, kind)
        named = _keys(key, True).isin(TOTALS).to_numpy()
        ledger.skip(named & unmatched & ledger.used, "total")


def _refuse_unmatched(own: Column, theirs: Column, source: str, ledger: Ledger) -> None:
    def examples(column: Column, rows: Array) -> str:
        shown = column.show(np.flatnonzero(rows)[:3])
        return words.listing(f"'{text[:40]}'" for text in shown) or "none"

    every = own.among_kept(np.ones(len(own.cells), dtype=bool))
    raise ShoalError(
        f"No claim in {ledger.source} matches a policy in {source} by '{own.name}'. The claims "
        f"have keys such as {examples(theirs, ledger.used)}, and the policies "
        f"{examples(own, every)}. Give --key a column that both files write in the same way."
    )


def _screen_amounts(
    spec: Spec, column: Column, numbers: Numbers, reader: NumberReader, ledger: Ledger
) -> None:
    """Refuse or exclude the claims whose amounts cannot be used."""
    if column.continued is not None:
        fix = "Unmerge the cells, and give each claim its own amount"
        ledger.refuse(column.continued, f"{column.name} is merged with the row above", fix=fix)
    if "invalid" not in spec.exclude:  # With it, such a claim stays, and has no amount.
        rows = numbers.unreadable & ledger.used
        remedy = remedies.for_text(rows, column, reader, False)
        ledger.refuse(rows, f"{column.name} is not a number", column, fix=remedy)
    if "nonpositive" in spec.exclude:
        ledger.exclude(numbers.values <= 0, f"{column.name} is zero or negative")
