"""The rules, by name, and a breach of one."""

from collections.abc import Callable
from typing import NamedTuple

RULES = {
    "overlap": "one cycle at a time is on the wires",
    "tWC": "the length of a command or address cycle",
    "tRC": "the length of a status byte",
    "data_rate": "the length of a burst",
    "tWB": "from a command that makes a die busy to its way's next cycle",
    "tWHR": "from a status or ID command to its byte",
    "tRHW": "from data out to the next command",
    "tWPST": "from data in to the next command",
    "tADL": "from an address to data in",
    "tCCS": "from a change of column to data",
    "tRR": "from ready to data out",
    "tR": "no use of a die that is reading",
    "tPROG": "no use of a die that is programming",
    "tBERS": "no use of a die that is erasing",
    "tDBSY": "no use of a die between the planes of a command",
    "tCBSY": "no use of a die that is moving data to or from its cache",
    "tFEAT": "no use of a die that is getting or setting a feature",
    "tRST": "no use of a die that is being reset",
    "tSUSPEND": "no use of a die that is still suspending",
    "ready_pin": "a die shows busy for just as long as its work takes",
    "status_byte": "a status byte tells the truth",
    "sequence": "opcodes, addresses and data come in a legal order",
    "address": "an address lies within the die that it is sent to",
    "plane_addressing": "the planes of a command differ and share a page",
    "page_order": "a block's pages are programmed in order",
    "program_count": "a page takes only so many programs",
    "unobserved": "no die is used before its readiness could be seen",
    "sneak_scheme": "a burst pauses only in a scheme that sneaks",
    "sneak_word": "a burst pauses only on a word boundary",
    "sneak_traffic": "only status reads, and other dies' array commands, pass",
    "sneak_resume": "a burst resumes by a change of column, where it paused",
}

Flag = Callable[[str, str], None]
"""Reports a rule's name, and what broke it."""


class Finding(NamedTuple):
    line: int
    rule: str
    text: str
