"""What an analysis was made from: enough to make it again."""

import platform
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from typing import Any

from shoal.errors import ShoalError
from shoal.spec import Spec
from shoal.spec.settings import PATH_KEYS
from shoal.store import code_digest, file_digest

FORMAT_VERSION = 1
LIBRARIES = (
    "pymc",
    "pytensor",
    "nutpie",
    "numba",
    "arviz",
    "arviz-stats",
    "numpy",
    "scipy",
    "pandas",
    "pyarrow",
    "python-calamine",
    "xarray",
    "pydantic",
    "plotnine",
    "matplotlib",
    "great-tables",
    "shapely",
)
ANALYTIC_CODE = (
    "arrays",
    "words",
    "shell",
    "spec",
    "data",
    "inference",
    "models",
    "checks",
    "catastrophe",
    "auditing",
    "scoring",
    "analysis",
)


@dataclass(frozen=True)
class Provenance:
    """The data's fingerprint, the settings and the software. It holds no folder's name."""

    data_sha256: str
    """Of the file's bytes, or of two files' digests; for a data frame, of the rows used."""
    settings: dict[str, Any]
    """The full spec as JSON, defaults included, with each path cut to its last part."""
    seed: int
    versions: dict[str, str]
    code: str
    """A fingerprint of the part of Shoal's code that can change a number."""
    format_version: int = FORMAT_VERSION
    place_files: dict[str, str] = field(default_factory=dict)
    """The SHA-256 of the files of `neighbours` and `map`."""


def provenance(spec: Spec, data_sha256: str) -> Provenance:
    """The record of an analysis made here and now."""
    names = {key: path.name for key in PATH_KEYS if (path := getattr(spec, key))}
    settings = spec.model_dump(mode="json") | names
    code, places = code_digest(*ANALYTIC_CODE), place_digests(spec)
    return Provenance(data_sha256, settings, spec.seed, versions(), code, place_files=places)


def place_digests(spec: Spec) -> dict[str, str]:
    """The SHA-256 of each file that says where the places lie."""
    digests = {}
    for key, path in spec.place_files.items():
        try:
            digests[key] = file_digest(path)
        except OSError as error:
            raise ShoalError(
                f"Cannot read {path}: {error.strerror}. Check the path in --{key}."
            ) from None
    return digests


@cache
def versions() -> dict[str, str]:
    """The versions of Shoal, Python and the libraries."""
    own = {"shoal": version("shoal"), "python": platform.python_version()}
    return own | {name: version(name) for name in LIBRARIES}


@cache
def machine() -> str:
    """The system and the processor, which decide how arithmetic is rounded."""
    from llvmlite.binding import get_host_cpu_name

    return f"{platform.system()} {platform.machine()} {get_host_cpu_name()}"
