"""A host that does whatever the dice say."""

from nvme.driver import (
    ALL,
    CC,
    DOORBELLS,
    ENABLE,
    MSIX_TABLE,
    PAGE,
    SHUT_DOWN,
    Admin,
    Io,
)

HALVES = [0, 0, 1, 1, 2, 3, 4, 6, 7, 11, 16, 17, 0xFF, 0xFFFF]
ADDRESSES = [0, 0, PAGE, PAGE, 2 * PAGE - 8, 6, 2**64 - PAGE, 2**64 - 8]
REGISTERS = [
    *range(0, 0x40, 4),
    *range(DOORBELLS, DOORBELLS + 32, 4),
    *range(MSIX_TABLE, MSIX_TABLE + 32, 4),
]


def dword(dice):
    """Mostly near the edge of validity, where plain noise never lands."""
    if dice.random() < 0.1:
        return dice.getrandbits(32)
    high = dice.choice(HALVES) if dice.random() < 0.4 else 0
    return high << 16 | dice.choice(HALVES)


def send_command(host, dice, queue):
    opcodes = [*(Io if queue else Admin), dice.getrandbits(8)]
    dwords = [dword(dice) if dice.random() < 0.6 else 0 for _ in range(4)]
    opcode = dice.choice(opcodes)
    if opcode == Admin.ABORT and not queue:
        dwords[0] = (host.next_id - dice.randrange(4)) % 0x10000 << 16
        dwords[0] |= dice.randrange(2)
    return host.submit(
        queue,
        opcode,
        *dwords,
        nsid=dice.choice([1, 1, 1, 1, 0, 2, ALL]),
        flags=dice.getrandbits(8) if dice.random() < 0.05 else 0,
        prp1=dice.choice(ADDRESSES),
        prp2=dice.choice(ADDRESSES),
    )


def dawdle(host, dice):
    for _ in range(dice.randrange(12)):
        if not host.bench.idle():
            host.step()


def misbehave(host, dice):
    choice = dice.random()
    if choice < 0.7:
        send_command(host, dice, dice.randrange(2))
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
        host.enable()
        host.sqs[1] = host.sqs[0]
