"""The commands, their arguments and their help."""

import sys
from argparse import Action, ArgumentParser, RawDescriptionHelpFormatter
from pathlib import Path
from typing import Any, NoReturn

from shoal.cli.options import ANALYSED, AUDITED, EVERY, MONITORED, READING, add_options

_ESTIMATES = """
The columns that you name say what is estimated for each group:
  --value X                           the mean of X
  --value X --weight W                the same, where each X averages W observations
  --value X --se S                    the same, where each X has a known standard error
  --count N [--exposure E]            frequency: N per unit of E, or per row
  --count N --trials T                a proportion
  --value X --count N                 severity, where X is the total of N claims
  --value X --exposure E [--count N]  pure premium
With --claims FILE --key K, that file gives the count N, and holds X.
"""
_EXAMPLES = {
    "report": [
        "claims.xlsx --group Region --value Paid --out review",
        "policies.csv --group Zone --count Claims --exposure Years --to html,docx --out review",
        "spec.yml --previous review --out review-2",
    ],
    "fit": ["claims.csv --group Region --value Paid", "spec.yml --strict --out results"],
    "audit": ["fit.nc --out audit", "fit.nc --data policies.csv --group Zone --strict --out audit"],
    "predict": [
        "review renewals.csv --out priced.csv",
        "review renewals.xlsx --current Premium --out priced.xlsx",
    ],
    "monitor": ["review this-year.csv --strict --out monitoring"],
    "init": [
        "pricing claims.csv --group Region --value Paid",
        "pricing policies.csv --group Zone --count Claims --name frequency",
    ],
    "upgrade": ["pricing"],
    "verify": ["review", "review --data archive/claims.xlsx"],
    "quarto": ["render pricing"],
}


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}\nSee `{self.prog} --help`.\n")


class _Version(Action):
    """Look the version up only when it is asked for, since that takes a slow import."""

    def __call__(self, *given: Any, **named: Any) -> None:
        from importlib.metadata import version

        print(f"shoal {version('shoal')}")
        sys.exit()


def parser() -> ArgumentParser:
    """The parser of the whole command line."""
    main = _Parser(
        prog="shoal",
        description="From grouped data to a validated report of a Bayesian hierarchical model.",
        epilog=_examples([f"{name} {lines[0]}" for name, lines in _EXAMPLES.items()]),
        formatter_class=RawDescriptionHelpFormatter,
    )
    main.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = main.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, usage: str, more: str = "") -> ArgumentParser:
        added = commands.add_parser(
            name,
            help=summary,
            usage=f"shoal {name} {usage}",
            description=f"{summary[0].upper()}{summary[1:]}.\n{more}",
            epilog=_examples([f"{name} {line}" for line in _EXAMPLES[name]]),
            formatter_class=RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        added.add_argument("-q", "--quiet", action="store_true", help="show no progress")
        return added

    usage = "DATA|SPEC.yml [options]"
    report = command("report", "analyse the data and write the documents", usage, _ESTIMATES)
    _out(report, Path("shoal-report"), "the folder to write (default shoal-report)")
    fit = command("fit", "analyse the data and print the estimates", usage, _ESTIMATES)
    _out(fit, None, "write the result files to this folder")
    audit = command("audit", "check a model that was fitted elsewhere", "FIT.nc|SPEC.yml [options]")
    audit.add_argument("input", type=Path, metavar="FIT.nc|SPEC.yml", help="ArviZ data, or a spec")
    _out(audit, Path("shoal-audit"), "the folder to write (default shoal-audit)")
    add_options(audit, AUDITED)
    monitor = command(
        "monitor", "set a stored model against later experience", "DIR FILE [options]"
    )
    _out(monitor, Path("shoal-monitor"), "the folder to write (default shoal-monitor)")
    add_options(monitor, MONITORED)
    for writing in (report, audit, monitor):
        writing.add_argument(
            "--to",
            default="html,pdf",
            metavar="FORMATS",
            help="of html,pdf,docx (default html,pdf)",
        )

    predict = command("predict", "score rows with a stored model", "DIR FILE --out FILE [options]")
    for using in (predict, monitor):
        using.add_argument("folder", type=Path, metavar="DIR", help="the folder of a finished run")
        using.add_argument("input", type=Path, metavar="FILE", help="the rows, in any format")
    predict.add_argument(
        "--out", type=Path, required=True, metavar="FILE", help="a .csv, .tsv, .xlsx or .parquet"
    )
    predict.add_argument(
        "--current", metavar="COL", help="each row's current rate per unit, to give the change"
    )
    add_options(predict, READING, settable=False)

    init = command("init", "make a Quarto project of your own", f"DIR {usage}", _ESTIMATES)
    init.add_argument("folder", type=Path, metavar="DIR", help="a new or an existing project")
    init.add_argument("--name", default="report", help="the report's name (default report)")
    for analysing in (report, fit, init):
        analysing.add_argument(
            "input", type=Path, metavar="DATA|SPEC.yml", help="CSV, TSV, Excel, Parquet, or a spec"
        )
        add_options(analysing, EVERY if analysing is init else ANALYSED)

    upgrade = command("upgrade", "bring a project into step with this version", "[DIR]")
    upgrade.add_argument(
        "folder", type=Path, nargs="?", default=Path(), metavar="DIR", help="by default, this one"
    )
    verify = command("verify", "rerun an analysis and say whether it reproduces", "DIR [options]")
    verify.add_argument("folder", type=Path, metavar="DIR", help="the folder of a finished run")
    verify.add_argument("--data", type=Path, metavar="PATH", help="the data, if they have moved")
    for key in ("claims", "neighbours", "map"):
        verify.add_argument(f"--{key}", type=Path, metavar="PATH", help=f"the {key} file, likewise")
    command("quarto", "run Quarto with Shoal's Python, fetching it if need be", "ARGUMENTS")
    return main


def _out(command: ArgumentParser, default: Path | None, summary: str) -> None:
    command.add_argument("--out", type=Path, default=default, metavar="DIR", help=summary)
    command.add_argument("--strict", action="store_true", help="exit with 1 if the verdict is fail")


def _examples(lines: list[str]) -> str:
    return "examples:\n" + "\n".join(f"  shoal {line}" for line in lines)
