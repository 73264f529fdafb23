"""A host that does whatever the dice say."""

from nvme.driver import (
    ALL,
    CC,
    DOORBELLS,
    ENABLE,
    MSIX_TABLE,
    PAGE,
    SHUT_DOWN,
    USES_SGL,
    WEIGHTED,
    Admin,
    Directive,
    Host,
    Io,
    Management,
    Zoned,
    descriptor,
    sgl,
)

HALVES = [0, 0, 1, 1, 2, 3, 4, 6, 7, 8, 9, 11, 16, 17, 0xFF, 0x103, 0xFFFF]
ADDRESSES = [0, 0, PAGE, PAGE, 2 * PAGE - 8, 6, 2**64 - PAGE, 2**64 - 8]
REGISTERS = [
    *range(0, 0x40, 4),
    *range(DOORBELLS, DOORBELLS + 32, 4),
    *range(MSIX_TABLE, MSIX_TABLE + 32, 4),
]


def any_host(seed, entries, drive=None):
    """Its settings and arbitration follow from the seed's low bits."""
    host = Host(
        seed=seed,
        max_transfer="64KiB",
        namespaces=1 if drive else 1 + seed % 3,
        max_commands=(0, 1, 0, 3)[seed % 4],
        # On an ideal link a format takes no time, so nothing can overlap it.
        drive=({"host.link": "pcie3x4"} if seed % 5 < 2 else {})
        | (drive or {}),
    )
    if seed % 7 < 4:
        host.enable_msix()
    host.enable(configuration=ENABLE | WEIGHTED * (seed // 4 % 2))
    host.admin(Admin.SET_FEATURES, 8, (0, 0x103)[seed // 8 % 2])
    for queue in (1, 2):
        host.create_cq(queue, entries, vector=queue - 1)
        host.create_sq(queue, entries, priority=(seed // 16 + queue) % 4)
    return host


def any_descriptor(dice, lists):
    kind = dice.choice([0, 0, 0, 0x10, 0x20, 0x30, dice.getrandbits(8)])
    if kind in (0x20, 0x30) and dice.random() < 0.9:
        start = 16 * dice.randrange(4)
        return descriptor(kind, lists + start, 16 * dice.randrange(1, 5))
    size = dice.choice([0, 1, 100, 512, 512, PAGE, 2**20, 2**32 - 16])
    return descriptor(kind, dice.choice(ADDRESSES), size)


def any_pointer(host, dice):
    if dice.random() < 0.3:
        lists = host.memory.allocate()
        for at in range(lists, lists + 128, 16):
            host.memory.write(at, any_descriptor(dice, lists))
        return sgl(any_descriptor(dice, lists))
    odd = dice.choice([dice.getrandbits(8), 2 * USES_SGL])
    return {
        "flags": odd if dice.random() < 0.05 else 0,
        "prp1": dice.choice(ADDRESSES),
        "prp2": dice.choice(ADDRESSES),
    }


def dword(dice):
    """Mostly near the edge of validity, where plain noise never lands."""
    if dice.random() < 0.1:
        return dice.getrandbits(32)
    high = dice.choice(HALVES) if dice.random() < 0.4 else 0
    return high << 16 | dice.choice(HALVES)


def for_zones_or_handles(dice, queue, dwords):
    """Changes the dwords to some that reach those commands' work."""
    if queue:
        dwords[0] = dice.choice([0, 1, 1, 512, 1024, 0x10001, dwords[0]])
        dwords[2] |= dice.choice([0, 2 << 20])
        dwords[3] = dice.choice(
            [*range(1, 6), 0x102, 0x104, 0x10000, dwords[3]]
        )
        return [*Zoned, *Management] * 2
    dwords[0] = dice.choice(
        [5, 0x1C, 0x1D, 0x1E, 0xFF0020, 0xFF0123, dwords[0]]
    )
    dwords[1] = dice.choice([1, 0x10000, 2 << 24, dwords[1]])
    return [*Directive]


def send_command(host, dice, queue):
    opcodes = [*(Io if queue else Admin), dice.getrandbits(8)]
    dwords = [dword(dice) if dice.random() < 0.6 else 0 for _ in range(4)]
    if {"zns.max_open", "fdp.handles"} & host.options["drive"].keys():
        opcodes += for_zones_or_handles(dice, queue, dwords)
    opcode = dice.choice(opcodes)
    if opcode == Admin.ABORT and not queue:
        dwords[0] = (host.next_id - dice.randrange(4)) % 0x10000 << 16
        dwords[0] |= dice.randrange(2)
    return host.submit(
        queue,
        opcode,
        *dwords,
        nsid=dice.choice([1, 1, 1, 1, 0, 2, ALL]),
        **any_pointer(host, dice),
    )


def dawdle(host, dice):
    for _ in range(dice.randrange(12)):
        if not host.bench.idle():
            host.step()


def misbehave(host, dice):
    choice = dice.random()
    if choice < 0.7:
        send_command(host, dice, dice.choice([0, 0, 1, 2]))
    elif choice < 0.85:
        host.set(dice.choice(REGISTERS), dword(dice))
    elif choice < 0.9:
        size = dice.randrange(10)
        host.bench.write_bar(dice.randrange(0x4010), dice.randbytes(size))
        host.bench.read_bar(dice.randrange(0x4010), size)
    elif choice < 0.95:
        host.bench.write_config(dice.randrange(0x40, 0x60), dice.randbytes(4))
    elif choice < 0.98:
        host.set(CC, dice.choice([0, ENABLE, ENABLE | SHUT_DOWN, SHUT_DOWN]))
    else:
        host.set(CC, 0)
        dawdle(host, dice)
        host.enable(configuration=dice.choice([ENABLE, ENABLE | WEIGHTED]))
        host.sqs[1] = host.sqs[2] = host.sqs[0]
