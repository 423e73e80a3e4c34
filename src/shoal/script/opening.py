"""The lines of a script that open a file as `cells`, a data frame of what it holds."""

from shoal.data.recipe import Recipe


def opening(recipe: Recipe) -> list[str]:
    """The lines for any format. Only an empty cell is missing, since `NA` can be a label."""
    form = recipe.storage.form
    if form in ("text", "frame", "workbook"):
        return _table(recipe)
    if form == "parquet":
        textual = dict.fromkeys(recipe.storage.textual, "str")
        return [
            "cells = pd.read_parquet(path)",
            "cells = cells.reset_index(drop=cells.index.names[0] in (None, *cells))",
            *([f"cells = cells.astype({textual!r})"] if textual else []),
        ]
    return _statistical(recipe)


def _table(recipe: Recipe) -> list[str]:
    storage, options = recipe.storage, ["path"]
    if storage.separator not in (None, ","):
        options.append('sep=r"\\s+"' if storage.separator == " " else f"sep={storage.separator!r}")
    if storage.encoding:
        options.append(f"encoding={storage.encoding!r}")
    if storage.sheet is not None:
        options.append(f"sheet_name={storage.sheet!r}")
    if storage.returns and recipe.titles:
        options.append("lineterminator='\\r'")
    if recipe.titles:
        options.append(f"skiprows={recipe.titles}")
    as_written = ["keep_default_na=False", "na_values=['']"]
    if storage.form == "workbook":
        options += ["engine='calamine'", "dtype=object", *as_written]
        lines = [f"cells = pd.read_excel({', '.join(options)})"]
        if any(name[:1].isdigit() for name in recipe.headers.values()):
            lines.append("cells = cells.rename(columns=str)")
        if merged := [recipe.headers[name] for name in recipe.merged_down]:
            lines += ["# A merged cell stands for each of its rows."]
            lines += [f"cells[{merged!r}] = cells[{merged!r}].ffill()"]
        return lines
    if storage.ragged or (recipe.strays.rows and not storage.numbered):
        options += ["index_col=False", "usecols=lambda name: True"]
    if recipe.strays.rows:
        options.append("skip_blank_lines=False")
    lines = [f"cells = pd.read_csv({', '.join([*options, 'dtype=str', *as_written])})"]
    if storage.numbered:
        lines.append("cells = cells.reset_index(drop=True)")
    if storage.form == "frame":
        lines.insert(0, "# The data were a data frame. Save it with frame.to_csv(path).")
    return lines


def _statistical(recipe: Recipe) -> list[str]:
    storage = recipe.storage
    options = f", encoding={storage.encoding!r}" if storage.encoding else ""
    lines = [f"cells, about = pyreadstat.read_{storage.form}(str(path){options})"]
    if storage.catalogue:
        lines += [
            f"catalogue = Path(path).with_name({storage.catalogue!r})",
            f"formats = pyreadstat.read_sas7bcat(str(catalogue){options})[1].value_labels",
            "labels = {name: formats.get(key) for name, key in about.variable_to_label.items()}",
        ]
    elif storage.labelled:
        lines.append("labels = about.variable_value_labels")
    for name, each in storage.periods.items():
        part = {2: "H{:.0f}", 4: "Q{:.0f}", 12: "M{:02.0f}", 52: "W{:02.0f}"}[each]
        named = f"{'{:.0f}' + part!r}.format(1960 + n // {each}, n % {each} + 1)"
        lines += ["# Stata counts periods from 1960."]
        lines += [f"cells[{name!r}] = cells[{name!r}].dropna().map(lambda n: {named})"]
    return lines
