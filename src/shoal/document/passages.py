"""Prose as Markdown for Quarto, and as HTML for a notebook."""

import html
import re
from collections.abc import Callable, Sequence

from shoal.content.items import Block, Bullets, Callout, Code, Equation, Prose
from shoal.content.markup import to_html, to_markdown, unreferenced
from shoal.document.sentences import MENTION


def inline(text: str) -> str:
    """A line of marked text as Markdown, with its references tagged for `weave` to resolve."""
    return to_markdown(text, lambda id_: MENTION + id_)


def _blocks(prose: Prose) -> list[Block]:
    blocks = prose if isinstance(prose, Sequence) and not isinstance(prose, str) else [prose]
    return [b for b in blocks if b and not (isinstance(b, Bullets) and not any(b.points))]


def passage_markdown(prose: Prose, inline: Callable[[str], str]) -> list[str]:
    """One piece of Markdown per block. `inline` writes a line of marked text."""

    def write(block: Block) -> str:
        match block:
            case Bullets(points):
                listed = "\n".join(f"- {inline(point)}" for point in points if point)
                return f"::: shoal-list\n{listed}\n:::"
            case Equation(tex):
                return f"$$\n{tex.strip()}\n$$"
            case Code(text, summary, language):
                fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
                source = f"{fence}{{.{language} shortcodes=false}}\n{text.rstrip()}\n{fence}"
                return f"::: shoal-source\n{inline(summary)}\n\n{source}\n:::"
            case Callout(title, body, tone):
                inside = "\n\n".join([inline(title), *passage_markdown(body, inline)])
                return f"::: {{.shoal-box data-tone={tone or 'note'}}}\n{inside}\n:::"
        return inline(str(block))

    return [write(block) for block in _blocks(prose)]


def passage_html(prose: Prose) -> str:
    """Plain HTML, with no references."""

    def line(text: str) -> str:
        return to_html(unreferenced(text))

    def write(block: Block) -> str:
        match block:
            case Bullets(points):
                return f"<ul>{''.join(f'<li>{line(p)}</li>' for p in points if p)}</ul>"
            case Equation(text) | Code(text):
                return f"<pre>{html.escape(text)}</pre>"
            case Callout(title, body):
                return f"<h4>{line(title)}</h4>{passage_html(body)}"
        return f"<p>{line(str(block))}</p>"

    return "".join(map(write, _blocks(prose)))
