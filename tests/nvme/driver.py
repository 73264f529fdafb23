"""A register-level NVMe driver with its own host memory.

Offsets, opcodes and statuses are from the NVM Express Base Specification 1.4.
"""

import copy
import random
import struct
from collections import defaultdict
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from gemflash.support.native import core

PAGE = 4096
ALL = 0xFFFFFFFF
CAP, VS, INTMS, INTMC, CC, CSTS = 0x00, 0x08, 0x0C, 0x10, 0x14, 0x1C
AQA, ASQ, ACQ = 0x24, 0x28, 0x30
DOORBELLS, MSIX_TABLE, MSIX_PENDING = 0x1000, 0x2000, 0x3000
ENABLE, WEIGHTED, SHUT_DOWN = 0x460001, 1 << 11, 1 << 14
ALL_SETS = 6 << 4
MSI_ADDRESS = 0x1_FEE0_0000
FUA = 1 << 30
USES_SGL = 0x40
DATA_BLOCK, BIT_BUCKET, SEGMENT, LAST_SEGMENT = 0x00, 0x10, 0x20, 0x30
URGENT, HIGH, MEDIUM, LOW = range(4)
MICROSECOND = 10**6
UNIT_SECTORS = 8

SMALL_DRIVE = {
    "geometry.channels": "2",
    "geometry.ways": "1",
    "geometry.dies": "1",
    "geometry.blocks": "64",
    "ftl.mapping_unit": "4KiB",
    "ftl.over_provisioning": "0.25",
    "geometry.pages": "32",
}
# Zones of 256 KiB that hold 192 KiB.
ZONED_DRIVE = {"ftl.mapping": "zoned", "geometry.pages": "6"}
ZONED_DRIVE |= {"zns.max_open": "2", "zns.max_active": "3"}
PLACING_DRIVE = {"fdp.handles": "3", "fdp.persistent": "2", "fdp.groups": "2"}


class Admin(IntEnum):
    DELETE_SQ = 0x00
    CREATE_SQ = 0x01
    GET_LOG = 0x02
    DELETE_CQ = 0x04
    CREATE_CQ = 0x05
    IDENTIFY = 0x06
    ABORT = 0x08
    SET_FEATURES = 0x09
    GET_FEATURES = 0x0A
    EVENT_REQUEST = 0x0C
    FORMAT = 0x80


class Io(IntEnum):
    FLUSH = 0x00
    WRITE = 0x01
    READ = 0x02
    COMPARE = 0x05
    WRITE_ZEROES = 0x08
    DATASET = 0x09


class Zoned(IntEnum):
    SEND = 0x79
    RECEIVE = 0x7A
    APPEND = 0x7D


class Directive(IntEnum):
    SEND = 0x19
    RECEIVE = 0x1A


class Management(IntEnum):
    RECEIVE = 0x12
    SEND = 0x1D


class Status(IntEnum):
    SUCCESS = 0x000
    OPCODE = 0x001
    FIELD = 0x002
    ABORTED = 0x007
    NAMESPACE = 0x00B
    SEQUENCE = 0x00C
    SGL_SEGMENT = 0x00D
    SGL_COUNT = 0x00E
    SGL_LENGTH = 0x00F
    SGL_TYPE = 0x011
    PRP_OFFSET = 0x013
    WRITE_PROTECTED = 0x020
    LBA_RANGE = 0x080
    FORMATTING = 0x084
    COMPLETION_QUEUE = 0x100
    QUEUE_ID = 0x101
    QUEUE_SIZE = 0x102
    ABORT_LIMIT = 0x103
    EVENT_LIMIT = 0x105
    VECTOR = 0x108
    LOG_PAGE = 0x109
    FORMAT = 0x10A
    QUEUE_DELETION = 0x10C
    NOT_SAVEABLE = 0x10D
    NOT_CHANGEABLE = 0x10E
    READ_ONLY = 0x182
    ZONE_BOUNDARY = 0x1B8
    ZONE_FULL = 0x1B9
    ZONE_READ_ONLY = 0x1BA
    ZONE_OFFLINE = 0x1BB
    NOT_AT_POINTER = 0x1BC
    TOO_MANY_ACTIVE = 0x1BD
    TOO_MANY_OPEN = 0x1BE
    ZONE_TRANSITION = 0x1BF
    UNRECOVERED_READ = 0x281
    MISCOMPARE = 0x285


class Entry(NamedTuple):
    result: int
    head: int
    queue: int
    id: int
    status: Status
    do_not_retry: bool


@dataclass
class Ring:
    base: int
    size: int
    slot: int = 0
    phase: int = 1


@dataclass
class Memory:
    pages: dict = field(
        default_factory=lambda: defaultdict(lambda: bytearray(PAGE))
    )
    free: int = 1 << 32

    def allocate(self, size=PAGE):
        """Leaves a gap, so that no two allocations are contiguous."""
        address = self.free
        self.free += (size // PAGE + 2) * PAGE
        return address

    def _pieces(self, address, size):
        while size:
            number, skip = divmod(address, PAGE)
            part = min(size, PAGE - skip)
            yield memoryview(self.pages[number])[skip : skip + part]
            address, size = address + part, size - part

    def read(self, address, size):
        return b"".join(self._pieces(address, size))

    def write(self, address, data):
        data = memoryview(data)
        for piece in self._pieces(address, len(data)):
            piece[:], data = data[: len(piece)], data[len(piece) :]


class Buffer:
    """Scattered pages of host memory, and the PRP entries for them."""

    def __init__(self, memory, size, offset=0, list_offset=0, run=1):
        """`run` pages at a time are physically contiguous."""
        self.memory = memory
        pages = []
        while len(pages) * PAGE < offset + size:
            start = memory.allocate(run * PAGE)
            pages += range(start, start + run * PAGE, PAGE)
        pages[0] += offset
        self.pieces = []
        for address in pages:
            if part := min(size, PAGE - address % PAGE):
                self.pieces.append((address, part))
                size -= part
        first, *rest = (address for address, _ in self.pieces)
        second = self._list(rest, list_offset) if rest[1:] else sum(rest)
        self.prps = {"prp1": first, "prp2": second}

    def _list(self, entries, offset):
        room = (PAGE - offset) // 8
        if len(entries) > room:
            chained = self._list(entries[room - 1 :], 0)
            entries = [*entries[: room - 1], chained]
        address = self.memory.allocate() + offset
        self.memory.write(address, struct.pack(f"<{len(entries)}Q", *entries))
        return address

    def fill(self, data):
        for address, size in self.pieces:
            self.memory.write(address, data[:size])
            data = data[size:]
        return self

    def contents(self):
        return b"".join(self.memory.read(*piece) for piece in self.pieces)


def descriptor(kind, address, size):
    return struct.pack("<QI3xB", address, size, kind)


def sgl(first):
    """The fields of a command whose list starts with this descriptor."""
    prp1, prp2 = struct.unpack("<QQ", first)
    return {"flags": USES_SGL, "prp1": prp1, "prp2": prp2}


def number(data, offset, size):
    return int.from_bytes(data[offset : offset + size], "little")


def noise(size, seed=0):
    return random.Random(seed).randbytes(size)


def extent(first, count, flags=0):
    """Command dwords 10 to 12 of a read or write."""
    return first & ALL, first >> 32, count - 1 | flags


def make_bench(
    drive, name="nvme0", contents=None, write_through=False, **nvme
):
    settings = {f"nvme.{key}": str(text) for key, text in nvme.items()}
    bench = core.NvmeBench(SMALL_DRIVE | drive | settings, name)
    if contents:
        bench.use_contents(str(contents), write_through)
    return bench


class Host:
    """Finishes transfers in a seeded random order, between model events."""

    def __init__(self, drive=None, seed=0, **options):
        """The options are make_bench's."""
        self.options = {"drive": drive or {}, **options}
        self.bench = make_bench(**self.options)
        self.memory = Memory()
        self.random = random.Random(seed)
        self.eagerness = 0.5  # at 1, no model event passes a transfer
        self.transfers = []
        self.history = []
        self.sqs, self.cqs = {}, {}
        self.next_id = 0xFFF0
        self.nsid, self.block = 1, 512

    def restored(self, file, **changes):
        """Stops; returns a copy of the host, on a controller from `file`."""
        self.bench.stop_fetching()
        self.run()
        self._collect()
        self.bench.save_checkpoint(file)
        bench = make_bench(**self.options | changes)
        bench.run_through(self.bench.now())
        bench.restore_checkpoint(file)
        twin = copy.deepcopy(self, {id(self.bench): bench})
        twin.history.clear()
        return twin

    def _collect(self):
        calls = self.bench.calls
        self.history += calls
        self.transfers += [c for c in calls if c[0] in ("read", "write")]
        calls.clear()

    def take(self, *kinds):
        """The platform calls of these kinds since they were last taken."""
        self._collect()
        taken = [call for call in self.history if call[0] in kinds]
        self.history = [call for call in self.history if call[0] not in kinds]
        return taken

    def warnings(self):
        return [text for _, text in self.take("warn")]

    def step(self):
        self._collect()
        if self.transfers and self.random.random() < self.eagerness:
            self._transfer()
        elif not self.bench.step():
            assert self.transfers, "busy, with nothing left to wait for"
            self._transfer()

    def _transfer(self):
        index = self.random.randrange(len(self.transfers))
        kind, address, size, token = self.transfers.pop(index)
        if kind == "read":
            self.bench.finish(token, self.memory.read(address, size))
        else:
            self.memory.write(address, self.bench.finish(token, b""))

    def run(self, until=None):
        while not (until or self.bench.idle)():
            self.step()

    def wait(self, microseconds):
        self.bench.run_through(self.bench.now() + microseconds * MICROSECOND)

    def get(self, offset, size=4):
        return int.from_bytes(self.bench.read_bar(offset, size), "little")

    def set(self, offset, value, size=4):
        self.bench.write_bar(offset, value.to_bytes(size, "little"))

    def capabilities(self):
        found, offset = {}, 0x40
        while offset:
            kind, following = self.bench.read_config(offset, 2)
            found[kind], offset = offset, following
        return found

    def msix_control(self, value):
        offset = self.capabilities()[0x11] + 2
        self.bench.write_config(offset, value.to_bytes(2, "little"))

    def enable_msix(self, vectors=2):
        for vector in range(vectors):
            self.set(MSIX_TABLE + 16 * vector, MSI_ADDRESS, 8)
            self.set(MSIX_TABLE + 16 * vector + 8, 0x40 + vector, 8)
        self.msix_control(0x8000)

    def _ring(self, entries, entry_bytes):
        base = self.memory.allocate(entries * entry_bytes)
        self.memory.write(base, bytes(entries * entry_bytes))
        return Ring(base, entries)

    def enable(self, entries=32, configuration=ENABLE):
        self.sqs = {0: self._ring(entries, 64)}
        self.cqs = {0: self._ring(entries, 16)}
        self.set(AQA, (entries - 1) * 0x10001)
        self.set(ASQ, self.sqs[0].base, 8)
        self.set(ACQ, self.cqs[0].base, 8)
        self.set(CC, configuration)
        self.run()
        return self

    def reset(self):
        self.set(CC, 0)
        self.run()

    def start(self, entries=64):
        """Enables the controller and makes I/O queue pair 1."""
        self.enable()
        self.create_cq(1, entries)
        self.create_sq(1, entries)
        return self

    def create_cq(self, queue, entries=64, vector=0):
        ring = self.cqs[queue] = self._ring(entries, 16)
        options = 1 if vector is None else vector << 16 | 3
        size = (entries - 1) << 16
        self.admin(Admin.CREATE_CQ, size | queue, options, prp1=ring.base)

    def create_sq(self, queue, entries=64, cq=None, priority=URGENT):
        ring = self.sqs[queue] = self._ring(entries, 64)
        options = (cq or queue) << 16 | priority << 1 | 1
        size = (entries - 1) << 16
        self.admin(Admin.CREATE_SQ, size | queue, options, prp1=ring.base)

    def submit(
        self, queue, opcode, *dwords, nsid=None, flags=0, prp1=0, prp2=0
    ):
        nsid = self.nsid if nsid is None else nsid
        ring = self.sqs[queue]
        self.next_id = (self.next_id + 1) % 0x10000
        head = (opcode, flags, self.next_id, nsid, prp1, prp2)
        command = struct.pack(f"<BBHI16xQQ{len(dwords)}I", *head, *dwords)
        self.memory.write(ring.base + 64 * ring.slot, command.ljust(64, b"\0"))
        ring.slot = (ring.slot + 1) % ring.size
        self.set(DOORBELLS + 8 * queue, ring.slot)
        return self.next_id

    def reap(self, queue, most=None):
        """Consumes the entries that are in memory now."""
        ring, entries = self.cqs[queue], []
        while len(entries) != most:
            raw = self.memory.read(ring.base + 16 * ring.slot, 16)
            *fields, word = struct.unpack("<I4xHHHH", raw)
            if word & 1 != ring.phase:
                break
            status = Status(word >> 1 & 0x7FF)
            entries.append(Entry(*fields, status, bool(word >> 15)))
            ring.slot = (ring.slot + 1) % ring.size
            ring.phase ^= ring.slot == 0
        if entries:
            self.set(DOORBELLS + 8 * queue + 4, ring.slot)
        return entries

    def finish(self, queue):
        """Consumes entries until no more will come."""
        entries = []
        while True:
            self.run()
            if not (more := self.reap(queue)):
                return entries
            entries += more

    def call(self, queue, *command, expect=Status.SUCCESS, **fields):
        sent = self.submit(queue, *command, **fields)
        (entry,) = self.finish(queue)
        assert (entry.queue, entry.id, entry.status) == (queue, sent, expect)
        return entry

    def admin(self, *command, **fields):
        return self.call(0, *command, **fields)

    def io(self, *command, **fields):
        return self.call(1, *command, **fields)

    def buffer(self, size, **shape):
        return Buffer(self.memory, size, **shape).fill(b"\xaa" * size)

    def identify(self, structure, nsid=None):
        buffer = self.buffer(PAGE, offset=8)
        self.admin(Admin.IDENTIFY, structure, nsid=nsid, **buffer.prps)
        return buffer.contents()

    def blocks(self):
        return number(self.identify(0), 0, 8)

    def log(self, page, size=512, offset=0, retain=False):
        buffer = self.buffer(size)
        request = (size // 4 - 1) << 16 | retain << 15 | page
        self.admin(Admin.GET_LOG, request, 0, offset, nsid=ALL, **buffer.prps)
        return buffer.contents()

    def write(self, first, data, flags=0, expect=Status.SUCCESS, **shape):
        prps = self.buffer(len(data), **shape).fill(data).prps
        where = extent(first, len(data) // self.block, flags)
        return self.io(Io.WRITE, *where, expect=expect, **prps)

    def read(self, first, count, expect=Status.SUCCESS, **shape):
        buffer = self.buffer(count * self.block, **shape)
        self.io(Io.READ, *extent(first, count), expect=expect, **buffer.prps)
        return buffer.contents()

    def compare(self, first, data, expect=Status.SUCCESS):
        prps = self.buffer(len(data)).fill(data).prps
        where = extent(first, len(data) // self.block)
        self.io(Io.COMPARE, *where, expect=expect, **prps)

    def deallocate(self, *ranges, attributes=4, expect=Status.SUCCESS):
        data = b"".join(struct.pack("<4xIQ", n, first) for first, n in ranges)
        prps = self.buffer(len(data)).fill(data).prps
        self.io(Io.DATASET, len(ranges) - 1, attributes, expect=expect, **prps)

    def load(self, count, queue=1):
        """Starts `count` writes of 16 KiB; returns their identifiers."""
        return [
            self.submit(
                queue,
                Io.WRITE,
                *extent(32 * index, 32),
                **self.buffer(4 * PAGE).prps,
            )
            for index in range(count)
        ]

    def drive_commands(self):
        """(kind, sector, sectors, FUA) since this was last called."""
        commands = self.bench.drive_commands()
        taken = list(commands)
        commands.clear()
        return taken
