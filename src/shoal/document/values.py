"""The prebuilt values, as a document's expressions see them."""

from collections.abc import Callable
from typing import Any, Self

from shoal import words
from shoal.errors import ShoalError, suggest

type Stored = bool | dict[str, Any] | None
"""A value in JSON: a boolean; `text` with a phrase's `markdown` or a passage's `blocks`; None."""


class UnknownName(ShoalError, AttributeError):
    """A document asks for a value that Shoal does not have."""


class Phrase(str):
    """A value. To Python it is plain text; in a document it keeps its mathematics and code."""

    markdown: str
    blocks: list[str]
    """Where it is a list, equations or several paragraphs, the Markdown of each."""

    def __new__(cls, text: str, markdown: str = "", blocks: list[str] | None = None) -> Self:
        made = super().__new__(cls, text)
        made.markdown, made.blocks = markdown, blocks or []
        return made

    def capitalize(self) -> "Phrase":
        """With its first letter raised and the rest untouched, to open a sentence."""
        return Phrase(words.capital(self), words.capital(self.markdown), self.blocks)


class Values:
    """One topic's values. It is true if the topic applies."""

    def __init__(self, name: str, topic: dict[str, Any], part: Callable[[], int | None]) -> None:
        self._name, self._topic, self._part = name, topic, part

    @property
    def _stored(self) -> dict[str, Stored] | None:
        """The current part's values; outside `each-part`, the whole's or else the first part's."""
        whole, parts, part = self._topic["whole"], self._topic["parts"], self._part()
        if part is not None and parts:
            return parts[part]
        return next((own for own in (whole, *parts) if own is not None), None)

    def __bool__(self) -> bool:
        return self._stored is not None

    def __dir__(self) -> list[str]:
        return list(self._topic["names"])

    def __getattr__(self, name: str) -> Phrase | bool | None:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in self._topic["names"]:
            hint = suggest(name, self._topic["names"], 50)
            raise UnknownName(f"report.{self._name} has no value '{name}'. {hint}")
        stored = (self._stored or {}).get(name)
        return Phrase(**stored) if isinstance(stored, dict) else stored

    def __str__(self) -> str:
        raise ShoalError(f"report.{self._name} is a topic. Name one of: {', '.join(dir(self))}.")
