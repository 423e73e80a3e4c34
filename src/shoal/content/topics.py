"""The values that a document prints, as `report.topic.value`."""

import inspect
import re
from collections.abc import Callable
from functools import cached_property
from typing import Any, ClassVar, cast

from shoal.content.context import Context

TOPICS: dict[str, type["Topic"]] = {}


class Topic[T]:
    """Values on one subject. Each public method is a value, documented by its docstring.

    A value is a phrase with no closing full stop, blocks such as equations, or a boolean for
    `when`. It is None, or empty, where it does not apply. Under `suppress`, only the values marked
    `@public_value` exist.
    """

    per_part: ClassVar[bool] = False
    """Whether it is worked out for frequency and for severity, where there are both."""
    whole: ClassVar[bool] = False
    """Whether a `per_part` topic is worked out for their product as well."""
    rates: ClassVar[bool] = False
    """Whether its rates are scaled by the setting `per`, as for an item declared with `rates`."""

    in_audits: ClassVar[bool] = False
    """Whether it is worked out for a model fitted elsewhere, which has no estimates."""
    in_monitoring: ClassVar[bool] = False
    """Whether it is worked out when a stored model is monitored on later rows."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        name = re.sub(r"(?<=.)(?=[A-Z])", "_", cls.__name__).lower()
        if name in TOPICS:
            raise ValueError(f"The topic '{name}' is declared twice.")
        TOPICS[name] = cls

    def __init__(self, c: Context) -> None:
        self.c = c

    def applies(self) -> T | None:
        """A truthy value if the topic applies to this analysis. Otherwise it has no values."""
        return cast(T, True)

    @cached_property
    def record(self) -> T:
        """What `applies` returned: for a `Topic[T]`, the record that its values are read from."""
        return cast(T, self.applies())

    @classmethod
    def methods(cls) -> dict[str, Callable[..., Any]]:
        """The function behind each value."""
        own = vars(cls).items()
        return {k: f for k, f in own if inspect.isfunction(f) and k[0] != "_" and k != "applies"}

    def worked_out(self) -> dict[str, Any] | None:
        """The values that may be shown, or None if the topic does not apply."""
        if self.c.spec.audit and not self.in_audits:
            return None
        if self.c.spec.monitor and not self.in_monitoring:
            return None
        suppressed = self.c.spec.suppress
        allowed = {k: f for k, f in self.methods().items() if is_public(f) or not suppressed}
        return {k: f(self) for k, f in allowed.items()} if allowed and self.record else None


def public_value[F: Callable[..., Any]](method: F) -> F:
    """Mark a value as safe to show under `suppress`.

    Under `suppress` it may take no figure from `analysis.observations`, from a fit, or from the
    numbers of rows in `account`.
    """
    vars(method)["public"] = True
    return method


def is_public(method: Callable[..., Any]) -> bool:
    """Whether a value is shown under `suppress`."""
    return "public" in vars(method)
