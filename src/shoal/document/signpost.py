"""The placeholder page of a document with `by`. The levels' reports are rendered after it."""

import json

from shoal import store
from shoal.content.markup import to_markdown
from shoal.content.style import Style
from shoal.document.weave import Woven, prebuilt_mark
from shoal.spec import Spec


def signpost(spec: Spec) -> Woven:
    """One sentence that points to the index, with the minimal prebuilt folder for the filters."""
    style = {key: value for key, value in vars(Style()).items() if isinstance(value, str)}
    front = dict.fromkeys(("title", "subtitle", "author", "logo", "missing", "notice"), "")
    text = json.dumps(front | {"brief": True, "style": style | {"printed": Style.font}})
    folder = store.entry(
        "prebuilt", store.digest(text), lambda to: (to / "front.json").write_text(text, "utf-8")
    )
    said = f"There is one for each level of {spec.by}, in a folder of its own. See index.html."
    return Woven(f"---\ntitle: Reports\n---\n\n{to_markdown(said)}\n\n{prebuilt_mark(folder)}")
