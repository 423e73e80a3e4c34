"""Install Quarto from conda-forge: `python conda.py PREFIX [PACKAGE ...]`.

`./run` uses this file before anything is installed, so it keeps to Python 3.10 and imports
nothing of Shoal's.
"""

import os
import sys
from pathlib import Path

QUARTO = "quarto 1.9.*"


def quarto_variables(prefix: Path) -> dict[str, str]:
    """What conda-forge's Quarto needs in order to find its tools."""
    tools = {"DENO": "deno", "PANDOC": "pandoc", "ESBUILD": "esbuild", "TYPST": "typst"}
    paths = {name: prefix / "bin" / tool for name, tool in (tools | {"DART_SASS": "sass"}).items()}
    paths["DENO_DOM"] = next((prefix / "lib").glob("deno_dom.*"))
    paths["SHARE_PATH"] = prefix / "share" / "quarto"
    paths["CONDA_PREFIX"] = prefix
    return {f"QUARTO_{name}": str(path) for name, path in paths.items()}


def python_variables(python: str) -> dict[str, str]:
    """Make Quarto use this interpreter, whatever other Pythons and kernels are installed."""
    return {"QUARTO_PYTHON": python, "JUPYTER_PREFER_ENV_PATH": "1", "JUPYTER_PATH": ""}


async def _install(prefix: str, packages: list[str]) -> None:
    from rattler import VirtualPackage, install, solve

    channel = os.environ.get("SHOAL_CONDA_CHANNEL") or "conda-forge"
    status = 0
    try:
        records = await solve([channel], packages, virtual_packages=VirtualPackage.detect())
        await install(records, prefix, show_progress=sys.stderr.isatty())
    except Exception as error:
        print(error, file=sys.stderr, flush=True)
        status = 1
    # Rattler's threads abort an interpreter that exits in the ordinary way.
    os._exit(status)


if __name__ == "__main__":
    import asyncio

    asyncio.run(_install(sys.argv[1], [QUARTO, *sys.argv[2:]]))
