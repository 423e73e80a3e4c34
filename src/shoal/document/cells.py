"""The script that `render/hooks/engine.js` runs: a `.qmd` on stdin, its Markdown on stdout."""

import json
import os
import sys

from shoal.document.report import LEVELS, UPGRADE, WEAVING
from shoal.document.signpost import signpost
from shoal.document.weave import weave
from shoal.errors import ShoalError
from shoal.process import tune
from shoal.spec.quarto import document_spec

if __name__ == "__main__":
    tune()
    try:
        if WEAVING not in os.environ:
            raise ShoalError(UPGRADE)
        # Keep stdout for the JSON answer, and send whatever cells print to stderr.
        answer = os.fdopen(os.dup(1), "w")
        os.dup2(2, 1)
        # As in a notebook, a cell can import a module that lies beside the document.
        sys.path.append("")
        with answer:
            source = sys.stdin.buffer.read().decode()
            spec = None if LEVELS in os.environ else document_spec()
            woven = signpost(spec) if spec and spec.many else weave(source)
            json.dump(vars(woven), answer)
    except ShoalError as error:
        sys.exit(f"ShoalError: {error}")
