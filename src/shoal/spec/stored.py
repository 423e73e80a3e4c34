"""The settings that a stored model carries, and why a folder may hold no such model."""

import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from shoal.errors import ShoalError
from shoal.spec.base import listed
from shoal.spec.settings import ROLES, Spec

MODEL, HEADER = "model.npz", "model.json"
"""The file in a result folder, and the member of that archive that describes the others."""
FORMAT_VERSION = 1
DEFINING = (
    "group", "nested", "covariates", "bands", "merge", "family", "cap", "catastrophe", "limit",
    "deductible",
)  # fmt: skip
"""The keys that define the model, and so also apply to later rows."""
INHERITED = (*ROLES, "expected", "key", "missing", "exclude", "units", "per", "nouns", "subject")
"""The keys that apply to later rows unless the user gives other values."""
SAVING = ("sheet", "decimal", "encoding")
"""How the fitted file was saved, which a later one need not share."""
KEYS = (*DEFINING, *INHERITED, *SAVING, "time", "filter", "by", "level")
"""Every key that a stored model records."""
_OF_MONITORING = {*KEYS, "monitor", "data", "claims", "claims_sheet", "seed", "thresholds"}
_OF_MONITORING |= {"title", "author", "omit", "brief", "control", "responses", "sign_off"}
_OF_MONITORING -= {"by", "level"}


def with_inherited(keys: dict[str, Any], folder: Path) -> dict[str, Any]:
    """The keys of a monitoring run, laid over those that the stored model passes on."""
    with open_model(folder) as (header, _):
        stored = dict(header["settings"])
    if "catastrophe" in stored:
        raise ShoalError(
            f"{folder} holds a catastrophe study, whose few events cannot be monitored year by "
            f"year. Run the study again on all the events, with --previous {folder}."
        )
    if stored.keys() & {"limit", "deductible"}:
        raise ShoalError(
            f"{folder} holds a model of losses with limits or deductibles, which monitoring would "
            f"take as complete. Fit all the losses again, with --time and --previous {folder}."
        )
    if idle := sorted((keys.keys() & Spec.model_fields) - _OF_MONITORING):
        raise ShoalError(f"'{idle[0]}' has no effect on monitoring a stored model. Remove it.")
    if not keys.get("claims") and stored.pop("key", None) and not keys.get("count"):
        raise ShoalError(
            "The model was fitted with a claims file. Give the later claims with --claims FILE, "
            "or if the rows hold their own, name the number with --count."
        )
    inherited = {key: stored[key] for key in (*DEFINING, *INHERITED) if key in stored}
    missing = dict.fromkeys([*stored.get("missing", ()), *listed(keys.get("missing", ()))])
    return inherited | keys | ({"missing": list(missing)} if missing else {})


@contextmanager
def open_model(folder: Path) -> Iterator[tuple[dict[str, Any], zipfile.ZipFile]]:
    """The header and the archive. Whatever cannot be read in the block counts as damage."""
    path = folder / MODEL
    if not path.is_file():
        raise ShoalError(_why_absent(folder))
    try:
        with zipfile.ZipFile(path) as archive:
            header = json.loads(archive.read(HEADER))
            if header["format_version"] > FORMAT_VERSION:
                raise ShoalError(f"{path} was written by a later Shoal. Upgrade Shoal.")
            yield header, archive
    except ShoalError:
        raise
    except OSError as error:
        raise ShoalError(f"Cannot read {path}: {error.strerror}.") from None
    except (zipfile.BadZipFile, EOFError, ValueError, LookupError, TypeError):
        raise ShoalError(
            f"{path} is damaged, or is not Shoal's. Restore it, or run the analysis again."
        ) from None


def why_no_model(settings: dict[str, Any], run: str) -> str | None:
    """What a run with these settings is, if it stores no model, and what to do instead."""
    if settings.get("audit"):
        return (
            f"{run} is an audit, which has no model of Shoal's own to score with. Use the "
            "software that made the fit, or fit the data with `shoal fit`."
        )
    if settings.get("monitor"):
        return f"{run} monitors a model. Name the model's own folder, {settings['monitor']}."
    if settings.get("suppress"):
        return (
            f"{run} was made with --suppress, so it stores no model: its tables would give the "
            "withheld figures back. Run it again without --suppress, with --out a private folder."
        )
    return None


def _why_absent(folder: Path) -> str:
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        record = json.loads((folder / "run.json").read_bytes())["provenance"]
        return why_no_model(record["settings"], f"The run in {folder}") or (
            f"{folder} has no {MODEL}. Shoal {record['versions']['shoal']} made it, and releases "
            "before 0.3.0 wrote none. Run the same `shoal report` or `shoal fit` again, with "
            f"--out {folder}; the settings are in its run.json."
        )
    return (
        f"{folder} is not a folder that holds {MODEL}. Name one that `shoal report`, "
        "`shoal fit --out` or `quarto render` wrote."
    )
