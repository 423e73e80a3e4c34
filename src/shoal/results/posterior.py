"""`posterior.nc`: the draws, as ArviZ data."""

from pathlib import Path

from xarray import DataTree

from shoal.analysis.records import Analysis
from shoal.arrays import Array


def posterior(analysis: Analysis) -> DataTree:
    """The recommended model at the root, and under `requested` the requested one if it differs.

    Where the estimate is frequency times severity, severity repeats that layout under `severity`.
    """
    if analysis.disclosure:
        return _published(analysis, ~analysis.disclosure.withheld)
    nodes = {}
    for place, part in zip(("", "/severity"), analysis.parts, strict=False):
        names = {place: part.validation.recommended}
        if part.validation.requested != part.validation.recommended:
            names[f"{place}/requested"] = part.validation.requested
        for path, name in names.items():
            for group, node in part.fits[name].inference_data().children.items():
                nodes[f"{path}/{group}"] = node.to_dataset().assign_attrs(model=name)
    return DataTree.from_dict(nodes)


def _published(analysis: Analysis, shown: Array) -> DataTree:
    """Only the expected values of the groups shown: any other variable may be a small group's."""
    nodes = {}
    for place, part in zip(("", "/severity"), analysis.parts, strict=False):
        tree, name = part.recommended.inference_data(), part.validation.recommended
        kept = {
            "posterior": tree["posterior"]["expected"].isel(group=shown),
            "sample_stats": tree["sample_stats"]["diverging"],
        }
        for group, draws in kept.items():
            nodes[f"{place}/{group}"] = draws.to_dataset().assign_attrs(model=name)
    return DataTree.from_dict(nodes)


def write_posterior(analysis: Analysis, path: Path) -> None:
    """Write `posterior.nc`."""
    # HDF5 can crash when a write to disk fails, so build the file in memory.
    path.write_bytes(posterior(analysis).to_netcdf(engine="h5netcdf"))
