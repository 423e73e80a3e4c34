"""From a YAML file, a `_quarto.yml` or keywords to a validated spec."""

import re
from collections.abc import Mapping
from os.path import expanduser
from pathlib import Path
from typing import Any, ClassVar

import yaml
from pydantic import BaseModel, ValidationError

from shoal.errors import ShoalError
from shoal.spec.settings import PATH_KEYS, Spec
from shoal.spec.stored import with_inherited

type Keys = dict[str, Any]

MAX_SPEC_BYTES = 5_000_000
"""A larger file is almost certainly data, and would be slow to parse as YAML."""
_SWITCH = {"true": True, "yes": True, "false": None, "no": None}
_NOT_TEXT = "holds bytes that are not UTF-8 text. Type it again, or rename the file."
_NULL = "tag:yaml.org,2002:null"


class _TextLoader(yaml.SafeLoader):
    """Reads every scalar as text, so that columns named `008` and `no` keep their names."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        first: [entry for entry in entries if entry[0] == _NULL]
        for first, entries in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """Refuse a repeated key, and leave out a key whose value is empty or `null`."""
        seen, mapping = set(), {}
        for key, value in node.value:
            name = self.construct_scalar(key)
            if name in seen:
                raise yaml.MarkedYAMLError(None, None, f"'{name}' is given twice", key.start_mark)
            seen.add(name)
            if value.tag != _NULL:
                mapping[name] = self.construct_object(value, deep=True)
        return mapping


# Keep every scalar as text, even `null` in a list, and ignore Quarto's own tags, such as `!expr`.
for _kind in ("null", "bool", "int", "float", "timestamp"):
    _TextLoader.add_constructor(f"tag:yaml.org,2002:{_kind}", lambda _, node: node.value)
_TextLoader.add_multi_constructor("!", lambda loader, tag, node: None)


def load_spec(source: str | Path | Spec | None = None, /, **options: Any) -> Spec:
    """The spec from a YAML file, a data file, a fit or another spec, with `options` laid over it.

    Paths in a file are relative to the file, and paths in `options` to the working folder.
    An option that is `None` is not given.
    """
    keys: Keys = {}
    if isinstance(source, Spec):
        keys = _anchored(source.model_dump(exclude_unset=True), Path.cwd())
    elif source is not None:
        path = Path(source)
        key = "audit" if path.suffix.lower() == ".nc" else "data"
        keys = spec_keys(path) if is_spec_file(path) else _anchored({key: path}, Path.cwd())
    given = {key: value for key, value in options.items() if value is not None}
    return validated(overlay(keys, _anchored(given, Path.cwd())))


def audit_spec(source: Path, /, **options: Any) -> Spec:
    """The spec of an audit, from a fit under any name or from a spec that names one."""
    if not is_spec_file(source):
        return load_spec(audit=source, **options)
    if not (spec := load_spec(source, **options)).audit:
        raise ShoalError(f"{source.name} names no fit. Add a line such as `audit: fit.nc`.")
    return spec


def is_spec_file(path: Path) -> bool:
    """Whether the file holds settings rather than data."""
    return path.suffix.lower() in (".yml", ".yaml")


def spec_keys(path: Path) -> Keys:
    """The keys in a file: all of it, or its `shoal:` block."""
    document = parse_yaml(read_text(path), path.name)
    if "shoal" in document:
        return shoal_block(document, path)
    if path.name.startswith("_quarto"):
        raise ShoalError(f"{path.name} has no `shoal:` block. Add one, or run `shoal init`.")
    return _anchored(document, path.parent)


def shoal_block(document: Keys, path: Path) -> Keys:
    """The `shoal:` block of a parsed file, which holds the keys or names a file of them."""
    block = document.get("shoal", {})
    if isinstance(block, str):
        path = path.parent / block
        block = parse_yaml(read_text(path), path.name)
    if not isinstance(block, dict):
        raise ShoalError(f"`shoal:` in {path.name} must hold lines of `key: value`.")
    return _anchored(block, path.parent)


def read_text(path: Path) -> str:
    """The text of a settings file."""
    try:
        if path.stat().st_size > MAX_SPEC_BYTES:
            raise ShoalError(f"{path.name} is over {MAX_SPEC_BYTES:,} bytes: too long for a spec.")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise ShoalError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError:
        raise ShoalError(f"{path.name} is not UTF-8 text. Save it as UTF-8.") from None


def parse_yaml(text: str, name: str) -> Keys:
    """A YAML mapping in which every scalar is text."""
    try:
        document = yaml.load(text, _TextLoader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise ShoalError(
            f"{name}{line}: {error.problem}. Check the indentation, and put quotes around text "
            "that holds ': ' or starts with a symbol."
        ) from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise ShoalError(f"{name} is not valid YAML: {str(error).splitlines()[0]}.") from None
    if not isinstance(document, dict):
        raise ShoalError(f"{name} must hold lines of `key: value`, such as `group: Region`.")
    return document


def overlay(base: Mapping[str, Any], over: Mapping[str, Any]) -> Keys:
    """`base` with `over` laid on it, block by block. A new `transform` drops the old shift."""
    merged = {k: v for k, v in base.items() if not (k == "shift" and "transform" in over)}
    if "shift" in over and isinstance(merged.get("transform"), str):
        merged["transform"] = re.split(r"[(+-]", merged["transform"])[0]
    for key, value in over.items():
        value = value.model_dump(exclude_unset=True) if isinstance(value, BaseModel) else value
        if isinstance(merged.get(key), Mapping) and (isinstance(value, Mapping) or value is True):
            # Switching on a block that is there already keeps what it holds.
            value = overlay(merged[key], {} if value is True else value)
        merged[key] = value
    return merged


def validated(keys: Keys) -> Spec:
    """The spec, or one error that names each key at fault."""
    if isinstance(switch := keys.get("catastrophe"), str | bool):
        keys = keys | {"catastrophe": _SWITCH.get(str(switch).lower(), switch)}
    if isinstance(folder := keys.get("monitor"), str | Path):
        keys = with_inherited(keys, Path(folder))
    try:
        return Spec.model_validate(keys)
    except ValidationError as error:
        faults = list(dict.fromkeys(_fault(detail) for detail in error.errors()))
        raise ShoalError("In the settings, " + "\nAlso, ".join(faults[:5])) from None
    except UnicodeEncodeError:
        raise ShoalError(f"In the settings, something {_NOT_TEXT}") from None


def _fault(detail: Any) -> str:
    """One of Pydantic's errors, in plain words."""
    steps = (f"item {step + 1}" if isinstance(step, int) else step for step in detail["loc"])
    # Pydantic also lists which side of a union it tried.
    keys = (step for step in steps if not re.fullmatch(r"str|(dict|function-\w+)\[.*", step))
    place = ".".join(keys).replace(".item ", " item ")
    if detail["type"] == "value_error":
        return (f"under '{place}': " if place else "") + str(detail["ctx"]["error"])
    if detail["type"] == "missing":
        return f"'{place}' is missing. Add it."
    given = detail["input"]
    if isinstance(given, str) and re.search("[\ud800-\udfff]", given):
        return f"'{place}' {_NOT_TEXT}"
    shown = {"dict": "a block", "list": "a list"}.get(type(given).__name__) or repr(given)[:80]
    wanted = detail["msg"].replace("Input should", "It should").partition(", unable to")[0]
    if detail["type"] in ("model_type", "dict_type"):
        wanted = "It should be a block of `key: value` lines"
    return f"'{place}' is {shown}. {wanted}."


def _anchored(keys: Keys, folder: Path) -> Keys:
    """The keys, with each relative path made absolute from `folder`."""
    paths = {key: keys[key] for key in PATH_KEYS if isinstance(keys.get(key), str | Path)}
    return keys | {key: (folder / expanduser(path)).absolute() for key, path in paths.items()}  # noqa: PTH111
