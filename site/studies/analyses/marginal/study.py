"""The slides' two models, fitted, and five hierarchies set against their marginal forms."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analyses.fitting import Convergence, Fits, summarise
from analyses.marginal.forms import FORMS, compare, compare_probit
from analyses.marginal.model import known_program, learned_program
from analyses.pooling.exact import posterior_means
from analyses.pooling.sampled import fit_averages
from analyses.pooling.simulate import SCENARIOS, STANDARD_ERROR, averages
from shoal.spec import Sampler


@dataclass(frozen=True)
class Marginal:
    """What the page shows."""

    simulated: pd.DataFrame
    """The first model's group means on simulated data, sampled in each way, and exact."""
    funnel: pd.DataFrame
    """Its draws of the spread and of one group's offset, under each way of writing it."""
    ways: list[Convergence]
    species: pd.DataFrame
    """The second model's mean and SD of log weight."""
    bins: pd.DataFrame
    forms: pd.DataFrame
    size: int
    convergence: list[Convergence]


def run(fish: pd.DataFrame, size: int = 200_000, draws: int = 2000, seed: int = 1) -> Marginal:
    """`fish` has the columns Species and Weight; `size` is the length of each simulation."""
    rng = np.random.default_rng(seed)
    fits = Fits(Sampler(draws=draws, target_accept=0.9), seed)
    # One data set may by chance lie far apart, and show no funnel. This one's spread is typical.
    many = averages(SCENARIOS["Similar"], 1001, rng)
    means = many[[many.std(axis=1).argsort()[len(many) // 2]]]
    written = {
        name: fits.fit(name, known_program(means[0], STANDARD_ERROR, c))
        for name, c in (("Centred", True), ("Non-centred", False))
    }
    integrated = fit_averages(means[0], fits.sampler, seed)
    ways = [*fits.log, Convergence.of("Integrated out", integrated.diagnostics, integrated.trace)]
    simulated = pd.DataFrame(
        {name: d["mu"].mean(axis=0) for name, d in written.items()}
        | {"Integrated out": integrated.estimate}
        | {"exact": posterior_means(means, STANDARD_ERROR)[0]}
    )
    funnel = pd.concat(
        pd.DataFrame(
            {"form": name, "spread": d["kappa_mean"], "offset": d["mu"][:, 0] - d["alpha_mean"]}
        )
        for name, d in written.items()
    )

    fish = fish[fish["Weight"] > 0]
    logs = fish["Weight"].apply(np.log)
    learned = fits.fit("Learned variances, fish", learned_program(logs, fish["Species"]))
    seen = logs.groupby(fish["Species"]).agg(["size", "mean", "std"]).reset_index()
    species = pd.concat(
        [seen, *(summarise(learned[v]).add_prefix(f"{v}_") for v in ("mu", "sigma"))], axis=1
    )

    bins, p_values = zip(
        *(compare(f, size, rng) for f in FORMS), compare_probit(size, rng), strict=True
    )
    steps = [(f.name, f.latent, f.given, f.marginal) for f in FORMS]
    steps.append(("Probit", "θ ~ Normal(x, 1)", "y = 1 if θ > 0", "Bernoulli(Φ(x))"))
    forms = pd.DataFrame(steps, columns=["form", "latent", "given", "marginal"]).assign(p=p_values)
    reported = [ways[-1], fits.log[-1]]
    return Marginal(simulated, funnel, ways, species, pd.concat(bins), forms, size, reported)
