"""Adds a fast second drive to the computer of `gemflash linux`.

gemflash linux --script configs/gem5/two_drives.py --outdir out -- ls /dev

It is /dev/nvme1n1 in the guest, and board.nvme1 in out/stats.txt. The same
call adds a drive to a board of your own.
"""

from typing import Any

from gemflash.gem5 import attach_nvme


def configure(board: Any) -> None:
    attach_nvme(board, "low-latency-slc", {"nvme.interrupts": "intx"})
