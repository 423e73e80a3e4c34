"""Shoal from Python."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

import pandas as pd

from shoal.analysis.cache import Progress, cached_analysis, silent
from shoal.analysis.stored import stored_model
from shoal.errors import ShoalError
from shoal.results import verify as verification
from shoal.results.folder import check_folders, write_results
from shoal.results.levels import level_spec, worst_first
from shoal.results.summary import group_table, league_table, summary
from shoal.scorer import Scorer
from shoal.spec import Spec
from shoal.spec.load import audit_spec, load_spec

if TYPE_CHECKING:
    from great_tables import GT
    from plotnine import ggplot
    from xarray import DataTree

    from shoal.analysis.records import Analysis
    from shoal.analysis.review import Review
    from shoal.checks.finding import Finding, Status
    from shoal.document.catalogue import Catalogue

type Data = pd.DataFrame | str | Path | Spec
type Settings = Spec | str | Path | None


@overload
def analyse(data: Data, spec: Settings = None, *, by: str, **options: Any) -> Results: ...
@overload
def analyse(data: Data, spec: Settings = None, *, by: None = None, **options: Any) -> Result: ...
def analyse(
    data: pd.DataFrame | str | Path | Spec,
    spec: Spec | str | Path | None = None,
    *,
    progress: Progress | None = None,
    **options: Any,
) -> Result | Results:
    """Fit and validate a hierarchical model: `analyse(claims, group="Region", value="Paid")`.

    `data` is a data frame, a data file, a spec file or a `Spec`. Beside a frame or a data file,
    `spec` gives the other settings. `options` are keys of the spec, and override both.
    `progress`, such as `print`, is called with the name of each step. `claims` and `neighbours`
    may be data frames. With `by`, it gives `Results`: one for each level.
    """
    frame = None
    for key in options.keys() & {"claims", "neighbours"}:
        options[key] = _as_file(options[key], f"{key}.csv")
    if isinstance(data, pd.DataFrame):
        frame, settings = data, load_spec(spec, **options).model_copy(update={"data": None})
    elif not isinstance(data, str | Path | Spec):
        raise ShoalError(
            f"The data are a {type(data).__name__}. Give a pandas DataFrame or a path."
        )
    elif spec is None:
        settings = load_spec(data, **options)
    else:
        settings = load_spec(spec, data=data, **options)
    if settings.monitor and frame is not None:
        raise ShoalError("These settings name a model. Give it and the frame to shoal.monitor.")
    if settings.audit and frame is not None:
        raise ShoalError("These settings name a fit. Give it and the frame to shoal.audit.")
    if settings.many:
        return Results(settings, frame, progress or silent)
    check_folders(settings, None)
    return Result(cached_analysis(settings, frame, progress))


def audit(
    fit: DataTree | str | Path,
    model: Any = None,
    *,
    data: pd.DataFrame | str | Path | None = None,
    out: str | Path | None = None,
    to: str | Sequence[str] = "html,pdf",
    progress: Progress | None = None,
    **options: Any,
) -> Result:
    """Check a model that was fitted elsewhere: `audit(idata, model, data=rows, group="Zone")`.

    `fit` is ArviZ data, its NetCDF file, or a spec that names one. Given the PyMC or Bambi `model`,
    Shoal computes what the fit lacks, on a copy. `data` holds the rows that it was fitted to, in
    order. With `out`, the documents and result files are written there.
    """
    from shoal.auditing import completion
    from shoal.auditing.tree import open_tree

    if isinstance(data, pd.DataFrame):
        data = completion.keep_frame(data)
    stored = isinstance(fit, str | Path)
    spec = audit_spec(
        Path(fit) if isinstance(fit, str | Path) else Path("fit.nc"), data=data, **options
    )
    check_folders(spec, None if out is None else Path(out))
    if model is not None or not stored:
        assert spec.audit
        with open_tree(spec.audit) if stored else nullcontext(completion.as_tree(fit)) as tree:
            if model is not None:
                completion.complete(tree, model, spec.seed, progress or silent)
            spec = spec.model_copy(update={"audit": completion.keep_fit(tree)})
    result = Result(cached_analysis(spec, progress=progress))
    if out is not None:
        result.report(out, to)
    return result


def monitor(
    folder: str | Path,
    data: pd.DataFrame | str | Path,
    *,
    out: str | Path | None = None,
    to: str | Sequence[str] = "html,pdf",
    progress: Progress | None = None,
    **options: Any,
) -> Result:
    """Set the model in a result folder against later rows: `monitor("motor", this_year)`.

    The verdict `fail` calls for a refit. `options` are keys of the spec, such as `filter` and
    `claims`. With `out`, the documents and result files are written there.
    """
    if "claims" in options:
        options["claims"] = _as_file(options["claims"], "claims.csv")
    spec = load_spec(_as_file(data, "data frame"), monitor=folder, **options)
    check_folders(spec, None if out is None else Path(out))
    result = Result(cached_analysis(spec, progress=progress))
    if out is not None:
        result.report(out, to)
    return result


def verify(
    folder: str | Path,
    data: pd.DataFrame | str | Path | None = None,
    claims: pd.DataFrame | str | Path | None = None,
    neighbours: pd.DataFrame | str | Path | None = None,
    map: str | Path | None = None,
) -> verification.Verification:
    """Rerun the analysis in a folder, and say whether it reproduces."""
    data = Path(data) if isinstance(data, str) else data
    given = {"claims": claims, "neighbours": neighbours, "map": map}
    moved = {key: _as_file(rows, f"{key}.csv") for key, rows in given.items()}
    return verification.verify(Path(folder), data, **moved)


def _as_file(rows: Any, name: str) -> Any:
    """A data frame is kept in the cache as a file, and then read like any other."""
    if not isinstance(rows, pd.DataFrame):
        return Path(rows).expanduser() if isinstance(rows, str) else rows
    from shoal.auditing.completion import keep_frame

    named = [level for level in rows.index.names if level is not None and level not in rows]
    return keep_frame(rows.reset_index(level=named) if named else rows, name)


class Result:
    """A finished analysis. A notebook displays it as the report's summary."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis

    @property
    def spec(self) -> Spec:
        """The settings."""
        return self.analysis.spec

    @property
    def groups(self) -> pd.DataFrame:
        """The recommended figures, a row for each group."""
        return group_table(self.analysis.estimates)

    @property
    def league(self) -> pd.DataFrame:
        """Ranks, and chances of being above the average or `benchmark`, as in `league.csv`."""
        return league_table(self.analysis)

    @property
    def verdict(self) -> Status:
        """`pass`, `review` or `fail`."""
        return self.analysis.verdict

    @property
    def checks(self) -> tuple[Finding, ...]:
        """The checks of the recommended figures, worst first."""
        return self.analysis.findings

    @property
    def review(self) -> Review:
        """The run's `digest`, and the `doubts` by key, which `sign_off` and `responses` quote."""
        return self.analysis.review

    @cached_property
    def posterior(self) -> DataTree:
        """The draws as ArviZ data, laid out as in `posterior.nc`."""
        from shoal.auditing.tree import open_tree
        from shoal.results.posterior import posterior

        if self.spec.monitor:
            raise ShoalError("Monitoring draws no posterior. It is in the model's posterior.nc.")
        if self.spec.audit:
            with open_tree(self.spec.audit) as tree:
                return tree.load()
        return posterior(self.analysis)

    @property
    def tables(self) -> list[str]:
        """The names that `table` and `frame` take."""
        return self._catalogue.table_names

    @property
    def figures(self) -> list[str]:
        """The names that `figure` takes."""
        return self._catalogue.figure_names

    def table(self, name: str) -> GT:
        """A table of the report."""
        return self._catalogue.table(name)

    def frame(self, name: str) -> pd.DataFrame:
        """The numbers of a table, at full precision."""
        return self._catalogue.frame(name)[1]

    def figure(self, name: str) -> ggplot | dict[str, ggplot]:
        """A figure of the report; one for each label, where the report shows tabs."""
        return self._catalogue.figure(name)

    def predict(
        self, data: pd.DataFrame | str | Path, current: str | None = None, **reading: Any
    ) -> pd.DataFrame:
        """Any rows with their figures, as `shoal.load(folder).predict` gives them."""
        return self._scorer.predict(data, current, **reading)

    def to_dict(self) -> dict[str, Any]:
        """The contents of `results.json`."""
        return summary(self.analysis)

    def save(self, out: str | Path) -> Path:
        """Write the result files to a folder."""
        check_folders(self.spec, Path(out))
        return write_results(self.analysis, Path(out)).folder

    def report(self, out: str | Path, to: str | Sequence[str] = "html,pdf") -> Path:
        """Write the documents and the result files to a folder."""
        from shoal.render.report import write_report

        names = to if isinstance(to, str) else ",".join(to)
        return write_report(self.spec, Path(out), names, silent, self.analysis)[1].folder

    @cached_property
    def _scorer(self) -> Scorer:
        return Scorer(stored_model(self.analysis))

    @cached_property
    def _catalogue(self) -> Catalogue:
        from shoal.document.catalogue import Catalogue

        return Catalogue(self.analysis)

    def _repr_html_(self) -> str:
        return self._catalogue.summary_html()

    def __repr__(self) -> str:
        from shoal.results.text import summary_lines

        return "\n".join(summary_lines(self.analysis))


class Results(Mapping[str, Result]):
    """The `Result` of each level of `by` that could be fitted, under its label."""

    def __init__(self, spec: Spec, frame: pd.DataFrame | None, progress: Progress) -> None:
        from shoal.render.many import Plan, write_levels

        self.spec, self._progress = spec, progress
        self._plan = Plan(spec, None, frame=None if frame is None else frame.copy(deep=False))
        self._index = write_levels(self._plan, progress)[0]
        self._fitted = [entry.level for entry in self._index.levels if not entry.reason]

    def __getitem__(self, label: str) -> Result:
        if label not in self._fitted:
            raise KeyError(label)
        return Result(cached_analysis(level_spec(self.spec, label), self._plan.frame))

    def __iter__(self) -> Iterator[str]:
        return iter(self._fitted)

    def __len__(self) -> int:
        return len(self._fitted)

    @property
    def index(self) -> pd.DataFrame:
        """Every level's verdict and headline figures, or its `reason` for none, worst first."""
        entries = worst_first(self._index.levels)
        return pd.DataFrame([entry.model_dump(exclude={"key", "files"}) for entry in entries])

    def save(self, out: str | Path) -> Path:
        """Write the index, and each level's result files to a folder of its own."""
        return self._write(Path(out), ())

    def report(self, out: str | Path, to: str | Sequence[str] = "html,pdf") -> Path:
        """As `save`, and write each level's documents too."""
        from shoal.render.job import formats

        return self._write(Path(out), formats(to if isinstance(to, str) else ",".join(to)))

    def _write(self, out: Path, formats: tuple[str, ...]) -> Path:
        from shoal.render.many import write_levels

        write_levels(replace(self._plan, out=out, formats=formats), self._progress)
        return out

    def __repr__(self) -> str:
        from shoal.results.index import index_lines

        return "\n".join(index_lines(self._index, self.spec))
