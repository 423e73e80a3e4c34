"""What the Quarto engine in `render/hooks/engine.js` runs: a document in, and its Markdown out."""

import json
import os
import sys

from shoal.document.report import UPGRADE, WEAVING
from shoal.document.weave import weave
from shoal.errors import ShoalError
from shoal.process import tune

if __name__ == "__main__":
    tune()
    try:
        if WEAVING not in os.environ:
            raise ShoalError(UPGRADE)
        # Whatever a cell's own subprocesses print must not mix with the answer.
        answer = os.fdopen(os.dup(1), "w")
        os.dup2(2, 1)
        # As in a notebook, a cell can import a module that lies beside the document.
        sys.path.append("")
        with answer:
            json.dump(vars(weave(sys.stdin.buffer.read().decode())), answer)
    except ShoalError as error:
        sys.exit(f"ShoalError: {error}")
