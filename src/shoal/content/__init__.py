"""The types and helpers with which `shoal.topics` declares figures, tables and values."""

from shoal.content.context import Context
from shoal.content.items import Bullets, Callout, Code, Equation, Figure, Prose, Table
from shoal.content.markup import code, math, ref, strong
from shoal.content.registry import item, public_item
from shoal.content.topics import Topic, public_value

__all__ = [
    "Bullets",
    "Callout",
    "Code",
    "Context",
    "Equation",
    "Figure",
    "Prose",
    "Table",
    "Topic",
    "code",
    "item",
    "math",
    "public_item",
    "public_value",
    "ref",
    "strong",
]
