"""Parse a `.qmd` into headings, divs, cells and paragraphs. Their text is left as written."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n.*?^---[ \t]*\n", re.DOTALL | re.MULTILINE)
INLINE = re.compile(r"(?<!`)`\{python\}[ \t]([^`]+)`")
CONDITION = re.compile(r"""\s*\bwhen=(["'])(.*?)\1""")
_FENCE = re.compile(r"\s*(`{3,}|~{3,})([^`]*)$")
_COMMENT = re.compile(r"((?:`[^`]*`|[^`])*?)<!--")
_HEADING = re.compile(r"(#{1,6}) ")
_DIV = re.compile(r":{3,}\s*(.*?)[\s:]*$")


@dataclass
class Marked:
    """A block whose first line may end in attributes: `{#id .class when="…"}`."""

    line: str

    @property
    def _attributes(self) -> str:
        found = re.search(r"\{([#.]|when=).*\}[\s:]*$", self.line)
        return CONDITION.sub("", found[0]) if found else ""

    @property
    def id(self) -> str:
        """The id, or nothing."""
        found = re.search(r"#([\w-]+)", self._attributes)
        return found[1] if found else ""

    @property
    def classes(self) -> list[str]:
        """The classes. A div may give one without braces: `::: name`."""
        bare = re.fullmatch(r":{3,}\s*([\w-]+)\s*", self.line)
        return [bare[1]] if bare else re.findall(r"(?<=[{\s])\.([\w-]+)", self._attributes)

    @property
    def condition(self) -> str:
        """The Python expression under `when`, or nothing."""
        found = CONDITION.search(self.line)
        return found[2] if found else ""

    @property
    def unconditional(self) -> str:
        """The line without its condition."""
        return re.sub(r" *\{\s*\}\s*$", "", CONDITION.sub("", self.line))


@dataclass
class Heading(Marked):
    """Its section runs to the next heading of its level or above."""

    level: int


@dataclass
class Div(Marked):
    """A fenced div."""

    blocks: list["Block"] = field(default_factory=list)


@dataclass
class Cell:
    """Python to run."""

    code: str


@dataclass
class Paragraph:
    """Lines between blank lines: prose, a list or an equation."""

    text: str


@dataclass
class Verbatim:
    """Code that is only shown."""

    text: str


type Block = Heading | Div | Cell | Paragraph | Verbatim


def outline(markdown: str) -> list[Block]:
    """The blocks of a document that has no front matter. Comments are dropped."""
    return _blocks(iter(markdown.splitlines()), inside=False)


def _blocks(lines: Iterator[str], inside: bool) -> list[Block]:
    blocks: list[Block] = []
    running = None
    for line in lines:
        before, running = running, None
        if fence := _FENCE.match(line):
            blocks.append(_fenced(line, fence, lines))
            continue
        if opened := _COMMENT.match(line):
            rest = line[opened.end() :]
            while "-->" not in rest:
                rest = next(lines, "-->")
            line = opened[1] + rest.partition("-->")[2]
            running = before
        if (div := _DIV.match(line)) and div[1]:
            blocks.append(Div(line, _blocks(lines, inside=True)))
        elif div and inside:
            break
        elif (heading := _HEADING.match(line)) and before is None:
            blocks.append(Heading(line, len(heading[1])))
        elif line.strip() and before:
            before.text += f"\n{line}"
            running = before
        elif line.strip():
            blocks.append(running := Paragraph(line))
    return blocks


def _fenced(opening: str, fence: re.Match[str], lines: Iterator[str]) -> Cell | Verbatim:
    body = []
    for line in lines:
        if line.strip().startswith(fence[1]) and not line.strip().strip(fence[1][0]):
            break
        body.append(line)
    indent = opening[: fence.start(1)]
    if re.fullmatch(r"\{python\b[^}]*\}", fence[2].strip()):
        return Cell("\n".join(line.removeprefix(indent) for line in body))
    return Verbatim("\n".join([opening, *body, indent + fence[1]]))


def every_block(blocks: list[Block]) -> Iterator[Block]:
    """The blocks, and those within them."""
    for block in blocks:
        yield block
        if isinstance(block, Div):
            yield from every_block(block.blocks)


def code_in(blocks: list[Block]) -> Iterator[str]:
    """Every cell, inline expression and condition, whether or not it will be run."""
    for block in every_block(blocks):
        if isinstance(block, Cell):
            yield block.code
        elif not isinstance(block, Verbatim):
            text = block.text if isinstance(block, Paragraph) else block.line
            yield from INLINE.findall(text)
            yield from (found[2] for found in CONDITION.finditer(text))
