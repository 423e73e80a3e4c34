"""Find the parts of a fit in ArviZ data, and say how to store those that are missing."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
import xarray as xr

from shoal.arrays import Array
from shoal.checks.protocol import LackingError
from shoal.errors import ShoalError, suggest

type Library = Literal["PyMC", "Bambi", "Stan"]

SAMPLE = ("chain", "draw")
SPECIFICATION, PRIORS, FAILED = "shoal_specification", "shoal_priors", "shoal_failed_"
"""Attributes of the posterior that `completion` adds. The last ends in the name of a group."""
FEWEST_DRAWS = 100
"""A group with fewer stored draws than this is treated as missing."""
_CELLS, _DRAWS = 30_000_000, (250, 8_000)
"""The draws × observations held in memory, and the fewest and the most draws that this may mean."""
GENERATED = {"log_lik": "log_likelihood", "y_rep": "posterior_predictive", "lprior": "log_prior"}
"""Stan's customary names for quantities that are often left among the parameters."""
_HOLDS = {
    "sample_stats": "sampler statistics",
    "observed_data": "observed data",
    "posterior_predictive": "posterior predictive draws",
    "log_likelihood": "pointwise log-likelihood",
    "log_prior": "log prior density",
    "prior_predictive": "prior predictive draws",
}
_CODE: dict[Library, dict[str, str]] = {
    "PyMC": {
        "sample_stats": "idata = pm.sample(model=model)",
        "observed_data": "idata.update(pm.sample_prior_predictive(model=model))",
        "posterior_predictive": "pm.sample_posterior_predictive(idata, model, "
        "extend_inferencedata=True)",
        "log_likelihood": "pm.compute_log_likelihood(idata, model=model)",
        "log_prior": "pm.stats.compute_log_prior(idata, model=model)",
        "prior_predictive": "idata.update(pm.sample_prior_predictive(model=model))",
    },
    "Bambi": {
        "sample_stats": "idata = model.fit()",
        "observed_data": "idata = model.fit()",
        "posterior_predictive": 'model.predict(idata, kind="response")',
        "log_likelihood": "model.compute_log_likelihood(idata)",
        "log_prior": "model.compute_log_prior(idata)",
        "prior_predictive": "idata.update(model.prior_predictive())",
    },
    "Stan": {
        "sample_stats": "idata = az.from_cmdstanpy(model.sample(data))",
        "observed_data": 'idata = az.from_cmdstanpy(fit, observed_data={"y": data["y"]})',
        "posterior_predictive": 'idata = az.from_cmdstanpy(fit, posterior_predictive="y_rep")'
        "  # y_rep from generated quantities",
        "log_likelihood": 'idata = az.from_cmdstanpy(fit, log_likelihood="log_lik")'
        "  # log_lik from generated quantities",
        "log_prior": "generated quantities { real lprior = /* the sum of the priors' _lpdf */; }",
        "prior_predictive": "idata = az.from_cmdstanpy(fit, prior=prior_fit, "
        'prior_predictive="y_rep")  # prior_fit sampled without the likelihood',
    },
}


def open_tree(path: Path) -> xr.DataTree:
    """The ArviZ data in a NetCDF file. Arrays are read as they are needed."""
    try:
        return xr.open_datatree(path, engine="h5netcdf", cache=False)
    except (OSError, ValueError):
        raise ShoalError(
            f"{path.name} is not a NetCDF file of ArviZ data. Save the fit with "
            'idata.to_netcdf("fit.nc").'
        ) from None


def flat(values: xr.DataArray) -> Array:
    """A variable's values, as draws by elements."""
    ordered = values.transpose(*SAMPLE, ...).to_numpy()
    return ordered.reshape(values.sizes["chain"] * values.sizes["draw"], -1).astype(float)


def elements(values: xr.DataArray) -> int:
    """How many numbers a variable has in each draw."""
    return int(np.prod([size for name, size in values.sizes.items() if name not in SAMPLE]))


@dataclass(frozen=True, eq=False)
class Tree:
    """ArviZ data, and which of its observed variables is examined."""

    data: xr.DataTree
    source: str
    asked: str | None = None

    def __post_init__(self) -> None:
        if not self.parameters:
            raise ShoalError(
                f"{self.source} holds no posterior with chains and draws. Save all that the "
                'sampler returned, with idata.to_netcdf("fit.nc").'
            )
        if self.asked and self.asked not in self.outcomes:
            hint = suggest(self.asked, self.outcomes) if self.outcomes else "Remove --observed."
            raise ShoalError(f"{self.source} has no observed variable '{self.asked}'. {hint}")

    def group(self, name: str) -> dict[str, xr.DataArray]:
        """A group's numeric variables; none if it is absent."""
        found = dict(self.data[name].data_vars) if name in self.data.children else {}
        if not found and name in GENERATED.values():
            found = {k: v for k, v in self.group("posterior").items() if GENERATED.get(k) == name}
        return {
            str(key): values
            for key, values in found.items()
            if values.dtype.kind in "biuf"
            and values.size
            and (name == "observed_data" or set(SAMPLE) <= set(values.dims))
        }

    @cached_property
    def parameters(self) -> dict[str, xr.DataArray]:
        """The posterior's variables, the smallest first."""
        found = [each for each in self.group("posterior").items() if each[0] not in GENERATED]
        return dict(sorted(found, key=lambda each: elements(each[1])))

    @property
    def attributes(self) -> dict[Any, Any]:
        """The attributes of the file and its posterior, such as the sampler's name."""
        return self.data.attrs | self.data["posterior"].attrs

    @property
    def library(self) -> Library:
        """The library that made the fit, in whose code any advice is written."""
        if self.attributes.get("modeling_interface") == "bambi":
            return "Bambi"
        return "Stan" if "stan" in str(self.attributes.get("inference_library")) else "PyMC"

    def lacking(self, group: str, reason: str = "") -> LackingError:
        """The error for a group that is absent or unusable, with the code that would store it."""
        if failure := self.attributes.get(FAILED + group):
            return LackingError(f"The model’s {_HOLDS[group]} could not be computed: {failure}")
        return LackingError(
            reason or f"The fit holds no {_HOLDS[group]}.", _CODE[self.library][group]
        )

    @cached_property
    def outcomes(self) -> list[str]:
        """The variables that the model predicts, the largest first. Stan's `observed_data` can
        also hold predictors, which nothing else in the fit is named after."""
        observed = self.group("observed_data") or self.group("log_likelihood")
        known = [*self.group("posterior_predictive"), *self.group("log_likelihood")]
        named = [key for key in observed if any(_named_after(key, other) for other in known)]
        return sorted(named or observed, key=lambda name: (-elements(observed[name]), name != "y"))

    @property
    def outcome(self) -> str | None:
        """The observed variable that is examined."""
        return self.asked or next(iter(self.outcomes), None)

    @cached_property
    def size(self) -> int:
        """The outcome's number of observations."""
        known = self.group("log_likelihood") | self.group("observed_data")
        return elements(known[self.outcome]) if self.outcome else 0

    def observed(self) -> Array:
        """The outcome's observed values."""
        values = self.group("observed_data").get(self.outcome or "")
        if values is None:
            raise self.lacking("observed_data")
        if not np.isfinite(values).all():
            raise LackingError(f"Some values of {self.outcome} are missing or infinite.")
        return values.to_numpy().ravel().astype(float)

    def _variable(self, group: str) -> xr.DataArray:
        """The outcome's counterpart in a group: the one named after it, or else the only one."""
        found, name = self.group(group), self.outcome or ""
        candidates = [name] if name in found else [key for key in found if _named_after(name, key)]
        candidates = candidates or [key for key in found if len(self.outcomes) == 1]
        fitting = [found[key] for key in candidates if elements(found[key]) == self.size]
        if not fitting:
            odd = f"The {_HOLDS[group]} cannot be matched to the {self.size:,} observations."
            raise self.lacking(group, odd * bool(candidates))
        order = self.group("observed_data").get(name, fitting[0]).dims
        return fitting[0].transpose(..., *order, missing_dims="ignore")

    @cached_property
    def kept(self) -> dict[str, Array]:
        """The chains and draws that all the checks but convergence use: those that every group
        has, thinned where the observations are many."""
        first = next(iter(self.parameters.values()))
        kept = {name: first[name].to_numpy() for name in SAMPLE}
        for group in GENERATED.values():
            for values in list(self.group(group).values())[:1]:
                shared = {name: np.intersect1d(kept[name], values[name]) for name in SAMPLE}
                kept = shared if _count(shared) >= FEWEST_DRAWS else kept
        most = np.clip(_CELLS // max(self.size, 1), *_DRAWS)
        return kept | {"draw": kept["draw"][:: math.ceil(_count(kept) / most)]}

    def draws(self, values: xr.DataArray, group: str) -> Array:
        """The `kept` draws of a variable, by elements."""
        whole = all(np.isin(self.kept[name], values[name]).all() for name in SAMPLE)
        if group != "posterior" and not (whole and _count(self.kept) >= FEWEST_DRAWS):
            few = f"Fewer than {FEWEST_DRAWS} draws have their {_HOLDS[group]} stored."
            raise self.lacking(group, few)
        places = {name: np.flatnonzero(np.isin(values[name], self.kept[name])) for name in SAMPLE}
        return flat(values.isel(places))

    def pointwise(self, group: str) -> Array:
        """The outcome's counterpart in a group, as draws by observations."""
        values = self._variable(group)
        if group == "prior_predictive":
            return flat(values.isel(draw=slice(max(_CELLS // self.size, _DRAWS[0]))))
        found = self.draws(values, group)
        if np.isnan(found).any() or (group == "posterior_predictive" and np.isinf(found).any()):
            raise LackingError(f"Some of the stored {_HOLDS[group]} are not numbers.")
        return found


def _named_after(outcome: str, name: str) -> bool:
    """Whether a name is the outcome's, or made from it as `y_hat` is."""
    return name == outcome or name in (f"{outcome}_{end}" for end in ("rep", "hat", "pred", "sim"))


def _count(kept: dict[str, Array]) -> int:
    return len(kept["chain"]) * len(kept["draw"])
