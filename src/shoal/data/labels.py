"""Labels: spellings merged, numbers banded, and levels put in natural order."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from shoal.arrays import Array
from shoal.data.codes import as_numbers
from shoal.data.table import Column, flags
from shoal.errors import ShoalError, suggest

_TYPOGRAPHY = {r"\s+": " ", "[‘’]": "'", "[“”]": '"', "[‐–—−]": "-", r"(\pL\pM*)\. ?$": r"\1"}
"""What a word processor or a typist varies: spaces, quotes, dashes, and a word's last full stop."""
_ROUNDED_ID = r"^\d[.,]\d{3,}[eE]\+(1[1-9]|[23]\d)$"
"""A long identifier that a spreadsheet has turned into a number such as 1.23457E+15."""


def label_keys(texts: Any) -> pa.Array:
    """Labels without their differences of case, spacing, Unicode form and typography."""
    folded = pc.utf8_lower(pc.utf8_normalize(pa.array(texts, pa.string()), "NFKD"))
    for written, plain in _TYPOGRAPHY.items():
        folded = pc.replace_substring_regex(folded, written, plain)
    return pc.utf8_trim_whitespace(folded)


def check_digits(column: Column) -> None:
    """Refuse identifiers that a spreadsheet has rounded."""
    spelling, texts = column.distinct
    quotable = column.quotable(spelling, len(texts))
    rounded = texts.filter(flags(pc.match_substring_regex(texts, _ROUNDED_ID)) & quotable)
    if len(rounded):
        raise ShoalError(
            f"Column '{column.name}' has labels such as {rounded[0]}: long numbers that have "
            "lost their last digits, so different ones may now be the same. Export the column "
            "again from its source, as text."
        )


def natural_key(label: str) -> tuple[Any, ...]:
    """Sorts 2 before 10, `<25` before `25-29`, and `>35` after `30-35`."""
    bare = label.lstrip("<>≤≥=[( ").casefold()
    pieces = re.split(r"(^-?\d+(?:,\d{3})*(?:\.\d+)?|\d+(?:,\d{3})*(?:\.\d+)?)", bare)
    key: list[Any] = [float(p.replace(",", "")) if i % 2 else p for i, p in enumerate(pieces)]
    side = -1 if label[:1] in "<≤" else 1 if label[:1] in ">≥" else 0
    return key[:2], side, key[2:], label


@dataclass(frozen=True)
class Labels:
    """A column of labels, held as codes so that work is done once per spelling."""

    spelling: Array
    """Each row's position in `texts`."""
    texts: pa.Array
    level: Array
    """Each text's level; -1 for a blank."""
    ordered: bool = False
    """Whether the levels' numbers already give their order."""
    renamed: dict[int, str] = field(default_factory=dict)
    merged: dict[str, tuple[str, ...]] = field(default_factory=dict)

    @classmethod
    def read(cls, column: Column) -> "Labels":
        """One level for all the spellings of a label. Only a blank is missing: `NA` is a label."""
        spelling, texts = column.distinct
        keys = label_keys(texts)
        level = np.asarray(pc.dictionary_encode(keys).indices)
        blank = flags(pc.is_in(keys, label_keys(["", *column.codes])))
        if coded := as_numbers(column.codes):
            blank |= np.isin(pd.to_numeric(texts.to_pandas(), errors="coerce"), coded)
            if column.typed is not None:
                blank[spelling[np.isin(column.typed, coded)]] = True
        check_digits(column)
        return cls(spelling, texts, np.where(blank, -1, level))

    @classmethod
    def banded(cls, values: Array, edges: Sequence[float], kept: Array | None) -> "Labels":
        """Bands that each hold their lower edge, with an open band at either end."""
        known = ~np.isnan(values)
        seen = values[known if kept is None else known & kept]
        whole = all(e >= 0 and e % 1 == 0 for e in edges) and not (seen % 1).any()

        def name(low: float, high: float) -> str:
            if not whole:
                return f"{low:.12g} to <{high:.12g}"
            return f"{low:.0f}" if high == low + 1 else f"{low:.0f}-{high - 1:.0f}"

        inner = [name(low, high) for low, high in pairwise(edges)]
        texts = [f"<{edges[0]:.12g}", *inner, f"{edges[-1]:.12g}+", ""]
        spelling = np.where(known, np.searchsorted(edges, values, side="right"), len(texts) - 1)
        return cls(spelling, pa.array(texts), np.append(np.arange(len(texts) - 1), -1), True)

    @property
    def codes(self) -> Array:
        """Each row's level."""
        return self.level[self.spelling]

    def merge(
        self, merges: Mapping[str, Sequence[str]], column: Column, strict: bool = True
    ) -> "Labels":
        """Join labels under new names. If `strict`, each of them must occur."""
        quotable = column.quotable(self.spelling, len(self.texts))
        keys, level, renamed, merged = label_keys(self.texts), self.level.copy(), {}, {}
        owners: dict[int, str] = {}
        for name, members in merges.items():
            found = pc.index_in(label_keys([*members, name]), keys).to_pylist()
            for member, at in zip(members, found, strict=False):
                if at is None and strict:
                    labels = self.texts.filter(quotable)[:5000].to_pylist()
                    valid = suggest(member, filter(None, labels))
                    raise ShoalError(f"merge: '{column.name}' has no label '{member}'. {valid}")
            joined = list(dict.fromkeys(at for at in found if at is not None))
            for at in joined:
                if owners.setdefault(at, name) != name:
                    raise ShoalError(
                        f"merge: '{self.texts[at]}' is in both '{owners[at]}' and '{name}'. "
                        "Keep it in one."
                    )
            if joined:
                target = int(self.level[joined].max())
                target = target if target >= 0 else len(level)
                level[np.isin(self.level, self.level[joined])] = target
                renamed[target] = name
                seen = np.flatnonzero(quotable)
                firsts = (seen[self.level[seen] == self.level[at]][:1] for at in joined)
                if sources := tuple(self.texts[at].as_py() for first in firsts for at in first):
                    merged[name] = sources
        return replace(self, level=level, renamed=renamed, merged=merged)

    def names(self, rows: Array) -> dict[int, tuple[str, ...]]:
        """The spellings of each level among some rows: its name first, the commonest."""
        counts = np.bincount(self.spelling[rows], minlength=len(self.texts))
        seen = np.flatnonzero((counts > 0) & (self.level >= 0))
        texts = self.texts.take(seen).to_pylist()
        spellings: dict[int, list[str]] = {}
        for _, text, level in sorted(zip(-counts[seen], texts, self.level[seen], strict=True)):
            spellings.setdefault(int(level), []).append(text)
        return {
            level: (self.renamed[level],) if level in self.renamed else tuple(texts)
            for level, texts in spellings.items()
        }

    def categorical(self, rows: Array, names: dict[int, tuple[str, ...]]) -> pd.Categorical:
        """Some rows as a categorical in natural order, with no unused category."""
        order = sorted(names, key=lambda k: k if self.ordered else natural_key(names[k][0]))
        place = np.full(len(self.level) + 2, -1, dtype=np.int32)
        place[order] = np.arange(len(order))
        categories: pd.Index[Any] = pd.Index([names[level][0] for level in order])
        return pd.Categorical.from_codes(place[self.level][self.spelling[rows]], categories)
