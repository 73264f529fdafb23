"""The rules for pausing a burst, so that other traffic can sneak through."""

from dataclasses import dataclass

from ..trace import Row
from .datasheet import Datasheet
from .findings import Flag
from .lun import Lun, Page

# DDR moves a byte on each edge of the strobe, and stops only after a pair.
WORD = 2
_STATUS = (0x70, 0x78)
_MOVES_DATA = (0x05, 0x06, 0x80)


@dataclass
class Paused:
    lun: Lun
    kind: str
    at: Page | None
    column: int
    left: int
    reopened: bool = False


class Sneaks:
    def __init__(self, sheet: Datasheet, flag: Flag) -> None:
        self.sheet, self.flag = sheet, flag
        self._burst: Row | None = None
        self._paused: Paused | None = None
        # Bytes that a resumed burst left unmoved. Only another pause may
        # follow it.
        self._unmoved = 0

    def pause(self, row: Row, lun: Lun) -> None:
        burst, self._burst = self._burst, None
        if not self.sheet.sneaks:
            self.flag("sneak_scheme", "this scheme pauses no burst")
        if not burst or (burst.way, burst.die) != (row.way, row.die):
            self.flag("sequence", "a pause, but no burst of this die")
            return
        if burst.value % WORD:
            self.flag("sneak_word", f"pauses after {burst.value} bytes")
        if self._unmoved not in (0, row.value):
            self.flag("sneak_resume", f"{self._unmoved} bytes should be left")
        self._unmoved = 0
        held = lun.registers.get(lun.plane)
        at = lun.open or (held.at if held else None)
        self._paused = Paused(lun, burst.kind, at, lun.column, row.value)

    def cycle(self) -> None:
        """Anything on the wires shows that the last burst is over."""
        self._burst = None
        if self._unmoved:
            self.flag("sneak_resume", f"{self._unmoved} bytes never moved")
            self._unmoved = 0

    def command(self, code: int, lun: Lun) -> None:
        """Checks that an opcode may be sent while a burst is paused.

        It is given the first opcode of a command, or one that ends a program.
        """
        paused = self._paused
        if not paused or code in _STATUS:
            return
        if lun is not paused.lun:
            if code in _MOVES_DATA:
                self.flag(
                    "sneak_traffic", "another transfer starts in a pause"
                )
        elif code not in ((0x85,) if paused.kind == "din" else (0x05, 0x06)):
            self.flag("sneak_traffic", f"{code:02X}h goes to the paused die")

    def change_column(self, lun: Lun, at: Page | None, column: int) -> None:
        paused = self._paused
        if paused and lun is paused.lun:
            paused.reopened = True
            if column != paused.column or at not in (None, paused.at):
                self.flag(
                    "sneak_resume",
                    f"resumes at column {column} of {at or paused.at}, not "
                    f"{paused.column} of {paused.at}",
                )

    def burst(self, row: Row, lun: Lun) -> None:
        """Checks a burst to or from a page register against any pause."""
        self._burst, paused = row, self._paused
        if not paused:
            return
        if lun is not paused.lun or row.kind != paused.kind:
            self.flag("sneak_traffic", "other data moves in a pause")
            return
        if not paused.reopened:
            self.flag("sneak_resume", "resumes with no change of column")
        if row.value > paused.left:
            self.flag("sneak_resume", f"only {paused.left} bytes were left")
        self._unmoved, self._paused = max(paused.left - row.value, 0), None

    def end(self) -> None:
        self.cycle()
        if self._paused:
            self.flag("sneak_resume", "the paused burst never resumes")
