"""Document control, the largest group's share, and what identifies and reproduces a run."""

import yaml

from shoal import words
from shoal.analysis.provenance import Provenance
from shoal.content import Bullets, Code, Prose, Topic, code, public_value, strong
from shoal.spec.wording import Wording
from shoal.topics.common.phrases import named, unstopped, volume_noun
from shoal.topics.validation.review import approval, stray_answers

_CONTROL_NAMES = {
    "model_id": "model identifier",
    "version": "version",
    "owner": "owner",
    "reviewers": "reviewers",
    "data_date": "date of the data",
    "purpose": "purpose",
    "users": "intended users",
    "out_of_scope": "uses out of scope",
    "pooling": "grounds for pooling",
    "judgement": "judgement and overrides",
    "reliance": "reliance on others",
    "monitoring": "monitoring plan",
    "independent_review": "independent review",
}
"""What the report calls each key of the spec's `control`."""


class Control(Topic):
    """The spec's `control`, and the reviewer's approval."""

    in_audits = in_monitoring = True

    @public_value
    def stated(self) -> Prose:
        """What the owner stated, as a list."""
        lines = []
        for key, name in _CONTROL_NAMES.items():
            if value := getattr(self.c.spec.control, key):
                text = value if isinstance(value, str) else words.listing(value, len(value))
                lines.append(f"{strong(f'{words.capital(name)}.')} {words.sentence(text)}")
        return Bullets(lines)

    @public_value
    def not_supplied(self) -> str:
        """What they did not."""
        spec = self.c.spec
        absent = [name for key, name in _CONTROL_NAMES.items() if not getattr(spec.control, key)]
        return "; ".join(absent + ["source of the data"] * (not spec.source))

    @public_value
    def sign_off(self) -> str | None:
        """Who approved this run, or that their approval is out of date."""
        return unstopped(approval(self.c.analysis.review))

    @public_value
    def stray_answers(self) -> Prose:
        """The answers to findings that have gone, as a list."""
        return Bullets(stray_answers(self.c.analysis.review, self.c.analysis.findings))


class Pool(Topic):
    """Which group dominates the data."""

    @property
    def _largest(self) -> int:
        """The largest group's position, ignoring a last row that is a remainder of many."""
        volume = self.c.analysis.estimates.groups.volume
        return int((volume[:-1] if self.c.analysis.observations.combinations else volume).argmax())

    def largest(self) -> str | None:
        """The largest group, unless all are of one size."""
        groups = self.c.analysis.estimates.groups
        largest = groups.group.iloc[self._largest]
        return named(self.c, largest) if groups.volume.nunique() > 1 else None

    def largest_share(self) -> str:
        """Its share of the volume: *35% of the fish*."""
        volume = self.c.analysis.estimates.groups.volume
        share = volume.iloc[self._largest] / volume.sum()
        return f"{words.percent(share)} of the {volume_noun(self.c)}"


class Reproduction(Topic[Provenance]):
    """What it takes to repeat this run."""

    def applies(self) -> Provenance | None:
        return self.c.analysis.provenance

    @public_value
    def draws(self) -> str:
        """Behind the reported figures: *four chains of 1,000 draws*."""
        runs = dict.fromkeys(part.recommended.trace.energy.shape for part in self.c.analysis.parts)
        return words.listing(f"{words.count(chains, 'chain')} of {n:,} draws" for chains, n in runs)

    @public_value
    def data(self) -> str:
        """What the fingerprint is of: the file, or *the rows used*."""
        spec, own = self.c.spec, code(self.c.analysis.account.source)
        if spec.data and spec.claims:
            return f"the digests of {own} and {code(spec.claims.name)}, written in a row,"
        return own if spec.data else "the rows used"

    @public_value
    def libraries(self) -> str:
        """Python's version and each library's."""
        versions = dict(self.record.versions)
        del versions["shoal"]
        python = versions.pop("python")
        others = words.listing((f"{name} {own}" for name, own in versions.items()), len(versions))
        return f"Python {python}, with {others}"

    @public_value
    def settings(self) -> Prose:
        """The settings that differ from the defaults, as YAML."""
        given = self.c.spec.model_dump(mode="json", exclude_defaults=True)
        hidden = {"data", "claims", "previous", *Wording.model_fields}
        shown = {key: value for key, value in given.items() if key not in hidden}
        shown |= {key: path.name for key, path in self.c.spec.place_files.items()}
        text = yaml.safe_dump(shown, sort_keys=False, allow_unicode=True, default_flow_style=None)
        return Code(text, "Settings that differ from the defaults", "yaml")


class Record(Topic[Provenance]):
    """What identifies this run."""

    in_audits = in_monitoring = True

    def applies(self) -> Provenance | None:
        return self.c.analysis.provenance

    @public_value
    def data_fingerprint(self) -> str:
        """The SHA-256 of the data."""
        return code(self.record.data_sha256)

    @public_value
    def software(self) -> str:
        """Shoal's version, and the fingerprint of its code."""
        return f"Shoal {self.record.versions['shoal']} (code {code(self.record.code[:12])})"

    @public_value
    def digest(self) -> str:
        """What a sign-off of this run quotes."""
        return code(self.c.analysis.review.digest)

    @public_value
    def seed(self) -> str:
        """The seed."""
        return str(self.record.seed)
