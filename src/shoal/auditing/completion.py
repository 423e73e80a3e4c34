"""Given the model itself, compute what a fit lacks, and keep the whole as a file."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
import xarray as xr

from shoal import store, words
from shoal.auditing.tree import FAILED, PRIORS, SPECIFICATION, Tree
from shoal.errors import ShoalError

_GROUPS = (
    "posterior", "sample_stats", "observed_data", "posterior_predictive", "log_likelihood",
    "log_prior", "prior", "prior_predictive",
)  # fmt: skip
"""The groups of ArviZ data that an audit reads."""
_RECORDED = ("modeling_interface", "inference_library", "shoal_")
"""The prefixes of the attributes that are kept with them."""

type Steps = dict[str, Callable[[xr.DataTree], object]]
"""By group of ArviZ data, a function that adds that group to a fit."""


def as_tree(fit: Any) -> xr.DataTree:
    """A copy of ArviZ data, to which groups can be added."""
    if not isinstance(fit, xr.DataTree):
        raise ShoalError(
            f"The fit is a {type(fit).__name__}. Give ArviZ data, such as pm.sample returns, or "
            "the path of a NetCDF file. From CmdStanPy, use az.from_cmdstanpy(fit)."
        )
    return fit.copy()


def complete(fit: xr.DataTree, model: Any, seed: int, progress: Callable[[str], None]) -> None:
    """Add the missing groups, and the model's specification and priors."""
    import pymc as pm

    tree = Tree(fit, "The fit")
    if type(model).__module__.startswith("bambi"):
        if not model.built:
            model.build()
        steps, graph = _bambi_steps(model, seed), model.backend.model
    elif not isinstance(model, pm.Model):
        raise ShoalError(f"The model is a {type(model).__name__}. Give a PyMC or a Bambi model.")
    elif tree.library == "Bambi":
        raise ShoalError("Bambi changes the draws that it stores. Give the Bambi model itself.")
    elif absent := [rv.name for rv in model.free_RVs if rv.name not in tree.parameters]:
        raise ShoalError(
            f"The posterior has no draws of the model's {words.listing(absent)}. Give the model "
            "that made this fit, or audit the fit without it."
        )
    else:
        steps, graph = _pymc_steps(model, seed), model
    notes = {}
    for group, step in steps.items():
        if not tree.group(group):
            progress(f"Computing the {group.replace('_', ' ')}")
            # An improper prior has no draws, and a custom likelihood may have no way to make them.
            try:
                step(fit)
            except (NotImplementedError, ValueError, TypeError, KeyError) as error:
                notes[FAILED + group] = words.sentence(str(error).strip().partition("\n")[0])
    priors = {rv.name: rv.str_repr().partition(" ~ ")[2] for rv in graph.free_RVs}
    described = {SPECIFICATION: graph.str_repr(), PRIORS: json.dumps(priors)}
    fit["posterior"].attrs = fit["posterior"].attrs | notes | described


def _pymc_steps(model: Any, seed: int) -> Steps:
    import pymc as pm

    quietly = {"model": model, "progressbar": False, "extend_inferencedata": True}
    return {
        "observed_data": lambda fit: fit.update(
            {"observed_data": pm.sample_prior_predictive(1, model)["observed_data"]}
        ),
        "posterior_predictive": lambda fit: pm.sample_posterior_predictive(
            fit, random_seed=seed, **quietly
        ),
        "log_likelihood": lambda fit: pm.compute_log_likelihood(fit, **quietly),
        "log_prior": lambda fit: pm.stats.compute_log_prior(fit, **quietly),
        "prior_predictive": lambda fit: _add_prior(
            fit, pm.sample_prior_predictive(model=model, random_seed=seed)
        ),
    }


def _bambi_steps(model: Any, seed: int) -> Steps:
    return {
        "posterior_predictive": lambda fit: model.predict(fit, kind="response", random_seed=seed),
        "log_likelihood": model.compute_log_likelihood,
        "log_prior": model.compute_log_prior,
        "prior_predictive": lambda fit: _add_prior(fit, model.prior_predictive(random_seed=seed)),
    }


def _add_prior(fit: xr.DataTree, drawn: xr.DataTree) -> None:
    fit.update({name: group for name, group in drawn.children.items() if name.startswith("prior")})


def keep_fit(fit: xr.DataTree) -> Path:
    """The groups that an audit reads, as a file in the cache. Labels become text."""
    tree, groups = Tree(fit, "The fit"), {}
    for name in (name for name in _GROUPS if name in fit.children):
        own = xr.Dataset({k: v.reset_coords(drop=True) for k, v in tree.group(name).items()})
        labels = {
            k: list(map(str, v.values)) for k, v in own.coords.items() if v.dtype.kind not in "iu"
        }
        groups[name] = (
            own.drop_vars(list(labels)).assign_coords(labels).drop_attrs().drop_encoding()
        )
    recorded = {k: str(v) for k, v in tree.attributes.items() if k.startswith(_RECORDED)}
    groups["posterior"].attrs = recorded
    return _cached_file(
        "fit.nc", lambda to: xr.DataTree.from_dict(groups).to_netcdf(to, engine="h5netcdf")
    )


def keep_frame(frame: pd.DataFrame, name: str = "data.csv") -> Path:
    """A data frame as a file in the cache."""
    return _cached_file(name, lambda to: frame.to_csv(to, index=False))


def _cached_file(name: str, write: Callable[[Path], object]) -> Path:
    with store.scratch("audited") as draft:
        write(file := Path(draft, name))
        key = store.digest(store.file_digest(file), name)
        return store.entry("audited", key, lambda folder: shutil.move(file, folder)) / name
