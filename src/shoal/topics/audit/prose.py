"""The values of an audit's document."""

from shoal import words
from shoal.auditing.records import Audit as AuditRecord
from shoal.content import Bullets, Code, Prose, Topic, code
from shoal.topics.common.phrases import unstopped


class Audit(Topic[AuditRecord]):
    """A model that was fitted elsewhere."""

    in_audits = True

    def applies(self) -> AuditRecord | None:
        return self.c.analysis.audit

    def file(self) -> str:
        """The name of the fit's file."""
        return code(self.record.source)

    def software(self) -> str:
        """What fitted it, where that was recorded."""
        return self.record.software

    def parameters(self) -> str:
        """How many it has, counting derived quantities and no constants: *18 parameters*."""
        return words.count(len(self.record.parameters.table), "parameter")

    def draws(self) -> str:
        """The draws: *four chains of 1,000 draws*."""
        return f"{words.count(self.record.chains, 'chain')} of {self.record.draws:,} draws"

    def observations(self) -> str | None:
        """The outcome and its size: *80 observations of Claims*."""
        size = words.count(len(self.c.analysis.observations), "observation")
        return f"{size} of {self.record.outcome}" if self.record.outcome else None

    def data_file(self) -> str | None:
        """The name of the file of rows."""
        return code(self.c.analysis.account.source) if self.c.spec.data else None

    def columns(self) -> str:
        """The columns that were read from it."""
        return words.listing(self.c.analysis.account.columns, 20)

    def witness(self) -> str | None:
        """Its column that repeats the observations, and so confirms the order of the rows."""
        return self.record.witness

    def subject(self) -> str | None:
        """The spec's `subject`."""
        return self.c.spec.subject

    def source(self) -> str | None:
        """The spec's `source`."""
        return unstopped(self.c.spec.source or "")

    def notes(self) -> Prose:
        """The spec's `notes`."""
        return Bullets(self.c.spec.notes)

    def stated_limits(self) -> str | None:
        """The spec's `control.limits`."""
        return unstopped(" ".join(map(words.sentence, self.c.spec.control.limits)))

    def unconverged(self) -> bool:
        """Whether the check of convergence failed."""
        return any(f.id == "convergence" and f.status == "fail" for f in self.c.analysis.findings)

    def specification(self) -> Prose:
        """The model as PyMC prints it, where the model was given."""
        text = self.record.specification
        return Code(text, "The model, as PyMC prints it", "text") if text else None

    def funnel_scale(self) -> str | None:
        """The scale parameter of a funnel."""
        funnel = self.record.parameters.funnel
        return code(funnel.scale) if funnel else None

    def funnel_effects(self) -> str | None:
        """The effects that it scales."""
        funnel = self.record.parameters.funnel
        return code(funnel.effects) if funnel else None

    def scaled_priors(self) -> str:
        """The priors that power-scaling varied."""
        return words.listing(map(code, self.record.scaled), 12)

    def sampling_notes(self) -> str | None:
        """Notes on any checks that were cut short because the fit is large."""
        return unstopped(" ".join(self.c.part.validation.notes))

    def missing_code(self) -> Prose:
        """For each check that could not run, the line that would let it."""
        titles: dict[str, list[str]] = {}
        for check in self.c.analysis.untested:
            titles.setdefault(check.code, []).append(check.title.lower())
        lines = []
        for line, checks in titles.items():
            if line:
                command = f"# shoal audit … {line}" if line.startswith("--") else line
                lines.append(f"# For {words.listing(checks, 12)}\n{command}")
        return Code("\n\n".join(lines), "What to add") if lines else None
