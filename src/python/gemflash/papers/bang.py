"""Bang et al.: application-aware design parameters of NAND flash (2013)."""

import math
from itertools import pairwise
from pathlib import Path

from ..drive import Drive
from ..results.result import Result
from ..studies import recommend
from ..support.plots import panels
from ..support.sizes import size_text
from ..workload import Job
from ._claims import Claim, reported

KIB = 1024
BASE_PAGE, BASE_BLOCK = 16 * KIB, 512
SIZES = recommend.PAGE_SIZES
BLOCKS = (32, 64, 128, 256, 512, 1024)
# Like Table 3's general PC: mostly 4 KiB, a mean of 14 KiB, often rewritten.
GENERAL_PC = Job(
    rw="randwrite",
    bssplit="4k/48:8k/20:16k/17:32k/10:96k/5",
    blockalign="4k",
    random_distribution="zoned:80/2:20/98",
    requests=25_000,
)


def reproduce(plots: Path | None) -> list[Claim]:
    return [
        *_equations(),
        *_false_capacity(),
        *_page_sizes(plots),
        *_block_sizes(plots),
        *_cells(plots),
    ]


def _exactly(text: str, by_hand: float, ours: float, working: str) -> Claim:
    # The bus rate is given to eight digits.
    same = math.isclose(by_hand, ours, rel_tol=1e-7)
    return Claim(text, by_hand, ours, "exactly", same, working)


def _equations() -> list[Claim]:
    """Five blocks of four pages; the thirteenth write starts a collection."""
    pages = [0, 1, 2, 3, 4, 5, 0, 1, 6, 7, 8, 9, 10]
    requests = [
        (n / 100, "write", page * 4096, 512 if n == 7 else 4096)
        for n, page in enumerate(pages)
    ]
    shape = {
        "geometry.page_size": "4KiB",
        "geometry.pages": 4,
        "geometry.blocks": 5,
        "ftl.over_provisioning": 0.8,
    }
    drive = Drive("bang-slc", shape, precondition="empty", verify=True)
    design = drive.run([*requests, (0.14, "read", 0, 4096)]).design
    energy = {name: joules * 1e6 for name, joules in design.energy_j.items()}
    rows = [
        (
            "2: cost of a block",
            26.4,
            design.block_cost,
            "4 (4/2 + 3.5 + 5.5/5)",
        ),
        (
            "3, 4 and 6: two reads (uJ)",
            *(41.7054, energy["read"]),
            "2 x 3.3 V (50 mA x 122.88 us + 7 mA x 25 us)",
        ),
        (
            "5 and 7: thirteen programs (uJ)",
            *(323.6376, energy["program"]),
            "13 x 3.3 V (50 mA x 122.88 us + 7 mA x 200 us)",
        ),
        (
            "8 and 9: collecting two pages (uJ)",
            *(56.595, energy["collection"]),
            "3.3 V x 7 mA (2 x 225 us + 2000 us)",
        ),
        (
            "10: idle (uJ)",
            *(445.65939, energy["idle"]),
            "3.3 V x 1 mA (140,148.3 us - 5,100 us of array time)",
        ),
        ("11 and 12: in all (uJ)", 867.59739, energy["total"], "the sum"),
        (
            "13: collection cost (us)",
            *(2450, design.collection_cost_us),
            "2000 + 2 (25 + 200)",
        ),
        ("14: erase ratio", 2000 / 2450, design.erase_ratio, "2000 / 2450"),
        ("15: update ratio", 2 / 13, design.update_ratio, "2 / 13"),
        ("16: read-modify ratio", 1 / 13, design.read_modify_ratio, "1 / 13"),
    ]
    return [
        _exactly(f"Equation {name}", by_hand, ours, f"By hand: {working}.")
        for name, by_hand, ours, working in rows
    ]


def _false_capacity() -> list[Claim]:
    writes = [(n, "write", s * 512, 2 * KIB) for n, s in enumerate((0, 4, 16))]
    claims = []
    for page, paper in (2, "6, 0, 0"), (8, "24, 1, 10"):
        shape = {"geometry.page_size": page * KIB}
        result = Drive("bang-slc", shape, precondition="empty").run(writes)
        programmed = result.stats.ftl.programmed_bytes // KIB
        valid = result.stats.ftl.valid_units
        unused = valid * page - result.requests.bytes_written // KIB
        ours = f"{programmed}, {programmed // page - valid}, {unused}"
        claims.append(
            Claim(
                f"Figure 3, {page} KiB pages: KiB programmed, invalid pages, "
                "KiB of false capacity",
                *(paper, ours, "exactly", paper == ours),
            )
        )
    return claims


def _page_sizes(plots: Path | None) -> list[Claim]:
    def throughput(request: int, page: int) -> float:
        drive = recommend.reshaped(
            "bang-slc", page, BASE_BLOCK, 4 << 30, precondition="empty"
        )
        return float(
            drive.run(Job(rw="write", bs=request, size="8m")).mb_per_s
        )

    gains = {}
    for request in SIZES:
        rates = {page: throughput(request, page) for page in SIZES}
        gains[request] = [rate / rates[BASE_PAGE] for rate in rates.values()]
    best = [SIZES[row.index(max(row))] for row in gains.values()]
    if plots:
        title = "Figure 5: synthetic writes, by page size"
        with panels(plots / "bang-page-size.png", title) as (axes,):
            for request, row in gains.items():
                axes.loglog(SIZES, row, "o-", label=size_text(request), ms=3)
            axes.set_xticks(SIZES, [f"{s / KIB:g}" for s in SIZES])
            axes.set(xlabel="page (KiB)", ylabel="throughput over baseline")
            axes.minorticks_off()
            axes.legend(title="request", fontsize="x-small", ncols=2)
    return [
        Claim(
            "The best page size (KiB) for writes of 0.5, 1, 2 ... 256 KiB",
            "the request size",
            ", ".join(f"{size / KIB:g}" for size in best),
            "the request size",
            best == list(SIZES),
            "8 MiB written in order to an empty drive.",
        ),
        reported(
            "The best gain over the baseline, in times",
            "up to 15",
            max(map(max, gains.values())),
            "For 0.5 KiB writes. A 16 KiB page costs a read, a program and "
            "two transfers, about 1,200 us, against 215 us.",
        ),
    ]


def _block_sizes(plots: Path | None) -> list[Claim]:
    cases = {
        "rare": ("lose", Job(rw="randwrite", bs="16k", requests=25_000)),
        "frequent": ("win", Job(rw="write", bs="16k", size="128m", loops=12)),
    }
    claims, curves = [], {}
    for updates, (verdict, job) in cases.items():
        results = [
            recommend.reshaped("bang-slc", BASE_PAGE, pages).run(job)
            for pages in BLOCKS
        ]
        baseline = results[BLOCKS.index(BASE_BLOCK)]
        shares = [result.mb_per_s / baseline.mb_per_s for result in results]
        ratio = f"update ratio {baseline.design.update_ratio:.0%}"
        curves[ratio] = shares
        claims.append(
            Claim(
                f"Where updates are {updates}, throughput with 32 to 1024 "
                "pages a block, over the baseline's",
                f"larger blocks {verdict}",
                ", ".join(f"{share:.3f}" for share in shares),
                "falling" if verdict == "lose" else "rising",
                all(
                    (a > b) == (verdict == "lose") for a, b in pairwise(shares)
                ),
                f"{job['rw']} of 16 KiB on a filled drive; {ratio}.",
            )
        )
    if plots:
        title = "Figures 9 and 10: by block size"
        with panels(plots / "bang-block-size.png", title, 2) as row:
            for axes, (ratio, shares) in zip(row, curves.items(), strict=True):
                axes.plot(list(map(str, BLOCKS)), shares, "o-", label=ratio)
                axes.set(
                    xlabel="pages a block", ylabel="throughput over baseline"
                )
    return claims


def _cells(plots: Path | None) -> list[Claim]:
    def figures(result: Result) -> list[float]:
        design = result.design
        return [result.mb_per_s, design.energy_j.total, design.area_cost]

    slc, mlc = (figures(Drive(b).run(GENERAL_PC)) for b in recommend.BASES)
    speed, energy, cost = ratios = [
        m / s for s, m in zip(slc, mlc, strict=True)
    ]
    if plots:
        title = "Figure 11: MLC over SLC, general PC use"
        with panels(plots / "bang-cell-type.png", title) as (axes,):
            axes.bar_label(axes.bar(["throughput", "energy", "cost"], ratios))
        designs, _ = recommend.search(
            GENERAL_PC, page_sizes=SIZES[2:7], block_pages=BLOCKS[1::2]
        )
        recommend.plot(designs, plots / "bang-trade-off.png")
    return [
        Claim(
            "MLC's throughput over SLC's", "lower", speed, "below 1", speed < 1
        ),
        Claim(
            "MLC's energy over SLC's", "higher", energy, "above 1", energy > 1
        ),
        Claim(
            "MLC's cost over SLC's",
            *("half", cost, "0.45 to 0.55", abs(cost - 0.5) <= 0.05),
        ),
    ]
