"""Groups one channel's cycles into commands, and hands them to its dies."""

from ..trace import Row
from .datasheet import Datasheet
from .findings import Finding
from .lun import WHOLE_DIE, Lun, Page
from .sneaks import Sneaks
from .wires import Wires

# What follows each first opcode: Column, Row, Lun and single Byte cycles.
_ADDRESSES = {
    **{0x00: "CR", 0x05: "C", 0x06: "CR", 0x80: "CR", 0x85: "CR"},
    **{0x60: "R", 0x61: "R", 0xD2: "R", 0x78: "R"},
    **{0x90: "B", 0xEC: "B", 0xEE: "B", 0xEF: "B", 0xD4: "LB", 0xD5: "LB"},
}
_SECOND_OPCODES = {
    0x00: (0x20, 0x30, 0x31, 0x32, 0x35),
    0x05: (0xE0,),
    0x06: (0xE0,),
    0x60: (0xD0, 0xD1),
}
_ENDS_PROGRAM = (0x10, 0x11, 0x15, 0x1A)
_SETS_FEATURE = (0xEF, 0xD5)
_SLC_PREFIX = 0xA2


def _reply_length(code: int, address: list[int]) -> int:
    if code == 0xEC:
        return 3 * 256
    # A maker's ID has up to eight bytes.
    return 8 if code == 0x90 and address == [0] else 4


class Decoder:
    def __init__(self, sheet: Datasheet, found: list[Finding]) -> None:
        self.sheet, self.found = sheet, found
        self.row = Row(0, 0, 0, 0, "", 0, 0, 0)
        self.wires = Wires(sheet, self.flag)
        self.sneaks = Sneaks(sheet, self.flag)
        self.ways = [
            [Lun(sheet, self.flag) for _ in range(sheet.dies)]
            for _ in range(sheet.ways)
        ]
        self.owing: list[Lun] = []
        # The plane whose status a way shows, while it shows status.
        self.status: dict[int, int] = {}
        # The unread columns of a way's ID, parameter page or feature.
        self.replies: dict[int, range] = {}
        # The first cycle of the command that is being given.
        self.first: Row | None = None
        self.began, self.slc = 0, False
        self.address: list[int] = []
        self.at, self.column = Page(0, 0, 0), 0

    def flag(self, rule: str, text: str) -> None:
        row = self.row
        place = f"channel {row.channel} way {row.way} die {row.die}"
        self.found.append(Finding(row.line, rule, f"{place}: {text}"))

    def feed(self, row: Row) -> None:
        lun = self.ways[row.way][row.die]
        if row.kind in ("busy", "pause"):
            self.row = row
            if row.kind == "busy":
                self._busy(row, lun)
            else:
                self.sneaks.pause(row, lun)
            return
        self._collect_pins()
        self.sneaks.cycle()
        self.row = row
        if row.kind != "addr":
            self._end_short_address(row)
        self.wires.feed(row)
        if row.kind == "cmd":
            self._command(row, lun)
        elif row.kind == "addr":
            self._address(row, lun)
        elif row.kind == "status":
            self._status(row, lun)
        else:
            self._data(row, lun)

    def end(self) -> None:
        self._collect_pins()
        self.sneaks.end()

    def _effect(self, row: Row, *luns: Lun) -> int:
        effect = self.wires.take_effect(row)
        self._watch_pin(row.way, effect)
        self.owing += luns
        return effect

    def _watch_pin(self, way: int, time: int) -> None:
        """Marks a way's dies as seen ready, if its shared pin shows that.

        The pin is a wired AND, so it tells nothing until all of them are
        ready.
        """
        luns = self.ways[way]
        if self.sheet.shared_pin and all(
            lun.ready_at() <= time for lun in luns
        ):
            for lun in luns:
                lun.observe(time)

    def _busy(self, row: Row, lun: Lun) -> None:
        owed = lun.owed
        if owed and row.start == owed.start and row.end in owed.ends:
            lun.settle(row.end)
        elif owed:
            self.flag(
                "ready_pin",
                f"should be busy from {owed.start} to {min(owed.ends)}",
            )
        else:
            self.flag("ready_pin", "is busy with no cause")
        lun.owed = None

    def _collect_pins(self) -> None:
        for lun in self.owing:
            if lun.owed and min(lun.owed.ends) > lun.owed.start:
                self.flag("ready_pin", "never shows busy")
            lun.owed = None
        self.owing.clear()

    def _cycles(self, code: int) -> int:
        sizes = {"C": self.sheet.column_cycles, "R": self.sheet.row_cycles}
        return sum(sizes.get(part, 1) for part in _ADDRESSES.get(code, ""))

    def _addressed(self, row: Row) -> int | None:
        """The first opcode, if its whole address went to this row's die."""
        first = self.first
        if first and (first.way, first.die) == (row.way, row.die):
            whole = len(self.address) == self._cycles(first.value)
            return first.value if whole else None
        return None

    def _end_short_address(self, row: Row) -> None:
        first, cycles = self.first, len(self.address)
        if first and first.value == 0x00 and cycles == 0:
            self.wires.hold_data("tWHR", self.sheet.t_whr)
            self.first = None
        elif (
            first
            and first.value == 0x85
            and cycles == self.sheet.column_cycles
        ):
            column = int.from_bytes(self.address, "little")
            self._change_write_column(
                self.ways[row.way][row.die], None, column
            )
            self.first = None

    def _command(self, row: Row, lun: Lun) -> None:
        code, opener = row.value, self._addressed(row)
        if opener is not None and code in _SECOND_OPCODES.get(opener, ()):
            self.first = None
            self._confirm(row, lun, opener)
            return
        self.slc = opener == _SLC_PREFIX and code in (0x80, 0x85)
        if not self.slc:
            if self.first and code != 0xFF:
                self.flag("sequence", f"{self.first.value:02X}h is unfinished")
            self.began = row.start
        self.first, self.address = None, []
        self.status.pop(row.way, None)
        if code not in (0x00, 0x05, 0x70, 0x78):
            self.replies.pop(row.way, None)
        self._watch_pin(row.way, row.start)
        self.sneaks.command(code, lun)
        if code in _ADDRESSES or code == _SLC_PREFIX:
            self.first = row
        elif code in _ENDS_PROGRAM:
            lun.confirm_program(self._effect(row, lun), code)
        elif code in (0x31, 0x3F):
            lun.read_on(row.start, self._effect(row, lun), last=code == 0x3F)
        elif code == 0x70:
            self.status[row.way] = WHOLE_DIE
            self.wires.hold_data("tWHR", self.sheet.t_whr)
        elif code == 0xFF:
            effect = self._effect(row, *self.ways[row.way])
            for each in self.ways[row.way]:
                each.reset(effect)
        else:
            self.flag("sequence", f"{code:02X}h opens no command")

    def _confirm(self, row: Row, lun: Lun, opener: int) -> None:
        if opener == 0x00:
            self.replies.pop(row.way, None)
            effect = self._effect(row, lun)
            lun.read(self.began, effect, row.value, self.at, self.column)
        elif opener == 0x60:
            effect = self._effect(row, lun)
            lun.erase(self.began, effect, self.at, queue=row.value == 0xD1)
        else:
            at = self.at if opener == 0x06 else None
            self.wires.hold_data("tCCS", self.sheet.t_ccs)
            if (reply := self.replies.get(row.way)) is not None:
                lun.use(self.began)
                self.replies[row.way] = range(self.column, reply.stop)
                if self.column >= reply.stop:
                    self.flag("address", "the reply has no such column")
            else:
                self.sneaks.change_column(lun, at, self.column)
                lun.select(self.began, at, self.column)

    def _address(self, row: Row, lun: Lun) -> None:
        first = self.first
        if not first or len(self.address) == self._cycles(first.value):
            self.flag("sequence", "an address that no opcode asks for")
            return
        self.address.append(row.value)
        code = self._addressed(row)
        if code is None:
            return
        if not self._decode(code, row.die):
            self.flag("address", "the address lies outside this die")
            self.first = None
        elif code in _SETS_FEATURE:
            self.wires.hold_data("tADL", self.sheet.t_adl)
        elif code not in _SECOND_OPCODES:
            self.first = None
            self._act(code, row, lun)

    def _decode(self, code: int, die: int) -> bool:
        """Reads the address cycles, and says whether they lie within `die`."""
        sheet, cycles, parts = self.sheet, self.address, _ADDRESSES[code]
        columns = sheet.column_cycles if "C" in parts else 0
        self.column = int.from_bytes(cycles[:columns], "little")
        if "R" not in parts:
            return self.column < sheet.page_size and (
                "L" not in parts or cycles[0] == die
            )
        rest, fields = int.from_bytes(cycles[columns:], "little"), []
        for bits in sheet.row_bits[:3]:
            rest, field = divmod(rest, 1 << bits)
            fields.append(field)
        page, plane, block = fields
        self.at = Page(plane, block, page)
        return (
            rest == die
            and self.column < sheet.page_size
            and plane < sheet.planes
            and block < sheet.blocks
            and (page < sheet.pages or code == 0x60)
        )

    def _act(self, code: int, row: Row, lun: Lun) -> None:
        """Carries out a command that needs no opcode after its address."""
        sheet = self.sheet
        if code == 0x85 and lun.open:
            self._change_write_column(lun, self.at, self.column)
        elif code in (0x80, 0x85):
            copyback = code == 0x85
            lun.open_program(
                self.began, self.at, self.column, copyback, self.slc
            )
            self.wires.hold_data("tADL", sheet.t_adl)
        elif code == 0x78:
            plane = self.at.plane if sheet.independent else WHOLE_DIE
            self.status[row.way] = plane
            self.wires.hold_data("tWHR", sheet.t_whr)
        elif code == 0x61:
            lun.suspend(self._effect(row, lun))
        elif code == 0xD2:
            lun.resume(self.began, self._effect(row, lun))
        else:
            self.replies[row.way] = range(_reply_length(code, self.address))
            if code == 0x90:
                self.wires.hold_data("tWHR", sheet.t_whr)
                for each in self.ways[row.way]:
                    each.ask(self.began)
            else:
                self._occupy(code, row, lun)

    def _change_write_column(
        self, lun: Lun, at: Page | None, column: int
    ) -> None:
        if not lun.open or at not in (None, lun.open):
            self.flag("sequence", "85h is not for the open program")
        self.sneaks.change_column(lun, at, column)
        lun.column = column
        waits = [
            (self.sheet.t_ccs, "tCCS"),
            (self.sheet.t_adl if at else 0, "tADL"),
        ]
        wait, rule = max(waits)
        self.wires.hold_data(rule, wait)

    def _occupy(self, code: int, row: Row, lun: Lun) -> None:
        """The parameter page and features."""
        sheet = self.sheet
        luns = [lun] if code in (0xD4, 0xD5) else self.ways[row.way]
        rule, time = (
            ("tR", sheet.t_read[0])
            if code == 0xEC
            else ("tFEAT", sheet.t_feat)
        )
        for each in luns:
            # A retry level may be set while other planes read on their own.
            free_plane = code == 0xD5 and sheet.independent
            plane = min(range(sheet.planes), key=each.ready_at)
            if not free_plane or each.ready_at(plane) > self.began:
                each.ask(self.began)
        effect = self._effect(row, *luns)
        for each in luns:
            each.go_busy(rule, effect, [effect + time], None)

    def _status(self, row: Row, lun: Lun) -> None:
        plane = self.status.get(row.way)
        if plane is None or self.first:
            self.flag("sequence", "a status byte that no 70h or 78h asks for")
            return
        true = lun.status_bytes(row.start, plane)
        if row.value not in true:
            self.flag(
                "status_byte", f"says {row.value:02X}h, not {min(true):02X}h"
            )
        lun.observe(row.start, plane)

    def _data(self, row: Row, lun: Lun) -> None:
        opener, self.first, unfinished = self._addressed(row), None, self.first
        if row.kind == "din" and opener in _SETS_FEATURE and row.value == 4:
            self._occupy(opener, row, lun)
        elif unfinished or row.way in self.status:
            self.flag("sequence", "data that no command asks for")
        elif row.kind == "din":
            self.sneaks.burst(row, lun)
            lun.data_in(row.value)
        else:
            start = row.start - self.sheet.preamble
            self._watch_pin(row.way, start)
            lun.use(start, lun.plane, array=False)
            ready = lun.ready_at(lun.plane)
            if ready > 0 and ready <= start < ready + self.sheet.t_rr:
                early = ready + self.sheet.t_rr - start
                self.flag("tRR", f"starts {early} ps too early")
            if (reply := self.replies.get(row.way)) is None:
                self.sneaks.burst(row, lun)
                lun.data_out(row.value)
            elif len(reply) < row.value:
                self.flag("address", "data out runs past the reply's end")
            else:
                self.replies[row.way] = reply[row.value :]
