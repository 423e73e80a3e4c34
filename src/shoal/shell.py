"""Quoting for the commands that Shoal suggests, so that they can be pasted."""

import re
import shlex
import sys

_BARE = re.compile(r"[\w+=:./-]+")
_EXPANDED = re.compile(r'["“”„$`]|%.*%|\\$')
"""What PowerShell or cmd.exe acts on even between double quotes."""


def quote(word: str) -> str:
    """The word as one argument of this system's shell."""
    return _for_windows(word) if sys.platform == "win32" else shlex.quote(word)


def _for_windows(word: str) -> str:
    """Double quotes suit both of its shells. Where they are unsafe, PowerShell's single ones."""
    if _BARE.fullmatch(word):
        return word
    if not _EXPANDED.search(word):
        return f'"{word}"'
    # PowerShell takes curly quotes for straight ones, and escapes either by doubling it.
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"
