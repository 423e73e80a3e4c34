"""The terms of a reinsurance cover."""

import re
from typing import Any

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat, model_validator

from shoal.spec.base import Settings

_AMOUNT = r"\d(?:[\d._]|,\d{3}(?!\d)|e\+?\d)*"
_TERMS = (
    rf"(?P<limit>{_AMOUNT})\s*xs?\s*(?P<attachment>{_AMOUNT})",
    r"(?:with )?(?P<reinstatements>\d+|no)\s*(?:free )?(?:reinstatements?|(?=@))"
    r"(?:\s*(?:at|@)\s*(?P<percent>\d*\.?\d+)\s*%)?",
    rf"(?:aad|(?:annual )?aggregate deductible)\s*(?P<aggregate_deductible>{_AMOUNT})",
    rf"(?:aal|(?:annual )?aggregate limit)\s*(?P<aggregate_limit>{_AMOUNT})",
    r"(?P<annual>annual)",
)
_TERM = re.compile(rf"[\s,;]*(?:{'|'.join(_TERMS)})")


class Layer(Settings):
    """Cover of up to `limit` on each event, above `attachment`; written `500 xs 1000`."""

    limit: PositiveFloat
    attachment: NonNegativeFloat
    reinstatements: NonNegativeInt | None = None
    """How often the limit is restored in a year. None is without end."""
    reinstatement_premium: NonNegativeFloat = 0
    """What restoring the whole limit costs, as a share of the first premium."""
    aggregate_deductible: NonNegativeFloat = 0
    aggregate_limit: PositiveFloat | None = None
    annual: bool = False
    """Whether `limit` and `attachment` apply to the year's total, as in a stop loss."""

    @model_validator(mode="before")
    @classmethod
    def _parse(cls, given: Any) -> Any:
        if not isinstance(given, str | int | float):
            return given
        text, terms = str(given).lower().strip(), dict[str, Any]()
        while match := _TERM.match(text):
            found = {key: x.replace(",", "") for key, x in match.groupdict().items() if x}
            if found.keys() & terms.keys():
                break
            terms, text = terms | found, text[match.end() :]
        if text or "limit" not in terms:
            raise ValueError(
                f"'{given}' is not a layer. Write one such as '500 xs 1000', or "
                "'500 xs 1000, 2 reinstatements at 100%, aad 200, aal 1200'."
            )
        if percent := terms.pop("percent", None):
            terms["reinstatement_premium"] = float(percent) / 100
        if terms.get("reinstatements") == "no":
            terms["reinstatements"] = 0
        return terms | {"annual": "annual" in terms}

    @model_validator(mode="after")
    def _terms_agree(self) -> "Layer":
        per_event = (
            self.reinstatements is not None or self.aggregate_deductible or self.aggregate_limit
        )
        if self.annual and per_event:
            raise ValueError("an annual cover has only a limit and an attachment. Remove the rest.")
        if self.reinstatement_premium and self.reinstatements is None:
            raise ValueError("reinstatement_premium needs the number of reinstatements.")
        return self

    @property
    def retention(self) -> float:
        """What the year's losses to the layer must pass before it pays."""
        return self.attachment if self.annual else self.aggregate_deductible

    @property
    def capacity(self) -> float:
        """The most that it pays in a year."""
        restored = 0 if self.annual else self.reinstatements
        most = float("inf") if restored is None else (1 + restored) * self.limit
        return min(most, self.aggregate_limit or most)

    @property
    def plain(self) -> bool:
        """Whether what it pays on one event depends on no other."""
        return not self.retention and self.capacity == float("inf")
