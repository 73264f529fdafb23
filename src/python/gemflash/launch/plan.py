"""What `gemflash linux` and its script inside gem5 tell each other."""

from dataclasses import dataclass
from typing import Any

# Files in gem5's output folder. The guest's m5.c names the first two.
GUEST_OUT = "guest.out"
GUEST_ERR = "guest.err"
CONSOLE = "board.pc.com_1.device"
GEM5_LOG = "gem5.log"
# Holds the count of completed requests, and is rewritten when that changes.
PROGRESS = "progress"
# Appears when the user's command starts.
BOOTED = "booted"
ENDING = "ending.json"
OUTPUTS = (GUEST_OUT, GUEST_ERR, CONSOLE, GEM5_LOG, PROGRESS, BOOTED, ENDING)


@dataclass(frozen=True)
class Plan:
    kernel: str
    kernel_arguments: list[str]
    initramfs: str
    disk: str | None
    cpu: str
    cores: int
    # In bytes.
    memory: int
    settings: dict[str, str]
    # The FlashController's seed, precondition, verify and image.
    start: dict[str, Any]
    # An absolute path, or empty.
    request_log: str = ""
