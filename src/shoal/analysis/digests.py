"""Digests of data files, which tell whether two runs read the same data."""

import hashlib
from pathlib import Path

from shoal import store
from shoal.errors import ShoalError, suggest


def files_digest(first: Path | None, second: Path | None = None) -> str:
    """The SHA-256 of a file; with a second, of their two digests in a row."""
    if second is None:
        return _file_digest(first)
    return hashlib.sha256((_file_digest(first) + _file_digest(second)).encode()).hexdigest()


def _file_digest(path: Path | None) -> str:
    if path is None:
        raise ShoalError("The settings name no data. Add a line such as `data: claims.csv`.")
    if not path.is_file():
        tables = (".csv", ".tsv", ".xlsx", ".xls", ".parquet", ".nc")
        near = sorted(file.name for file in path.parent.glob("*") if file.suffix in tables)
        hint = suggest(path.name, near, shown=10) if near else "Check the path."
        raise ShoalError(f"There is no data file {path}. {hint}")
    try:
        return store.file_digest(path)
    except OSError as error:
        raise ShoalError(f"Cannot read {path}: {error.strerror}.") from None
