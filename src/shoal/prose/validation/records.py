"""Document control, the model's limits, and how to reproduce the report."""

import yaml

from shoal import words
from shoal.content import Bullets, Code, Context, Prose, code, item, ref, strong
from shoal.prose.base import named, volume_noun
from shoal.prose.validation.review import approval, strays
from shoal.spec.wording import Wording

FACTS = {
    "model_id": "model identifier",
    "version": "version",
    "owner": "owner",
    "reviewers": "reviewers",
    "data_date": "date of the data",
}
STATEMENTS = {
    "purpose": "purpose",
    "users": "intended users",
    "out_of_scope": "uses out of scope",
    "pooling": "grounds for pooling",
    "judgement": "judgement and overrides",
    "reliance": "reliance on others",
    "monitoring": "monitoring plan",
    "independent_review": "independent review",
}


@item("txt-control")
def control(c: Context) -> Prose:
    """What the user stated, and once, what they did not."""
    given, named_facts = c.spec.control, FACTS | STATEMENTS
    stated, review = [], c.analysis.review
    gone = strays(review, c.analysis.findings)
    for key, name in named_facts.items():
        if value := getattr(given, key):
            text = value if isinstance(value, str) else words.listing(value, len(value))
            stated.append(f"{strong(f'{words.capital(name)}.')} {words.sentence(text)}")
    absent = [name for key, name in named_facts.items() if not getattr(given, key)]
    absent += ["source of the data"] * (not c.spec.source)
    lacking = (
        f"{strong('Not supplied:')} {'; '.join(absent)}. Only the model’s owner can state these, "
        f"in the settings under {code('control')}{f' and {code("source")}' * (not c.spec.source)}."
    )
    return [
        Bullets(stated),
        lacking if absent else "",
        approval(review)
        or f"This run’s digest is {code(review.digest)}. The report records no sign-off.",
        f"{strong('Answers to findings that have gone.')}" * bool(gone),
        Bullets(gone),
    ]


@item("txt-register")
def register(c: Context) -> Prose:
    """Who dominates the pool, and whose the limits are."""
    groups = c.analysis.estimates.groups
    largest = groups.iloc[int(groups.volume.argmax())]
    even = groups.volume.min() == largest.volume
    who = f"Each {c.nouns.group}" if even else f"The largest, {named(c, largest.group)},"
    chosen = words.count(len(c.spec.thresholds), "limit")
    return (
        f"The pool holds {c.groups(len(groups))}. {who} has "
        f"{words.percent(largest.volume / groups.volume.sum())} of the {volume_noun(c)}. The "
        f"limits in {ref('tbl-thresholds')} come from no standard: they are "
        + (
            f"Shoal’s own, apart from {chosen} in the settings."
            if c.spec.thresholds
            else "Shoal’s own."
        )
    )


@item("txt-limits")
def limits(c: Context) -> Prose:
    """When the model does not work."""
    analysis = c.analysis
    described = (limit for part in analysis.parts for limit in part.recommended.description.limits)
    points = [*map(words.sentence, c.spec.control.limits), *dict.fromkeys(described)]
    if doubts := dict.fromkeys(f.title.lower() for f in analysis.findings if f.status != "pass"):
        points.append(f"Still in question: {words.listing(doubts, 12)} ({ref('tbl-checks')}).")
    if c.spec.validation == "none":
        points.append("The model was not checked against the data.")
    if not c.spec.time:
        points.append("No time column was given, so a change over time could not be looked for.")
    points.append(
        f"The estimates describe the {c.nouns.rows} in this file. They carry any bias in how those "
        "were selected or recorded."
    )
    return [strong("When the model does not work."), Bullets(points)]


@item("txt-reproduction")
def reproduction(c: Context) -> Prose:
    """The data's fingerprint, the settings and the software."""
    record, spec = c.analysis.provenance, c.spec
    if record is None:
        return None
    given = spec.model_dump(mode="json", exclude_defaults=True)
    hidden = {"data", "previous", *Wording.model_fields}
    settings = {key: value for key, value in given.items() if key not in hidden}
    text = yaml.safe_dump(settings, sort_keys=False, allow_unicode=True, default_flow_style=None)
    runs = dict.fromkeys(part.recommended.trace.energy.shape for part in c.analysis.parts)
    draws = words.listing(f"{words.count(chains, 'chain')} of {n:,} draws" for chains, n in runs)
    versions = dict(record.versions)
    own, python = versions.pop("shoal"), versions.pop("python")
    what = code(c.analysis.account.source) if spec.data else "the rows used"
    return [
        f"The reported figures come from {draws}, with seed {record.seed}. "
        f"{code('results.json')}, beside this report, records the data’s fingerprint, every "
        f"setting and the versions, and {code('posterior.nc')} holds the draws. "
        f"{code('shoal verify')}, given their folder, reruns the analysis and says whether it "
        "reproduces.",
        Bullets(
            [
                f"{strong('Data.')} The SHA-256 of {what} is {code(record.data_sha256)}.",
                f"{strong('Software.')} Shoal {own} (code fingerprint {code(record.code[:12])}) on "
                f"Python {python}, with "
                f"{words.listing((f'{k} {v}' for k, v in versions.items()), len(versions))}.",
            ]
        ),
        Code(text, "Settings that differ from the defaults", "yaml"),
    ]
