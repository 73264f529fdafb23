"""The cases that any FTL must pass, each a small drive under a load."""

import os
import shlex
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...drive import Drive
from ...firmware import Firmware
from ...results.result import Result
from ...support.errors import RunError
from ...support.paths import CONFIGS
from ...workload.jobs.fio import read_fio
from ..designs import run_whole

JOBS = CONFIGS / "jobs/conformance.fio"
# The default drive, at 60 MiB.
SMALL: dict[str, object] = {
    **{"geometry.channels": 2, "geometry.planes": 2, "geometry.blocks": 32},
    **{"geometry.pages": 24, "ftl.over_provisioning": 0.6},
    **{"buffer.size": "768KiB", "firmware.cores": 1},
}


@dataclass(frozen=True)
class Case:
    settings: Mapping[str, object] = field(default_factory=dict)
    precondition: str = "fill"
    flash_fails: bool = False
    """So requests may fail too, though none may return wrong data."""
    again_from_image: bool = False

    def drive(self, **options: Any) -> Drive:
        return Drive(
            settings={**SMALL, **self.settings},
            precondition=self.precondition,
            **options,
        )

    def run(self, **options: Any) -> Result:
        """Raises RunError if the drive, with those `options`, fails it."""
        with tempfile.TemporaryDirectory(prefix="gemflash-") as scratch:
            image = Path(scratch, "image") if self.again_from_image else None
            if image:
                run_whole(
                    self.drive(**options), read_fio(JOBS), save_image=image
                )
            result = run_whole(
                self.drive(image=image, **options), read_fio(JOBS)
            )
        if (failed := result.requests.failed) and not self.flash_fails:
            raise RunError(f"{failed} requests ended in an error")
        return result

    def command(self, *options: str) -> str:
        """The same, as a command of the shell."""
        words = ["gemflash", "run", *options, f"--job={JOBS}"]
        words += [
            f"--set={key}={value}"
            for key, value in {**SMALL, **self.settings}.items()
        ]
        if not self.again_from_image:
            return shlex.join([*words, f"--precondition={self.precondition}"])
        runs = (
            [*words, f"--{use}=check.image"] for use in ("save-image", "image")
        )
        return " && ".join(map(shlex.join, runs))


CASES = {
    "an empty drive": Case(precondition="empty"),
    "a full drive": Case(),
    "the steady state": Case(precondition="steady"),
    "no write buffer": Case({"buffer.size": 0}),
    "a buffer of one row": Case({"buffer.size": "96KiB"}),
    "units of a whole page": Case({"ftl.mapping_unit": "16KiB"}),
    "one plane of SLC": Case({"geometry.planes": 1, "nand.cell": "slc"}),
    "two cores": Case({"firmware.cores": 2}),
    "a slow core and short queues": Case(
        {"firmware.clock": "10MHz", "firmware.flash_queue": 2}
    ),
    "factory bad blocks": Case({"nand.bad_blocks": 3}),
    "failing programs and erases": Case(
        {"nand.program_fail_rate": 0.002, "nand.erase_fail_rate": 0.01},
        flash_fails=True,
    ),
    "wearing out": Case({"nand.endurance": 1}, flash_fails=True),
    "uncorrectable reads": Case(
        {"errors.model": "fixed", "errors.rate": 0.0073, "retry.levels": 0}
        | {"ecc.soft_reads": 0},
        flash_fails=True,
    ),
    "a saved image": Case(again_from_image=True),
}


def run_case(firmware: str | os.PathLike[str] | Firmware, name: str) -> Result:
    """Raises RunError if the firmware fails it."""
    return CASES[name].run(firmware=firmware)


def command_for(firmware: str, name: str) -> str:
    return CASES[name].command(f"--firmware={firmware}")
