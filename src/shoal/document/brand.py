"""Quarto's `_brand.yml`, as far as figures and the page's own styles need it."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from shoal import store
from shoal.content.style import Style
from shoal.errors import ShoalError
from shoal.spec.load import parse_yaml, read_text

_PLACES = ("_brand.yml", "_brand.yaml", "_brand/_brand.yml", "_brand/_brand.yaml")
_ROLES = {
    "primary": "primary",
    "secondary": "accent",
    "foreground": "ink",
    "success": "good",
    "warning": "warning",
    "danger": "bad",
}


@dataclass(frozen=True)
class Brand:
    """A style, a logo, and a cache key that changes with either."""

    style: Style = field(default_factory=Style)
    logo: Path | None = None
    key: str = ""


def read_brand(project: Path) -> Brand:
    """The project's brand; the house style where it has none."""
    path = next((project / name for name in _PLACES if (project / name).is_file()), None)
    if path is None:
        return Brand()
    brand = parse_yaml(read_text(path), path.name)
    typography = _block(brand, "typography")
    base = typography.get("base")
    font = base.get("family") if isinstance(base, dict) else base
    files = tuple(
        _file(path, file)
        for entry in typography.get("fonts") or ()
        if entry.get("family") == font and entry.get("source") == "file"
        for file in entry.get("files", ())
    )
    style = replace(_coloured(_block(brand, "color")), font=font or Style.font, font_files=files)
    logo = _logo(path, brand.get("logo"))
    used = [store.file_digest(file) for file in (path, logo, *files) if file]
    return Brand(style, logo, store.digest(used))


def _block(brand: dict[str, Any], key: str) -> dict[str, Any]:
    block = brand.get(key) or {}
    if not isinstance(block, dict):
        raise ShoalError(f"`{key}` in _brand.yml must hold keys, as in Quarto's guide to brands.")
    return block


def _light(value: Any) -> Any:
    return value.get("light", value) if isinstance(value, dict) else value


def _coloured(colours: dict[str, Any]) -> Style:
    palette = _block(colours, "palette")
    names = colours | palette

    def resolve(value: Any) -> str:
        for _ in names:
            value = _light(names.get(str(value), value))
        return _hex(str(value))

    roles: dict[str, Any] = {
        role: resolve(_light(colours[key])) for key, role in _ROLES.items() if key in colours
    }
    lead = [roles[role] for role in ("primary", "accent") if role in roles]
    # Use only the brand's vivid colours for groups: greys and whites would not tell them apart.
    own = [colour for colour in map(resolve, palette.values()) if _vivid(colour)]
    series = tuple(dict.fromkeys([*lead, *own, *Style.series[len({*lead, *own}) :]]))
    return Style(**roles, series=series)


def _vivid(colour: str) -> bool:
    channels = bytes.fromhex(colour[1:])
    return max(channels) - min(channels) > 48


def _hex(colour: str) -> str:
    if re.fullmatch(r"#[0-9a-fA-F]{6}", colour):
        return colour.lower()
    from matplotlib.colors import to_hex

    try:
        return to_hex(colour)
    except ValueError:
        raise ShoalError(
            f"'{colour}' in _brand.yml is not a colour. Write it in quotes, as \"#14507a\"."
        ) from None


def _logo(brand: Path, logo: Any) -> Path | None:
    if isinstance(logo, dict) and "path" not in logo:
        chosen = next((_light(logo[s]) for s in ("medium", "large", "small") if s in logo), None)
        logo = _block(logo, "images").get(str(chosen), chosen)
    return _file(brand, logo) if logo else None


def _file(brand: Path, entry: Any) -> Path:
    name = str(entry.get("path") if isinstance(entry, dict) else entry)
    if not (brand.parent / name).is_file():
        raise ShoalError(f"_brand.yml names {name}, which is not a file beside it. Check the path.")
    return brand.parent / name
