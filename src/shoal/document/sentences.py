"""Remove from a paragraph each mention of a value, figure or section that does not apply.

The round brackets around the mention go or, if there are none, its whole sentence. `weave` marks
the text with Unicode noncharacters, which are stripped from every value.
"""

import re

OPEN, CLOSE, GAP, MENTION = "\ufdd2", "\ufdd3", "\ufdd4", "\ufdd5"
"""OPEN and CLOSE surround a value, GAP replaces what is absent, and MENTION tags a reference."""

_VALUE = re.compile(f"{OPEN}([^{CLOSE}]*){CLOSE}")
_WHOLE = re.compile(rf"{_VALUE.pattern}|`[^`]*`|(?<!\\)\$[^$\s][^$]*\$|\]\([^()]*\)")
_POINT = re.compile(r"\s*(?:[-*+]|\d+[.)]) +")
_RUN_IN = re.compile(r"(\*\*?)[^*]+[.?:]\1\s+")
_OPTIONAL = re.compile(r"\[([^\[\]]*)\]\{\.optional\}")
_HELD = re.compile("\ufdd6(\\d+)\ufdd6")


def trimmed(paragraph: str) -> str:
    """A paragraph or list without the brackets and sentences that hold a `GAP`."""
    if GAP not in paragraph and "{.optional}" not in paragraph:
        return paragraph
    held: list[str] = []

    def hold(found: re.Match[str]) -> str:
        """Hide a value, code, maths or link, so that its punctuation cannot end a sentence."""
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
    """Trim one list item. Its marker and any run-in heading stay if some text follows them."""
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
