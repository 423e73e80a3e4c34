"""Match a reviewer's answers to the findings, and their approval to the run."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from shoal.checks.finding import Finding
from shoal.spec.review import DIGEST_DIGITS, KEY_DIGITS, Response, SignOff
from shoal.spec.settings import PATH_KEYS
from shoal.store import digest

if TYPE_CHECKING:
    from shoal.analysis.records import Analysis

_UNSIGNED = {*PATH_KEYS, "sign_off", "brief", "document"}
"""Keys that are no part of what is approved: where the files lie, and which document is made."""


@dataclass(frozen=True)
class Answer:
    """A response, and whether it still stands."""

    key: str
    response: Response
    lapsed: bool
    """True once no finding has its key: the finding has changed, or has gone."""

    @property
    def check(self) -> str:
        """The id of the check whose finding was answered."""
        return self.key.rpartition("-")[0]


@dataclass(frozen=True, eq=False)
class Review:
    """The spec's `responses` and `sign_off`, set against one analysis. It changes no status."""

    digest: str
    doubts: dict[str, Finding]
    """The findings that did not pass, by key, worst first."""
    answers: tuple[Answer, ...]
    sign_off: SignOff | None

    @property
    def signed(self) -> bool:
        """Whether this very run is approved."""
        return self.sign_off is not None and self.sign_off.digest == self.digest

    def key(self, finding: Finding) -> str | None:
        """What an answer to this finding is filed under. One that passed needs none."""
        return next((key for key, own in self.doubts.items() if own is finding), None)

    def answers_to(self, finding: Finding) -> list[Answer]:
        """The answer that stands; failing that, those given to this check's earlier findings."""
        standing = [answer for answer in self.answers if answer.key == self.key(finding)]
        return standing or [a for a in self.answers if a.lapsed and a.check == finding.id]


def review(analysis: "Analysis") -> Review:
    """Key the findings, take the run's digest, and see what still stands."""
    spec, record = analysis.spec, analysis.provenance
    data = record and record.data_sha256
    # Under `suppress` a finding's words leave out its numbers, so any new analysis changes its key.
    unseen = (data, spec.analytic()) if analysis.disclosure else ()
    doubts = {}
    for finding in analysis.findings:
        if finding.status != "pass":
            part = [
                p.observations.kind for p in analysis.parts if any(finding is f for f in p.findings)
            ]
            mark = digest(part, finding.status, finding.message, unseen)[:KEY_DIGITS]
            doubts[f"{finding.id}-{mark}"] = finding
    answers = tuple(Answer(k, said, k not in doubts) for k, said in spec.responses.items())
    settings = spec.model_dump(mode="json", exclude_defaults=True, exclude=_UNSIGNED)
    settings |= record.place_files if record else {}
    outcome = [(f.id, f.status, f.message) for f in analysis.findings]
    whole = digest(data, _ordered(settings), analysis.recommended, _figures(analysis), outcome)
    return Review(whole[:DIGEST_DIGITS], doubts, answers, spec.sign_off)


def _ordered(keys: Any) -> Any:
    """The same settings, in whatever order their keys were written."""
    return {k: _ordered(keys[k]) for k in sorted(keys)} if isinstance(keys, dict) else keys


def _figures(analysis: "Analysis") -> list[str]:
    found, study = analysis.estimates, analysis.catastrophe
    frames = [found.groups, found.rating, found.predictions]
    frames += [study.levels, study.layers] if study else []
    frames += [analysis.limits.limited, analysis.limits.credits] if analysis.limits else []
    frames += [analysis.audit.parameters.table] if analysis.audit else []
    return [frame.to_csv(float_format="%.9g", lineterminator="\n") for frame in frames]
