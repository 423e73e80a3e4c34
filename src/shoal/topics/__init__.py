"""The report's figures, tables and sentences, with one module or package for each subject.

In a package, `figures.py` and `tables.py` declare its `fig-` and `tbl-` items, and `prose.py` the
values that a document prints. `common/` holds the helpers that several subjects use.

Throughout, `c` is the `Context`, and `text * condition` is that text or nothing.
"""
