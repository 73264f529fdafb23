"""Every setting changes some output. A new one needs a row here."""

import re

import pytest
from small_drives import small

from gemflash import Job
from gemflash.settings import idle
from gemflash.settings.schema import drive_settings

BASE = {"geometry.planes": 2, "geometry.ways": 2, "geometry.blocks": 16}
BASE |= {"geometry.page_size": "8KiB", "ftl.over_provisioning": 0.6}
MLC = {"nand.cell": "mlc", "nand.t_prog": "400us,1200us"}
SLC_CACHE = MLC | {"ftl.slc_blocks": 2}
SUSPEND = {"nand.suspend": "all"}
POLLED = {"channel.status": "pcs"}
BUFFER = {"buffer.size": "128KiB"}
CORE = {"firmware.cores": 1}
BUS = {"interconnect.type": "bus"}
DRAM = {"dram.type": "ddr3", "dram.banks": 1}
BCH = {"ecc.type": "bch", "errors.model": "fixed", "errors.rate": 3.5e-3}
LDPC = BCH | {"ecc.type": "ldpc"}
RETRY = BCH | {"retry.levels": 2}
WORN = BCH | {"errors.model": "formula", "wear.pe_cycles": 500}
TABLE = WORN | {"errors.model": "table", "errors.table_rates": "1e-4,1e-3"}
IDLE = {"ftl.gc_idle_blocks": 2}

# Each group is a context, and for its settings a value to change to.
TABLE_OF_CHANGES = [
    (
        {},
        {
            "geometry.channels": 2,
            "geometry.ways": 3,
            "geometry.dies": 2,
            "geometry.planes": 3,
            "geometry.blocks": 20,
            "geometry.pages": 8,
            "geometry.page_size": "4KiB",
            "nand.cell": "tlc",
            "nand.t_read": "50us",
            "nand.t_prog": "500us",
            "nand.t_erase": "1ms",
            "nand.t_dbsy": "9us",
            "nand.suspend": "erase",
            "nand.independent_planes": True,
            "nand.endurance": 2,
            "nand.bad_blocks": 1,
            "nand.program_fail_rate": 0.01,
            "nand.erase_fail_rate": 0.1,
            "nand.vcc": "1V",
            "nand.i_read": "1mA",
            "nand.i_prog": "1mA",
            "nand.i_erase": "1mA",
            "nand.i_bus": "1mA",
            "nand.i_idle": "1mA",
            "cost.block_overhead": 1,
            "cost.page_overhead": 1,
            "channel.rate": "100MT/s",
            "channel.t_cycle": "1us",
            "channel.t_wb": "1us",
            "channel.t_rhw": "1us",
            "channel.t_adl": "1us",
            "channel.t_ccs": "1us",
            "channel.multi_plane": False,
            "channel.cache_read": True,
            "channel.cache_program": True,
            "channel.scheduler": "fifo",
            "channel.read_first.lead": "1us",
            "channel.status": "dcs",
            "ftl.mapping": "demand",
            "ftl.mapping_unit": "4KiB",
            "ftl.over_provisioning": 0.9,
            "ftl.allocation": "least-busy",
            "ftl.allocation_order": "PCWD",
            "ftl.gc": "random",
            "ftl.gc_free_blocks": 2,
            "ftl.gc_threshold": 0.5,
            "nand.t_erase_max": "9ms",
            "ftl.gc_preemptible": False,
            "ftl.gc_idle_blocks": 2,
            "ftl.copyback": True,
            "ftl.steady_passes": 1,
            "buffer.size": "128KiB",
            "buffer.read_cache": "128KiB",
            "buffer.read_staging": "8KiB",
            "host.link": "sata3",
            "host.latency": "1us",
            "firmware.cores": 1,
            "firmware.read_latency": "1us",
            "firmware.write_latency": "1us",
            "interconnect.type": "bus",
            "dma.setup": "1us",
            "dram.type": "ddr2",
            "ecc.type": "bch",
            "reclaim.reads": 10,
            "endurance.wear_ratio": 1,
            "endurance.writes_per_day": 3,
        },
    ),
    (
        {},
        {
            "ftl.stripe_dies": 2,
            "ftl.pacing": "credit",
            "failure.dies": "1",
            "channel.reads_first": True,
            "firmware.write_interval": "1us",
            "firmware.trim_latency": "1us",
            "firmware.trim_time": "1s",
            "buffer.staging_mb_per_s": 50,
            "history.interval": "1s",
        },
    ),
    ({"ftl.stripe_dies": 2}, {"ftl.parity": 1}),
    ({"ftl.pacing": "credit"}, {"ftl.credit.period": "9ms"}),
    ({"failure.dies": "1"}, {"failure.time": "50ms"}),
    (SUSPEND, {"nand.t_pulse": "200us"}),
    (SUSPEND | {"nand.t_pulse": "200us"}, {"nand.t_verify": "100us"}),
    (
        {"buffer.read_ahead": "32KiB", "buffer.read_cache": "128KiB"},
        {"buffer.read_streams": 2},
    ),
    ({"ftl.mapping_unit": "4KiB"}, {"channel.share_senses": True}),
    ({"ftl.mapping_unit": "4KiB"}, {"nand.t_read_4k": "30us"}),
    ({"ftl.mapping_unit": "4KiB"}, {"nand.t_read_4k_share": 0.5}),
    ({"channel.rate": "40MT/s"}, {"channel.interface": "nv-ddr3"}),
    (MLC, {"nand.page_layout": "paired", "nand.timing": "worst"}),
    (MLC, {"nand.one_shot": True, "ftl.slc_blocks": 1}),
    (
        MLC | {"nand.page_layout": "table", "nand.page_types": "0,1"},
        {"nand.page_types": "0,0,1"},
    ),
    (SLC_CACHE, {"nand.t_read_slc": "5us", "nand.t_prog_slc": "90us"}),
    (SLC_CACHE | BCH, {"errors.slc_factor": 1}),
    ({"channel.cache_read": True}, {"nand.t_cbsy": "20us"}),
    (SUSPEND, {"nand.t_suspend": "5us", "nand.t_resume": "90us"}),
    (SUSPEND, {"channel.max_suspends": 1, "channel.reads_per_suspend": 1}),
    (
        POLLED,
        {
            "channel.t_status": "1us",
            "channel.t_whr": "1us",
            "channel.polling": "idle",
            "channel.sneaking": "false",
            "channel.poll_interval": "9us",
            "channel.literal_polls": True,
        },
    ),
    ({"channel.status": "wocs"}, {"channel.wiring": "none"}),
    ({"channel.status": "ics"}, {"channel.interrupt_latency": "1us"}),
    (
        {"ftl.mapping": "demand", "geometry.pages": 256},
        {"ftl.map_cache": "8KiB"},
    ),
    ({"ftl.mapping": "waf"}, {"ftl.waf": 3, "ftl.waf_model": "binomial"}),
    ({"ftl.gc": "d-choice"}, {"ftl.d_choice.d": 1}),
    (IDLE, {"ftl.idle_delay": "900ms"}),
    ({"ftl.wear_spread": 1}, {"ftl.wear_leveling": "static"}),
    ({"ftl.wear_leveling": "static"}, {"ftl.wear_spread": 1}),
    (BUFFER, {"buffer.hold": 0.9, "buffer.policy": "uncached"}),
    (BUFFER, {"buffer.timeout": "1us"}),
    ({"buffer.read_cache": "128KiB"}, {"buffer.read_ahead": "32KiB"}),
    ({"host.link": "pcie3x1"}, {"host.max_payload": "512B"}),
    (
        {"host.link": "pcie3x1"},
        {"host.efficiency": 0.9, "host.prp_fetch": "1us"},
    ),
    (
        CORE,
        {
            "firmware.clock": "1GHz",
            "firmware.command_cycles": 1,
            "firmware.lookup_cycles": 1,
            "firmware.update_cycles": 1,
            "firmware.flash_cycles": 1,
            "firmware.victim_cycles": 1,
            "firmware.completion_cycles": 1,
        },
    ),
    (BUS, {"interconnect.width": "4B", "interconnect.clock": "1GHz"}),
    (BUS, {"interconnect.burst": 2}),
    ({"dma.setup": "9us"}, {"dma.engines": 1}),
    (
        DRAM,
        {
            "dram.buffers": 2,
            "dram.rate": "1GT/s",
            "dram.width": "1B",
            "dram.banks": 4,
            "dram.size": "40KiB",
            "dram.row_size": "1KiB",
            "dram.t_cl": "90ns",
            "dram.t_rcd": "90ns",
            "dram.t_rp": "90ns",
            "dram.t_ras": "900ns",
            "dram.t_wr": "90ns",
            "dram.t_wtr": "900ns",
            "dram.t_rfc": "1us",
            "dram.t_refi": "2us",
            "dram.stages_reads": False,
        },
    ),
    (
        BCH,
        {
            "errors.model": "formula",
            "errors.rate": 1e-3,
            "ecc.codeword": "512B",
            "ecc.strength": 60,
            "ecc.decoders": 2,
            "ecc.clock": "1GHz",
            "ecc.width": "1B",
            "ecc.error_cycles": 1,
            "retry.levels": 1,
        },
    ),
    (LDPC, {"ecc.code_rate": 0.8, "ecc.iterations": 5, "ecc.soft_reads": 1}),
    (LDPC | {"ecc.soft_reads": 1}, {"ecc.soft_gain": 0.01}),
    (RETRY, {"retry.error_factor": 0.1, "reclaim.retries": 1}),
    (RETRY, {"nand.t_feat": "20us"}),
    (WORN, {"wear.pe_cycles": 900, "wear.retention": "30d"}),
    (WORN, {"errors.formula": "1e-4,0,1,0,1,1,0,1,1"}),
    (WORN | {"ecc.strength": 120}, {"endurance.retention": "1d"}),
    (WORN | {"ecc.strength": 120}, {"endurance.uber": 1e-9}),
    (
        TABLE | {"errors.table_cycles": "0,900"},
        {"errors.table_cycles": "0,600", "errors.table_rates": "1e-4,2e-3"},
    ),
    (
        TABLE | {"errors.table_days": "0,9", "wear.retention": "5d"},
        {"errors.table_days": "0,6"},
    ),
    (TABLE | {"errors.table_reads": "0,9"}, {"errors.table_reads": "0,1"}),
    ({}, {"buffer.read_by_sector": True}),
    (
        {
            "ftl.mapping": "demand",
            "ftl.map_cache": "8KiB",
            "geometry.pages": 256,
        },
        {"ftl.map_caching": "entries"},
    ),
]
CACHED = {"buffer.read_cache": "512KiB"}
HELD = BUFFER | {"buffer.hold": 0.9}
CACHED_MAP = {"ftl.mapping": "demand", "ftl.map_cache": "16KiB"}
CACHED_MAP |= {"geometry.blocks": 64, "geometry.pages": 256}
FAIR = {"controller.scheduler": "fair"}
TABLE_OF_CHANGES += [
    ({}, {"ftl.separation": "hot-cold", "tenants.dies": "1,1"} | FAIR),
    ({"ftl.separation": "hot-cold"}, {"ftl.hot_cold.young": 9}),
    ({"ftl.mapping": "hybrid"}, {"ftl.hybrid.log_blocks": 1}),
    (CACHED, {"buffer.eviction": "s3-fifo"}),
    (HELD, {"buffer.hold_eviction": "s3-fifo"}),
    (CACHED_MAP, {"ftl.host_memory": "64KiB"}),
    (CACHED_MAP | {"buffer.eviction": "cflru"}, {"eviction.cflru.window": 1}),
    (BUFFER, {"tenants.buffer": "1,1"}),
    (FAIR, {"controller.fair.depth": 50}),
    (RETRY, {"retry.policy": "history"}),
]
ZONED = {"ftl.mapping": "zoned"}
PLACING = {"fdp.handles": 2, "geometry.blocks": 32}
TABLE_OF_CHANGES += [
    (
        ZONED,
        {
            **{"zns.zone_dies": 1, "zns.zone_capacity": "128KiB"},
            **{"zns.zone_size": "1MiB", "zns.conventional": "512KiB"},
            **{"zns.max_open": 1, "zns.max_active": 1},
            **{"zns.append_interval": "1ms", "zns.append_latency": "1us"},
            **{"zns.command_latency": "1us", "zns.reset_latency": "9ms"},
            **{"zns.reset_time": "9ms", "zns.reset_unfinished": "9ms"},
            **{"zns.reset_waits": False},
        },
    ),
    (PLACING, {"fdp.handles": 3, "fdp.persistent": "0", "fdp.groups": 2}),
]
# These rows run the firmware that ships.
REAL = {"firmware": "greedy"}
TABLE_OF_CHANGES += [
    (
        REAL | DRAM,
        {
            **{"core.sram": "48KiB", "core.cache_size": "512B"},
            **{"core.cache_line": "64B", "core.load_cycles": 9},
            **{"core.branch_cycles": 9, "core.multiply_cycles": 9},
            **{"core.divide_cycles": 9, "core.register_cycles": 9},
            **{"firmware.flash_queue": 2},
        },
    ),
    (REAL | DRAM | {"core.cache_size": "512B"}, {"core.cache_ways": 1}),
]
CHANGES = {
    key: (context, value)
    for context, values in TABLE_OF_CHANGES
    for key, value in values.items()
}
# No drive resets a die, or programs a page twice; a die driven alone may.
OF_A_DIE_ALONE = {"nand.t_reset", "nand.programs_per_page"}
# The shipped firmware stays within these, so tests/firmware has its own.
OF_OTHER_FIRMWARE = {"core.watchdog", "firmware.timeout"}
OF_OTHER_FIRMWARE |= {"firmware.parameters", "geometry.spare_size"}
IDLING = {"channel.scheduler": "fifo", "ftl.waf": 3}
KEYS = [
    key
    for key in drive_settings()
    if not key.startswith("nvme.")
    and key not in OF_A_DIE_ALONE | OF_OTHER_FIRMWARE
]


def outputs(changes):
    jobs = [
        Job(rw="randrw", bssplit="4k/50:32k/50", iodepth=16, requests=250),
        Job(rw="randread", bs="8k", size="512k", iodepth=2, requests=60),
        Job(rw="read", bs="8k", iodepth=1, requests=20, stonewall=True),
        Job(rw="randrw", bs="8k", rate_iops=2, requests=8, stonewall=True),
        Job(rw="read", bs="4k", iodepth=4, requests=8, stonewall=True),
        Job(rw="trim", bs="8k", requests=1, stonewall=True),
    ]
    settings = BASE | changes
    firmware = settings.pop("firmware", None)
    if settings.get("ftl.mapping") == "zoned" and not firmware:
        zoned = {"zonemode": "zbd", "zone_reset_frequency": 0.1}
        jobs = [jobs[0].replace(zone_append=True, **zoned)]
    drive = small(
        settings, precondition="steady", verify=False, firmware=firmware
    )
    document = drive.run(jobs).to_dict()
    # A warning that a setting changes nothing is no change.
    del document["drive"], document["warnings"]
    # Nor is it that a policy's own counters are there, if they stay at 0.
    if not any(document["stats"]["ecc"].get("retry", {}).values()):
        document["stats"]["ecc"].pop("retry", None)
    return document


def test_the_same_settings_give_the_same_outputs():
    assert outputs(RETRY | DRAM) == outputs(RETRY | DRAM)


@pytest.mark.parametrize("key", KEYS)
def test_a_setting_changes_some_output(key):
    assert key in CHANGES, "give it a row in TABLE_OF_CHANGES"
    context, value = CHANGES[key]
    assert outputs(context | {key: value}) != outputs(context)


@pytest.mark.parametrize("rule", idle.RULES, ids=lambda rule: rule.keys)
def test_a_setting_that_is_said_to_change_nothing_does_not(rule):
    keys = [key for key in KEYS if re.fullmatch(rule.keys, key)]
    assert keys
    for key in keys:
        context, value = CHANGES[key]
        off = IDLING.get(rule.other, drive_settings()[rule.other].default)
        context = context | {"errors.model": "none", rule.other: off}
        drives = [small(BASE | context | more) for more in ({}, {key: value})]
        assert key in str(
            [each.idle_settings(over_nvme=True) for each in drives]
        )
        assert outputs(context | {key: value}) == outputs(context), key


@pytest.mark.parametrize(
    "key", [key for key in KEYS if "firmware" not in CHANGES[key][0]]
)
def test_real_firmware_warns_of_just_the_settings_that_it_ignores(key):
    context, value = CHANGES[key]
    # Real firmware takes 0 cores for 1.
    value = 2 if key == "firmware.cores" else value
    drives = [
        small(BASE | context | more, precondition="steady", **REAL)
        for more in ({}, {key: value})
    ]
    warned = any(
        key in warning.partition(" change")[0]
        for drive in drives
        for warning in drive.idle_settings(over_nvme=True)
    )
    same = outputs(context | REAL | {key: value}) == outputs(context | REAL)
    assert same == warned
