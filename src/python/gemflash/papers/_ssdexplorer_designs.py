"""SSDExplorer's Table III: ten designs under sequential 4 KiB writes."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from ..drive import Drive
from ..results.result import Result
from ..studies import cheapest
from ..support.plots import panels
from ..workload import Job
from ._claims import Claim, reported

# Channels, each with a DRAM buffer; ways; and dies of a way.
DESIGNS = {
    "C1": (4, 4, 2),
    "C2": (8, 4, 2),
    "C3": (8, 8, 2),
    "C4": (8, 8, 4),
    "C5": (8, 8, 8),
    "C6": (16, 8, 4),
    "C7": (16, 4, 2),
    "C8": (32, 4, 2),
    "C9": (32, 1, 1),
    "C10": (32, 8, 4),
}
# NVMe's depth is our choice: several requests for each die of the largest.
DEPTHS = {"sata2": 32, "pcie2x8": 4096}
POLICIES = ("write-back", "uncached")
REQUESTS = 60_000
# A command and its answer take 140 bytes of the wire, and a frame 16.
SATA_LIMIT = 300 * 254 / 256 * 4096 / (4096 + 156)
NEAR = 0.98


def _changes(name: str) -> dict[str, object]:
    channels, ways, dies = DESIGNS[name]
    return {
        "geometry.channels": channels,
        "dram.buffers": channels,
        "geometry.ways": ways,
        "geometry.dies": dies,
    }


def _drive(changes: Mapping[str, object]) -> Drive:
    return Drive("ssdexplorer-table3", changes)


def _job(link: str) -> Job:
    return Job(rw="write", bs="4k", iodepth=DEPTHS[link], requests=REQUESTS)


def _bandwidth(result: Result) -> float:
    return float(result.mb_per_s * cheapest.sustained_share(result))


def _run(name: str, link: str, policy: str, **more: object) -> Result:
    changes = {"host.link": link, "buffer.policy": policy, **more}
    return _drive(_changes(name) | changes).run(_job(link))


def _fills_sata(result: Result) -> bool:
    return _bandwidth(result) >= NEAR * SATA_LIMIT


def _cheapest(names: Iterable[str], prices: Mapping[str, float]) -> str:
    designs = cheapest.search(
        map(_changes, names),
        _job("sata2"),
        _fills_sata,
        build=_drive,
        prices=prices,
    )
    best = [design.changes for design in designs if design.meets]
    return next((name for name in DESIGNS if _changes(name) in best), "none")


def _cached_claims(results: Mapping[str, Result]) -> list[Claim]:
    reach = [name for name in DESIGNS if _fills_sata(results[name])]
    by_controller = _cheapest(DESIGNS, {"die": 0.001})
    faster = [
        name
        for name in DESIGNS
        if name in reach
        or _fills_sata(
            _run(name, "sata2", "write-back", **{"channel.rate": "40MT/s"})
        )
    ]
    return [
        Claim(
            "Table III, SATA II with cache: the designs that reach the link",
            "C6, C8, C10",
            ", ".join(reach),
            f"these alone have {NEAR:.0%} of {SATA_LIMIT:.0f} MB/s",
            reach == ["C6", "C8", "C10"],
            "The time to empty the buffer counts. The paper gives no bus "
            "rate; we take 30 ns a byte. At 25 ns those that reach it are "
            f"{', '.join(faster)}.",
        ),
        Claim(
            "Table III: the cheapest of them",
            "C6",
            by_controller,
            "the same",
            by_controller == "C6",
            "The paper gives no prices. This counts channels and DRAM "
            "buffers, and dies only to break ties.",
        ),
        reported(
            "Table III: the cheapest if a die costs as much as a channel",
            "not given",
            _cheapest(DESIGNS, {}),
        ),
    ]


def _uncached_claim(results: Mapping[str, Result]) -> Claim:
    rates = [_bandwidth(result) for result in results.values()]
    # With only one die for each slot, the dies are as full as the slots.
    roomy = [name for name, (c, w, d) in DESIGNS.items() if c * w * d > 32]
    blamed = [
        name
        for name in roomy
        if results[name].bottleneck.part == "command_slots"
    ]
    return Claim(
        "Table III, SATA II without cache: flat, because of the 32 slots",
        "flat",
        f"{min(rates):.1f} to {max(rates):.1f} MB/s; the slots are the "
        f"bottleneck of {len(blamed)} of the {len(roomy)} with over 32 dies",
        "within 10%, and the slots named in all",
        max(rates) <= 1.1 * min(rates) and blamed == roomy,
    )


def _pcie_claims(runs: Mapping[str, Mapping[str, Result]]) -> list[Claim]:
    rates = {
        policy: {name: _bandwidth(result) for name, result in results.items()}
        for policy, results in runs.items()
    }
    uncached = rates["uncached"]
    fastest = {max(each, key=each.__getitem__) for each in rates.values()}
    link = max(result.utilisation.link for result in runs["uncached"].values())
    top = max(max(each.values()) for each in rates.values())
    ceiling = runs["uncached"]["C1"].capacity.ceilings_mb_per_s.link
    return [
        Claim(
            "Table III, PCIe Gen2 x8 without cache: parallelism shows",
            "bandwidth follows the resources",
            f"C1 {uncached['C1']:.0f}, C2 {uncached['C2']:.0f}, C6 "
            f"{uncached['C6']:.0f}, C10 {uncached['C10']:.0f} MB/s",
            "each at least 1.5 times the last",
            all(
                uncached[more] >= 1.5 * uncached[less]
                for less, more in (("C1", "C2"), ("C2", "C6"), ("C6", "C10"))
            ),
        ),
        Claim(
            "Table III, PCIe: the fastest design, with cache or without",
            "C10",
            ", ".join(sorted(fastest)),
            "the same",
            fastest == {"C10"},
        ),
        Claim(
            "Table III, PCIe: no design fills the link",
            "none does",
            f"at most {top:.0f} of {ceiling:.0f} MB/s; uncached, the link is "
            f"at most {link:.0%} busy",
            "under 90% of the ceiling",
            top < 0.9 * ceiling,
        ),
    ]


def _plot(
    path: Path, runs: Mapping[str, Mapping[str, Mapping[str, Result]]]
) -> None:
    title = "Table III: sequential 4 KiB writes (Figures 7 and 8)"
    with panels(path, title, 2) as row:
        for axes, (link, policies) in zip(row, runs.items(), strict=True):
            for shift, policy in zip((-0.2, 0.2), POLICIES, strict=True):
                rates = list(map(_bandwidth, policies[policy].values()))
                places = [i + shift for i in range(len(rates))]
                axes.bar(places, rates, 0.4, label=policy)
            axes.set_xticks(range(len(DESIGNS)), list(DESIGNS))
            axes.set(title=link, ylabel="MB/s")
        row[0].axhline(
            SATA_LIMIT, color="black", ls="--", label="link's limit"
        )
        row[0].set_ylim(0, 1.3 * SATA_LIMIT)


def reproduce(plots: Path | None) -> list[Claim]:
    runs = {
        link: {
            policy: {name: _run(name, link, policy) for name in DESIGNS}
            for policy in POLICIES
        }
        for link in DEPTHS
    }
    if plots:
        _plot(plots / "ssdexplorer-designs.png", runs)
    return [
        *_cached_claims(runs["sata2"]["write-back"]),
        _uncached_claim(runs["sata2"]["uncached"]),
        *_pcie_claims(runs["pcie2x8"]),
    ]
