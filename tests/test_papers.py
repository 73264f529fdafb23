"""`gemflash reproduce`, for the papers that have no test of their own."""

import json

import pytest


@pytest.mark.parametrize(("paper", "plots"), [("ics", 4), ("bang", 4)])
def test_every_claim_holds(command, tmp_path, paper, plots):
    status, out, _ = command("reproduce", paper, "--json", "--plots", tmp_path)
    claims = json.loads(out)
    assert [claim for claim in claims if not claim["holds"]] == []
    assert claims[0].keys() >= {"claim", "paper", "ours", "tolerance"}
    assert (status, len(list(tmp_path.glob("*.png")))) == (0, plots)
