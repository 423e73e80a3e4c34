"""Where the report holds the evidence that each selected standard asks for."""

from collections.abc import Callable
from dataclasses import dataclass

from shoal import words
from shoal.content import Bullets, Context, Prose, Topic, public_value, ref, strong
from shoal.spec.standards import STANDARDS


@dataclass(frozen=True)
class Evidence:
    """One kind of evidence, the report's sections that hold it, and the standards that ask for it.

    `clauses` gives each standard's clause, or nothing where only the standard can be cited.
    """

    name: str
    sections: tuple[str, ...]
    clauses: dict[str, str]
    stated: tuple[str, ...] = ()
    """The keys of `control` in which the user supplies it."""
    present: Callable[[Context], object] = lambda c: True
    """Whether this run produced it."""


def _ran(*checks: str) -> Callable[[Context], bool]:
    return lambda c: any(finding.id in checks for finding in c.analysis.findings)


def _compared(c: Context) -> bool:
    return any(len(part.validation.comparison) > 1 for part in c.analysis.parts)


ASOP, EU = "ASOP 56", "Solvency II"
EVIDENCE = (
    Evidence(
        "Document control",
        ("control",),
        {EU: "Art. 244(a), (c)", "ASOP 41": ""},
        ("model_id", "version", "owner", "reviewers", "data_date"),
    ),
    Evidence("Summary of results, failed checks and limits", (), {"SR 11-7": "", "ASOP 41": ""}),
    Evidence(
        "Purpose, intended users and uses out of scope",
        ("control",),
        {ASOP: "§3.1, 4.1(a)", "BARG": "preamble"},
        ("purpose", "users", "out_of_scope"),
    ),
    Evidence(
        "Data: source, columns and units",
        ("data",),
        {EU: "Art. 244(g)–(i)", ASOP: "§3.1.5", "BARG": "1.A"},
    ),
    Evidence(
        "Rows left out, and control totals", ("rows",), {ASOP: "§3.6.1(a)", EU: "Art. 244(h)"}
    ),
    Evidence(
        "Grounds for pooling, and shares of the pool",
        ("register", "estimates"),
        {"ASOP 25": "", ASOP: "§3.1.4(c)"},
        ("pooling",),
    ),
    Evidence(
        "Specification, in mathematics and as code",
        ("model",),
        {"BARG": "1.B, 1.D", EU: "Art. 125", ASOP: "§3.1.4"},
    ),
    Evidence(
        "Register of assumptions and priors",
        ("register",),
        {EU: "Art. 244(e), (f)", "BARG": "1.C", ASOP: "§3.1.6, 4.1(b)"},
    ),
    Evidence("Prior predictive check", ("prior-predictive",), {"BARG": "1.E"}, (), _ran("priors")),
    Evidence(
        "Software and convergence",
        ("diagnostics", "reproduction"),
        {"BARG": "2.A–C", EU: "Art. 244(d)"},
    ),
    Evidence("Results and their intervals", ("results",), {"BARG": ""}),
    Evidence("Credibility procedure and weights", ("estimates",), {"ASOP 25": ""}),
    Evidence(
        "Fit, and actual against expected", ("fit",), {ASOP: "§3.6.2(a), (c)"}, (), _ran("fit")
    ),
    Evidence(
        "Out-of-sample test",
        ("validation",),
        {ASOP: "§3.6.2(b), 3.1.4(d)"},
        present=_ran("loo", "backtest", "population"),
    ),
    Evidence(
        "Benchmarks and alternative models",
        ("challengers",),
        {ASOP: "§3.6.2(e)", "SR 26-2": ""},
        present=_compared,
    ),
    Evidence(
        "Sensitivity to priors and assumptions",
        ("sensitivity",),
        {ASOP: "§3.6.1(c), 3.6.2(d)", "BARG": ""},
        present=_ran("sensitivity"),
    ),
    Evidence("Limits", ("register",), {ASOP: "§3.2(b), 4.1(d)", EU: "Art. 125"}),
    Evidence(
        "Judgement, overrides and reliance on others",
        ("control",),
        {ASOP: "§3.3–3.5, 4.1(e), (f)", "TAS 100": ""},
        ("judgement", "reliance"),
    ),
    Evidence(
        "Changes since the last run",
        ("changes",),
        {ASOP: "§3.6.1(d)", EU: "Art. 125, 244(b)"},
        present=lambda c: c.spec.previous,
    ),
    Evidence(
        "Monitoring and independent review",
        ("control",),
        {ASOP: "§3.6.3–3.6.4", "SS1/23": ""},
        ("monitoring", "independent_review"),
    ),
    Evidence("Reproduction", ("reproduction",), {ASOP: "§3.7", "BARG": "", EU: ""}),
)


def _place(c: Context, evidence: Evidence) -> str:
    omitted = {name.removeprefix("sec-") for name in c.spec.omit}
    kept = [section for section in evidence.sections if section not in omitted]
    if not evidence.present(c) or (evidence.sections and not kept):
        return ": not in this report"
    # In brackets, so that omitting a section drops only the reference and not the sentence.
    where = f" ({words.listing(ref(f'sec-{name}') for name in kept) or 'the summary'})"
    supplied = [bool(getattr(c.spec.control, key)) for key in evidence.stated]
    if all(supplied):
        return where
    return f"{where}: the owner’s statement is {'incomplete' if any(supplied) else 'not supplied'}"


class Standards(Topic):
    """The spec's `standards`."""

    def applies(self) -> object:
        return self.c.spec.standards

    @public_value
    def chosen(self) -> str:
        """Each one's name, and what it is."""
        return "; ".join(f"{name}, {STANDARDS[name]}" for name in self.c.spec.standards)

    @public_value
    def include_solvency_ii(self) -> bool:
        """Whether Solvency II is among them."""
        return EU in self.c.spec.standards

    @public_value
    def evidence(self) -> Prose:
        """Each kind of evidence, where it is, and the clauses that ask for it, as a list."""
        chosen, lines = self.c.spec.standards, []
        for kind in EVIDENCE:
            if cited := [f"{s} {kind.clauses[s]}".strip() for s in chosen if s in kind.clauses]:
                lines.append(f"{strong(kind.name)}{_place(self.c, kind)}. {'; '.join(cited)}.")
        return Bullets(lines)
