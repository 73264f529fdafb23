"""`gemflash reproduce`, for the papers that have no test of their own."""

import json
import signal
from contextlib import contextmanager

import pytest

from gemflash import Drive, Job
from gemflash.papers import bang
from gemflash.workload import player


@pytest.mark.parametrize(("paper", "plots"), [("ics", 4), ("bang", 4)])
def test_every_claim_holds(command, tmp_path, paper, plots):
    status, out, _ = command("reproduce", paper, "--json", "--plots", tmp_path)
    claims = json.loads(out)
    assert [claim for claim in claims if not claim["holds"]] == []
    assert claims[0].keys() >= {"claim", "paper", "ours", "tolerance"}
    assert (status, len(list(tmp_path.glob("*.png")))) == (0, plots)


def test_ctrl_c_judges_no_claim_on_a_partial_run(command, monkeypatch):
    interruptions = player._interruptions

    @contextmanager
    def pressed_in_a_run():
        with interruptions() as interrupted:
            signal.raise_signal(signal.SIGINT)
            yield interrupted

    def reproduce(_):
        monkeypatch.setattr(player, "_interruptions", pressed_in_a_run)
        Drive("reference").run(Job(rw="randread", requests=10))
        return []

    monkeypatch.setattr(bang, "reproduce", reproduce)
    # A background shell would have it ignore the signal.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    status, out, _ = command("reproduce", "bang", "--no-plots")
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler
    assert (status, out) == (130, "")
