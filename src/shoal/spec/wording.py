"""Settings that change the document's words and never its numbers."""

from typing import Literal

from pydantic import Field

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
