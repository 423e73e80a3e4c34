"""The options that mirror the spec's keys. Each stays text until the spec validates it."""

from argparse import ArgumentParser, Namespace
from typing import Any, NamedTuple

from shoal.errors import ShoalError


class Option(NamedTuple):
    """A key of the spec, dotted if it lies in a block. With no `metavar` it is a switch."""

    key: str
    metavar: str
    help: str
    many: bool = False
    alias: str = ""


OPTIONS = {
    "columns": [
        Option("group", "COL", "what to estimate by; repeat for several factors", True),
        Option("nested", "", "each factor lies inside the one before it"),
        Option("value", "COL", "an amount or measurement"),
        Option("weight", "COL", "how many observations each value averages"),
        Option("se", "COL", "each value's known standard error"),
        Option("variance", "COL", "each value's known variance, in place of --se"),
        Option("count", "COL", "a number of claims or events"),
        Option("exposure", "COL", "the exposure behind each row"),
        Option("trials", "COL", "how many trials each count is out of"),
        Option("expected", "COL", "what the current tariff expects of each row"),
        Option("limit", "COL|AMOUNT", "where each loss is cut off; a blank means no limit"),
        Option("deductible", "COL|AMOUNT", "the amount below which a loss goes unrecorded"),
        Option("time", "COL", "a date or period, for drift and a back-test"),
        Option("covariates", "COL", "a column to adjust for; repeatable", True, "covariate"),
    ],
    "a claims file": [
        Option("claims", "FILE", "one row per claim; it gives the counts, and holds --value"),
        Option("key", "COL", "what names the policy in both files; repeatable", True),
        Option("claims_sheet", "NAME", "the sheet that holds the claims"),
    ],
    "places": [
        Option("neighbours", "FILE", "a table of pairs of neighbouring places"),
        Option("coordinates", "X,Y", "the two columns that locate each place, such as long,lat"),
        Option("map", "FILE", "the places' borders, as GeoJSON"),
        Option("smoothing", "KIND", "neighbours (the default), or none to map without it"),
    ],
    "reading": [
        Option("sheet", "NAME", "the sheet of a workbook"),
        Option("decimal", "MARK", "the decimal mark, . or ,"),
        Option("encoding", "NAME", "the encoding of text that is not UTF-8, such as cp1252"),
        Option("missing", "CODE", "a code for no value, such as -99 or Age=99; repeatable", True),
        Option("filter", "TEST", "keep rows that pass, such as 'Year >= 2020'; repeatable", True),
        Option("by", "COL", "write a report for each level of this column, and an index"),
        Option("level", "LABEL", "with --by, write the report of this level alone"),
        Option("exclude", "KIND", "leave out invalid or nonpositive rows; repeatable", True),
    ],
    "model": [
        Option("family", "NAME", "such as normal, lognormal or gamma; by default Shoal chooses"),
        Option("transform", "FORM", "identity, log or 'log(x+50)'"),
        Option("shift", "NUMBER", "added to each value before its log is taken"),
        Option("link", "NAME", "logit or probit, for a proportion"),
        Option("mixture", "GROUP", "give this group two modes; repeatable", True),
        Option("interactions", "PAIR", "auto (the default), none, or Zone:Class; repeatable", True),
        Option("cap", "AMOUNT", "cap large claims, and spread the excess back"),
        Option("predict", "GROUP", "also estimate this group, seen or not; repeatable", True),
        Option("benchmark", "NUMBER", "compare groups with this figure per unit, not the average"),
        Option("holdout", "WHICH", "rows to score and not fit: 'Split = test', or 0.2"),
        Option("validation", "LEVEL", "none, standard (the default) or full"),
        Option("seed", "N", "the seed of all random numbers (default 1)"),
        Option("sampler.draws", "N", "draws per chain; by default as many as convergence needs"),
        Option("sampler.tune", "N", "warm-up steps per chain"),
        Option("sampler.chains", "N", "the number of chains"),
        Option("sampler.target_accept", "P", "the acceptance rate that the sampler aims for"),
    ],
    "catastrophe": [
        Option("catastrophe", "", "treat each row as an event; the options below imply it"),
        Option("catastrophe.period", "SPAN", "such as 1990-2021, or 2018-07-01..2023-06-30"),
        Option("catastrophe.threshold", "AMOUNT", "the smallest loss that counts as an event"),
        Option("catastrophe.max_loss", "AMOUNT", "the largest loss that one event can cause"),
        Option(
            "catastrophe.layers",
            "LAYER",
            "such as '500 xs 1000, 1 reinstatement'; repeatable",
            True,
            "layer",
        ),
        Option("catastrophe.year_table", "", "save the simulated years as years.csv"),
        Option("catastrophe.trend_to", "YEAR", "carry the trend in frequency to this year"),
    ],
    "a fit made elsewhere": [
        Option("data", "FILE", "the rows that it was fitted to, in the same order"),
        Option("observed", "NAME", "which of several observed variables to examine"),
    ],
    "a stored model": [
        Option("monitor", "DIR", "set the data against the model in this folder"),
    ],
    "document": [
        Option(
            "document", "JOB", "article, rating, losses or catastrophe; by default chosen to suit"
        ),
        Option("brief", "", "a short version, for a manager or a committee"),
        Option("title", "TEXT", "the title"),
        Option("author", "TEXT", "the author"),
        Option("subject", "TEXT", "what the data describe"),
        Option("units", "TEXT", "the units of the value, such as GBP"),
        Option("per", "N", "print rates per N units of exposure, such as 100000"),
        Option("suppress", "N", "withhold whatever rests on fewer than N people or events"),
        Option("basis", "TEXT", "the basis of the amounts, such as '2024 prices, gross'"),
        Option("source", "TEXT", "where the data came from"),
        Option("notes", "TEXT", "a note on the data; repeatable", True, "note"),
        Option("omit", "SECTION", "leave a section out; repeatable", True),
        Option("standards", "NAME", "map the report to a standard; repeatable", True, "standard"),
        Option("previous", "DIR", "say what changed since the run in this folder"),
    ],
}
# The keys that each command takes as options.
READING = ("sheet", "decimal", "encoding", "missing")
AUDITED = (
    *READING, "group", "nested", "exposure", "trials", "time", "covariates", "filter", "seed",
    "title", "author", "subject", "source", "notes", "omit", "brief", "previous", "data",
    "observed",
)  # fmt: skip
MONITORED = (
    *READING, "filter", "exclude", "claims", "key", "claims_sheet", "time", "value", "count",
    "exposure", "seed", "title", "author", "omit", "brief",
)  # fmt: skip
EVERY = tuple(option.key for options in OPTIONS.values() for option in options)
ANALYSED = tuple(key for key in EVERY if key not in ("data", "observed", "monitor"))


def add_options(parser: ArgumentParser, keys: tuple[str, ...], settable: bool = True) -> None:
    """Give a command the options of these keys, and if `settable` a way to set any other."""
    for title, options in OPTIONS.items():
        group = parser.add_argument_group(title)
        for option in (option for option in options if option.key in keys):
            name = option.key.rpartition(".")[2].replace("_", "-")
            flags = [f"--{flag}" for flag in (option.alias, name) if flag]
            how: dict[str, Any] = {"action": "store_const", "const": True}
            if option.metavar:
                how = {"action": "append" if option.many else "store", "metavar": option.metavar}
            group.add_argument(*flags, dest=option.key, help=option.help, **how)
    if not settable:
        return
    parser.add_argument_group("any other key of the spec").add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=YAML",
        help="such as 'priors.between=half-normal(0.5)' or 'bands.Age=[25, 40, 60]'; repeatable",
    )


def given_keys(arguments: Namespace) -> dict[str, Any]:
    """The keys that the command line sets, nested as in the spec."""
    from shoal.spec.load import overlay, parse_yaml

    pairs = [(key, getattr(arguments, key, None)) for key in EVERY]
    for setting in arguments.set:
        key, _, text = setting.partition("=")
        if not key or not text:
            raise ShoalError(f"--set '{setting}' must be KEY=VALUE, such as nouns.row=claim.")
        nested = text.startswith(("[", "{"))
        pairs.append((key, parse_yaml(f"v: {text}", f"--set {key}")["v"] if nested else text))
    keys: dict[str, Any] = {}
    for key, value in pairs:
        if value is not None:
            for name in reversed(key.split(".")):
                value = {name: value}
            keys = overlay(keys, value)
    return keys
