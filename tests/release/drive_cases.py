"""The drives whose images and checkpoints are stored.

Each has `shows`, the statistics that must rise before its state is saved,
so that the stored state holds what the drive's name says.
"""

from random import Random

from release import drive_states
from small_drives import random_hardware, random_settings, round_times

from gemflash import Drive

RANDOM_DRIVES = 12

TWO_DIES = {
    "geometry.channels": 2,
    "geometry.ways": 1,
    "geometry.dies": 1,
    "geometry.planes": 2,
    "geometry.blocks": 20,
    "geometry.pages": 6,
    "geometry.page_size": "8KiB",
    "ftl.mapping_unit": "4KiB",
    "ftl.over_provisioning": 0.8,
    "ftl.steady_passes": 2,
}
DEMAND = {
    "ftl.mapping": "demand",
    "geometry.page_size": 512,
    "geometry.pages": 24,
    "ftl.mapping_unit": 512,
    "ftl.map_cache": "1KiB",
}
WAF = {"ftl.mapping": "waf", "ftl.waf": 2.3}
SLC_CACHE = {
    "nand.cell": "tlc",
    "geometry.blocks": 28,
    "ftl.slc_blocks": 3,
    "ftl.over_provisioning": 1,
}
BUFFERS = {
    "buffer.size": "128KiB",
    "buffer.hold": 0.5,
    "buffer.read_cache": "64KiB",
    "buffer.read_ahead": "16KiB",
}
FAILURES = {
    "geometry.blocks": 48,
    "nand.program_fail_rate": 0.004,
    "nand.erase_fail_rate": 0.01,
}
HARDWARE = {
    "firmware.cores": 2,
    "interconnect.type": "bus",
    "dma.engines": 2,
    "dram.type": "ddr4",
    "dram.buffers": 2,
    "ecc.type": "ldpc",
    "errors.model": "formula",
    "wear.retention": "30d",
    "retry.levels": 3,
    "host.link": "pcie3x1",
}
NOISY = {
    "ecc.type": "bch",
    "ecc.codeword": 512,
    "ecc.strength": 8,
    "errors.model": "fixed",
    "errors.rate": 1e-3,
}
COLLECTS = ("ftl.moved_units",)


def case(
    changes, start="fill", verify=False, shows=COLLECTS, later=None, seed=1
):
    """`later` holds the settings that change when the state is loaded."""
    return {
        "settings": TWO_DIES | changes,
        "start": start,
        "verify": verify,
        "seed": seed,
        "shows": shows,
        "later": later or {},
    }


CHOSEN = {
    "empty": case({}, "empty", verify=True),
    "fill": case({}, verify=True),
    "steady": case({}, "steady", verify=True),
    "fifo": case({"ftl.gc": "fifo"}, "steady"),
    "cost-benefit": case({"ftl.gc": "cost-benefit"}, "steady"),
    "d-choice": case({"ftl.gc": "d-choice"}),
    "random-victim": case({"ftl.gc": "random"}, "steady"),
    "least-busy": case(
        {"ftl.allocation": "least-busy", "geometry.ways": 2}, "steady"
    ),
    "planes-first": case({"ftl.allocation_order": "PDWC", "geometry.dies": 2}),
    "copyback": case({"ftl.copyback": True}, verify=True),
    "not-preemptible": case({"ftl.gc_preemptible": False}, "steady"),
    "idle-collection": case(
        {"ftl.gc_idle_blocks": 2}, shows=["ftl.background_collections"]
    ),
    "demand": case(DEMAND, verify=True, shows=["ftl.map_writes"]),
    "demand-empty": case(DEMAND, "empty", shows=["ftl.map_writes"]),
    "demand-steady": case(
        DEMAND | BUFFERS, "steady", shows=["ftl.map_writes"]
    ),
    "waf": case(WAF),
    "waf-derived": case(WAF | BUFFERS | {"ftl.waf": 0}, "steady"),
    "waf-hardware": case(WAF | HARDWARE),
    "slc-cache": case(SLC_CACHE, verify=True, shows=["ftl.folds"]),
    "slc-cache-one-shot": case(
        SLC_CACHE | BUFFERS | {"nand.one_shot": True},
        "steady",
        shows=["ftl.folds"],
    ),
    "dynamic-levelling": case({"ftl.wear_leveling": "dynamic"}, "steady"),
    "static-levelling": case(
        {"ftl.wear_leveling": "static", "ftl.wear_spread": 2},
        shows=["ftl.wear_moves"],
    ),
    "factory-bad-blocks": case(
        {"nand.bad_blocks": 2, "wear.pe_cycles": 500}, verify=True
    ),
    "failures": case(FAILURES, verify=True, shows=["ftl.grown_bad_blocks"]),
    "failures-steady": case(
        FAILURES | BUFFERS | {"nand.bad_blocks": 1},
        "steady",
        shows=["ftl.grown_bad_blocks"],
    ),
    "nearly-worn-out": case({"nand.endurance": 12}),
    "worn-out": case({"nand.endurance": 2}, shows=["ftl.read_only"]),
    "buffers": case(BUFFERS, verify=True, shows=["buffer.read_hits"]),
    "write-through": case(
        BUFFERS | {"buffer.policy": "write-through"},
        shows=["buffer.read_hits"],
    ),
    "hardware": case(
        HARDWARE | BUFFERS, "steady", shows=["dram.row_hits", "ecc.raw_errors"]
    ),
    "lost-data": case(NOISY, verify=True, shows=["ftl.lost_units"]),
    "reclaim": case(
        NOISY | {"retry.levels": 8, "reclaim.reads": 12},
        shows=["ftl.reclaims"],
    ),
    # So large that the map stays a hash table of the changes to the fill.
    "sparse-map": case(
        {"geometry.blocks": 256, "geometry.pages": 512}, shows=()
    ),
    # More than 2^32 slots, so that a map entry has 64 bits.
    "wide-map": case(
        {
            "geometry.blocks": 1100,
            "geometry.pages": 32768,
            "geometry.page_size": "128KiB",
            "buffer.size": "1MiB",
            "buffer.timeout": "10s",
        },
        shows=(),
    ),
    "to-another-policy": case(
        {"ftl.gc": "fifo"},
        "steady",
        later={"ftl.gc": "cost-benefit", "ftl.allocation": "least-busy"},
    ),
    "to-a-larger-reserve": case(
        {}, later={"ftl.gc_free_blocks": 3, "ftl.wear_leveling": "static"}
    ),
    "to-another-order": case({}, later={"ftl.allocation_order": "PDWC"}),
    "to-other-hardware": case(
        HARDWARE, later={"dram.banks": 4, "firmware.cores": 0}
    ),
}


def random_case(seed, mapping=None):
    rng = Random(seed)
    settings = random_settings(rng, failures=rng.random() < 0.3)
    if rng.random() < 0.5:
        settings |= random_hardware(rng, settings)
    if rng.random() < 0.3:
        settings |= round_times(rng)
    if mapping == "waf":
        settings |= {
            "ftl.mapping": "waf",
            "ftl.waf": rng.choice([0, 1, 1.3, 4]),
            "ftl.slc_blocks": 0,
            "nand.bad_blocks": 0,
            "nand.program_fail_rate": 0,
            "nand.erase_fail_rate": 0,
        }
    mapped = mapping != "waf"
    return case(
        settings,
        rng.choice(["fill", "steady"] + ["empty"] * mapped),
        verify=mapped and rng.random() < 0.3,
        shows=(),
        seed=seed,
    )


def store(folder):
    cases = dict(CHOSEN)
    for seed in range(RANDOM_DRIVES):
        drawn = random_case(seed, "waf" if seed % 4 == 3 else None)
        # The verify mode's tags would make these larger drives' files bulky.
        cases[f"random-{seed}"] = drawn | {"verify": False}
    record = {}
    for name, chosen in cases.items():
        (folder / name).mkdir()
        # With every setting spelt out, so that the preset is free to change.
        settings = dict(Drive("reference", chosen["settings"]).settings)
        record[name] = drive_states.store(
            chosen | {"settings": settings}, folder / name
        )
    return record
