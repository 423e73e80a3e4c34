"""The Python reference, from the package's own signatures and docstrings."""

import inspect
from functools import cached_property

from gallery import write_changed

import shoal

_TOP = """---
title: Python reference
description: Everything that `import shoal` offers.
toc-depth: 3
---
"""


def _signature(name, function):
    signature = inspect.signature(function)
    own = [p for p in signature.parameters.values() if p.name != "self"]
    # The annotations are text, which would otherwise be printed in quotes.
    text = signature.replace(parameters=own).format(max_width=60 - len(name))
    for annotation in (*(p.annotation for p in own), signature.return_annotation):
        text = text.replace(repr(annotation), str(annotation))
    return f"```python\n{name}{text}\n```"


def _members(cls):
    for name, member in vars(cls).items():
        if name.startswith("_"):
            continue
        yield f"### `{name}`"
        if isinstance(member, property | cached_property):
            getter = member.fget if isinstance(member, property) else member.func
            yield f"```python\nresult.{name}: {getter.__annotations__['return']}\n```"
        else:
            yield _signature(f"result.{name}", member)
        yield inspect.getdoc(member)


def _blocks():
    yield _TOP
    for name in sorted(shoal.__all__, key=lambda name: (name[0].isupper(), name)):
        thing = getattr(shoal, name)
        yield f"## shoal.{name}"
        if inspect.isfunction(thing):
            yield _signature(f"shoal.{name}", thing)
        yield inspect.getdoc(thing)
        if thing in (shoal.Result, shoal.Results, shoal.Scorer):
            yield from _members(thing)
        if thing is shoal.Spec:
            keys = ", ".join(f"`{key}`" for key in sorted(thing.model_fields))
            yield f"Its keys, which the [manual](../docs/spec.md) describes, are {keys}."


def write_reference(path):
    """Write the page."""
    write_changed(path, "\n\n".join(_blocks()) + "\n")
