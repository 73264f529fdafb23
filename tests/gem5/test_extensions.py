"""Extensions, tenants and the host memory buffer in gem5's hosts."""

import json
import re

import pytest
from extensions import DRIVE, FAULTY, made, options
from linux_guests import TINY

from gemflash import Drive, Job

pytestmark = pytest.mark.usefixtures("needs_gem5")

JOB = {"rw": "randrw", "bs": "8k", "iodepth": 8, "requests": 3000}
SCRIPT = """
from m5.objects import *
root.ssd = make_drive("reference", {settings}, extensions={folders})
root.job = FlashJob(**{job})
root.job.drive_port = root.ssd.host_port
m5.instantiate()
m5.simulate()
root.ssd.finish()
print(result_of(root.ssd).to_json())
"""


def script(settings, *folders):
    folders = list(map(str, folders))
    return SCRIPT.format(settings=DRIVE | settings, folders=folders, job=JOB)


def test_both_languages_give_the_same_in_both_hosts(
    in_gem5, read_stats, command, tmp_path
):
    folders = [
        made("victim", tmp_path / "aged", python=True),
        made("separation", tmp_path / "my-idea"),
    ]
    settings = {"ftl.gc": "aged", "aged.weight": 0.5}
    settings |= {"ftl.separation": "my-idea", "my_idea.young": 0.6}
    output = in_gem5(script(settings, *folders)).stdout
    there = json.loads(output[output.index("{") :])
    drive = Drive("reference", DRIVE | settings, extensions=folders)
    here = drive.run(Job(**JOB)).to_dict()
    for field in "latency_us", "waf", "extensions":
        assert there[field] == here[field]
    assert there["drive"]["aged"] == {"weight": 0.5}
    stats, ftl = read_stats(tmp_path), here["stats"]["ftl"]
    assert int(stats["ssd.ftl.gc.not_emptiest"]) == ftl["gc"]["not_emptiest"]
    assert int(stats["ssd.ftl.separation.hot_units"]) > 0
    assert command("report", tmp_path, "-o", tmp_path / "page.html")[0] == 0
    digest = here["extensions"][1]["hash"]
    assert f"my-idea {digest}" in (tmp_path / "page.html").read_text()


def test_a_fault_is_fatal_and_named(in_gem5):
    settings = {"ftl.gc": "bad", "faulty.how": "throws"}
    done = in_gem5(script(settings, FAULTY), check=False)
    assert "(of the extension faulty) threw an exception" in done.stderr
    assert "fatal" in done.stderr


def test_memory_side_flash_takes_an_eviction_policy(in_gem5):
    done = in_gem5(
        f"""
        from m5.objects import *
        root.system = system = System(mem_mode="timing")
        system.clk_domain = SrcClockDomain(
            clock="1GHz", voltage_domain=VoltageDomain()
        )
        system.memory = make_memory(
            "1MiB",
            "reference",
            {{"memory.cache_size": "4KiB", "memory.eviction": "bad"}},
            extensions={str(FAULTY)!r},
        )
        system.load = load = PyTrafficGen()
        system.memory.port = load.port
        m5.instantiate()
        load.start([load.createLinear(10**10, 0, 8192, 64, 1, 1, 100, 0)])
        m5.simulate(10**10)
        """,
        check=False,
    )
    assert "memory.eviction=bad (of the extension faulty) chose" in done.stderr


def test_a_program_under_se_meets_one(gemflash, tmp_path):
    (tmp_path / "files").mkdir()
    (tmp_path / "files/one").write_text("x" * 9000)
    done = gemflash(
        *("se", "--drive=reference", "--extension", FAULTY, "--mount"),
        *(tmp_path / "files", *options({"controller.scheduler": "bad"})),
        *("--", "/usr/bin/wc", "-l", tmp_path / "files/one"),
    )
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].endswith(
        "(of the extension faulty) chose request 9999, which is not waiting"
    )


def test_under_linux_with_a_tenant_for_each_namespace(boot, tmp_path):
    folder = made("scheduler", tmp_path / "mine")
    settings = {"controller.scheduler": "mine", "tenants.dies": "1,3"}
    settings |= {"nvme.namespaces": 2, "nvme.tenants": "namespace"}
    run = boot(
        "cat /sys/block/nvme0n?/size; m5 resetstats; "
        "dd if=/dev/zero of=/dev/nvme0n1 bs=8k count=50 oflag=direct & "
        "dd if=/dev/nvme0n2 of=/dev/null bs=8k count=70 iflag=direct; wait",
        *(*TINY, "--extension", folder, *options(settings)),
    )
    small, large = map(int, run.output.split()[:2])
    assert large == pytest.approx(3 * small, rel=0.01)
    writer, reader = run.result["tenants"]
    assert (writer["name"], writer["bytes_written"]) == ("namespace 1", 409600)
    assert (reader["waf"], writer["waf"]) == (None, run.result["waf"])
    assert writer["stray_requests"] == reader["stray_requests"] == 0
    assert run.result["extensions"][0]["name"] == "mine"
    assert "extra_requests" in run.result["stats"]["host"]["scheduler"]


def test_linux_grants_a_host_memory_buffer(boot):
    settings = {"ftl.mapping": "demand", "ftl.map_cache": "8KiB"}
    settings |= {"ftl.host_memory": "8MiB", "host.link": "pcie3x4"}
    run = boot(
        "dmesg | grep 'host memory'; for at in 0 4096 0 4096; do "
        "dd if=/dev/nvme0n1 of=/dev/null bs=8k count=1 skip=$at iflag=direct; "
        "done",
        *("--drive=reference", *options(settings)),
    )
    assert re.search("allocated 8 MiB host memory buffer", run.output)
    ftl = run.result["stats"]["ftl"]
    assert ftl["host_memory_bytes"] == 8 << 20
    assert ftl["map_link_reads"] >= 2
