"""Scripts of system calls, for tests/gem5/programs/calls.c."""

from os import O_DIRECT
from pathlib import Path
from typing import NamedTuple

NUMBERS = {
    **{"read": 0, "write": 1, "open": 2, "close": 3, "lseek": 8, "mmap": 9},
    **{"munmap": 11, "pread": 17, "pwrite": 18, "readv": 19, "writev": 20},
    **{"dup": 32, "dup2": 33, "nanosleep": 35, "sendfile": 40, "fcntl": 72},
    **{"fsync": 74, "fdatasync": 75, "truncate": 76, "ftruncate": 77},
    **{"rename": 82, "mkdir": 83, "creat": 85, "link": 86, "unlink": 87},
    **{"stat": 4, "sync": 162, "io_setup": 206, "fadvise": 221, "exit": 231},
    **{"clock_nanosleep": 230, "tgkill": 234, "openat": 257, "fstatat": 262},
    **{"unlinkat": 263, "fallocate": 285, "dup3": 292, "preadv": 295},
    **{"pwritev": 296, "syncfs": 306, "renameat2": 316, "pwritev2": 328},
    **{
        "io_uring_setup": 425,
        "futex": 202,
        "mprotect": 10,
        "unheard_of": 9999,
    },
}
# Arm's and RISC-V's, from Linux's include/uapi/asm-generic/unistd.h.
GENERIC = {
    **{"read": 63, "write": 64, "close": 57, "lseek": 62, "mmap": 222},
    **{"munmap": 215, "pread": 67, "pwrite": 68, "readv": 65, "writev": 66},
    **{"dup": 23, "nanosleep": 101, "sendfile": 71, "fcntl": 25, "fsync": 82},
    **{"fdatasync": 83, "truncate": 45, "ftruncate": 46, "linkat": 37},
    **{"sync": 81, "io_setup": 0, "fadvise": 223, "exit": 94, "tgkill": 131},
    **{"clock_nanosleep": 115, "openat": 56, "fstatat": 79, "unlinkat": 35},
    **{"fallocate": 47, "dup3": 24, "preadv": 69, "pwritev": 70, "futex": 98},
    **{"syncfs": 267, "renameat2": 276, "pwritev2": 287},
    **{"io_uring_setup": 425, "unheard_of": 9999},
}
HERE = -100
# They lack these calls, for which their C library makes others.
NEWER = {
    "open": lambda *rest: ("openat", HERE, *rest),
    "unlink": lambda path: ("unlinkat", HERE, path, 0),
    "rename": lambda old, new: ("renameat2", HERE, old, HERE, new, 0),
    "link": lambda old, new: ("linkat", HERE, old, HERE, new, 0),
    "dup2": lambda old, new: ("dup3", old, new, 0),
}
ARM_DIRECT = 0o200000
# The program has its script open as descriptor 3.
FD = 4


class Outcome(NamedTuple):
    result: int
    hash: int
    us: float


def buffer(size):
    return f"b{size}"


def halves(size):
    return f"v{size}"


def _numbered(call, isa):
    name, *arguments = call
    if isa == "x86":
        return NUMBERS[name], *arguments
    if name in NEWER:
        name, *arguments = NEWER[name](*arguments)
    if isa == "arm" and name == "openat" and arguments[2] & O_DIRECT:
        arguments[2] ^= O_DIRECT | ARM_DIRECT
    return GENERIC[name], *arguments


def script(calls, isa="x86"):
    """Each call is a name and its arguments, of which a Path is text."""

    def word(value):
        return f"'{value}" if isinstance(value, Path) else str(value)

    return "".join(
        " ".join(map(word, _numbered(call, isa))) + "\n" for call in calls
    )


def outcomes(output):
    rows = [line.split() for line in output.splitlines()]
    return [
        Outcome(int(row[0]), int(row[1]), int(row[2]) / 1000)
        for row in rows
        if len(row) == 3 and row[1].isdigit()
    ]
