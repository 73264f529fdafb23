"""Draws a full drive's fall under random writes: python write_cliff.py FILE

A filled drive has only its spare blocks free. Writes are fast until those run
out, and then go no faster than garbage collection makes room. Without pacing
the host waits for whole blocks; with it, each write waits a little.
"""

import sys

from matplotlib.figure import Figure

import gemflash

LABELS = {"none": "Not paced", "credit": "Paced, the default"}


def history(pacing: str) -> dict[str, list[float]]:
    """The run in intervals of 0.2 s, as columns."""
    settings = {"ftl.pacing": pacing, "history.interval": "200ms"}
    drive = gemflash.Drive("tlc-nvme", settings, shrink=32)
    job = gemflash.Job(
        rw="randwrite", bs="4k", iodepth=32, runtime="20s", time_based=True
    )
    return dict(drive.run(job).to_dict()["series"]["history"])


def main() -> None:
    figure = Figure(figsize=(9, 3), layout="constrained")
    rate, longest = figure.subplots(1, 2, sharex=True)
    for pacing, label in LABELS.items():
        run = history(pacing)
        thousands = [iops / 1000 for iops in run["iops"]]
        rate.plot(run["end_s"], thousands, label=label)
        longest.semilogy(run["end_s"], run["max_us"], ".")
    rate.set(xlabel="Simulated seconds", ylabel="Thousand writes a second")
    longest.set(xlabel="Simulated seconds", ylabel="Longest write, us")
    rate.legend()
    figure.suptitle("Random 4 KiB writes to a full drive")
    figure.savefig(sys.argv[1] if sys.argv[1:] else "write_cliff.png", dpi=100)


if __name__ == "__main__":
    main()
