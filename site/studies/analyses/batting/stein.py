"""The James–Stein estimate of batting averages, as Efron and Morris (1977) give it."""

import numpy as np
import pandas as pd


def standard_error(players: pd.DataFrame) -> float:
    """Of one player's average, were every player alike. All have the same number of at-bats."""
    overall = players["hits"].sum() / players["at_bats"].sum()
    return float(np.sqrt(overall * (1 - overall) / players["at_bats"].mean()))


def james_stein(players: pd.DataFrame) -> tuple[pd.Series, float]:
    """Each player's estimate, and the share of his distance from the mean that it keeps."""
    average = players["hits"] / players["at_bats"]
    distance = average - average.mean()
    kept = max(0.0, 1 - (len(players) - 3) * standard_error(players) ** 2 / (distance**2).sum())
    return average.mean() + kept * distance, float(kept)
