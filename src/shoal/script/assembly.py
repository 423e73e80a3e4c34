"""`model.py`: the leading model in plain PyMC, which regenerates the figures without Shoal."""

import re
from pathlib import Path

from shoal.analysis.records import Analysis
from shoal.models.plain.helpers import helpers_for, imports_for
from shoal.script.figures import figures, functions
from shoal.script.reading import reading_code

_ABOUT = '''"""The model behind this report, in plain PyMC. It needs PyMC and nutpie, and not Shoal.

    python model.py [DATA]

It prints each group's estimate and 95% interval, which equal those in groups.csv within Monte
Carlo error. Its priors and variances were scaled to the report's data, and would not suit others.
"""'''
_IMPORTS = ("import json", "import sys", "from pathlib import Path")
_START = """if __name__ == "__main__":
    if sys.argv[1:]:
        main(sys.argv[1])
    else:
        record = json.loads(Path("run.json").read_bytes()) if Path("run.json").exists() else {}
        data = Path(record.get("data_path") or NAME)
        main(data if data.is_file() else sys.exit("Give the data's path: python model.py DATA"))"""
_START_WITH_CLAIMS = """if __name__ == "__main__":
    record = json.loads(Path("run.json").read_bytes()) if Path("run.json").exists() else {}
    paths = [record.get("data_path") or NAME, record.get("claims_path") or CLAIMS]
    paths[: len(sys.argv[1:])] = sys.argv[1:]
    if not all(Path(path).is_file() for path in paths):
        sys.exit("Give the two files' paths: python model.py DATA CLAIMS")
    main(*paths)"""
_LONG_TABLE = re.compile(r"\.map\(\{(\n.*,){9,}\n *\}\)")
_NEIGHBOURS = re.compile(r"neighbours = \{(\n.*,)+\n *\}")


def script(analysis: Analysis) -> str:
    """The whole file."""
    reading = reading_code(analysis)
    claims = analysis.spec.claims
    paths = "path, claims_path" if claims else "path"
    lines = [
        f"rows = read({paths})",
        *figures(analysis, reading.names),
        "draws = np.prod([part[estimate.index] for part in parts], axis=0)",
        "lower, upper = np.quantile(draws, [0.025, 0.975], axis=0)",
        'table = pd.DataFrame({"estimate": estimate, "lower": lower, "upper": upper})',
        'table.to_csv(sys.stdout, index_label="group", lineterminator="\\n")',
    ]
    if any(label.startswith(tuple("=+-@")) for label in analysis.observations.labels):
        guard = """table.index = table.index.str.replace("^(?=[=+@-])", "'", regex=True)"""
        lines.insert(-1, f"{guard}  # Text, not a formula.")
    main = "\n".join([f"def main({paths}):", *(f"    {line}" for line in lines)])
    own = [*functions(analysis), main]
    parts = [reading.code.strip(), *own, *helpers_for("\n".join(own))]
    start, about = _START, _ABOUT
    if claims:
        start = _START_WITH_CLAIMS.replace("or CLAIMS", f"or {claims.name!r}")
        about = about.replace("[DATA]", "[DATA [CLAIMS]]")
    start = start.replace("or NAME", f"or {reading.path!r}", 1)
    libraries = imports_for("\n".join(parts))
    standard = sorted({*_IMPORTS, *reading.imports} - {*libraries}, key=lambda x: (x[0] == "f", x))
    imports = [*standard, "", *libraries]
    return "\n\n\n".join(["\n\n".join([about, "\n".join(imports)]), *parts, start]) + "\n"


def abridged(code: str) -> str:
    """Some of a script for print, where a table of numbers by group would run to pages."""
    return _NEIGHBOURS.sub("neighbours = {...}", _LONG_TABLE.sub(".map({...})", code))


def write_script(analysis: Analysis, path: Path) -> None:
    """Write `model.py`."""
    path.write_text(script(analysis), encoding="utf-8")
