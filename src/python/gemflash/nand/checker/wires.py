"""The lengths of cycles, and the waits between them."""

from ..trace import Row
from .datasheet import Datasheet
from .findings import Flag


class Wires:
    def __init__(self, sheet: Datasheet, flag: Flag) -> None:
        self.sheet, self.flag = sheet, flag
        self.last_end = 0
        # The earliest time for the next command and for the next data, each
        # with the rule that sets it.
        self._command = (0, "")
        self._data = (0, "")
        self._way = [0] * sheet.ways

    def _not_before(self, time: int, earliest: int, rule: str) -> None:
        if time < earliest:
            self.flag(rule, f"starts {earliest - time} ps too early")

    def feed(self, row: Row) -> None:
        sheet, start = self.sheet, row.start
        if start < self.last_end:
            self._not_before(start, self.last_end, "overlap")
        elif start < self._way[row.way]:
            self._not_before(start, self._way[row.way], "tWB")
        elif row.kind in ("cmd", "addr"):
            self._not_before(start, *self._command)
        else:
            preamble = 0 if row.kind == "status" else sheet.preamble
            self._not_before(start - preamble, *self._data)

        if row.kind in ("cmd", "addr"):
            least, rule = sheet.t_wc, "tWC"
        elif row.kind == "status":
            least, rule = sheet.t_rc, "tRC"
            self._command = row.end + sheet.t_rhw, "tRHW"
        else:
            least, rule = sheet.burst(row.value), "data_rate"
            self._command = (
                (row.end + sheet.write_postamble, "tWPST")
                if row.kind == "din"
                else (row.end + sheet.read_postamble + sheet.t_rhw, "tRHW")
            )
        if row.end - start < least:
            self.flag(rule, f"is {least - row.end + start} ps too short")
        self.last_end = row.end

    def hold_data(self, rule: str, wait: int) -> None:
        self._data = self.last_end + wait, rule

    def take_effect(self, row: Row) -> int:
        """When the die goes busy, if this is its command's last cycle."""
        after = self.sheet.write_postamble if row.kind == "din" else 0
        self._way[row.way] = row.end + after + self.sheet.t_wb
        return self._way[row.way]
