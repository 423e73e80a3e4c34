"""A new user's first attempts get a message that names the cause, and leave nothing behind."""

import pytest
from reading import DATA

LOSSES = [DATA / "loss_alae.csv", "--limit"]
MOTOR = [DATA / "uk_motor.csv", "--count", "Claims", "--by", "District"]
SIDS = [DATA / "nc_sids.csv", "--count", "SID74", "--group", "NAME"]


@pytest.mark.parametrize("command", ["fit", "init"])
@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([*LOSSES, "$1m", "--value", "Loss"], "give --limit a plain number"),
        ([*LOSSES, "Limit"], "loss_alae.csv --value Loss --limit Limit --out"),
        ([*LOSSES, "Limit", "--value", "Loss", "--map", DATA / "nc_sids.geojson"], "no --group"),
        ([*LOSSES, "Limit", "--value", "Loss", "--predict", "X"], "no --group"),
        (MOTOR, "--group Group --count Claims --by District --out"),
        ([*MOTOR, "--group", "Age", "--level", "9"], "No row has '9' in 'District'"),
        ([*MOTOR, "--group", "Age", "--map", "absent.geojson"], "Check the path in --map"),
        ([*SIDS, "--map", DATA / "nc_sids.csv"], "is not a GeoJSON"),
        ([*SIDS, "--neighbours", DATA / "scotland_lip_edges.csv"], "under half of the levels"),
    ],
)
def test_bad_input_is_named(command, words, message, shoal, tmp_path):
    out = tmp_path / "out"
    done = shoal(command, *([out] if command == "init" else ["--out", out]), *words)
    assert done.status == 2 and message in done.err, done.err
    assert not out.exists()
