"""SSDExplorer's two short cuts: the WAF model, and the shrunken drive."""

from collections.abc import Mapping
from pathlib import Path

from ..drive import Drive
from ..results.result import Result
from ..support.plots import panels
from ..workload import Job
from ._claims import Claim, reported

CLOCKS_MHZ = (5, 10, 20, 50, 100, 200, 600)
PAPER_FACTOR = 1.2
PATTERNS = ("write", "read", "randwrite", "randread")


def _run(
    rw: str,
    changes: Mapping[str, object],
    start: str = "fill",
    requests: int = 20_000,
) -> Result:
    drive = Drive("ssdexplorer-table2", changes, precondition=start)
    job = Job(rw=rw, bs="4k", iodepth=32, requests=requests)
    return drive.run(job, warmup=requests // 4)


def _model(factor: float) -> dict[str, object]:
    return {"ftl.mapping": "waf", "ftl.waf": factor}


def _curves(rw: str) -> dict[str, list[float]]:
    rows = []
    for megahertz in CLOCKS_MHZ:
        clock = {"firmware.clock": f"{megahertz}MHz"}
        real = _run(rw, clock)
        models = (_model(max(1, real.waf or 1)), _model(PAPER_FACTOR))
        rows.append([real, *(_run(rw, each | clock) for each in models)])
    names = (
        "page-mapped FTL",
        "WAF model at the FTL's own factor",
        f"WAF model at the paper's {PAPER_FACTOR:.2f}",
    )
    return {
        name: [row[i].mb_per_s for row in rows] for i, name in enumerate(names)
    }


def _gaps(ours: list[float], base: list[float]) -> list[float]:
    return [abs(a / b - 1) for a, b in zip(ours, base, strict=True)]


def _model_against_ftl(plots: Path | None) -> list[Claim]:
    measured = _run("write", {}).waf
    curves = {rw: _curves(rw) for rw in ("read", "write")}
    if plots:
        title = "Table II: the WAF model and a real FTL (Figures 3 and 4)"
        with panels(plots / "ssdexplorer-waf.png", title, 2) as row:
            for axes, (rw, lines) in zip(row, curves.items(), strict=True):
                for (name, line), mark in zip(
                    lines.items(), "ox+", strict=True
                ):
                    axes.semilogx(CLOCKS_MHZ, line, marker=mark, label=name)
                axes.set_xticks(CLOCKS_MHZ, list(map(str, CLOCKS_MHZ)))
                axes.minorticks_off()
                axes.set(xlabel="Controller clock, MHz", ylim=(0, None))
                axes.set(ylabel=f"Sequential {rw}, MB/s")
    real, model, _ = curves["write"].values()
    writes = _gaps(model, real)
    real, *models = curves["read"].values()
    reads = max(max(_gaps(line, real)) for line in models)
    derived = _run("randwrite", _model(0)).waf
    steady = _run("randwrite", {}, "steady").waf
    return [
        reported(
            "Table II: write amplification of the WAF model and the real FTL",
            "1.20 and 1.16",
            f"{derived:.2f} and {steady:.2f} for random writes; the FTL has "
            f"{measured:.2f} for sequential ones",
            "Ours are far above the paper's. Each die collects for itself, so "
            "2 of a plane's 16 blocks are reserved or open, and 5% of spare "
            "is left: under one block. The paper's collection threshold of "
            "30% has no counterpart here.",
        ),
        Claim(
            "Table II: write bandwidths converge as the clock rises",
            "a gap that vanishes",
            f"{writes[0]:.1%} apart at {CLOCKS_MHZ[0]} MHz, "
            f"{writes[-1]:.1%} at {CLOCKS_MHZ[-1]} MHz",
            "under 2% at the top, and under half of the first gap",
            writes[-1] < min(0.02, writes[0] / 2),
            "The model is given the factor that the FTL shows at each clock. "
            "While firmware is the limit the FTL is slower, by its search for "
            "victims; once the dies are, it is slightly faster.",
        ),
        Claim(
            "Table II: read bandwidths agree at every clock",
            "no gap",
            f"at most {reads:.2%} apart",
            "under 1%",
            reads < 0.01,
        ),
    ]


def _sized(rw: str, blocks: int, ftl: Mapping[str, object]) -> float:
    changes = {
        **ftl,
        "geometry.pages": 128,
        "geometry.blocks": blocks,
        # Two blocks of a plane take no part in collection, however many there
        # are. This gives every size 20% of effective spare.
        "ftl.over_provisioning": 1.2 * blocks / (blocks - 2) - 1,
    }
    if rw == "randwrite":
        # Collection comes in waves, which a shorter run does not average.
        return float(_run(rw, changes, "steady", 400_000).mb_per_s)
    return float(_run(rw, changes, "fill", 50_000).mb_per_s)


def _shrunken(
    name: str, ftl: Mapping[str, object], full: int, caveat: str = ""
) -> Claim:
    gaps = _gaps(
        *([_sized(rw, n, ftl) for rw in PATTERNS] for n in (64, full))
    )
    return Claim(
        f"A shrunken drive performs as the full one, with {name}",
        "equal",
        ", ".join(
            f"{rw} {gap:.1%}" for rw, gap in zip(PATTERNS, gaps, strict=True)
        ),
        "within 2%",
        max(gaps) <= 0.02,
        f"64 blocks a plane against {full}, at equal effective spare.{caveat}",
    )


def reproduce(plots: Path | None) -> list[Claim]:
    phases = [_sized("write", blocks, {}) for blocks in (63, 64, 65)]
    return [
        *_model_against_ftl(plots),
        _shrunken("the WAF model", _model(PAPER_FACTOR), 1920),
        _shrunken(
            "the real FTL",
            {"nand.t_prog": "1950us"},
            384,
            " The paper shows this for the WAF model only. Here all pages "
            "take the mean program time. With fast and slow pages it does not "
            "hold for sequential writes, as the dies stay in whatever step "
            "the fill left them: 63 to 65 blocks give "
            f"{min(phases):.1f} to {max(phases):.1f} MB/s.",
        ),
    ]
