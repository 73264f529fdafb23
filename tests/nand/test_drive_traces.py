"""The independent checker judges whole drives' traces."""

import random
from collections import Counter

import pytest

from gemflash import Drive, Job
from gemflash.nand.checker import check
from gemflash.nand.trace import BusTrace

SMALL = {
    "geometry.channels": 1,
    "geometry.ways": 2,
    "geometry.dies": 2,
    "geometry.planes": 2,
    "geometry.blocks": 14,
    "geometry.pages": 12,
    "ftl.over_provisioning": 0.6,
    "nand.t_prog": "200us",
    "nand.t_erase": "500us",
    "channel.poll_interval": "15us",
}
TLC = {"nand.cell": "tlc", "nand.t_read": ["50us", "70us", "60us"]}
BUFFERED = {"buffer.size": "1MiB", "ftl.mapping_unit": "4KiB"}
RETRIES = {
    "errors.model": "fixed",
    "errors.rate": 0.0035,
    "ecc.type": "bch",
    "retry.levels": 6,
}
# Each mode's settings, and the opcodes that show it to be in use.
MODES = {
    "legacy": ({"channel.multi_plane": False}, [0x30, 0x10, 0xD0]),
    "multi-plane": (BUFFERED, [0x32, 0x11, 0xD1]),
    "cache": (
        {"channel.cache_read": True, "channel.cache_program": True},
        [0x31, 0x3F, 0x15],
    ),
    "copyback": ({"ftl.copyback": True}, [0x35, 0x85]),
    "one-shot": ({**TLC, **BUFFERED, "nand.one_shot": True}, [0x1A]),
    "slc": ({**TLC, "ftl.slc_blocks": 2, "ftl.over_provisioning": 1}, [0xA2]),
    "suspend": ({"nand.suspend": "all"}, [0x61, 0xD2]),
    "pulses": (
        {
            "nand.suspend": "all",
            "nand.t_pulse": "60us",
            "nand.t_verify": "25us",
        },
        [0x61, 0xD2],
    ),
    "stripes": (
        {
            "ftl.stripe_dies": 0,
            "ftl.parity": 1,
            "ftl.pacing": "credit",
            "ftl.mapping_unit": "4KiB",
            "channel.share_senses": True,
            "channel.reads_first": True,
        },
        [0x10, 0x30],
    ),
    "independent": ({"nand.independent_planes": True}, [0x30]),
    "partial": (
        {"nand.t_read_4k": "30us", "ftl.mapping_unit": "4KiB"},
        [0x20],
    ),
    "partial by type": (
        TLC | {"nand.t_read_4k_share": 0.6, "ftl.mapping_unit": "4KiB"},
        [0x20],
    ),
    "retry": (RETRIES, [0xD5]),
}
SCHEMES = ["ideal", "dcs", "wocs", "pcs", "ics"]


def judged(folder, settings, seed=1, requests=250):
    """Returns the result, and how often each opcode and kind of row occurs."""
    trace = folder / "bus.csv"
    job = Job(
        rw="randrw",
        bssplit="4k/30:8k/30:64k/40",
        iodepth=16,
        requests=requests,
    )
    # A steady start has garbage to collect, but no room in its SLC cache.
    start = "fill" if settings.get("ftl.slc_blocks") and seed % 2 else "steady"
    drive = Drive(
        "reference", settings, precondition=start, seed=seed, verify=True
    )
    result = drive.run(job, bus_trace=trace)
    assert list(check(trace, "reference", settings))[:3] == []
    return result, Counter(
        row.value if row.kind == "cmd" else row.kind for row in BusTrace(trace)
    )


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("mode", MODES)
def test_each_mode_keeps_the_rules(tmp_path, mode, scheme):
    settings, opcodes = MODES[mode]
    _, seen = judged(
        tmp_path, SMALL | settings | {"channel.status": scheme}, requests=100
    )
    assert all(seen[opcode] for opcode in opcodes)
    assert bool(seen["pause"]) == (scheme in ("dcs", "pcs", "ics"))
    assert bool(seen["status"]) == (scheme in ("wocs", "pcs", "ics"))


@pytest.mark.parametrize(
    ("wiring", "polling", "sneaking"),
    [
        ("shared", "idle", True),
        ("none", "idle", False),
        ("none", "transfer", True),
        ("way-interrupt", "interrupt", False),
        ("channel-interrupt", "interrupt", True),
    ],
)
def test_other_wirings_keep_the_rules(tmp_path, wiring, polling, sneaking):
    scheme = {"wiring": wiring, "polling": polling, "sneaking": sneaking}
    settings = SMALL | MODES["suspend"][0] | MODES["independent"][0]
    _, seen = judged(tmp_path, settings | {"channel": scheme}, requests=60)
    assert seen["status"] and bool(seen["pause"]) == sneaking


def mixture(seed):
    rng = random.Random(seed)
    settings = SMALL | {
        "geometry.channels": rng.choice([1, 2]),
        "geometry.ways": rng.choice([1, 2, 3]),
        "geometry.dies": rng.choice([1, 2, 3]),
        "geometry.planes": rng.choice([1, 2, 3, 4]),
        "channel.rate": f"{rng.choice([20, 40, 133, 200, 333, 1200])}MT/s",
        "channel.status": SCHEMES[seed % len(SCHEMES)],
        "channel.scheduler": rng.choice(["fifo", "read-first"]),
        "channel.poll_interval": rng.choice(["9us", "40us"]),
    }
    for extra, _ in MODES.values():
        if rng.random() < 0.5:
            settings |= extra
    if all(
        settings[f"geometry.{n}"] == 1 for n in ("channels", "ways", "dies")
    ):
        settings["ftl.parity"] = 0
    if settings.get("nand.one_shot") or settings.get("ftl.parity"):
        settings["ftl.copyback"] = False
    if "nand.t_read_4k_share" in settings:
        settings["nand.t_read_4k"] = "auto"
    return settings


@pytest.mark.parametrize(
    "seed",
    [
        *range(15),
        *(pytest.param(n, marks=pytest.mark.slow) for n in range(15, 120)),
    ],
)
def test_random_mixtures_of_modes_keep_the_rules(tmp_path, seed):
    _, seen = judged(tmp_path, mixture(seed), seed, requests=50)
    assert seen["din"] and seen["dout"]


@pytest.mark.parametrize(
    ("setting", "statistic", "opcodes"),
    [
        ("channel.multi_plane", "multi_plane_commands", [0x11, 0x32, 0xD1]),
        ("channel.cache_read", "cache_reads", [0x31]),
        ("channel.cache_program", "cache_programs", [0x15]),
        ("ftl.copyback", "copybacks", [0x85]),
    ],
)
@pytest.mark.parametrize("enabled", [True, False])
def test_the_drive_uses_a_mode_just_if_enabled_and_counts_it(
    tmp_path, setting, statistic, opcodes, enabled
):
    result, seen = judged(tmp_path, SMALL | {setting: enabled}, requests=80)
    on_the_wires = sum(seen[opcode] for opcode in opcodes)
    assert bool(on_the_wires) == enabled
    # The trace goes on while the drive winds down, and so do the counters.
    assert result.stats["channels"][0][statistic] == on_the_wires


def test_suspend_lowers_the_read_tail_under_writes():
    def tail(suspend):
        drive = Drive(
            "reference",
            {
                "geometry.channels": 2,
                "geometry.blocks": 40,
                "geometry.pages": 16,
                "ftl.over_provisioning": 0.5,
                "nand.suspend": suspend,
            },
            precondition="steady",
        )
        job = Job(rw="randrw", bs="8k", iodepth=8, requests=20_000)
        return drive.run(job).to_dict()["latency_us"]["read"]["p999"]

    # A read waits for up to an erase of 3800 us, a program of 750, or neither.
    assert tail("none") > 3000
    assert 700 < tail("erase") < 1100
    assert tail("all") < 500


@pytest.mark.parametrize(
    ("key", "ps", "rule"),
    [
        ("channel.t_cycle", 25_000, "tWC"),
        ("channel.t_status", 25_000, "tRC"),
        ("channel.t_wb", 100_000, "tWB"),
        ("channel.t_whr", 80_000, "tWHR"),
        ("channel.t_rhw", 100_000, "tRHW"),
        ("channel.t_adl", 412_000, "tADL"),
        ("channel.t_ccs", 500_000, "tCCS"),
        ("nand.t_read", 75_000_000, "ready_pin"),
        ("nand.t_prog", 200_000_000, "ready_pin"),
        ("nand.t_erase", 500_000_000, "ready_pin"),
        ("nand.t_dbsy", 500_000, "tDBSY"),
    ],
)
def test_a_model_that_is_one_tick_too_fast_is_caught(tmp_path, key, ps, rule):
    stated = SMALL | {"channel.status": "ics"}
    judged(tmp_path, stated | {key: f"{ps - 1}ps"}, requests=100)
    found = check(tmp_path / "bus.csv", "reference", stated)
    assert rule in {finding.rule for finding in found}
