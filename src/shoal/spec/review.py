"""What a reviewer says of a run: an answer to each finding, and approval."""

import datetime
import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, field_validator

from shoal.spec.base import Settings

KEY_DIGITS, DIGEST_DIGITS = 8, 16
"""The hexadecimal digits in a finding's key and in a run's digest: few enough to retype."""


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("it is empty. Fill it in.")
    return text.strip()


def _lower(given: Any) -> Any:
    return given.strip().lower() if isinstance(given, str) else given


NotBlank = Annotated[str, AfterValidator(_not_blank)]


class Response(Settings):
    """An answer to one finding."""

    answer: Annotated[Literal["accepted", "mitigated", "open"], BeforeValidator(_lower)]
    by: NotBlank
    why: NotBlank
    date: datetime.date | None = None


class SignOff(Settings):
    """Approval of the one run that has this digest."""

    digest: Annotated[str, BeforeValidator(_lower)]
    by: NotBlank
    date: datetime.date | None = None
    note: str | None = None

    @field_validator("digest")
    @classmethod
    def _whole(cls, digest: str) -> str:
        if not re.fullmatch(f"[0-9a-f]{{{DIGEST_DIGITS}}}", digest):
            raise ValueError(
                f"'{digest}' is not a run's digest, which has {DIGEST_DIGITS} characters. Copy it "
                "from the report's document control, or from run.digest in results.json."
            )
        return digest


def _keyed(responses: dict[str, Response]) -> dict[str, Response]:
    for key in responses:
        if not re.fullmatch(f"[a-z-]+-[0-9a-f]{{{KEY_DIGITS}}}", key):
            raise ValueError(
                f"'{key}' is not a finding's key, such as scan-3f9a01c2. Copy it from beside the "
                "finding, or from its key in results.json."
            )
    return responses


Responses = Annotated[dict[str, Response], AfterValidator(_keyed)]
"""By the key of the finding that each answers."""
