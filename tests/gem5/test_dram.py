"""gem5's own memory in place of the controller's DRAM."""

import json
import re

import pytest

from gemflash.support.paths import CONFIGS

SCRIPT = """
from m5.objects import *
root.ssd = make_drive("reference", {{"geometry.blocks": 64}}, verify=True)
inside = root.inside = System(mem_mode="{mode}")
inside.clk_domain = SrcClockDomain(
    clock="1GHz", voltage_domain=VoltageDomain()
)
addresses = AddrRange(1 << 20, size="256KiB")
inside.memory = SimpleMemory(range=addresses, {memory})
inside.bridge = FlashDram(controller=root.ssd, range=addresses)
inside.bridge.port = inside.memory.port
root.job = FlashJob(rw="randread", bs="8k", iodepth={depth}, requests=200)
root.job.drive_port = root.ssd.host_port
m5.instantiate()
m5.simulate(200_000_000)
m5.drain()
m5.simulate()
print(json.dumps(result_of(root.ssd).to_dict()))
"""


def run(in_gem5, **parts):
    done = in_gem5(SCRIPT.format(**parts))
    return json.loads(done.stdout.splitlines()[-1])


@pytest.mark.parametrize("mode", ["timing", "atomic"])
def test_the_memorys_latency_reaches_a_request(in_gem5, mode):
    memory = 'latency="1us", bandwidth="64000GiB/s"'
    stages = run(in_gem5, mode=mode, memory=memory, depth=1)["breakdown_us"]
    assert stages["map"] == pytest.approx(1, rel=0.01)
    # In and out again, each as 128 lines in two windows of 64.
    assert stages["transfer"] == pytest.approx(4, rel=0.01)


def test_a_slow_memory_limits_the_drive(in_gem5):
    memory = 'latency="10ns", bandwidth="100MiB/s"'
    result = run(in_gem5, mode="timing", memory=memory, depth=16)
    assert result["requests"]["completed"] == 200
    assert result["mb_per_s"] == pytest.approx(100 * 1.048576 / 2, rel=0.02)


def test_the_example_on_two_of_gem5s_drams(
    needs_gem5, gemflash, tmp_path, read_stats
):
    def mb_per_s(dram):
        example = CONFIGS / "gem5/drive_dram.py"
        done = gemflash("gem5", "-d", tmp_path, example, "--dram", dram)
        assert done.returncode == 0, done.stderr
        written = read_stats(tmp_path)["inside.memory.bytesWrittenSys"]
        assert int(written) >= 50 * 128 * 1024
        rate = re.search(r"([\d,.]+) MB/s", done.stdout)[1]
        return float(rate.replace(",", ""))

    # The second moves 4 bytes at 1066 MT/s, for writes and programs together.
    assert mb_per_s("DDR4_2400_8x8") > 4264 > mb_per_s("LPDDR2_S4_1066_1x32")
