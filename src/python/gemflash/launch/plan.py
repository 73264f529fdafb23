"""What `gemflash linux` and its script inside gem5 tell each other."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

# Files in gem5's output folder. The guest's m5 command writes the first three,
# and has their names built in.
GUEST_OUT = "guest.out"
GUEST_ERR = "guest.err"
GUEST_FILES = "guest.files"
CONSOLE = "board.pc.com_1.device"
# Of the x86, Arm and RISC-V boards.
CONSOLES = (CONSOLE, "board.terminal", "board.platform.terminal")
GEM5_LOG = "gem5.log"
FIRMWARE_OUT = "firmware.out"
# Holds the count of completed requests, and is rewritten when that changes.
PROGRESS = "progress"
# Appears when the user's command starts.
BOOTED = "booted"
ENDING = "ending.json"
OUTPUTS = (
    *(GUEST_OUT, GUEST_ERR, GUEST_FILES),
    *(*CONSOLES, GEM5_LOG, FIRMWARE_OUT, PROGRESS, BOOTED, ENDING),
)
# Among the readings, if gem5's log says that the request log is incomplete.
LOG_FAILED = "request_log_failed"
# In a checkpoint of a command: what the restoring computer must match.
MANIFEST = "gemflash.json"

CLOCK_KHZ = 3_000_000
_ON_EVERY_BOARD = [
    # Warnings and worse: the serial port is slow.
    "loglevel=5",
    # Each of these skips work that only a real computer needs.
    "mitigations=off",
    "rodata=off",
    "rootfstype=ramfs",
    "retain_initrd",
    # btrfs would time its ways to XOR, and the allocator fill /sys/kernel.
    "initcall_blacklist=calibrate_xor_blocks,slab_sysfs_init",
]
KERNEL_ARGUMENTS = [
    "console=ttyS0",
    *_ON_EVERY_BOARD,
    # The board gives no ACPI routing for PCI interrupts.
    "acpi=off",
    # Without this, Linux ignores a PCI bus that has no host bridge and no
    # Intel device.
    "pci=conf1",
    # Each of these skips a busy wait.
    f"tsc_early_khz={CLOCK_KHZ}",
    "tsc=reliable",
    f"lpj={CLOCK_KHZ * 10}",
    "no_timer_check",
    "idle=halt",
]
ARGUMENTS_BY_ISA = {
    "x86": KERNEL_ARGUMENTS,
    "arm": ["console=ttyAMA0", *_ON_EVERY_BOARD],
    "riscv": ["console=ttyS0", *_ON_EVERY_BOARD],
}


def console_in(folder: Path) -> Path:
    """The file of whichever board ran there."""
    files = [folder / name for name in CONSOLES]
    return next((file for file in files if file.exists()), files[0])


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
    # What attach_nvme takes as `start`.
    start: dict[str, Any]
    # An absolute path, or empty.
    request_log: str = ""
    ruby: bool = False
    # A Python file whose configure(board) changes the board, or empty.
    script: str = ""
    # The file that carries the command to the guest; see guest/parcel.py.
    parcel: str = ""
    # The checkpoint to start from. With none, gem5 boots and saves one.
    restore: str = ""
    # Whether `restore` was taken during a command, not just after the boot.
    in_command: bool = False
    # Where a checkpoint goes, and its MANIFEST.
    save: str = ""
    manifest: dict[str, Any] = field(default_factory=dict)
    # Whether the guest runs on after the command, to sync and send files.
    linger: bool = False
    isa: str = "x86"
    # What starts the kernel, on a board that needs that.
    loader: str = ""
    # The folder of the kernel's modules, or empty.
    modules: str = ""
    # If not 0, the drive is so many bytes of memory-side flash.
    dax: int = 0
    memory_settings: dict[str, str] = field(default_factory=dict)
    # What gem5/recording.py takes, if a timeline is wanted.
    timeline: dict[str, Any] = field(default_factory=dict)
