"""Which policy each claim belongs to.

`model.py` holds a copy of these functions' source, so they use pandas and NumPy alone.
"""

import numpy as np
import pandas as pd


def tidy_keys(cells: pd.Series, loose: bool) -> pd.Series:
    """Keys as text, so that long ones stay distinct. Changes that a spreadsheet makes to a number
    are undone: `="007"`, `1,234`, `12.0` and `1.2E+5`."""
    keys = cells.astype("str").str.strip()
    odd = keys[~keys.str.isdigit()].str.strip("\u200b\ufeff").str.removesuffix(" 00:00:00")
    odd = odd.str.replace(r'^="(\d+)"$', r"\1", regex=True)
    odd = odd.str.replace(r"^([\d,]+)(?:[.,]00?|\.0000+)$", r"\1", regex=True)
    odd = odd.mask(odd.str.fullmatch(r"[1-9]\d{0,2}(,\d{3})+"), odd.str.replace(",", ""))
    powers = odd[odd.str.fullmatch(r"\d(\.\d+)?[eE]\+(0?\d|1[0-4])")]
    odd.update(powers.map(lambda power: f"{float(power):.0f}"))
    keys.update(odd)
    keys = keys.mask(keys.isin(["", "NA", "N/A", "#N/A", "NaN", "nan", "NULL", "null"]))
    return keys.str.lower().str.lstrip("0") if loose else keys


def owners(policies: pd.Series, claims: pd.Series, exposure: np.ndarray) -> np.ndarray:
    """Each claim's position among the policies, by key; -1 where none has its key.

    Rows that share a key share its claims: each claim goes to one, in proportion to exposure.
    """
    codes = pd.factorize(pd.concat([policies, claims]))[0]
    own, wanted = codes[: len(policies)], codes[len(policies) :]
    order = np.argsort(own, kind="stable")
    first, end = (np.searchsorted(own[order], wanted, side) for side in ("left", "right"))
    found = (wanted >= 0) & (end > first)
    running = np.append(0, np.nan_to_num(exposure[order]).clip(0, 1e12).cumsum())
    # Multiples of the golden ratio fill the unit interval evenly.
    turn = np.cumsum(found & (end > first + 1)) * 0.6180339887498949 % 1
    target = running[first] + turn * (running[end] - running[first])
    place = (np.searchsorted(running, target, "right") - 1).clip(first, end - 1)
    return np.where(found, order[place], -1)
