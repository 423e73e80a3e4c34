"""Open a workbook for writing, so that a full disk is an ordinary `OSError`."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

LONGEST_NAME = 31
"""Excel's limit on the length of a sheet's name."""


@contextmanager
def new_workbook(path: Path, **options: object) -> Iterator[Workbook]:
    """A workbook to fill, written to `path` at the end of the block.

    It is zipped in memory, since XlsxWriter leaves a file half open if it fails to write it.
    """
    zipped = io.BytesIO()
    try:
        with Workbook(zipped, options) as book:
            yield book
    except FileCreateError as error:
        raise error.args[0] from None
    path.write_bytes(zipped.getbuffer())
