"""The error that Shoal raises for anything a user can put right."""

from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path


class ShoalError(ValueError):
    """Bad input. The message names the row, column or key, and the fix."""

    def _render_traceback_(self) -> list[str]:
        """Have Jupyter, and so Quarto, show the message alone."""
        return [f"ShoalError: {self}"]


class WriteError(ShoalError):
    """Output or the cache cannot be written. The data and the settings are not at fault."""


def cannot_write(place: Path, error: OSError) -> WriteError:
    """The error for output that cannot be written. Windows replaces no file that is open."""
    denied = isinstance(error, PermissionError)
    fix = "Close any program that has it or its files open" if denied else "Free some space"
    reason = (error.strerror or str(error)).rstrip(".")
    return WriteError(f"Cannot write to {place}: {reason}. {fix}, or choose another place.")


def suggest(name: str, valid: Iterable[str], shown: int = 30) -> str:
    """A sentence giving the nearest valid name, if any, and the valid names."""
    names = list(valid)
    folded = {n.casefold(): n for n in names}
    near = get_close_matches(name.casefold(), folded, n=1)
    hint = f"Did you mean '{folded[near[0]]}'? " if near else ""
    more = f" and {len(names) - shown:,} more" if len(names) > shown else ""
    return f"{hint}Choose from: {', '.join(names[:shown])}{more}."
