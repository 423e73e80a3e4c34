"""How the sampler ran."""

from shoal import words
from shoal.content import Topic
from shoal.inference.diagnostics import ESS, RHAT, falls_short


class Sampler(Topic):
    """The run of the requested model."""

    per_part = True

    def draws(self) -> str:
        """The draws: *three chains of 5,000 draws, 15,000 in all*."""
        fit = self.c.part.requested
        chains, each = fit.trace.energy.shape
        return f"{words.count(chains, 'chain')} of {each:,} draws, {len(fit):,} in all"

    def settings(self) -> str:
        """The tuning steps, the target acceptance rate and the seed."""
        fit = self.c.part.requested
        return (
            f"{fit.trace.settings.tune:,} tuning steps each, a target acceptance rate of "
            f"{fit.trace.settings.target_accept:.4g} and seed {fit.seed}"
        )

    def earlier_runs(self) -> str | None:
        """How many runs fell short before this one."""
        n = self.c.part.requested.reruns
        return words.count(n, "earlier run") if n else None

    def groups_examined(self) -> str:
        """The groups checked for convergence: *every species*, or *100 of the 600 regions*."""
        c, fit = self.c, self.c.part.requested
        n, total = (
            (fit.diagnostics["quantity"] == "expected").sum(),
            len(fit.observations.moments.seen),
        )
        return f"every {c.nouns.group}" if n == total else f"{n} of the {c.groups(total)}"

    def largest_rhat(self) -> str:
        """The largest R-hat."""
        return words.number(self.c.part.requested.diagnostics["rhat"].max(), places=3)

    def smallest_sample_size(self) -> str:
        """The least effective sample size, in the bulk and in the tails."""
        bulk, tails = self.c.part.requested.diagnostics[["ess_bulk", "ess_tail"]].min()
        return f"{words.integer(bulk)} in the bulk and {words.integer(tails)} in the tails"

    def rhat_limit(self) -> str:
        """The largest R-hat accepted."""
        return str(RHAT)

    def sample_size_limit(self) -> str:
        """The least effective sample size accepted."""
        return str(ESS)

    def divergences(self) -> str:
        """The divergent transitions: *no divergences*."""
        return words.count(int(self.c.part.requested.trace.diverging.sum()), "divergence")

    def converged(self) -> bool:
        """Whether the run met those limits."""
        fit = self.c.part.requested
        return not falls_short(fit.diagnostics, fit.trace)
