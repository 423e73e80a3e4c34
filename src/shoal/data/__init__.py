"""From a file to clean rows, with an account of every row left out. Start at `load.py`.

1. `sources` opens any format as a `table.SourceTable`, and `locating` finds the columns in it.
2. `parsing` reads each column as `numbers`, `times` or `labels`.
3. `screening` decides which rows are used, and enters each reason in a `ledger`.
4. `dataset` holds the result, and `recipe` how `model.py` can repeat these steps.
"""
