"""Did the sampler explore the posterior? (Vehtari et al. 2021; Betancourt 2016)"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from shoal import words
from shoal.checks.check import Check, Outcome, Remedy, Threshold, grade
from shoal.checks.context import CheckContext
from shoal.checks.protocol import Chains
from shoal.inference import diagnostics

RHAT = Threshold("rhat", diagnostics.RHAT, "The largest rank R-hat that passes")
RHAT_FAIL = Threshold("rhat_fail", 1.05, "The rank R-hat above which the fit fails")
ESS = Threshold("ess", diagnostics.ESS, "The smallest bulk or tail ESS that passes")
ESS_FAIL = Threshold("ess_fail", 100, "The bulk or tail ESS below which the fit fails")
DIVERGENT = Threshold(
    "divergent", diagnostics.DIVERGENT_SHARE, "The largest share of divergent draws that passes", 1
)
DIVERGENT_FAIL = Threshold(
    "divergent_fail", 0.01, "The share of divergent draws above which the fit fails", 1
)
BFMI = Threshold("bfmi", 0.3, "The smallest energy fraction (BFMI) that passes")
LIMITS = (RHAT, RHAT_FAIL, ESS, ESS_FAIL, DIVERGENT, DIVERGENT_FAIL, BFMI)
_LEADS = {
    "pass": "The chains agree",
    "review": "The sampler fell a little short",
    "fail": "The sampler did not converge, so no figure from this model can be trusted",
}


def judge(chains: Chains, limit: Callable[[Threshold], float]) -> Outcome:
    """The worst R-hat, effective sample size, divergence rate and energy fraction."""
    from arviz_stats.base import array_stats

    table = chains.table
    rhats = table["rhat"].fillna(np.inf)
    sizes = table[["ess_bulk", "ess_tail"]].fillna(0).min(axis="columns")
    rhat, ess = rhats.max(), sizes.min()
    divergent = 0.0 if chains.diverging is None else chains.diverging.mean()
    energy = np.inf if chains.energy is None else np.min(array_stats.bfmi(chains.energy))
    short = (rhats > limit(RHAT)) | (sizes < limit(ESS))
    status = grade(
        chains.lone or short.any() or divergent > limit(DIVERGENT) or energy < limit(BFMI),
        rhat > limit(RHAT_FAIL) or ess < limit(ESS_FAIL) or divergent > limit(DIVERGENT_FAIL),
    )
    measured = [
        f"the largest R-hat is {words.number(rhat, places=3)}",
        f"the smallest effective sample size is {words.integer(ess)}",
    ]
    if chains.diverging is not None:
        measured.append(f"and {words.count(int(chains.diverging.sum()), 'draw')} diverged")
    said = [f"{_LEADS[status]}: {(', ' if len(measured) > 2 else ' and ').join(measured)}."]
    if chains.lone:
        said.append("There is only one chain, which cannot show that it missed a mode.")
    at_fault = list(table.assign(size=sizes)[short].sort_values("size")["name"])
    if at_fault:
        said.append(f"At fault: {words.listing(at_fault, 3)}.")
    if energy < limit(BFMI):
        said.append(f"The energy fraction is only {energy:.2f}.")
    if chains.funnel and status != "pass":
        said.append(f"The trouble lies where {chains.funnel} is small, which marks a funnel.")
    if chains.reruns:
        said.append(f"It fell short, and ran again {'once' if chains.reruns == 1 else 'twice'}.")
    figures = {"rhat": rhat, "ess": ess, "divergent": divergent}
    place = chains.funnel or "".join(at_fault[:1])
    return Outcome(status, " ".join(said), rhat, place=place, figures=figures)


def measure(context: CheckContext) -> Outcome:
    """Judge the chains, and say what would mend them."""
    found = judge(context.model.chains, context.limit)
    return replace(found, remedy=_remedy(context, found))


def _remedy(context: CheckContext, found: Outcome) -> Remedy:
    if funnel := context.model.chains.funnel:
        return Remedy(
            f"Write the effects that {funnel} scales in non-centred form: {funnel} times a "
            "standard normal."
        )
    if context.traits.origin == "elsewhere":
        if context.model.chains.lone:
            return Remedy("Sample again, with four chains.")
        steps = "target_accept=0.95 and " * bool(found.figures["divergent"])
        return Remedy(f"Sample again with {steps}more draws; if that fails, tighten the priors.")
    if context.spec.sampler.draws and found.figures["ess"] < context.limit(ESS):
        sampler = context.spec.sampler.model_dump(exclude_defaults=True, exclude={"draws"})
        return Remedy("Remove --draws, or raise it.", {"sampler": sampler | {"draws": None}})
    return Remedy(
        "Rerun with --draws 8000 --tune 2000 --target-accept 0.99, or give a tighter prior.",
        {"sampler": {"draws": 8000, "tune": 2000, "target_accept": 0.99}},
    )


CHECK = Check(
    "convergence",
    "Convergence",
    measure,
    "Chains that agree have found the model’s answer, which may still be the wrong one.",
    LIMITS,
    "every model",
)
