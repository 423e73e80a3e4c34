"""Write docs/values.md from the topics' docstrings: `./run python site/values.py`."""

import inspect
from pathlib import Path

from shoal.content.registry import topics
from shoal.content.topics import is_public

PAGE = Path(__file__).parents[1] / "docs" / "values.md"
_TOP = """# Values

What a [document](documents.md) can print: `` `{python} report.estimates.highest` ``, for one.

A value is a phrase with no closing full stop, a passage such as a list, or a truth for `when`. It
is `None` where it does not apply, and a topic such as `report.rating` is false where none of its
values does. `.capitalize()` raises a phrase's first letter. Under `suppress`, only the values
marked † exist.

This page is written from the code by `site/values.py`.
"""


def _line(thing):
    return " ".join(inspect.getdoc(thing).split())


def page():
    """The page's Markdown."""
    blocks = [_TOP]
    for name, topic in sorted(topics().items()):
        parts = " Inside `each-part`, it is of that part." * topic.per_part
        blocks += [
            f"## report.{name}\n",
            f"{_line(topic)}{parts}\n",
            "| value | gives |\n|---|---|",
        ]
        rows = topic.methods().items()
        blocks += [f"| `{value}`{' †' * is_public(f)} | {_line(f)} |" for value, f in rows]
        blocks.append("")
    return "\n".join(blocks)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
