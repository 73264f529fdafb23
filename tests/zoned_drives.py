"""Small zoned drives, and jobs that suit them."""

import math

from small_drives import KIB, random_hardware, random_settings, small

from gemflash import Drive, Job

# Two dies, whose blocks of 12 pages make 25 zones that hold 96 KiB of 128 KiB.
ZONED = {"ftl.mapping": "zoned", "geometry.channels": 2, "geometry.pages": 12}
SIZE, CAPACITY, COUNT = 128 * KIB, 96 * KIB, 25


def zoned(changes=None, **options):
    options.setdefault("precondition", "empty")
    return small(ZONED | (changes or {}), **options)


def zbd(**keys):
    return Job(**{"rw": "write", "bs": "4k", "zonemode": "zbd"} | keys)


def ask(drive, op, zone=0, offset=0, size=0, **options):
    drive.submit(op, zone * SIZE + offset, size, **options)
    return drive.wait()


def random_zoned_drive(rng, *, failures=False):
    pick = rng.choice
    drive = random_settings(rng, failures=failures)
    if rng.random() < 0.6:
        drive |= random_hardware(rng, drive)
    dies = math.prod(
        drive[f"geometry.{count}"] for count in ("channels", "ways", "dies")
    )
    page = pick([512, 4096, 8192, 12288])
    row = page * drive["geometry.planes"] * 12
    limit = pick([0, 3, 6])
    drive |= {
        **{"ftl.mapping": "zoned", "ftl.over_provisioning": pick([0, 0.3])},
        **{"geometry.page_size": page, "ftl.mapping_unit": min(page, 4096)},
        **{"geometry.pages": 24, "geometry.blocks": rng.randint(24, 32)},
        "buffer.size": pick([0, row, 9 * row]),
        "buffer.read_cache": 24 * KIB * bool(drive["buffer.read_cache"]),
        "buffer.read_ahead": 8 * KIB * bool(drive["buffer.read_ahead"]),
        "controller.scheduler": pick(["fifo", "fair"]),
        "zns.zone_dies": pick([n for n in (1, 2, 3, dies) if dies % n == 0]),
        "zns.zone_capacity": pick([0, 0, math.lcm(row, 4096)]),
        **{"zns.max_active": limit, "zns.max_open": pick([0, limit // 2])},
        **{"zns.reset_waits": pick([True, False])},
        **{"zns.reset_time": pick([0, "1ms"]), "zns.append_interval": "1us"},
    }
    if rng.random() < 0.3:
        size = Drive("reference", drive).facts["zone_bytes"]
        drive["zns.conventional"] = int(size)
    start = pick(["empty", "fill", "steady"])
    seed = rng.getrandbits(32)
    return Drive(
        "reference", drive, precondition=start, seed=seed, verify=True
    )


def zoned_jobs(rng, drive, requests):
    """Two writers with zones of their own, and readers of all the zones."""
    shared = {"bssplit": "512/20:1536/10:4k/50:9k/20", "requests": requests}
    jobs = [
        zbd(
            rw=rng.choice(["write", "randwrite", "randrw", "rw"]),
            offset=f"{3 * writer}z",
            size="3z",
            job_max_open_zones=1,
            iodepth=rng.choice([1, 8, 40]),
            zone_append=rng.random() < 0.5,
            fsync=rng.choice([0, 7]),
            sync=rng.random() < 0.2,
            zone_reset_frequency=rng.choice([0, 0.02]),
            **shared,
        )
        for writer in range(2)
    ]
    for beyond in (False, True):
        jobs.append(
            zbd(rw="randread", size="6z", read_beyond_wp=beyond, **shared)
        )
    if drive.facts["conventional_bytes"]:
        jobs.append(Job(rw="randrw", iodepth=4, **shared))
    return jobs
