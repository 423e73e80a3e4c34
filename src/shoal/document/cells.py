"""Run a report's cells without Jupyter, for the Quarto engine in `render/hooks/engine.js`.

Standard input lists the cells as JSON, and standard output lists what each one printed.
"""

import io
import json
import sys
from contextlib import redirect_stdout
from typing import Any

from shoal.errors import ShoalError
from shoal.process import tune


def printed_by(cell: str, scope: dict[str, Any]) -> str:
    """Run one cell."""
    with redirect_stdout(io.StringIO()) as output:
        exec(cell, scope)
    return output.getvalue()


if __name__ == "__main__":
    tune()
    names: dict[str, Any] = {}
    try:
        print(json.dumps([printed_by(cell, names) for cell in json.load(sys.stdin.buffer)]))
    except ShoalError as error:
        sys.exit(f"ShoalError: {error}")
