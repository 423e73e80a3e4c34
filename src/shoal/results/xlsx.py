"""Open a workbook for writing, so that a full disk is an ordinary `OSError`."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError


@contextmanager
def new_workbook(path: Path, **options: object) -> Iterator[Workbook]:
    """It is zipped in memory, since XlsxWriter leaves a file that it fails to write half open."""
    zipped = io.BytesIO()
    try:
        with Workbook(zipped, options) as book:
            yield book
    except FileCreateError as error:
        raise error.args[0] from None
    path.write_bytes(zipped.getbuffer())
