"""The requested model: why it was chosen, its equations, its weights and its code."""

import inspect
import textwrap
from collections.abc import Sequence

import numpy as np

from shoal import words
from shoal.content import Bullets, Code, Context, Equation, Prose, item, math, ref
from shoal.content.items import Block
from shoal.models.fit import Fit
from shoal.prose.base import model_name
from shoal.prose.technical import terms

_SHORT = 40
"""Code of more lines than this goes to an appendix."""


@item("txt-requested")
def requested(c: Context) -> Prose:
    """A warning that the technical sections describe a model whose figures do not lead."""
    if c.analysis.requested == c.analysis.recommended:
        return None
    return (
        f"This section and those up to {ref('sec-hyperpriors')} describe the "
        f"{model_name(c, 'requested')}, as requested. The summary and the results use the "
        f"{model_name(c)} instead ({ref('sec-validation')}), so their figures differ from these. "
        f"{ref('sec-replacement')} defines the {model_name(c)}."
    )


@item("txt-choice", per_part=True)
def choice(c: Context) -> Prose:
    """Which family, and why."""
    said = f"The {terms.target(c)} is estimated by the {c.part.requested.family.title} model. "
    table = f" {ref('tbl-candidates')} gives the comparison." * (not c.part.choice.candidates.empty)
    return said + c.part.choice.reason + table


def _equations(lead: str, equations: Sequence[str]) -> list[Block]:
    return [lead, *map(Equation, equations)] if equations else []


@item("txt-equations", per_part=True)
def equations(c: Context) -> Prose:
    """Likelihood, population, hyperpriors and the conditional posterior."""
    return _specification(c, c.part.requested, "tbl-symbols")


@item("txt-replacement", per_part=True)
def replacement(c: Context) -> Prose:
    """The definition of a challenger whose figures lead."""
    fit = c.part.recommended
    if fit is c.part.requested:
        return None
    return [
        f"The reported figures come from the {fit.family.title} model, which is defined here. "
        f"{ref('tbl-register')} lists its assumptions.",
        *_specification(c, fit, "tbl-replacement-symbols"),
        *_equations("The expected value on the data’s scale is:", fit.description.expected),
        " ".join(fit.description.method) + f" {ref('sec-code')} lists the PyMC code that ran.",
    ]


def _specification(c: Context, fit: Fit, symbols: str) -> list[Block]:
    described, priors = fit.description, list(fit.model.priors.values())
    text = " ".join(described.population + described.likelihood + tuple(p.latex for p in priors))
    conventions = [
        f"a {name.lower()} takes {how}"
        for name, how in (
            ("Normal", "a mean and a standard deviation"),
            ("Gamma", "a shape and a rate"),
        )
        if f"{{{name}}}" in text
    ]
    notation = (
        f"{ref(symbols)} explains the symbols. "
        f"{words.sentence(words.capital('; '.join(conventions)))}"
    )
    indices = f"For {c.nouns.row} {math('i')} of {c.nouns.group} {math('j')}"
    bases = list(dict.fromkeys(prior.basis for prior in priors))
    if len(bases) > 1:
        bases = [
            f"{basis} for {words.listing(math(p.symbol) for p in priors if p.basis == basis)}"
            for basis in bases
        ]
    return [
        *_equations(f"{notation} {indices}, the likelihood is:", described.likelihood),
        *_equations(
            "It depends on the data only through these sufficient statistics:", described.statistics
        ),
        *_equations(
            f"The {c.nouns.groups} are tied together by a common prior:", described.population
        ),
        *_equations(
            f"That prior’s own parameters are unknown, and have hyperpriors ({'; '.join(bases)}):",
            [prior.latex for prior in priors],
        ),
        *_equations(
            f"Given the hyperparameters, the posterior of each {c.nouns.group} has a closed form:",
            described.posterior,
        ),
    ]


@item("txt-assumptions", per_part=True)
def assumptions(c: Context) -> Prose:
    """What the model takes for granted, and what follows."""
    fit = c.part.requested
    tied = np.flatnonzero(fit.model.tied).tolist()
    floored = (
        f"The values are identical within {words.listing(terms.name(c, j) for j in tied)}, so the "
        f"spread there comes from the other {c.nouns.groups}, not from the data."
    )
    described = fit.description
    return [
        f"The {fit.family.title} model rests on these assumptions:",
        Bullets(described.assumptions),
        floored if len(tied) else "",
        " ".join(described.limits),
    ]


def _tex(value: float) -> str:
    digits, _, power = words.number(value, digits=4).replace("−", "-").partition("e")
    text = (rf"\text{{{digits}}}".replace("{-", "{−") if "," in digits else digits) + (
        rf" \times 10^{{{power}}}" if power else ""
    )
    return f"({text})" if value < 0 else text


@item("txt-weights", per_part=True)
def weights(c: Context) -> Prose:
    """The shrinkage weights, worked for the smallest and the largest group."""
    fit = c.part.requested
    if (found := fit.credibility) is None:
        return (
            f"No single weight describes the pooling here, since each estimate draws on "
            f"effects that several {c.nouns.groups} share."
            if not fit.sample.simple
            else None
        )
    groups = fit.sample.moments
    by_size = groups.seen[np.argsort(groups.weight[groups.seen], kind="stable")]
    alike = groups.weight[by_size[0]] == groups.weight[by_size[-1]]
    ends = {"the smallest": by_size[0], "the largest": by_size[-1]}
    if c.kind == "known-se":
        ends = {"the least precise": by_size[0], "the most precise": by_size[-1]}
    scale = (
        f"{found.scale} scale" if found.scale.startswith("the") else f"the scale of {found.scale}"
    )
    blocks: list[Block] = [
        f"On {scale}, the posterior mean of each {c.nouns.group} is "
        f"{'' if found.exact else 'roughly '}a weighted average of its own mean and the "
        f"population’s."
    ]
    if fit.settings.priors.groups:
        blocks[0] = f"{blocks[0]} A prior set for one {c.nouns.group} takes the population’s place."
    for rank, j in ({"as an example": by_size[0]} if alike else ends).items():
        size = f", with {c.rows(groups.n[j])}" if not (fit.sample.weighted or alike) else ""
        z = float(found.factor[j])
        places = 3 if z < 0.9995 else 6
        weight = f"{z:.{places}f}"
        lead = f"For {terms.name(c, j)}, {rank}{size},"
        if not found.exact:
            blocks[0] = (
                f"{blocks[0]} {lead} the weight on its own is about {words.number(z, places=2)}."
            )
            continue
        own, other = found.own[j], np.broadcast_to(found.complement, found.own.shape)[j]
        mixed = rf"{weight} \times {_tex(own)} + {1 - z:.{places}f} \times {_tex(other)}"
        blocks += [
            f"{lead} the weighted average is:",
            Equation(rf"{mixed} \approx {_tex(found.pooled[j]).strip('()')}"),
        ]
    return blocks


def _source(fit: Fit) -> str:
    functions = dict.fromkeys(fit.description.code)
    return "\n\n".join(textwrap.dedent(inspect.getsource(function)) for function in functions)


def source_code(fit: Fit) -> Code:
    """The functions that built a model."""
    return Code(_source(fit), f"The PyMC code of the {fit.family.title} model")


@item("txt-code", per_part=True)
def code(c: Context) -> Prose:
    """How the posterior is computed, and the code that ran if it is short."""
    fit = c.part.requested
    method = " ".join(fit.description.method)
    if _source(fit).count("\n") > _SHORT:
        return f"{method} {ref('sec-code')} lists the PyMC code that ran."
    return [f"{method} This is the source of the PyMC model that ran:", source_code(fit)]


@item("txt-code-appendix", per_part=True)
def code_appendix(c: Context) -> Prose:
    """The code that ran: the requested model's if it is long, and that of any that replaced it."""
    requested, recommended = c.part.requested, c.part.recommended
    fits = [requested] * (_source(requested).count("\n") > _SHORT)
    fits += [recommended] * (recommended is not requested)
    return [source_code(fit) for fit in fits] or None
