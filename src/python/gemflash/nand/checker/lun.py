"""What one die must be doing, worked out from the commands sent to it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from .datasheet import Datasheet
from .findings import Flag

WHOLE_DIE = -1
# These busy times are so short that a controller may simply wait them out.
_TIMED = ("tDBSY", "tFEAT", "tRST")


class Page(NamedTuple):
    plane: int
    block: int
    page: int


class Register(NamedTuple):
    """A cache register that holds a page that was read."""

    at: Page
    columns: range
    for_copyback: bool = False


class Busy(NamedTuple):
    """What the ready/busy pin must show next."""

    start: int
    ends: set[int]
    """More than one if it is not known whether a block holds SLC."""
    plane: int
    array_after: set[int] | None


@dataclass
class Block:
    next_page: int
    programs: int = 0
    slc: bool = False


class Parked(NamedTuple):
    work: str
    remaining: int


class Lun:
    def __init__(self, sheet: Datasheet, flag: Flag) -> None:
        self.sheet, self.flag = sheet, flag
        self.blocks: dict[tuple[int, int], Block] = {}
        self.owed: Busy | None = None
        self._forget()

    def _forget(self) -> None:
        self.ready = {WHOLE_DIE: 0}
        self.array = {0}
        self.rule = self.array_rule = "tRST"
        self.unseen: set[int] = set()
        self.work = ""
        self.parked: Parked | None = None
        self.changing: list[Page] = []
        self.first_pulse = 0
        self.sensed: list[Page] = []
        self.registers: dict[int, Register] = {}
        self.plane = self.column = 0
        self._drop()

    def _drop(self) -> None:
        self.giving = ""
        self.rounds: list[list[Page]] = [[]]
        self.open: Page | None = None
        self.slc = False

    def ready_at(self, plane: int = WHOLE_DIE) -> int:
        if plane == WHOLE_DIE:
            return max(self.ready.values())
        return max(self.ready[WHOLE_DIE], self.ready.get(plane, 0))

    def observe(self, time: int, plane: int = WHOLE_DIE) -> None:
        if self.unseen and time >= self.ready_at(plane):
            self.unseen = (
                set()
                if plane == WHOLE_DIE
                else self.unseen - {WHOLE_DIE, plane}
            )

    def use(
        self, time: int, plane: int = WHOLE_DIE, array: bool = True
    ) -> None:
        """A command starts that needs the registers, and maybe the array."""
        ready = self.ready_at(plane)
        if time < ready:
            rule = self.rule if time < self.ready[WHOLE_DIE] else "tR"
            self.flag(rule, f"used {ready - time} ps before it is ready")
        elif array and time < min(self.array):
            early = min(self.array) - time
            self.flag(self.array_rule, f"used {early} ps before its array is")
        elif self.unseen and (
            plane == WHOLE_DIE or self.unseen & {WHOLE_DIE, plane}
        ):
            self.flag("unobserved", "no pin or status byte has shown it ready")
        self.observe(max(time, ready), plane)

    def go_busy(
        self,
        rule: str,
        start: int,
        ends: Iterable[int],
        array_after: Iterable[int] | None = (0,),
        plane: int = WHOLE_DIE,
    ) -> None:
        """Expects the die to be busy from `start` until one of `ends`.

        Its array then works on for one of the times in `array_after`, as in a
        cache command. None leaves the array's time as it is.
        """
        after = None if array_after is None else set(array_after)
        self.owed = Busy(start, set(ends), plane, after)
        self.settle(min(self.owed.ends))
        if plane == WHOLE_DIE:
            self.rule = rule
        if after == {0}:
            self.array_rule = rule
        if not self.sheet.own_pins and rule not in _TIMED:
            self.unseen.add(plane)

    def settle(self, end: int) -> None:
        assert self.owed
        self.ready[self.owed.plane] = end
        if self.owed.array_after is not None:
            self.array = {end + time for time in self.owed.array_after}

    def status_bytes(self, time: int, plane: int) -> set[int]:
        """Every status byte that the die could rightly give at `time`."""
        if time < self.ready_at(plane):
            return {0x80}
        fixed = 0xC4 if self.parked else 0xC0
        bytes_ = {fixed | (0x20 if time >= end else 0) for end in self.array}
        failures = range(4) if self.sheet.can_fail else [0]
        return {byte | bits for byte in bytes_ for bits in failures}

    def _enlist(self, kind: str, at: Page) -> None:
        if self.giving not in ("", kind):
            self.flag("sequence", f"a {kind} inside a {self.giving}")
            self._drop()
        for other in self.rounds[-1]:
            if other.plane == at.plane or other.page != at.page:
                self.flag("plane_addressing", f"{at} cannot join {other}")
        self.giving = kind
        self.rounds[-1].append(at)

    def _queue(self, effect: int) -> None:
        self.go_busy("tDBSY", effect, [effect + self.sheet.t_dbsy], None)

    def _sense_times(self, pages: list[Page]) -> set[int]:
        sheet, times = self.sheet, {0}
        for at in pages:
            block = self.blocks.get(at[:2])
            if block:
                own = [
                    sheet.t_read_slc if block.slc else sheet.t_read[at.page]
                ]
            else:
                own = [sheet.t_read[at.page]]
                own += [sheet.t_read_slc] * sheet.has_slc_blocks
            times = {max(time, other) for time in times for other in own}
        return times

    def read(
        self, began: int, effect: int, code: int, at: Page, column: int
    ) -> None:
        sheet = self.sheet
        alone = sheet.independent and not self.giving and code in (0x20, 0x30)
        plane = at.plane if alone else WHOLE_DIE
        reading = self.work in ("read", "cache read")
        self.use(began, plane, array=not (reading and code in (0x31, 0x32)))
        if self.parked and any(
            at == other
            or (self.parked.work == "erase" and at[:2] == other[:2])
            for other in self.changing
        ):
            self.flag("sequence", "reads cells whose change is suspended")
        self._enlist("read", at)
        if code == 0x32:
            return self._queue(effect)
        pages = self.rounds[0]
        self._drop()
        if code == 0x31:
            return self._shift(effect, pages)
        times, columns = self._sense_times(pages), range(sheet.page_size)
        if code == 0x20:
            if not sheet.t_read_4k or len(pages) > 1:
                self.flag("sequence", "the die has no such partial read")
            times = {sheet.t_read_4k.get(sheet.t_read[at.page], 0)}
            columns = columns[column : column + 4096]
        ends = [effect + time for time in times]
        self.go_busy("tR", effect, ends, None if alone else (0,), plane)
        for page in pages:
            self.registers[page.plane] = Register(page, columns, code == 0x35)
        self.work, self.sensed = "read", pages
        self.plane, self.column = at.plane, column
        return None

    def read_on(self, began: int, effect: int, last: bool) -> None:
        """Continues a cache read with no address: 31h, or 3Fh if `last`."""
        self.use(began, array=False)
        pages = [at._replace(page=at.page + 1) for at in self.sensed]
        if self.giving or (last and self.work != "cache read"):
            self.flag("sequence", "no cache read is under way")
        elif not last and pages and pages[0].page == self.sheet.pages:
            self.flag("address", "a cache read runs off its block")
        else:
            self._shift(effect, [] if last else pages)

    def _shift(self, effect: int, following: list[Page]) -> None:
        if self.work not in ("read", "cache read"):
            self.flag("sequence", "a cache read must follow a read")
            return
        if self.work == "cache read":
            for at in self.sensed:
                self.registers[at.plane] = Register(
                    at, range(self.sheet.page_size)
                )
        self.plane, self.column = self.sensed[-1].plane, 0
        ends = [max(effect, end) + self.sheet.t_cbsy for end in self.array]
        self.go_busy("tCBSY", effect, ends, self._sense_times(following))
        self.array_rule = "tR"
        self.work, self.sensed = "cache read" if following else "", following

    def select(self, began: int, at: Page | None, column: int) -> None:
        self.plane, self.column = at.plane if at else self.plane, column
        self.use(began, self.plane, array=False)
        held = self.registers.get(self.plane)
        if not held or self.giving:
            self.flag("sequence", "selects a register that no read filled")
        elif at and held.at != at:
            self.flag("address", f"selects {at}, but {held.at} was read")

    def data_out(self, size: int) -> None:
        held = self.registers.get(self.plane)
        first, self.column = self.column, self.column + size
        if not held or self.giving:
            self.flag("sequence", "data out of a register that no read filled")
        elif first < held.columns.start or self.column > held.columns.stop:
            self.flag("address", "data out of columns that were not read")

    def open_program(
        self, began: int, at: Page, column: int, copyback: bool, slc: bool
    ) -> None:
        self.use(began, array=self.work != "cache program")
        if self.open or self.parked or (self.giving and slc != self.slc):
            self.flag("sequence", "a program while another is unfinished")
        held = self.registers.pop(at.plane, None)
        if copyback and not (held and held.for_copyback):
            self.flag("plane_addressing", "35h read nothing into this plane")
        self._enlist("program", at)
        self.open, self.slc = at, slc
        self.plane, self.column = at.plane, column

    def data_in(self, size: int) -> None:
        self.column += size
        if not self.open:
            self.flag("sequence", "data in, but no program is open")
        elif self.column > self.sheet.page_size:
            self.flag("address", "data in runs off the page")

    def confirm_program(self, effect: int, code: int) -> None:
        if not self.open:
            self.flag("sequence", f"{code:02X}h, but no program is open")
            return
        self.open = None
        if code == 0x1A:
            self.rounds.append([])
        if code in (0x11, 0x1A):
            self._queue(effect)
            return
        sheet, first = self.sheet, self.rounds[0]
        if len(self.rounds) != (1 if self.slc else sheet.word_line):
            self.flag("sequence", "a program must give one whole word line")
        for n, pages in enumerate(self.rounds):
            if pages != [at._replace(page=at.page + n) for at in first]:
                self.flag("page_order", "a word line's pages do not follow on")
        for at in first:
            self._note_program(at)
        time = sheet.t_prog_slc if self.slc else sheet.t_prog[first[0].page]
        start = max(effect, *self.array)
        if code == 0x15:
            self.go_busy("tCBSY", effect, [start + sheet.t_cbsy], [time])
            self.work, self.array_rule = "cache program", "tPROG"
        else:
            self.go_busy("tPROG", effect, [start + time])
            self.work, self.first_pulse = "program", start
        self.changing = [at for pages in self.rounds for at in pages]
        self._drop()

    def _note_program(self, at: Page) -> None:
        # A block that the trace has not erased may be programmed to any page.
        block = self.blocks.setdefault(at[:2], Block(at.page, slc=self.slc))
        end = at.page + len(self.rounds)
        if self.slc and at.page >= self.sheet.pages // self.sheet.bits:
            self.flag("address", f"an SLC block has no page {at.page}")
        if block.next_page and block.slc != self.slc:
            self.flag("sequence", "SLC and native pages in one block")
        if at.page == block.next_page:
            block.programs = 0
        elif end != block.next_page:
            self.flag(
                "page_order", f"{at}, but page {block.next_page} is next"
            )
            block.programs = 0
        elif block.programs >= self.sheet.programs_per_page:
            self.flag("program_count", f"{at} is programmed too often")
        block.next_page, block.slc = end, self.slc
        block.programs += 1

    def erase(self, began: int, effect: int, at: Page, queue: bool) -> None:
        self.use(began)
        if self.parked:
            self.flag("sequence", "an erase while other work is suspended")
        self._enlist("erase", at._replace(page=0))
        if queue:
            self._queue(effect)
            return
        self.work, self.changing = "erase", self.rounds[0]
        for block in self.changing:
            self.blocks[block[:2]] = Block(0)
        self.first_pulse = effect
        self.go_busy("tBERS", effect, [effect + self.sheet.t_erase])
        self._drop()

    def suspend(self, effect: int) -> None:
        able = {"none": (), "erase": ("erase",), "all": ("erase", "program")}
        if self.work not in able[self.sheet.suspends] or self.giving:
            self.flag("sequence", "there is nothing that it can suspend")
            return
        stop, end = effect + self.sheet.t_suspend, max(self.array)
        if self.sheet.t_pulse and stop > self.first_pulse:
            loop = self.sheet.t_pulse + self.sheet.t_verify
            last_pulse = stop - (stop - self.first_pulse) % loop
            stop = max(stop, last_pulse + self.sheet.t_pulse)
        if stop < end:
            self.parked, self.work = Parked(self.work, end - stop), ""
            self.go_busy("tSUSPEND", effect, [stop])
        else:
            self.owed = Busy(effect, {end}, WHOLE_DIE, None)

    def resume(self, began: int, effect: int) -> None:
        self.use(began)
        if not self.parked or self.giving:
            self.flag("sequence", "nothing is suspended")
            return
        (self.work, remaining), self.parked = self.parked, None
        rule = "tBERS" if self.work == "erase" else "tPROG"
        self.first_pulse = effect + self.sheet.t_resume
        self.go_busy(rule, effect, [self.first_pulse + remaining])

    def ask(self, began: int) -> None:
        """Starts a command for an ID, the parameter page or a feature."""
        self.use(began)
        if self.giving:
            self.flag("sequence", f"another command inside a {self.giving}")

    def reset(self, effect: int) -> None:
        self._forget()
        self.go_busy("tRST", effect, [effect + self.sheet.t_reset])
