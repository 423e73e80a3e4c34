"""What every block of settings has in common."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator

from shoal.errors import suggest


class Settings(BaseModel):
    """Frozen settings in which an unknown key is an error that names the nearest key."""

    # Any constraint on text makes Pydantic refuse bytes that a terminal failed to decode.
    model_config = ConfigDict(
        frozen=True,
        str_min_length=0,
        extra="forbid",
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
    )

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                valid = suggest(str(key), cls.model_fields, shown=60)
                raise ValueError(f"unknown key '{key}'. {valid}")
        return given


def listed(given: Any) -> Any:
    """Let one item stand for a list of one."""
    return given if isinstance(given, list | tuple) else (given,)


Names = Annotated[tuple[str, ...], BeforeValidator(listed)]
