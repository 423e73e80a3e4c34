"""The site, served from a sub-path. Set SHOAL_SITE to test a whole build instead of an outline."""

import importlib
import os
import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
from PIL import Image

ROOT = Path(__file__).parents[2]
FOLDERS = (
    "data",
    "docs",
    "examples",
    "site",
    "src/shoal/document",
    "src/shoal/render/hooks",
)


@pytest.fixture(scope="session")
def scripts():
    """The modules that site/prepare.py runs: gallery and reference."""
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(ROOT / "site")
        return importlib.import_module("gallery"), importlib.import_module("reference")


@pytest.fixture(scope="session")
def site(once, quarto, scripts):
    """Every page as Quarto renders it, but with no cell run and with stand-ins for the reports."""
    if built := os.environ.get("SHOAL_SITE"):
        return Path(built).absolute()
    gallery, reference = scripts

    def build(folder):
        for name in ("index.qmd", "report.qmd", "_quarto.yml", "_quarto-site.yml"):
            shutil.copy(ROOT / name, folder)
        made = shutil.ignore_patterns("reports", "gallery", "__pycache__")
        for name in FOLDERS:
            shutil.copytree(ROOT / name, folder / name, ignore=made)
        (folder / "site" / "prepare.py").write_text("")
        for order, example in enumerate(gallery.examples(folder)):
            example.out.mkdir(parents=True)
            for name in ("run.json", *gallery.DOWNLOADS):
                (example.out / name).write_text("A stand-in")
            page = gallery.linked_back('<header id="title-block-header">A stand-in</header>')
            (example.out / example.page).write_text(page)
            Image.new("RGB", (650, 340)).save(example.out / "cover.png")
            gallery.write_page(example, order)
        reference.write_reference(folder / "site" / "reference.qmd")
        done = quarto(folder, "render", "--profile", "site", "--no-execute")
        assert done.returncode == 0, done.stdout

    return once("site", build) / "_site"


@pytest.fixture(scope="session")
def address(site):
    """Where the site is served. Nothing is served above it."""

    class Handler(SimpleHTTPRequestHandler):
        def translate_path(self, path):
            inside = path.startswith("/a/b/")
            return super().translate_path(path.removeprefix("/a/b") if inside else "/absent")

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=site)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/a/b/"
        server.shutdown()
