"""Take out of a paragraph whatever mentions something that is not there.

A mention loses its round brackets or, if it has none, its sentence. Weaving marks the text with
characters that Unicode reserves for a program's own use, and which no value can hold.
"""

import re

OPEN, CLOSE, GAP, MENTION = "\ufdd2", "\ufdd3", "\ufdd4", "\ufdd5"
"""Around a value; in place of what is absent; between a reference's `@` and its id."""

_VALUE = re.compile(f"{OPEN}([^{CLOSE}]*){CLOSE}")
_WHOLE = re.compile(rf"{_VALUE.pattern}|`[^`]*`|(?<!\\)\$[^$\s][^$]*\$|\]\([^()]*\)")
_POINT = re.compile(r"\s*(?:[-*+]|\d+[.)]) +")
_RUN_IN = re.compile(r"(\*\*?)[^*]+[.?:]\1\s+")
_OPTIONAL = re.compile(r"\[([^\[\]]*)\]\{\.optional\}")
_HELD = re.compile("\ufdd6(\\d+)\ufdd6")


def trimmed(paragraph: str) -> str:
    """A paragraph or a list as its author wrote it, less each mention of a `GAP`."""
    if GAP not in paragraph and "{.optional}" not in paragraph:
        return paragraph
    held: list[str] = []

    def hold(found: re.Match[str]) -> str:
        """Stops and brackets inside a value, code, mathematics or a link end nothing."""
        text = found[0]
        if found[1] is not None:
            text = OPEN + rest + CLOSE if (rest := trimmed_value(found[1])) else GAP
        held.append(text)
        return GAP if GAP in text else f"\ufdd6{len(held) - 1}\ufdd6"

    text = _OPTIONAL.sub(lambda m: "" if GAP in m[1] else m[1], _WHOLE.sub(hold, paragraph))
    if text.lstrip().startswith("|"):
        text = text.replace(GAP, "–")
    points = re.split(rf"\n(?={_POINT.pattern})", text)
    return _HELD.sub(lambda m: held[int(m[1])], "\n".join(filter(None, map(_point, points))))


def trimmed_value(markdown: str) -> str:
    """The same for Markdown that Shoal wrote, in which punctuation is escaped."""
    lines = []
    for line in markdown.split("\n"):
        if GAP not in line:
            lines.append(line)
        elif rest := _without(line.removeprefix("- "), r"\\"):
            lines.append("- " * line.startswith("- ") + rest)
    return "\n".join(lines)


def _point(text: str) -> str:
    """A list's marker and a run-in heading stay as long as anything follows them."""
    if GAP not in text:
        return text
    start = 0
    for lead in (_POINT, _RUN_IN):
        start = found.end() if (found := lead.match(text, start)) and GAP not in found[0] else start
    rest = _without(text[start:], "")
    return rest and text[:start] + rest


def _without(text: str, escape: str) -> str:
    text = re.sub(rf"\s*{escape}\([^()]*{GAP}[^()]*\)", "", text)
    sentences = re.split(r"(?<=[.?!])\s+(?![a-z])", text)
    return " ".join(sentence for sentence in sentences if GAP not in sentence).strip()
