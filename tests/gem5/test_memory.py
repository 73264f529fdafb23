"""Memory-side flash against hand arithmetic, and under gem5's testers."""

import json
import re
from random import Random

import pytest
from cache_models import MODELS
from se_programs import READ_US, TWO_DIES, WRITE_US, program

from gemflash.settings.schema import declared_in
from gemflash.support.paths import CONFIGS, MODEL

PAGE = 8192
BASE = TWO_DIES | {"memory.page_size": "8KiB"}
# In ns. The link each way, the DRAM, and 64 bytes on 8 lanes at 32 GT/s.
HIT = 35 + 50 + 2 + 35
READ, WRITE = 1000 * READ_US, 1000 * WRITE_US

SYSTEM = """
from m5.objects import *
root.system = system = System(mem_mode="timing")
system.clk_domain = SrcClockDomain(
    clock="1GHz", voltage_domain=VoltageDomain()
)
"""
# Gives each case a generator and a memory of its own, and plays its accesses.
TRAFFIC = (
    SYSTEM
    + """
system.memory = [
    make_memory("1MiB", "reference", settings, verify=True)
    for settings, _, _ in cases
]
system.generator = [
    PyTrafficGen(max_outstanding_reqs=depth, progress_check="1s")
    for _, depth, _ in cases
]
for index, memory in enumerate(system.memory):
    memory.range = AddrRange(index << 20, size="1MiB")
    memory.port = system.generator[index].port
m5.instantiate()

def traffic(generator, base, steps):
    for percent_reads, start, lines in steps:
        start += base
        yield generator.createLinear(
            10**10, start, start + 64 * lines, 64, 1, 1, percent_reads,
            64 * lines,
        )
        yield generator.createIdle(5 * 10**9)
    yield generator.createIdle(10**12)

for index, generator in enumerate(system.generator):
    generator.start(traffic(generator, index << 20, cases[index][2]))
m5.simulate(15 * 10**9 * (1 + max(len(steps) for *_, steps in cases)))
print(json.dumps([
    dict(memory.readings() + memory.controller.readings())
    for memory in system.memory
]))
"""
)


def read(page, lines=1):
    return 100, page * PAGE, lines


def write(page, lines=1):
    return 0, page * PAGE, lines


ONE_PAGE = {"memory.cache_size": "8KiB"}
TWICE = [read(0), read(0)]
# Settings, the generator's depth, its steps, and the accesses' total in ns.
CASES = {
    "hit": ({}, 1, [read(0, 4)], READ + 4 * HIT),
    "write": ({}, 1, [write(0, 4), read(0)], READ + 5 * HIT),
    "clean eviction": (
        ONE_PAGE,
        1,
        [read(0), read(1), read(0)],
        3 * (READ + HIT),
    ),
    "one read for four": (
        {},
        4,
        [read(0, 4)],
        # They leave a tick apart, and queue for the link on the way back.
        4 * (READ + HIT) + (0 + 2 + 4 + 6) - 0.006,
    ),
    "memory.cache_size": (
        ONE_PAGE,
        1,
        [write(0), read(1)],
        WRITE + 2 * (READ + HIT),
    ),
    # Under lru page 0 would leave, at the cost of a write and another read.
    "memory.eviction": (
        {"memory.cache_size": "16KiB", "memory.eviction": "cflru"}
        | {"eviction.cflru.window": 1},
        1,
        [write(0), read(1), read(2), read(0)],
        3 * READ + 4 * HIT,
    ),
    "memory.page_size": (
        {"memory.page_size": "4KiB"},
        1,
        # The drive reads its whole mapping unit for each half.
        [read(0), (100, 4096, 1)],
        2 * (READ + HIT),
    ),
    "memory.prefetch": (
        {"memory.prefetch": 1},
        1,
        [read(0), read(1), read(2)],
        READ + 3 * HIT,
    ),
    "memory.dram_latency": (
        {"memory.dram_latency": "80ns"},
        1,
        TWICE,
        READ + 2 * (HIT + 30),
    ),
    "memory.link_latency": (
        {"memory.link_latency": "135ns"},
        1,
        TWICE,
        READ + 2 * (HIT + 200),
    ),
    "memory.link_rate": (
        {"memory.link_rate": "8GT/s"},
        1,
        TWICE,
        READ + 2 * (HIT + 6),
    ),
    "memory.link_lanes": (
        {"memory.link_lanes": 1},
        1,
        TWICE,
        READ + 2 * (HIT + 14),
    ),
    # The rest are refused until the first has its answer.
    "memory.queue_depth": (
        {"memory.queue_depth": 1},
        4,
        [read(0, 4)],
        READ + 4 * HIT,
    ),
}
UNREADABLE = {"errors.model": "fixed", "errors.rate": 0.3, "ecc.type": "bch"}


def play(in_gem5, cases, *options):
    cases = [(BASE | settings, *rest) for settings, *rest in cases]
    done = in_gem5(f"cases = {cases}\n{TRAFFIC}", *options)
    return json.loads(done.stdout.splitlines()[-1]), done


def test_every_setting_has_a_case():
    settings = declared_in(MODEL / "front/memory/settings.def")
    assert {setting.key for setting in settings} <= CASES.keys()


def test_accesses_take_the_hand_computed_times(in_gem5, read_stats, tmp_path):
    results, _ = play(in_gem5, [case[:3] for case in CASES.values()])
    stats = read_stats(tmp_path)
    for index, (name, (_, depth, steps, ns)) in enumerate(CASES.items()):
        count = sum(lines for _, _, lines in steps)
        total = results[index]["latency.mean"] * count / 1000
        assert total == pytest.approx(ns, abs=0.005), name
        retries = int(stats[f"system.memory{index}.retries"])
        assert retries == (3 if name == "memory.queue_depth" else 0)
        # The generator's own view, which counts waiting to be sent too.
        seen = sum(
            int(stats[f"system.generator{index}.total{op}Latency"])
            for op in ("Read", "Write")
        )
        waits = retries or any(lines > depth for _, _, lines in steps)
        assert waits or seen / 1000 == pytest.approx(ns, abs=0.005), name
    merged = results[list(CASES).index("one read for four")]
    assert (merged["host.reads"], merged["cache.late_hits"]) == (1, 3)


def test_an_unreadable_page_is_counted_and_logged(in_gem5):
    [result], done = play(
        in_gem5,
        [(UNREADABLE | {"errors.slc_factor": 1}, 1, TWICE)],
        "--debug-flags=FlashMemory",
    )
    assert (result["failed"], result["cache.misses"]) == (2, 2)
    assert "could not read a page" in done.stderr
    assert done.stdout.count("system.memory: read of 64 bytes at 0 took") == 2


@pytest.mark.parametrize("mode", ["timing", "atomic"])
def test_gem5s_memory_tester_reads_what_it_wrote(in_gem5, mode):
    """It mixes in functional accesses, and stops gem5 at a wrong byte."""
    settings = BASE | {"memory.cache_size": "32KiB", "memory.queue_depth": 2}
    done = in_gem5(
        SYSTEM
        + f"""
system.mem_mode = "{mode}"
system.bus = SystemXBar()
system.system_port = system.bus.cpu_side_ports
system.flash = make_memory("1MiB", "reference", {settings}, verify=True)
system.flash.port = system.bus.mem_side_ports
system.tester = [
    MemTest(
        size=32768, base_addr_1=0, base_addr_2=1 << 16, interval=20000,
        uncacheable_base_addr=1 << 17, max_loads=3000, progress_check=10**9,
    )
    for _ in range(2)
]
for tester in system.tester:
    tester.cache = Cache(
        size="1KiB", assoc=2, tag_latency=1, data_latency=1,
        response_latency=1, mshrs=4, tgts_per_mshr=8,
    )
    tester.port = tester.cache.cpu_side
    tester.cache.mem_side = system.bus.cpu_side_ports
m5.instantiate()
print(m5.simulate().getCause())
both = system.flash.readings() + system.flash.controller.readings()
print(json.dumps(dict(both)))
"""
    )
    *_, cause, readings = done.stdout.splitlines()
    result = json.loads(readings)
    assert cause == "maximum number of loads reached"
    assert result["cache.write_backs"] > 200
    assert result["ftl.collections"] > 0
    assert (result["retries"] > 0) == (mode == "timing")


@pytest.mark.parametrize(
    ("size", "settings", "words"),
    [
        ("8MiB", {}, "its drive holds only 4MiB"),
        ("1MiB", {"memory.page_size": "3KiB"}, "not a power of two"),
        ("1MiB", ONE_PAGE | {"memory.prefetch": 1}, "use at least 16KiB"),
        ("1MiB", {"memory.cache": 1}, "did you mean memory.cache_size?"),
        ("much", {}, "size: cannot use 'much'"),
    ],
)
def test_bad_settings_are_refused(in_gem5, size, settings, words):
    done = in_gem5(
        SYSTEM
        + f"""
system.flash = make_memory("{size}", "reference", {BASE | settings})
system.system_port = system.flash.port
m5.instantiate()
""",
        check=False,
    )
    assert done.returncode != 0
    assert words in done.stderr


def test_a_program_maps_it_and_reads_back_through_flash(
    needs_gem5, gemflash, read_stats, tmp_path
):
    done = gemflash(
        *("gem5", "-d", tmp_path, CONFIGS / "gem5/map_flash.py"),
        program("map_flash"),
    )
    expected = f"64 of 64 pages read back, on a device of {64 << 20} bytes"
    assert expected in done.stdout, done.stderr
    stats = read_stats(tmp_path)
    for name, count in [
        ("cache.misses", 128),
        ("cache.write_backs", 64),
        ("controller.host.reads", 128),
        ("controller.host.writes", 64),
    ]:
        assert int(stats[f"board.flash_memory0.{name}"]) == count


def test_the_traffic_example_runs(needs_gem5, gemflash, tmp_path):
    done = gemflash("gem5", "-d", tmp_path, CONFIGS / "gem5/memory_traffic.py")
    assert done.returncode == 0, done.stderr
    # The cache holds a quarter of the addresses, once it is warm.
    rate = float(re.search(r"hit rate (\S+)", done.stdout)[1])
    assert rate == pytest.approx(0.25, abs=0.03)


def test_hits_equal_those_of_each_policy_in_python(in_gem5):
    rng = Random(1)
    steps = [
        rng.choice([read, write])(int(24 * rng.random() ** 2))
        for _ in range(200)
    ]
    trace = [(start // PAGE, not reads) for reads, start, _ in steps]
    small = {"memory.cache_size": "64KiB"}
    cases = [(small | {"memory.eviction": one}, 1, steps) for one in MODELS]
    results, _ = play(in_gem5, cases)
    hits = [model(trace, 8) for model in MODELS.values()]
    assert [result["cache.hits"] for result in results] == hits
    assert len(set(hits)) > 1
