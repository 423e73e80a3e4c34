"""A cell of the author's own, with its output captured as a Jupyter notebook holds it."""

import base64
import io
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any
from unittest.mock import patch

from IPython.core.interactiveshell import InteractiveShell
from IPython.display import display
from traitlets.config import Config

_DPI = 192


def shell_for(scope: dict[str, Any]) -> InteractiveShell:
    """The shell behind `display` and magics. It keeps no history."""
    os.environ["MPLBACKEND"] = "agg"
    quiet = Config({"HistoryManager": {"enabled": False}})
    shell = InteractiveShell.instance(user_ns=scope, config=quiet)
    # `%matplotlib inline` asks for what `captured` does anyway.
    shell.register_magic_function(lambda line: None, magic_name="matplotlib")
    scope["get_ipython"] = shell.get_ipython
    return shell


class Outputs(io.StringIO):
    """What a cell printed and displayed, in order."""

    def __init__(self) -> None:
        super().__init__()
        self.listed: list[dict[str, Any]] = []

    def write(self, text: str) -> int:
        """Take printed text."""
        if not self.listed or self.listed[-1]["output_type"] != "stream":
            self.listed.append({"output_type": "stream", "name": "stdout", "text": [""]})
        lines = self.listed[-1]["text"]
        lines[-1:] = (lines[-1] + text).splitlines(keepends=True) or [""]
        return len(text)

    def publish(self, data: dict[str, Any], metadata: Any = None, **_: Any) -> None:
        """Take something displayed, in each of its forms."""
        forms = {kind: _as_in_a_notebook(form) for kind, form in data.items()}
        self.listed.append(
            {"output_type": "display_data", "data": forms, "metadata": metadata or {}}
        )

    def display(self, value: object) -> None:
        """Show a cell's last value. Matplotlib's figures are shown when the cell ends."""
        first = value[0] if isinstance(value, list) and value else value
        if value is not None and not type(first).__module__.startswith("matplotlib"):
            display(value)


def _as_in_a_notebook(form: Any) -> Any:
    if isinstance(form, bytes):
        return base64.b64encode(form).decode()
    return form.splitlines(keepends=True) if isinstance(form, str) else form


@contextmanager
def captured() -> Iterator[Outputs]:
    """Collect the output of the code run inside, and then any Matplotlib figures that it left."""
    outputs, publisher = Outputs(), InteractiveShell.instance().display_pub
    with redirect_stdout(outputs), patch.object(publisher, "publish", outputs.publish):
        with warnings.catch_warnings(action="ignore"):
            yield outputs
        if plt := sys.modules.get("matplotlib.pyplot"):
            for figure in map(plt.figure, plt.get_fignums()):
                figure.savefig(picture := io.BytesIO(), dpi=_DPI, bbox_inches="tight")
                size = {"image/png": {"width": round(figure.get_figwidth() * 96)}}
                outputs.publish({"image/png": picture.getvalue()}, size)
            plt.close("all")
