"""A small part with round times, for arithmetic by hand."""

from gemflash.nand import Bench

# SDR mode 4, in ns: a cycle or a byte 25, tWB 100, tWHR 80, tRHW 100, tRR 20,
# tADL 400, tCCS 500. An address is two column and three row cycles.
PART = {
    "geometry.ways": 1,
    "geometry.dies": 2,
    "geometry.planes": 2,
    "geometry.blocks": 8,
    "geometry.pages": 12,
    "geometry.page_size": "2KiB",
    "channel.rate": "40MT/s",
    "nand.t_read": "50us",
    "nand.t_prog": "600us",
    "nand.t_erase": "3ms",
    "nand.t_dbsy": "500ns",
    "nand.t_cbsy": "3us",
    "nand.t_feat": "1us",
    "nand.t_reset": "5us",
    "nand.t_suspend": "20us",
    "nand.t_resume": "10us",
}
PAGE = 2048
CACHED = {"channel.cache_read": True, "channel.cache_program": True}
ONE_SHOT = {"nand.cell": "tlc", "nand.one_shot": True}
SUSPENDS = {"nand.suspend": "all"}
INDEPENDENT = {"nand.independent_planes": True}


def bench(settings=None, **options):
    return Bench("reference", PART | (settings or {}), **options)


def pattern(seed, size=PAGE):
    return bytes((seed * 37 + i * (seed % 5 + 1)) % 251 for i in range(size))
