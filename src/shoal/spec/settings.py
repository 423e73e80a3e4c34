"""The one validated spec behind the command line, `_quarto.yml` and Python."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PositiveFloat, field_validator, model_validator

from shoal.spec.base import Names, listed
from shoal.spec.catastrophe import Catastrophe
from shoal.spec.model import Covariate, Interactions, ModelSettings, Sampler
from shoal.spec.selection import Selection
from shoal.spec.wording import Wording
from shoal.store import file_digest

type Kind = Literal["mean", "known-se", "frequency", "proportion", "severity", "pure-premium"]

CLAIM_COUNT = "Claim count"
"""What the count from a claims file is called, unless `count` names the policies' own."""
PLACE_FILES = ("neighbours", "map")
PATH_KEYS = ("audit", "monitor", "data", "claims", *PLACE_FILES, "previous")
ONE_GROUP, ALL = "(group)", "All"
"""The factor and the label of rows that are not grouped."""
ROLES = ("value", "weight", "se", "variance", "count", "exposure", "trials")
"""The keys that name a numeric column. Those that are given say what is estimated."""
_KINDS: dict[tuple[str, ...], Kind] = {
    ("value",): "mean",
    ("value", "weight"): "mean",
    ("value", "se"): "known-se",
    ("value", "variance"): "known-se",
    ("count",): "frequency",
    ("count", "exposure"): "frequency",
    ("count", "trials"): "proportion",
    ("value", "count"): "severity",
    ("value", "exposure"): "pure-premium",
    ("value", "count", "exposure"): "pure-premium",
}
_OF_AUDITED_DATA = (
    "data", "group", "nested", "covariates", "time", "exposure", "trials", "sheet", "decimal",
    "encoding", "missing", "filter", "bands", "merge",
)  # fmt: skip
"""The keys that describe the rows behind an audited fit."""
AUDIT_KEYS = (
    "audit", "observed", "previous", "seed", "thresholds", "title", "author", "subject", "source",
    "notes", "omit", "brief", "control", "responses", "sign_off", *_OF_AUDITED_DATA,
)  # fmt: skip
"""The keys that an audit takes."""
_AMOUNT = re.compile(r"-?\d+(_\d+)*(,\d{3})*(\.\d*)?(e\+?\d+)?")


def _amount_or_column(given: Any) -> Any:
    """Text that reads as a number is an amount. An amount of zero is the same as none."""
    if isinstance(given, str) and _AMOUNT.fullmatch(given.lower()):
        given = float(given.replace(",", ""))
    if isinstance(given, int | float) and not 0 <= given < float("inf"):
        raise ValueError(f"{given:g} is neither an amount above zero nor a column.")
    return given or None


class Spec(Wording, Selection, ModelSettings):
    """Everything that an analysis and its document depend on, apart from the data."""

    data: Path | None = None
    claims: Path | None = None
    key: Names = ()
    claims_sheet: str | None = None
    neighbours: Path | None = None
    map: Path | None = None
    coordinates: Names = ()
    smoothing: Literal["neighbours", "none"] = "neighbours"
    previous: Path | None = None
    audit: Path | None = None
    monitor: Path | None = None
    observed: str | None = None
    group: Names = ()
    nested: bool = False
    value: str | None = None
    weight: str | None = None
    se: str | None = None
    variance: str | None = None
    count: str | None = None
    exposure: str | None = None
    trials: str | None = None
    expected: str | None = None
    time: str | None = None
    covariates: Annotated[tuple[Covariate, ...], BeforeValidator(listed)] = ()
    interactions: Interactions = "auto"
    predict: Annotated[tuple[str | dict[str, str], ...], BeforeValidator(listed)] = ()
    limit: Annotated[PositiveFloat | str | None, BeforeValidator(_amount_or_column)] = None
    deductible: Annotated[PositiveFloat | str | None, BeforeValidator(_amount_or_column)] = None
    cap: PositiveFloat | None = None
    suppress: int | None = Field(None, ge=2)
    benchmark: float | None = Field(None, allow_inf_nan=False)
    base: dict[str, str] = {}
    catastrophe: Catastrophe | None = None
    alternatives: dict[str, ModelSettings] = {}
    sampler: Sampler = Sampler()
    seed: int = Field(1, ge=0, lt=2**64)
    validation: Literal["none", "standard", "full"] = "standard"
    thresholds: dict[str, float] = {}

    @field_validator(*PATH_KEYS, mode="before")
    @classmethod
    def _recordable(cls, path: Any) -> Any:
        """Validate a path as text, which refuses a name that cannot be written to `run.json`."""
        return str(path) if isinstance(path, Path) else path

    @field_validator("coordinates")
    @classmethod
    def _two_columns(cls, given: tuple[str, ...]) -> tuple[str, ...]:
        names = tuple(name.strip() for name in given[0].split(",")) if len(given) == 1 else given
        if names and (len(set(names)) != 2 or len(names) != 2 or not all(names)):
            raise ValueError("name two columns, east and then north, such as long,lat.")
        return names

    @model_validator(mode="before")
    @classmethod
    def _count_the_claims(cls, given: Any) -> Any:
        joined = isinstance(given, dict) and given.get("claims") and not given.get("count")
        return given | {"count": CLAIM_COUNT} if joined else given

    @model_validator(mode="after")
    def _suits_the_document(self) -> "Spec":
        """Refuse a `document`, `per` or `suppress` that has nothing to act on."""
        if self.suppress and (self.se or self.variance):
            raise ValueError(
                "--suppress counts people or events, and a value with a standard error does not "
                "say how many it rests on. Leave the small groups out with --filter instead."
            )
        if self.document == "catastrophe" and not self.catastrophe:
            raise ValueError("the catastrophe document needs a study. Add --catastrophe.")
        if self.document == "losses" and not self.bounded:
            raise ValueError("the losses document needs --limit or --deductible. Add one.")
        if self.per and self.catastrophe:
            raise ValueError("a catastrophe study gives the figures of one year. Remove --per.")
        binary = (self.family or "").lower() == "binomial"
        if self.per and self.value and not (self.exposure or binary):
            raise ValueError(
                f"--per scales rates, and the average of '{self.value}' is not a rate per unit "
                "of exposure or per trial. Remove --per, or name the --exposure."
            )
        return self

    @model_validator(mode="after")
    def _claims_can_be_joined(self) -> "Spec":
        if not self.claims:
            if self.key or self.claims_sheet:
                idle = "--key" if self.key else "--claims-sheet"
                raise ValueError(f"{idle} is for a claims file. Add --claims FILE, or remove it.")
        elif not self.key:
            raise ValueError(
                "--claims needs --key, the column that names the policy in both files."
            )
        elif self.catastrophe:
            raise ValueError("a catastrophe study reads one list of events. Remove --claims.")
        elif others := [role for role in self.roles if role not in ("value", "count", "exposure")]:
            raise ValueError(f"--claims goes with --value and --exposure. Remove --{others[0]}.")
        return self

    @model_validator(mode="after")
    def _roles_name_an_estimate(self) -> "Spec":
        if (self.value or self.count) and tuple(self.roles) not in _KINDS:
            valid = "; ".join(" + ".join(roles) for roles in _KINDS)
            raise ValueError(f"{' + '.join(self.roles)} names no estimate. Use one of: {valid}.")
        return self

    @model_validator(mode="after")
    def _benchmark_can_be_met(self) -> "Spec":
        if self.benchmark is None or not (self.value or self.count):
            return self
        if self.kind == "proportion" and not self.expected and not 0 < self.benchmark < 1:
            raise ValueError("--benchmark is a proportion here. Give one such as 0.05 for 5%.")
        if self.benchmark <= 0 and (self.kind == "frequency" or self.expected):
            raise ValueError("every rate is above a --benchmark of 0 or less. Raise it.")
        return self

    @model_validator(mode="after")
    def _rows_are_losses(self) -> "Spec":
        option = "--limit" if self.limit else "--deductible"
        if self.bounded and self.catastrophe:
            raise ValueError(
                f"a catastrophe study takes --threshold and --max-loss. Remove {option}."
            )
        conflicting = ("claims", *ROLES[1:], "expected", "cap", "holdout")
        others = [key for key in conflicting if getattr(self, key)]
        if self.bounded and others:
            raise ValueError(
                f"{option} takes a file of single losses, one to a row, named by --value, and fits "
                f"all of them. Remove --{others[0]}."
            )
        return self

    @model_validator(mode="after")
    def _by_is_free(self) -> "Spec":
        if self.level and not self.by:
            raise ValueError("--level names a level of --by. Add --by, or remove it.")
        used = [*self.group, *self.roles.values(), *(each.column for each in self.covariates)]
        if self.by and self.by.casefold() in map(str.casefold, used):
            raise ValueError(
                f"each report of --by has one value of '{self.by}', so the model cannot use that "
                "column too. Name another for --by, or remove its other use."
            )
        return self

    @model_validator(mode="after")
    def _suits_an_audit(self) -> "Spec":
        given = self.model_dump(exclude_defaults=True).keys()
        if not self.audit:
            if self.observed:
                raise ValueError("`observed` names a variable of a fit. Add `audit`, or remove it.")
        elif idle := sorted(given - set(AUDIT_KEYS)):
            raise ValueError(f"'{idle[0]}' has no effect on an audit of a stored fit. Remove it.")
        elif given & set(_OF_AUDITED_DATA) and not (self.data and self.group):
            raise ValueError("an audit's data need both --data and --group. Add the one missing.")
        elif self.exposure and self.trials:
            raise ValueError("give --exposure or --trials, and not both.")
        return self

    @property
    def roles(self) -> dict[str, str]:
        """The numeric columns that say what is estimated, by role."""
        return {role: column for role in ROLES if (column := getattr(self, role))}

    @property
    def bounded(self) -> bool:
        """Whether the values are losses with a limit or a deductible."""
        return bool(self.limit or self.deductible)

    @property
    def ungrouped(self) -> bool:
        """Whether all rows form one group. That is allowed for losses, whose distribution is of use
        even with nothing to pool."""
        return not self.group and bool(self.bounded or self.catastrophe)

    @property
    def joined(self) -> dict[str, str]:
        """The `roles` that the claims file supplies."""
        return {r: name for r, name in self.roles.items() if self.claims and r != "exposure"}

    @property
    def kind(self) -> Kind:
        """What is estimated per group."""
        if self.value is None and self.count is None:
            raise AssertionError("The reader reports a spec that names no value or count.")
        alone = tuple(self.roles) in (("count",), ("value",))
        if alone and (self.family or "").lower() == "binomial":
            return "proportion"  # Each row is one trial.
        return _KINDS[tuple(self.roles)]

    @property
    def result_kind(self) -> str:
        """The `kind` in `results.json`."""
        if self.monitor:
            return "monitoring"
        return "audit" if self.audit else "catastrophe" if self.catastrophe else self.kind

    @property
    def place_files(self) -> dict[str, Path]:
        """The files that say where the places lie, by key."""
        return {key: path for key in PLACE_FILES if (path := getattr(self, key))}

    @property
    def catalogue(self) -> Path | None:
        """The file beside a SAS data set that holds its value labels, if there is one."""
        if self.data is None or self.data.suffix.lower() != ".sas7bdat":
            return None
        places = (self.data.with_suffix(".sas7bcat"), self.data.with_name("formats.sas7bcat"))
        return next((place for place in places if place.is_file()), None)

    @property
    def model(self) -> ModelSettings:
        """The requested model's settings alone."""
        return ModelSettings(**{key: getattr(self, key) for key in ModelSettings.model_fields})

    def analytic(self) -> dict[str, Any]:
        """The settings that can change a number or a label, as JSON, without the paths."""
        keys = self.model_dump(mode="json", exclude={*PATH_KEYS, *Wording.model_fields})
        return keys | ({"catalogue": file_digest(self.catalogue)} if self.catalogue else {})
