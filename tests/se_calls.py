"""Scripts of system calls, for tests/gem5/programs/calls.c."""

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
    **{"io_uring_setup": 425, "futex": 202, "unheard_of": 9999},
}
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


def script(calls):
    """Each call is a name and its arguments, of which a Path is text."""

    def word(value):
        return f"'{value}" if isinstance(value, Path) else str(value)

    return "".join(
        " ".join(map(word, (NUMBERS[name], *arguments))) + "\n"
        for name, *arguments in calls
    )


def outcomes(output):
    rows = [line.split() for line in output.splitlines()]
    return [
        Outcome(int(row[0]), int(row[1]), int(row[2]) / 1000)
        for row in rows
        if len(row) == 3 and row[1].isdigit()
    ]
