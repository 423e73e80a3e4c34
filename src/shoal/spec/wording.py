"""Settings that change the document's words and never its numbers."""

from typing import Literal

from pydantic import Field, model_validator

from shoal.spec.base import Names, Settings
from shoal.spec.review import Responses, SignOff
from shoal.spec.standards import Standards


class Nouns(Settings):
    """What to call things. Any left out is made from the column names."""

    group: str | None = None
    groups: str | None = None
    row: str | None = None
    rows: str | None = None
    value: str | None = None
    event: str | None = None
    events: str | None = None
    exposure: str | None = None


class Control(Settings):
    """Facts for model documentation that only the user has."""

    model_id: str | None = None
    version: str | None = None
    owner: str | None = None
    reviewers: Names = ()
    data_date: str | None = None
    purpose: str | None = None
    users: str | None = None
    out_of_scope: str | None = None
    pooling: str | None = None
    limits: Names = ()
    judgement: str | None = None
    reliance: str | None = None
    monitoring: str | None = None
    independent_review: str | None = None


class Wording(Settings):
    """The title, nouns, notes and sections of the document."""

    document: Literal["article", "rating", "losses", "catastrophe"] | None = None
    brief: bool = False
    title: str | None = None
    author: str | None = None
    subject: str | None = None
    units: str | None = None
    per: float | None = Field(None, gt=0, allow_inf_nan=False)
    basis: str | None = None
    source: str | None = None
    nouns: Nouns = Nouns()
    columns: dict[str, str] = {}
    notes: Names = ()
    omit: Names = ()
    control: Control = Control()
    standards: Standards = ()
    responses: Responses = {}
    sign_off: SignOff | None = None

    @model_validator(mode="after")
    def _can_be_printed(self) -> "Wording":
        """Refuse `per` and `suppress` where the spec's columns leave them nothing to act on."""
        keys = vars(self)
        if keys.get("suppress") and (keys.get("se") or keys.get("variance")):
            raise ValueError(
                "--suppress counts people or events, and a value with a standard error does not "
                "say how many it rests on. Leave the small groups out with --filter instead."
            )
        if self.document == "catastrophe" and not keys.get("catastrophe"):
            raise ValueError("the catastrophe document needs a study. Add --catastrophe.")
        if self.document == "losses" and not (keys.get("limit") or keys.get("deductible")):
            raise ValueError("the losses document needs --limit or --deductible. Add one.")
        if self.per and keys.get("catastrophe"):
            raise ValueError("a catastrophe study gives the figures of one year. Remove --per.")
        binary = (keys.get("family") or "").lower() == "binomial"
        if self.per and keys.get("value") and not (keys.get("exposure") or binary):
            raise ValueError(
                f"--per scales rates, and the average of '{keys['value']}' is not a rate per unit "
                "of exposure or per trial. Remove --per, or name the --exposure."
            )
        return self
