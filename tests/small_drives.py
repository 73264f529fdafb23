"""Drives small enough to wear out in a test."""

import math
import re
from random import Random

from gemflash import Drive, InputError, Job
from gemflash.support.native import core

KIB = 1024


def small(changes=None, **options):
    """One die of one plane: 32 blocks of 16 pages of 4 KiB, 400 usable."""
    settings = {
        "geometry.channels": 1,
        "geometry.ways": 1,
        "geometry.dies": 1,
        "geometry.planes": 1,
        "geometry.blocks": 32,
        "geometry.pages": 16,
        "geometry.page_size": "4KiB",
        "ftl.mapping_unit": 0,
        "ftl.over_provisioning": 0.28,
    }
    options.setdefault("verify", True)
    return Drive("reference", settings | (changes or {}), **options)


def writes(count, **keys):
    return Job(**{"rw": "randwrite", "bs": "4k", "requests": count} | keys)


def least_spare(settings):
    """The over-provisioning that the drive itself says is the least."""
    try:
        Drive("reference", settings | {"ftl.over_provisioning": 0})
    except InputError as error:
        return float(re.search(r"at least ([\d.]+), or more", str(error))[1])
    raise AssertionError("a drive with no spare was accepted")


def random_settings(rng, *, failures=False):
    """A tiny, odd drive with any mix of features. `rng` is a Random."""
    pick, coin = rng.choice, lambda p=0.5: rng.random() < p
    cell = pick(["slc", "mlc", "tlc", "qlc"])
    bits = ["slc", "mlc", "tlc", "qlc"].index(cell) + 1
    one_shot = coin()
    page, unit = pick(
        [(512, 512), (1536, 1536), (4096, 4096), (8192, 4096), (12288, 4096)]
    )
    planes = rng.randint(1, 3)
    row = page * planes * (bits if one_shot else 1)
    cached = coin(0.3)
    settings = {
        "geometry.channels": rng.randint(1, 3),
        "geometry.ways": rng.randint(1, 2),
        "geometry.dies": rng.randint(1, 3),
        "geometry.planes": planes,
        "geometry.blocks": rng.randint(12, 24),
        "geometry.pages": bits * rng.randint(3, 7),
        "geometry.page_size": page,
        "nand.cell": cell,
        "nand.one_shot": one_shot,
        "nand.suspend": pick(["none", "erase", "all"]),
        "nand.independent_planes": coin(0.3),
        "nand.t_read_4k": pick(["auto", "auto", "40us"]),
        "nand.bad_blocks": rng.randint(0, 2),
        "nand.endurance": 10**9,
        "channel.multi_plane": coin(0.8),
        "channel.cache_read": coin(),
        "channel.cache_program": coin(),
        "channel.scheduler": pick(core.scheduling_policies()),
        "channel.status": pick(["ideal", "dcs", "wocs", "pcs", "ics"]),
        "channel.poll_interval": "9us",
        "ftl.mapping": pick(["page", "page", "demand"]),
        "ftl.mapping_unit": unit,
        "ftl.map_cache": unit * rng.randint(1, 3),
        "ftl.allocation": pick(core.allocation_policies()),
        "ftl.allocation_order": "".join(rng.sample("CWDP", 4)),
        "ftl.gc": pick(core.victim_policies()),
        "ftl.gc_free_blocks": rng.randint(1, 2),
        "ftl.gc_preemptible": coin(),
        "ftl.gc_idle_blocks": rng.randint(0, 2),
        "ftl.idle_delay": pick(["20us", "5ms"]),
        "ftl.copyback": coin() and not (one_shot and bits > 1),
        "ftl.wear_leveling": pick(["none", "dynamic", "static"]),
        "ftl.wear_spread": rng.randint(2, 9),
        "ftl.slc_blocks": rng.randint(0, 2) if bits > 1 else 0,
        "ftl.steady_passes": 2,
        "buffer.size": pick([0, row, row * 3, row * 20]),
        "buffer.hold": pick([0, 0.5, 1]),
        "buffer.timeout": pick(["30us", "100ms"]),
        "buffer.read_cache": unit * 6 if cached else 0,
        "buffer.read_ahead": unit * rng.randint(0, 4) if cached else 0,
        "host.link": pick(["ideal", "sata2", "pcie3x1"]),
    }
    if failures:
        settings["nand.program_fail_rate"] = pick([0, 0.001, 0.02, 1])
        settings["nand.erase_fail_rate"] = pick([0, 0.01, 0.1])
        settings["nand.endurance"] = pick([2, 10, 10**9])
    settings["ftl.over_provisioning"] = least_spare(settings) + pick(
        [0, 0.05, 0.3, 0.6, 1]
    )
    return settings


def random_stripes(rng, drive, *, failures=False):
    """Changes to `random_settings`, with the settings for sustained writes."""
    pick, coin = rng.choice, lambda p=0.5: rng.random() < p
    dies = math.prod(
        drive[f"geometry.{count}"] for count in ("channels", "ways", "dies")
    )
    stripe = pick([n for n in range(1, dies + 1) if dies % n == 0])
    parity = stripe > 1 and coin()
    changes = {
        "ftl.stripe_dies": 0 if stripe == dies else stripe,
        "ftl.parity": int(parity),
        "ftl.copyback": drive["ftl.copyback"] and not parity,
        "ftl.pacing": pick(core.policies()["pacing"]),
        "ftl.credit.period": pick([0, 0, "3ms"]),
        "nand.t_pulse": pick([0, "130us"]),
        "nand.t_verify": pick([0, "90us"]),
        "channel.share_senses": coin(),
        "channel.reads_first": coin(),
        "buffer.read_streams": pick([0, 0, 1, 3]),
        "buffer.staging_mb_per_s": pick([0, 0, 30]),
        "firmware.write_interval": pick([0, 0, "40us"]),
        "firmware.trim_latency": pick([0, "300us"]),
        "firmware.trim_time": pick([0, "1s"]),
    }
    if changes["buffer.read_streams"]:
        changes["buffer.read_ahead"] = drive["ftl.mapping_unit"] * 5
    # Parity hides one dead die from the host, so a healthy drive may have one.
    if coin() and (parity or failures):
        dead = rng.sample(range(dies), min(dies, 1 + (failures and coin())))
        changes["failure.dies"] = dead
        changes["failure.time"] = pick([0, "200ms"])
    changes["ftl.over_provisioning"] = least_spare(drive | changes) + pick(
        [0, 0.05, 0.3, 0.6, 1]
    )
    return changes


def random_handles(rng, drive):
    """Changes to either of those, with three placement handles."""
    facts = Drive("reference", drive).facts
    domains = int(facts["dies"] // facts["stripe_dies"])
    changes = {
        **{"fdp.handles": 3, "fdp.persistent": rng.choice(["", "1", "0,1,2"])},
        **{"fdp.groups": rng.choice([1, domains]), "geometry.blocks": 32},
        **{"ftl.slc_blocks": 0, "ftl.copyback": False},
        "buffer.size": drive["buffer.size"] * 3 * (domains + 1),
    }
    spare = least_spare(drive | changes) + rng.choice([0, 0.3])
    return changes | {"ftl.over_provisioning": spare}


def random_policies(rng, drive):
    """Changes to any of those, with the policies and the tenants' shares."""
    pick, coin = rng.choice, lambda p=0.5: rng.random() < p
    kinds = core.policies()
    changes = {
        "buffer.eviction": pick(kinds["eviction"]),
        "buffer.hold_eviction": pick(["", *kinds["eviction"]]),
        "controller.scheduler": pick(kinds["scheduler"]),
        "retry.policy": pick(kinds["retry"]),
    }
    if drive["ftl.mapping"] not in ("page", "demand"):
        return changes
    dies = math.prod(
        drive[f"geometry.{count}"] for count in ("channels", "ways", "dies")
    )
    stripe = drive.get("ftl.stripe_dies", 1) or dies
    if drive["ftl.mapping"] == "page" and dies > stripe and coin():
        first = stripe * rng.randint(1, dies // stripe - 1)
        changes["tenants.dies"] = [first, dies - first]
    by_page = drive.get("ftl.map_caching", "pages") == "pages"
    if drive["ftl.mapping"] == "demand" and by_page and coin():
        changes["ftl.host_memory"] = 4096 * rng.randint(4, 6)
        changes["host.link"] = pick(["ideal", "pcie1x1"])
    if coin(0.7):
        changes |= {"ftl.separation": "hot-cold", "ftl.copyback": False}
    # Room for two streams in each of two sets of dies, in each of two shares.
    row = drive["geometry.page_size"] * drive["geometry.planes"] * 4
    if drive["buffer.size"]:
        changes["buffer.size"] = row * pick([4, 5, 30])
    if drive["buffer.size"] and coin(0.3):
        changes["buffer.size"] = row * 15
        changes |= {"tenants.buffer": [1, 2], "buffer.hold": 0}
    changes["ftl.over_provisioning"] = least_spare(drive | changes) + pick(
        [0, 0.05, 0.3, 0.6, 1]
    )
    # The streams' open groups may have left no room for the largest request.
    if Drive("reference", drive | changes).capacity < 9 * KIB:
        changes["geometry.blocks"] = 2 * drive["geometry.blocks"]
    return changes


def maybe_striped(seed, drive, ftl=()):
    """`drive`, which some seeds give `random_stripes` or `random_policies`."""
    rng = Random(f"stripes {seed}")
    if not ftl and rng.random() >= 1 / 3:
        failures = bool(drive.get("nand.program_fail_rate"))
        drive = drive | random_stripes(rng, drive, failures=failures)
    if rng.random() < 1 / 2:
        drive = drive | random_policies(rng, drive | dict(ftl))
    return drive


def each_ftl():
    """Changes to `random_settings`: none, then each FTL that it never draws.

    Tests take these from the registry, so a new FTL needs no edit to them.
    Zones need jobs of their own, which tests/zones has.
    """
    others = sorted(set(core.mappings()) - {"page", "demand", "waf", "zoned"})
    return [{}, *({"ftl.mapping": name} for name in others)]


def ftl_name(changes):
    return changes.get("ftl.mapping", "page-or-demand")


def round_times(rng):
    """Whole microseconds, so that many events fall on one instant."""
    pick = rng.choice
    waits = ("t_wb", "t_whr", "t_rhw", "t_adl", "t_ccs", "interrupt_latency")
    return {f"channel.{wait}": pick([0, 0, "1us"]) for wait in waits} | {
        "channel.rate": "32MT/s",
        "channel.t_cycle": "1us",
        "channel.t_status": "1us",
        "nand.t_read": pick(["7us", "23us", "70us"]),
        "nand.t_prog": pick(["7us", "55us", "140us"]),
        "nand.t_erase": "210us",
        "nand.t_dbsy": pick([0, "1us"]),
        "nand.t_suspend": pick([0, "7us"]),
        "host.link": "ideal",
    }


def random_hardware(rng, drive):
    pick = rng.choice
    ecc = pick(["none", "bch", "ldpc"])
    policies = ["write-back", "uncached"]
    policies += ["write-through"] * bool(drive["buffer.read_cache"])
    return {
        "buffer.policy": pick(policies),
        "firmware.cores": pick([0, 1, 3]),
        "firmware.clock": pick(["20MHz", "1GHz"]),
        "interconnect.type": pick(["none", "bus", "crossbar"]),
        "interconnect.clock": pick(["5MHz", "1GHz"]),
        "dma.engines": pick([0, 1, 5]),
        "dma.setup": pick([0, "3us"]),
        "dram.type": pick(["none", "ddr2", "ddr4"]),
        "dram.rate": pick(["10MT/s", "800MT/s"]),
        "dram.buffers": rng.randint(1, 3),
        "dram.stages_reads": pick([True, False]),
        "ecc.type": ecc,
        "ecc.codeword": 512,
        "ecc.strength": 8,
        "ecc.soft_reads": rng.randint(0, 2),
        "errors.model": "none" if ecc == "none" else "fixed",
        "errors.rate": pick([1e-5, 1e-3, 3e-3]),
        "retry.levels": rng.randint(0, 4),
        "reclaim.retries": pick([0, 0, 3]),
        "reclaim.reads": pick([0, 0, 40]),
        "buffer.read_staging": pick([0, 512, "12KiB"]),
        "firmware.read_latency": pick([0, "7us"]),
        "firmware.write_latency": pick([0, "3us"]),
        "host.prp_fetch": pick([0, "2us"]),
    }


def random_firmware_drive(rng, *, failures=False, by_workload=True):
    """Any of those drives, with the shipped firmware on any of its cores."""
    pick = rng.choice
    drive = random_settings(rng, failures=failures)
    if rng.random() < 0.7:
        drive |= random_hardware(rng, drive)
    drive |= {
        "firmware.cores": pick([0, 1, 2, 3]),
        "firmware.clock": pick(["20MHz", "333MHz", "1GHz"]),
        "firmware.flash_queue": pick([3, 5, 64]),
        "ftl.gc_threshold": pick([0, 0, 0.3]),
        "core.sram": pick(["48KiB", "512KiB"]),
        "core.cache_size": pick([128, "32KiB"]),
    }
    if failures and rng.random() < 0.2:
        drive |= {"failure.dies": [0], "failure.time": pick([0, "200ms"])}
    starts = ["empty", "fill", "steady"] + ["workload"] * by_workload
    return Drive(
        "reference",
        drive,
        precondition=pick(starts),
        seed=rng.getrandbits(32),
        firmware="greedy",
    )


def mixed_jobs(rng, requests, sizes="512/20:1536/10:4k/50:9k/20"):
    """Reads, writes, trims and flushes that collide, with no end but a cap."""
    shared = {"bssplit": sizes, "blockalign": 512, "requests": requests}
    return [
        Job(rw="randrw", iodepth=rng.choice([1, 8, 40]), **shared),
        Job(
            rw="randrw",
            rwmixread=30,
            random_distribution="zipf:1.2",
            iodepth=rng.randint(1, 4),
            fsync=rng.choice([0, 7, 60]),
            sync=rng.random() < 0.2,
            **shared,
        ),
        Job(rw="read", bs="2k", rate_iops=300, requests=requests),
        Job(rw="randtrim", bs="8k", rate_iops=20, requests=requests),
    ]


def placed_jobs(rng, requests, *sizes):
    """Those jobs, through any, one or two of the placement handles."""
    return [
        job.replace(fdp=1, fdp_pli=rng.choice([None, 1, "0,99"]))
        for job in mixed_jobs(rng, requests, *sizes)
    ]


def one_by_one(drive, requests, unit=4 * KIB):
    """Plays pairs of an operation and a unit's number, each after the last."""
    with drive.open() as opened:
        for op, number in requests:
            opened.submit(op, number * unit, unit)
            assert opened.wait().outcome == "ok"
    return opened.result
