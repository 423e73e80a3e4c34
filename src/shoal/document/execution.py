"""Run a document's cells and inline expressions in this process, skipping what is cached.

A cell that only names a figure or table is answered from the prebuilt folder. One that changes it,
with nothing but plotnine or great-tables, is run once and cached. Any other is run at each render,
under IPython, and Quarto typesets its output as it would Jupyter's.
"""

import ast
import builtins
import importlib
import json
import os
import re
import sys
import traceback
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from shoal import store
from shoal.document.report import DoesNotApply, Report
from shoal.errors import ShoalError, suggest

_LIBRARIES = ("plotnine", "great_tables")
_NAMES_ONE = re.compile(r"""report\.(figure|table)\(\s*["']([\w-]+)["']\s*\)""")
_ONLY_SHOWS = re.compile(r"""(report\.show\([\s"'\w,-]*\)\s*)+""")
_OPENS = re.compile(
    r"from shoal\.document import open_report\s+report = open_report\(\)(\s+nouns = report\.nouns)?"
)


@dataclass(frozen=True)
class Float:
    """A figure or table whose files lie in `folder`, and the Markdown of its caption."""

    name: str
    folder: str
    id: str = ""
    part: str = ""
    title: str = ""
    notes: str = ""
    """What follows the caption's first sentence, such as which groups are shown."""
    wide: bool = False
    long: bool = False

    def markdown(self, id_: str, title: str) -> str:
        """A placeholder that the Lua filters fill. It is numbered and captioned if it has an id."""
        text = f"[…]{{.shoal-slot name={self.name} folder={os.fsencode(self.folder).hex()}}}"
        caption = " ".join(filter(None, (self.part, title or self.title, self.notes)))
        if not id_:
            return f"{text}\n\n{title}"
        text = f"::: {{#{id_}}}\n{text}\n\n{caption}\n:::"
        if self.wide:
            text = f"::: shoal-wide\n{text}\n:::"
        return f"::: {{.shoal-long data-table={id_}}}\n{text}\n:::" if self.long else text


type Made = Float | int | None
"""A cell's output: a float, the position of a cell for Quarto to typeset, or None if absent."""


def options_of(code: str) -> dict[str, Any]:
    """A cell's `#|` options."""
    text = "\n".join(re.findall(r"(?m)^#\| ?(.*)", code))
    try:
        return dict(yaml.safe_load(text) or {}) if text else {}
    except (yaml.YAMLError, ValueError):
        raise ShoalError(
            f"A cell's options are not YAML. Put quotes round the text:\n{text}"
        ) from None


class Runner:
    """Runs one document's code, and holds its variables."""

    def __init__(self, report: Report | None = None) -> None:
        self.scope: dict[str, Any] = {"__name__": "__main__"}
        self.cells: list[dict[str, Any]] = []
        """Each cell that Quarto is to typeset, as in a Jupyter notebook."""
        self._given = report
        if report:
            self.scope |= {"report": report, "nouns": report.nouns}

    @property
    def report(self) -> Report | None:
        """The document's report, once a cell has opened it."""
        found = self.scope.get("report")
        return found if isinstance(found, Report) else None

    def value(self, expression: str) -> Any:
        """An inline expression's value; None if it rests on something that does not apply."""
        with self._explained(expression), suppress(DoesNotApply):
            # `report.topic.value.capitalize()` does not apply if the value does not.
            named = re.fullmatch(r"\s*([\w.]+)\.capitalize\(\)\s*", expression)
            if not named or self.value(named[1]) is not None:
                return eval(f"({expression.strip()})", self.scope)
        return None

    def holds(self, condition: str) -> bool:
        """Whether a condition is true."""
        with self._explained(condition):
            return bool(self.value(condition))

    def run(self, cell: str, options: dict[str, Any]) -> list[Made]:
        """What a cell puts in the document."""
        code, report = re.sub(r"(?m)^#.*\n?", "", cell).strip(), self.report
        if options.get("eval") is False:
            return [self._keep(cell, [])]
        made: list[Made] = []
        with self._explained(code):
            if _OPENS.fullmatch(code):
                if not self._given:
                    exec(code, self.scope)
            elif report and (named := _NAMES_ONE.fullmatch(code)):
                prefix = "fig-" if named[1] == "figure" else "tbl-"
                made = self._named(report, prefix + named[2].removeprefix(prefix))
            elif report and _ONLY_SHOWS.fullmatch(code):
                exec(code, self.scope)
            elif report and self._self_contained(code):
                made = [self._remembered(report, code, options)]
            else:
                return self._shown(self._own(cell, options), options)
        return self._shown([self._keep(cell, []), *made] if options.get("echo") else made, options)

    def _shown(self, made: list[Made], options: dict[str, Any]) -> list[Made]:
        if report := self.report:
            names, report.shown = report.shown, []
            made = made + [piece for name in names for piece in self._named(report, name)]
        if False in (options.get("include"), options.get("output")):
            return [piece for piece in made if isinstance(piece, int)]
        return made

    def _named(self, report: Report, name: str) -> list[Made]:
        made: list[Made] = []
        for id_ in () if name in report.spec.omit else report.ids(name):
            if id_ in report.prebuilt["floats"]:
                fields = report.prebuilt["floats"][id_]
                made += [Float(id_, str(report.folder), **fields)] if fields else []
            else:
                call = f"report.{'figure' if id_.startswith('fig-') else 'table'}({id_!r})"
                made += filter(None, [self._remembered(report, call, {})])
        return made or [None]

    def _self_contained(self, code: str) -> bool:
        """Whether the cell can be cached: one expression that uses only `report`, plotnine and
        great-tables, after any imports from those."""
        with suppress(SyntaxError):
            *imports, last = ast.parse(code).body or [ast.Pass()]
            names = {node.id for node in ast.walk(last) if isinstance(node, ast.Name)}
            outside = (names - {"report", "nouns"}) & {*self.scope, *vars(builtins)}
            borrowed = all(_of_libraries(self.scope.get(name)) for name in outside)
            ours = all(isinstance(i, ast.ImportFrom) and i.module in _LIBRARIES for i in imports)
            begins = re.match(r"report\.(figure|table)\(", ast.unparse(last).lstrip("("))
            return bool(
                isinstance(last, ast.Expr)
                and begins
                and borrowed
                and ours
                and not re.search(r"\.(save|write_\w+|show|as_\w+)\(", code)
            )
        return False

    def _remembered(self, report: Report, code: str, options: dict[str, Any]) -> Float | None:
        def build(folder: Path) -> None:
            fields = None
            with suppress(DoesNotApply):
                report.asked = []
                fields = _stored(self._last_value(code), report, options, folder)
            (folder / "float.json").write_text(json.dumps(fields), "utf-8")

        sizes = {key: value for key, value in options.items() if not key.endswith("-cap")}
        key = store.digest(report.folder.name, report.part, code, repr(sizes))
        return _loaded(store.entry("cells", key, build))

    def _own(self, cell: str, options: dict[str, Any]) -> list[Made]:
        from shoal.document.notebook import captured, shell_for

        if report := self.report:
            report.asked = []
        code, made = shell_for(self.scope).transform_cell(cell), list[Made]()
        with captured() as outputs:
            try:
                value = self._last_value(code)
            except DoesNotApply:
                return [None]
            if report and _is_float(value):
                made.append(self._afresh(value, report, options))
            elif not cell.rstrip().endswith(";"):
                outputs.display(value)
        if made:
            cell = re.sub(r"(?m)^#\| *(label|fig-\w+|tbl-\w+):.*\n", "", cell)
        return (
            [self._keep(cell, outputs.listed), *made]
            if outputs.listed or options or not made
            else made
        )

    def _afresh(self, value: Any, report: Report, options: dict[str, Any]) -> Float | None:
        def build(folder: Path) -> None:
            fields = _stored(value, report, options, folder)
            (folder / "float.json").write_text(json.dumps(fields), "utf-8")

        return _loaded(store.entry("cells", uuid.uuid4().hex, build))

    def _keep(self, cell: str, outputs: list[dict[str, Any]]) -> int:
        source = cell.splitlines(keepends=True)
        count = {"execution_count": len(self.cells) + 1, "id": f"cell-{len(self.cells)}"}
        self.cells.append(
            count | {"cell_type": "code", "metadata": {}, "source": source, "outputs": outputs}
        )
        return len(self.cells) - 1

    def _last_value(self, code: str) -> Any:
        """Run statements and return the last value, importing any plotting or table names."""
        tree = ast.parse(code)
        named = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
        bound = {node.id for node in named if not isinstance(node.ctx, ast.Load)}
        missing = {node.id for node in named} - bound - {*self.scope, *vars(builtins)}
        for library in _LIBRARIES if missing and _NAMES_ONE.search(code) else ():
            offered = vars(importlib.import_module(library))
            self.scope |= {
                name: offered[name] for name in missing & offered.keys() - self.scope.keys()
            }
        last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
        exec(compile(tree, "<cell>", "exec"), self.scope)
        if not isinstance(last, ast.Expr):
            return None
        return eval(compile(ast.Expression(last.value), "<cell>", "eval"), self.scope)

    @contextmanager
    def _explained(self, code: str) -> Iterator[None]:
        """Report an error in the author's code by quoting that code, with no traceback."""
        try:
            yield
        except ShoalError:
            raise
        except Exception as error:
            said = "".join(traceback.format_exception_only(error)).strip()
            if isinstance(error, NameError) and error.name:
                said += f". {suggest(error.name, (k for k in self.scope if k[0] != '_'))}"
            raise ShoalError(
                f"This code in the document failed:\n\n{code.strip()}\n\n{said}"
            ) from None


def _of_libraries(value: object) -> bool:
    """Whether it is a function or class of plotnine or great-tables, and not an instance."""
    home = getattr(value, "__module__", None) or ""
    return hasattr(value, "__name__") and home.partition(".")[0] in _LIBRARIES


def _is_float(value: object) -> bool:
    kinds = (("plotnine", "ggplot"), ("great_tables", "GT"), ("shoal.document.catalogue", "Tabs"))
    return any(isinstance(value, getattr(sys.modules.get(home), kind, ())) for home, kind in kinds)


def _stored(value: Any, report: Report, options: dict[str, Any], folder: Path) -> dict[str, Any]:
    from shoal.document.floats import store_changed

    if not _is_float(value):
        raise ShoalError(
            f"A cell that starts with a figure or table gave a {type(value).__name__}. "
            "Assign it to a name, and end the cell with that name."
        )
    return store_changed(value, report.catalogue, report.asked[-1:], options, folder)


def _loaded(folder: Path) -> Float | None:
    fields = json.loads((folder / "float.json").read_bytes())
    return Float(folder=str(folder), **fields) if fields else None
