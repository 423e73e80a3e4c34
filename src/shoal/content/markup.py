"""Inline markup. Text is plain unless a function here marks it, so users' labels are safe.

Each mark is delimited by a random token, which no input can contain. Each output format escapes the
text between the marks once, when it is written.
"""

import html
import re
import secrets
from collections.abc import Callable, Iterator

_FENCE = f"\ufdd0{secrets.token_hex(8)}\ufdd1"
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
_CONTROL = re.compile(r"[\s\x00-\x1f\x7f\ufdd2-\ufdef]+", re.ASCII)


def _mark(kind: str, content: str) -> str:
    return f"{_FENCE}{kind}:{content}{_FENCE}"


def math(tex: str) -> str:
    """Inline mathematics, in TeX without dollar signs. Never put a user's text in it."""
    return _mark("math", tex)


def code(text: str) -> str:
    """A setting, command or column name, in the code font."""
    return _mark("code", text)


def ref(name: str) -> str:
    """`Figure 3`, `Table 2` or `Section 5`, from an id such as `fig-caterpillar`.

    If the target is not in this document, the bracket around the reference is dropped, or, with
    no bracket, the whole sentence. An id that exists nowhere fails the build.
    """
    return _mark("ref", name)


def strong(text: str) -> str:
    """Bold text."""
    return _mark("open", "strong") + text + _mark("close", "strong")


def _pieces(text: str) -> Iterator[tuple[str, str]]:
    for position, piece in enumerate(text.split(_FENCE)):
        kind, _, content = piece.partition(":") if position % 2 else ("text", "", piece)
        yield kind, _CONTROL.sub(" ", content)


def _escape(text: str) -> str:
    # Quarto expands shortcodes even in escaped text, so an empty span separates their braces.
    return _PUNCTUATION.sub(r"\\\g<0>", text).replace(r"\{\{", r"\{[\{]{}")


def to_markdown(text: str, resolve: Callable[[str], str] = str) -> str:
    """Pandoc Markdown. `resolve` turns an item's name into its id in the document."""
    written = []
    for kind, content in _pieces(text):
        if kind == "text":
            written.append(_escape(content))
        elif kind == "math":
            written.append(f"[${content.strip()}$]{{}}")
        elif kind == "code":
            written.append(f"[{_escape(content)}]{{.shoal-code}}")
        elif kind == "ref":
            written.append(f"@{resolve(content)}")
        else:
            written.append("[" if kind == "open" else f"]{{.shoal-{content}}}")
    return "".join(written).strip()


def unreferenced(text: str) -> str:
    """The text without its references: each goes with its brackets, or else with its sentence."""
    mention = f"{_FENCE}ref:"
    if mention not in text:
        return text
    sentences = re.split(r"(?<=[.?!]) ", re.sub(rf" ?\([^()]*{mention}[^()]*\)", "", text))
    return " ".join(sentence for sentence in sentences if mention not in sentence)


def to_html(text: str) -> str:
    """HTML for a table's cell or a notebook. In a cell, a reference reads `the report`."""
    forms = {
        "text": "{}",
        "math": '<span class="shoal-math">{}</span>',
        "code": "<code>{}</code>",
        "ref": "the report",
        "open": "<{}>",
        "close": "</{}>",
    }
    return "".join(
        forms[kind].format(html.escape(content, quote=False)) for kind, content in _pieces(text)
    )


def to_plain(text: str) -> str:
    """The words alone, for spreadsheets and alt text."""
    forms = {"open": "", "close": "", "ref": "the report"}
    return "".join(forms.get(kind, content) for kind, content in _pieces(text))
