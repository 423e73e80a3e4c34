"""Expressions of a script that turn a column of `cells` into numbers or labels."""

from collections.abc import Sequence

from shoal.data.codes import as_numbers
from shoal.data.labels import label_keys
from shoal.data.notation import Notation, Rewrite
from shoal.data.recipe import Recipe, band_edges, merges
from shoal.spec import Spec

_KEY = (
    '"""Labels without their differences of case, spacing and typography."""',
    "column = column.str.normalize('NFKD').str.lower().str.replace(r'\\s+', ' ', regex=True)",
    "column = column.str.translate(str.maketrans('‘’“”‐–—−', '\\'\\'\"\"----'))",
    r"column = column.replace(r'([^\W\d_]|[\u0300-\u036f])\. ?$', r'\1', regex=True)",
    "return column.str.strip()",
)
"""The body of a function that does in pandas what `label_keys` does in Arrow."""


class Inexpressible(Exception):
    """Shoal made a repair that a short script cannot. The argument says which."""


class ColumnReader:
    """Writes the expressions, and collects the small functions that they call."""

    def __init__(self, spec: Spec, recipe: Recipe) -> None:
        self.spec, self.recipe = spec, recipe
        self._functions: dict[tuple[str, ...], str] = {}

    @property
    def functions(self) -> list[str]:
        """The definitions, each followed by an empty line."""
        return [
            line
            for body, name in self._functions.items()
            for line in (f"def {name}(column):", *(f"    {step}" for step in body), "")
        ]

    def _call(self, stem: str, body: Sequence[str], argument: str) -> str:
        """A call of a function with this body. Columns that need the same steps share it."""
        taken = sum(name.startswith(stem) for name in self._functions.values())
        name = self._functions.setdefault(tuple(body), f"{stem}_{taken + 1}" if taken else stem)
        return f"{name}({argument})"

    def _cells(self, name: str) -> str:
        return f"cells[{self.recipe.headers[name]!r}]"

    def numbers(self, name: str, notation: Notation | None) -> str:
        """The column as floats."""
        if notation is None:
            raise Inexpressible(f"Column {name!r} mixes ways of writing numbers or dates")
        if notation.formats:
            return self._call("years", _dates(notation), self._cells(name))
        steps = _steps(notation.rewrites)
        if notation.blanks:
            steps.insert(0, f"column = column.mask(column.isin({list(notation.blanks)!r}))")
        if notation.untidy:
            steps.append("column = pd.to_numeric(column, errors='coerce')  # other text is missing")
            steps.append("column = column.mask(np.isinf(column))")
        if notation.codes:
            steps.append(f"column = column.mask(column.astype(float).isin({list(notation.codes)}))")
        if not steps:
            return f"{self._cells(name)}.astype(float)"
        return self._call("numbers", [*steps, "return column.astype(float)"], self._cells(name))

    def text(self, name: str) -> str:
        """The column as tidy text."""
        spelling, cells = self.recipe.spellings[name], self._cells(name)
        storage, header = self.recipe.storage, self.recipe.headers[name]
        if not spelling.repeatable:
            raise Inexpressible(f"Column {name!r} has labels that pandas would write otherwise")
        if header in storage.labelled:
            cells += f".astype(object).replace(labels[{header!r}])"
        if spelling.mixed:
            written = "lambda c: f'{c:.15g}' if isinstance(c, float) else str(c)"
            cells += f".map({written}, na_action='ignore')"
        if storage.form not in ("text", "frame"):
            cells += ".astype('str')"
        elif not spelling.rewrites:
            return cells
        if not spelling.rewrites and storage.form == "workbook":
            return cells
        steps = [*_steps(spelling.rewrites), "return column.mask(column == '')"]
        return self._call("text", steps, cells)

    def loose(self, name: str) -> bool:
        """Whether the column's labels are matched by their keys."""
        return name in self.recipe.spellings and self.recipe.spellings[name].loose

    def key(self, name: str, labels: str) -> str:
        """Labels in the form in which they are matched."""
        return self._call("key", _KEY, labels) if self.loose(name) else labels

    def keys(self, name: str, given: Sequence[str]) -> list[str]:
        """The labels that a setting names, in that same form."""
        return label_keys(given).to_pylist() if self.loose(name) else list(given)

    def among(self, name: str, labels: str, given: Sequence[str]) -> str:
        """Whether each label is one of those given."""
        labels += ".fillna('')" if "" in given else ""
        return f"{self.key(name, labels)}.isin({self.keys(name, given)!r})"

    def labels(self, name: str) -> list[str]:
        """The lines that take `data[name]` from what the file holds to its levels."""
        column, lines = f"data[{name!r}]", []
        codes: tuple[str, ...] = ()
        if bands := self.recipe.bands.get(name):
            edges = band_edges(self.spec, name)
            lines += [
                "# Each band holds its lower edge.",
                f"edges, bands = [-np.inf, {', '.join(map(repr, edges))}, np.inf], {list(bands)!r}",
                f"{column} = pd.cut({column}, edges, right=False, labels=bands).astype('str')",
            ]
        elif codes := self.recipe.spellings[name].codes:
            coded = self.among(name, column, codes)
            if numbers := as_numbers(codes):
                coded += f" | pd.to_numeric({column}, errors='coerce').isin({numbers})"
            lines += ["# Codes for no label.", f"{column} = {column}.mask({coded})"]
        if merged := merges(self.spec, name):
            blank = label_keys(["", *codes]).to_pylist()
            spelt = dict(zip(label_keys(bands or ()).to_pylist(), bands or (), strict=True))
            new = {}
            for label, members in merged.items():
                given = (*members, label) if self.loose(name) else members
                for old, key in zip(given, label_keys(given).to_pylist(), strict=True):
                    gone = key in blank or set(as_numbers([old])) & set(as_numbers(codes))
                    new["" if gone else spelt.get(key, self.keys(name, [old])[0])] = label
            keys = self.key(name, f"{column}.fillna('')" if "" in new else column)
            lines += ["# Merged labels.", f"merged = {new!r}"]
            lines += [f"{column} = {keys}.map(merged).astype('str').fillna({column})"]
        return lines


def _steps(rewrites: Sequence[Rewrite]) -> list[str]:
    return [
        f"column = column.replace({r.pattern!r}, {r.replacement!r}, regex=True)  # {r.what}"
        for r in rewrites
    ]


def _dates(notation: Notation) -> list[str]:
    first, *others = (
        f"pd.to_datetime(column, format={form!r}, errors='coerce')" for form in notation.formats
    )
    share = " + (dates.dt.day_of_year - 1) / (365 + dates.dt.is_leap_year)"
    return [
        "column = column.astype('str')",
        *_steps(notation.rewrites),
        f"dates = {first}",
        *(f"dates = dates.fillna({other})" for other in others),
        "return dates.dt.year.astype(float)" + ("" if notation.floored else share),
    ]
