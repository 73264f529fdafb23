"""Saves NVMe controllers in mid-work, and goes on from their checkpoints.

A checkpoint holds no host memory. So the host is first brought to the same
state by the same commands, and then given the restored controller.
"""

from pathlib import Path

from nvme.driver import (
    CC,
    DOORBELLS,
    ENABLE,
    HIGH,
    LOW,
    MSIX_TABLE,
    PAGE,
    WEIGHTED,
    Admin,
    Host,
    Io,
    Status,
    make_bench,
    noise,
)
from release.fixtures import digest

ARBITRATION, TEMPERATURE, COALESCING, VECTOR, EVENTS = 1, 4, 8, 9, 11
ERROR_LOG, SMART_LOG = 1, 2
# It lies in the second word of a set of vectors.
HIGH_VECTOR = 70


def _mask(host, vector, masked):
    host.set(MSIX_TABLE + 16 * vector + 12, masked)


def _with_msix():
    """Masked and coalesced interrupts, a full queue, and waiting events."""
    host = Host(io_queues=100, namespaces=2)
    host.enable_msix(HIGH_VECTOR + 1)
    host.enable(configuration=ENABLE | WEIGHTED)
    host.create_cq(1, 4, vector=HIGH_VECTOR)
    host.create_cq(2, vector=None)
    host.create_cq(3, vector=3)
    for queue, priority in (1, HIGH), (2, LOW), (3, LOW):
        host.create_sq(queue, priority=priority)
    host.admin(Admin.FORMAT, 1)
    host.block = PAGE
    host.write(2, noise(3 * PAGE))
    host.io(0x7F, expect=Status.OPCODE)
    host.read(10**9, 1, expect=Status.LBA_RANGE)
    host.admin(Admin.SET_FEATURES, ARBITRATION, 0x03020101)
    host.admin(Admin.SET_FEATURES, COALESCING, 0xFF09)
    host.admin(Admin.SET_FEATURES, VECTOR, 1 << 16 | HIGH_VECTOR)
    host.admin(Admin.SET_FEATURES, EVENTS, 0x1F)
    host.admin(Admin.SET_FEATURES, TEMPERATURE, 300)
    # The first request takes the temperature's event. The others wait.
    for _ in range(3):
        host.submit(0, Admin.EVENT_REQUEST)
    _mask(host, HIGH_VECTOR, True)
    for queue in 1, 1, 1, 1, 1, 1, 2, 3, 3:
        host.submit(queue, Io.FLUSH)
    host.run()
    host.submit(2, Io.FLUSH)
    return host


def _with_pin():
    """An asserted pin, and an event for which no request has come."""
    host = Host(interrupts="intx").start()
    host.write(5, noise(1536))
    host.set(DOORBELLS + 40, 1)
    host.load(3)
    host.run()
    return host


def _with_disk_image():
    """Writes and a trim over a disk image, which stays as it was."""
    Path("disk").write_bytes(bytes(range(251)) * 512)
    host = Host(contents="disk").start()
    host.write(3, noise(1024))
    host.deallocate((16, 8))
    return host


HOSTS = {"msix": _with_msix, "pin": _with_pin, "disk-image": _with_disk_image}


def stopped_host(name):
    host = HOSTS[name]()
    host.bench.stop_fetching()
    host.run()
    host.take()
    return host


def go_on(host, file, taken):
    """All that the host sees of a controller that is restored from `file`."""
    host.bench = make_bench(**host.options)
    host.bench.run_through(taken)
    host.bench.restore_checkpoint(str(file))
    host.history.clear()
    host.bench.resume_fetching()
    seen = {
        "registers": [
            host.bench.read_bar(at, 64).hex() for at in (0, 0x2000, 0x3000)
        ],
        "config": host.bench.read_config(0x40, 32).hex(),
    }
    if host.options.get("interrupts") != "intx":
        _mask(host, HIGH_VECTOR, False)
    host.run()
    # Longer than any interrupt is held back.
    host.wait(30_000)
    seen["held"] = [host.finish(queue) for queue in host.cqs]
    host.submit(0, Admin.EVENT_REQUEST)
    host.set(DOORBELLS + 8 * 120, 1)
    seen["events"] = host.finish(0)
    seen["features"] = [
        host.admin(Admin.GET_FEATURES, feature).result
        for feature in (ARBITRATION, TEMPERATURE, COALESCING, EVENTS)
    ]
    seen["logs"] = [
        host.log(page, retain=True).hex() for page in (ERROR_LOG, SMART_LOG)
    ]
    seen["serial"] = host.identify(1)[4:24].hex()
    seen["data"] = digest(host.read(0, 32))
    seen["interrupts"] = host.take("msi", "post", "clear")
    seen["configuration"] = host.get(CC)
    return seen


def store(folder):
    record = {}
    for name in HOSTS:
        host, file = stopped_host(name), folder / f"{name}.checkpoint"
        host.bench.save_checkpoint(str(file))
        taken = host.bench.now()
        record[name] = {"taken": taken, "then": go_on(host, file, taken)}
    return record
