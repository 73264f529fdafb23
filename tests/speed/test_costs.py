"""Guards speed by counting events and allocations, since timing is noisy."""

import json
import os
import re
import resource
import subprocess
import sys
from pathlib import Path

import pytest

from gemflash import Drive, Job
from gemflash.support.paths import PACKAGE

SMALL = {
    "geometry.channels": 2,
    "geometry.ways": 2,
    "geometry.blocks": 256,
    "geometry.pages": 64,
    "ftl.over_provisioning": 0.25,
}
HUGE = "--drive reference --set geometry.blocks=262144"


# A page needs one as it ends, and about every second read one more, as it had
# to wait for the bus. The default drive's read has eight more: the link twice,
# firmware three times, the map in DRAM, decoding and DMA.
@pytest.mark.parametrize(
    ("preset", "rw", "bs", "most"),
    [
        ("reference", "randread", "8k", 1.6),
        ("reference", "randwrite", "8k", 1.2),
        ("reference", "read", "128k", 16 * 1.6),
        ("tlc-nvme", "randread", "4k", 1.6 + 8),
    ],
)
def test_events_for_each_request(preset, rw, bs, most):
    result = Drive(preset).run(Job(rw=rw, bs=bs, iodepth=32, requests=5000))
    assert 1 <= result.stats.host.events / 5000 <= most


def test_events_for_each_page_that_collection_moves():
    result = Drive("reference", SMALL, precondition="steady").run(
        Job(rw="randwrite", bs="8k", iodepth=32, requests=20_000)
    )
    reads = result.stats.ftl.moved_units
    programs = 20_000 + reads
    assert result.waf > 2
    # As above: one for each program, and up to 1.6 for each read.
    assert result.stats.host.events <= programs + 1.6 * reads


def run(options, **changes):
    return subprocess.run(
        [sys.executable, "-m", "gemflash", "run", "--json", *options.split()],
        capture_output=True,
        text=True,
        env=os.environ
        | {"PYTHONPATH": str(PACKAGE.parent)}
        | changes.pop("env", {}),
        check=False,
        **changes,
    )


@pytest.fixture(scope="module")
def counter(tmp_path_factory):
    library = tmp_path_factory.mktemp("counter") / "counter.so"
    source = Path(__file__).with_name("count_allocations.c")
    subprocess.run(
        ["gcc", "-shared", "-fPIC", "-o", library, source], check=True
    )
    return str(library)


@pytest.mark.parametrize(
    "options",
    [
        "--drive reference --rw randread --bs 8k",
        "--drive reference --rw randwrite --bs 8k",
        "--drive reference --rw read --bs 32k --set channel.status=ics",
        "--drive reference --rw randwrite --bs 8k --precondition steady "
        + " ".join(f"--set {key}={value}" for key, value in SMALL.items()),
        "--rw randrw --bs 4k",
    ],
)
def test_requests_allocate_next_to_nothing(counter, options):
    def allocations(requests):
        done = run(
            f"{options} --iodepth 32 --requests {requests}",
            env={"LD_PRELOAD": counter},
        )
        assert done.returncode == 0
        return int(re.findall(r"allocations (\d+)", done.stderr)[-1])

    short = allocations(50_000)
    assert short > 1000
    assert (allocations(250_000) - short) / 200_000 < 0.01


def within(mebibytes):
    limit = mebibytes << 20
    return lambda: resource.setrlimit(resource.RLIMIT_AS, (limit, limit))


def test_a_run_that_would_not_fit_is_refused_with_the_estimate():
    # Two arrays of 4 bytes for each of 2^28 slots, less the spare, are 1.93
    # GiB; the bitmap is 0.03 and the blocks' tables 0.06.
    done = run(
        "--drive reference --set geometry.blocks=8192 --rw randwrite --bs 8k "
        "--requests 1000000000",
        preexec_fn=within(1900),
    )
    assert done.returncode == 2
    assert "about 2.0 GiB, and this machine has 1.9; write less" in done.stderr


def test_a_run_whose_size_is_unknown_says_when_memory_ends():
    done = run(
        "--drive reference --rw randwrite --bs 8k --iodepth 32 "
        "--runtime 1000s",
        preexec_fn=within(400),
    )
    assert done.returncode == 1
    assert done.stderr.startswith("gemflash: the run is out of memory;")


def test_a_filled_64_tib_drive_serves_requests():
    done = run(f"{HUGE} --rw randrw --bs 8k --iodepth 1 --requests 200")
    result = json.loads(done.stdout)
    assert result["requests"]["unmapped_reads"] == 0
    assert result["stats"]["ftl"]["valid_units"] == int(2**33 / 1.07)
    assert result["latency_us"]["read"]["max"] == pytest.approx(101, abs=1)
