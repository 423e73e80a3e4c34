"""Turn a `.qmd` into plain Markdown: run its code, and leave out what does not apply."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import takewhile
from numbers import Real
from pathlib import Path
from typing import Any, Literal

from shoal.content.markup import to_markdown
from shoal.document import templates
from shoal.document.execution import Float, Runner, options_of
from shoal.document.outline import (
    CONDITION,
    FRONT_MATTER,
    INLINE,
    Block,
    Cell,
    Div,
    Heading,
    Paragraph,
    code_in,
    every_block,
    outline,
)
from shoal.document.report import Report
from shoal.document.sentences import CLOSE, GAP, MENTION, OPEN, trimmed, trimmed_value
from shoal.document.values import Phrase
from shoal.errors import ShoalError, suggest

_PARTS = ("frequency", "severity")
_CONDITIONAL = re.compile(
    r"\[((?:`[^`]*`|[^\[\]`])*)\]\{" + CONDITION.pattern.replace("1", "2") + "}"
)
_WRITTEN_MENTION = re.compile(r"`[^`]*`|(?<![\w\\])@(?=(?:fig|tbl|sec)-)")
_MENTION = re.compile(rf"@{MENTION}([\w-]*\w)")
_NOUNS = re.compile(r"(?<![\w.])nouns\.")
_NAME = re.compile(r"\breport\.(\w+)(?:\.(\w+)|\(\s*[\"']([\w-]+)[\"'])?")

type Kind = Literal["heading", "text", "value", "float", "raw", "part", "open", "close", "gap"]


@dataclass(frozen=True)
class Piece:
    """A block of the finished document. A `gap` stands where something did not apply."""

    kind: Kind
    text: str = ""
    id: str = ""
    level: int = 0
    part: str = ""


@dataclass
class Woven:
    """Markdown, with a numbered comment in the place of each cell that Quarto is to typeset."""

    markdown: str
    cells: list[dict[str, Any]] = field(default_factory=list)


def weave(source: str, report: Report | None = None) -> Woven:
    """The document for Pandoc. Unless it is given, a cell makes `report`."""
    source = source.replace("\r\n", "\n")
    front = FRONT_MATTER.match(source)
    blocks = outline(source[front.end() if front else 0 :])
    weaver = _Weaver(blocks, Runner(report))
    pieces = list(weaver.pieces(blocks))
    if (report := weaver.runner.report) is None:
        raise ShoalError("No cell sets `report = open_report()`. Make that the first.")
    known = weaver.sections | {
        i for name, ids in report.prebuilt["items"].items() for i in (name, *ids)
    }
    written = [front[0] if front else "", *(piece.text for piece in _settled(pieces, known))]
    written.append(prebuilt_mark(report.folder))
    return Woven(re.sub(f"[{OPEN}{CLOSE}{MENTION}]", "", "\n\n".join(written)), weaver.runner.cells)


def prebuilt_mark(folder: Path) -> str:
    """A div that tells the Lua filters where the prebuilt folder is. They remove it."""
    return f"::: {{.shoal-prebuilt folder={os.fsencode(folder).hex()}}}\n:::\n"


class _Weaver:
    """Runs a document's blocks in order."""

    def __init__(self, blocks: list[Block], runner: Runner) -> None:
        self.blocks, self.runner, self.checked = blocks, runner, False
        marked = (block for block in every_block(blocks) if isinstance(block, Heading | Div))
        self.sections = {block.id for block in marked} | templates.section_names()

    def pieces(self, blocks: list[Block], bare: bool = False) -> Iterator[Piece]:
        """The finished pieces. `bare` means inside the author's own numbered figure or table."""
        skipping = 0
        for block in blocks:
            if self.runner.report and not self.checked:
                self._check(self.runner.report)
            if isinstance(block, Heading) and not 0 < skipping < block.level:
                skipping = 0 if self._wanted(block) else block.level
                if skipping:
                    yield Piece("gap", level=skipping)
            if skipping:
                continue
            if isinstance(block, Heading):
                line = self._filled(block.unconditional).replace(GAP, "")
                yield Piece("heading", line, block.id, block.level)
            elif isinstance(block, Div):
                yield from self._div(block, bare)
            elif isinstance(block, Cell):
                yield from self._cell(block.code, bare)
            elif isinstance(block, Paragraph):
                yield from self._paragraph(block.text)
            else:
                yield Piece("raw", block.text)

    def _check(self, report: Report) -> None:
        """Check every name in the document, so a misspelling fails even in a skipped passage."""
        self.checked = True
        for code in code_in(self.blocks):
            uncommented = re.sub(r"(?m)^\s*#(?!\|).*", "", code)
            for member, value, item in _NAME.findall(_NOUNS.sub("report.nouns.", uncommented)):
                if member in ("figure", "table", "frame") and item:
                    prefix = "fig-" if member == "figure" else "tbl-"
                    report.ids(prefix + item.removeprefix(prefix))
                elif member in report.prebuilt["topics"] and value:
                    getattr(getattr(report, member), value)
                elif not hasattr(Report, member):
                    getattr(report, member)
        valid = {id_.removeprefix("sec-") for id_ in self.sections if id_.startswith("sec-")}
        for name in report.spec.omit:
            if name.removeprefix("sec-") not in valid and name not in report.prebuilt["items"]:
                hint = suggest(name, [*sorted(valid), *report.prebuilt["items"]], len(valid))
                raise ShoalError(
                    f"omit names '{name}', which is no section, figure or table. {hint}"
                )

    def _wanted(self, heading: Heading) -> bool:
        if report := self.runner.report:
            if {heading.id, heading.id.removeprefix("sec-")} & set(report.spec.omit):
                return False
            if report.spec.brief and heading.level == 1 and "brief" not in heading.classes:
                return False
        return self._holds(heading.condition)

    def _holds(self, condition: str) -> bool:
        return not condition or self.runner.holds(condition)

    def _div(self, div: Div, bare: bool) -> Iterator[Piece]:
        numbered = div.id.startswith(("fig-", "tbl-"))
        if not self._holds(div.condition):
            yield Piece("gap")
        elif "each-part" in div.classes:
            yield from self._each_part(div.blocks)
        elif not div.unconditional.strip(": "):
            yield from self.pieces(div.blocks, bare)
        else:
            inside, id_ = list(self.pieces(div.blocks, bare or numbered)), self._own(div.id)
            if inside and inside[0].kind == "gap" and (numbered or len(inside) == 1):
                yield inside[0]
            else:
                line = div.unconditional.replace(f"#{div.id}", f"#{id_}", bool(id_))
                yield from (Piece("open", line, id_), *inside, Piece("close", ":::"))

    def _own(self, id_: str) -> str:
        """An author's id, with `-frequency` or `-severity` added inside an `each-part` block."""
        part = self.runner.report and self.runner.report.part
        return id_ if not id_ or not isinstance(part, int) else f"{id_}-{_PARTS[part]}"

    def _each_part(self, blocks: list[Block]) -> Iterator[Piece]:
        """The blocks for frequency, then for severity. What is true of both is said once."""
        report = self.runner.report
        if report is None or report.prebuilt["parts"] == 1 or report.part is not None:
            yield from self.pieces(blocks)
            return
        runs = []
        for report.part in range(len(_PARTS)):
            runs.append(_units(list(self.pieces(blocks))))
        report.part = None
        if runs[0] == runs[1]:
            yield from (piece for unit in runs[0] for piece in unit)
            return
        for part, units in zip(_PARTS, runs, strict=True):
            yield Piece("part", f"::: shoal-part\n{part.capitalize()}\n:::")
            for unit in units:
                cites = any(re.search(f"{MENTION}(fig|tbl)", piece.text) for piece in unit)
                if units is runs[0] or cites or unit not in runs[0]:
                    yield from (replace(piece, part=part) for piece in unit)

    def _paragraph(self, text: str) -> Iterator[Piece]:
        alone = INLINE.fullmatch(text.strip())
        if alone:
            value = self.runner.value(alone[1])
            if isinstance(value, Phrase) and value.blocks:
                yield from (Piece("value", block) for block in value.blocks)
                return
        kept = trimmed(_inline(value) if alone else self._filled(text))
        yield Piece("text", kept) if kept.strip() else Piece("gap")

    def _filled(self, text: str) -> str:
        text = _CONDITIONAL.sub(lambda m: m[1] if self._holds(m[3]) else "", text)
        text = _WRITTEN_MENTION.sub(lambda m: m[0] + MENTION * (m[0] == "@"), text)
        # A line left empty by a condition must not split the paragraph.
        text = re.sub(r"\n\s*(?=\n)", "", text).strip("\n")
        return INLINE.sub(lambda m: _inline(self.runner.value(m[1])), text)

    def _cell(self, code: str, bare: bool) -> Iterator[Piece]:
        options = options_of(code)
        label = str(options.get("label", ""))
        for made in self.runner.run(code, options):
            if made is None:
                yield Piece("gap")
            elif isinstance(made, Float):
                own = label.startswith(("fig-", "tbl-")) and self._own(label)
                title = options.get("fig-cap") or options.get("tbl-cap") or ""
                id_, title = "" if bare else own or made.id, trimmed(self._filled(str(title)))
                yield Piece("float", made.markdown(id_, title), id_)
            else:
                yield Piece("float", f"<!-- shoal-cell {made} -->", label)


def _inline(value: object) -> str:
    if value is None or (isinstance(value, str) and not value):
        return GAP
    if isinstance(value, Phrase) and value.markdown:
        return OPEN + value.markdown + CLOSE
    if isinstance(value, Real):
        return OPEN + str(value) + CLOSE
    marked = getattr(value, "_repr_markdown_", None)
    return OPEN + (marked() if marked else to_markdown(str(value))) + CLOSE


def _leads_in(piece: Piece) -> bool:
    text = piece.text.rstrip(CLOSE)
    return piece.kind in ("text", "value") and text.endswith(":") and not text.endswith(":::")


def _units(pieces: list[Piece]) -> list[list[Piece]]:
    """Group pieces that are kept or dropped together: a div, or text and its equations."""
    units: list[list[Piece]] = []
    depth = 0
    for piece in pieces:
        if units and (depth or _leads_in(units[-1][-1]) or piece.text.startswith("$$")):
            units[-1].append(piece)
        else:
            units.append([piece])
        depth += (piece.kind == "open") - (piece.kind == "close")
    return units


def _settled(pieces: list[Piece], known: set[str]) -> list[Piece]:
    """Drop empty sections and references to what is absent. Each can cause the other, so repeat."""
    while True:
        pieces = list(_occupied(pieces))
        present = {piece.id for piece in pieces}
        mended = [_mended(piece, present, known) for piece in pieces]
        if mended == pieces:
            return [piece for piece in pieces if piece.kind != "gap"]
        pieces = mended


def _occupied(pieces: list[Piece]) -> Iterator[Piece]:
    """Replace with a gap each heading, part title or lead-in whose content has all gone."""
    level = 0
    for position, piece in enumerate(pieces):
        after = pieces[position + 1 :]
        if level and not 0 < piece.level <= level:
            continue
        level, empty = 0, False
        if piece.kind == "heading":
            inside = list(takewhile(lambda p, top=piece.level: not 0 < p.level <= top, after))  # type: ignore[misc]
            computed = any(p.kind in ("value", "float") or OPEN in p.text for p in inside)
            empty = not computed and any(p.kind == "gap" for p in inside)
            empty = empty and not any(p.kind == "raw" for p in inside)
            level = piece.level * empty
        elif piece.kind == "part":
            first = next((p for p in after if p.kind != "gap"), None)
            empty = first is None or first.kind in ("part", "heading")
        elif _leads_in(piece):
            empty = bool(after) and after[0].kind == "gap" and not after[0].level
        yield Piece("gap", level=level) if empty else piece


def _mended(piece: Piece, present: set[str], known: set[str]) -> Piece:
    """Point each reference at its part's id, or trim it if the target was left out.

    An unknown id is kept, so that Quarto fails on it.
    """

    def aimed(found: re.Match[str]) -> str:
        id_ = found[1]
        for target in (
            id_,
            *(f"{id_}-{part}" for part in ([piece.part] if piece.part else _PARTS)),
        ):
            if target in present:
                return f"@{MENTION}{target}"
        return GAP if id_ in known else found[0]

    text = _MENTION.sub(aimed, piece.text)
    if GAP in text:
        text = trimmed(text) if piece.kind == "text" else trimmed_value(text)
    return replace(piece, text=text) if text or not piece.text else Piece("gap")
