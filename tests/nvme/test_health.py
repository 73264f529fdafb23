"""Error statuses, features, logs and asynchronous events."""

import struct

import pytest
from nvme.driver import ALL, PAGE, Admin, Host, Io, Status, noise, number

RING = 7 << 16

MISTAKES = [
    (Status.OPCODE, 0, [0x03], {}),
    (Status.OPCODE, 1, [0x04], {}),  # Write Uncorrectable
    (Status.FIELD, 1, [Io.READ], {"flags": 0xC0}),  # a reserved PSDT
    (Status.FIELD, 0, [Admin.IDENTIFY, 1], {"flags": 0x40}),  # an SGL
    (Status.FIELD, 1, [Io.WRITE], {"flags": 0x02}),  # fused
    (Status.NAMESPACE, 1, [Io.READ], {"nsid": ALL}),
    (Status.NAMESPACE, 1, [Io.FLUSH], {"nsid": 0}),
    (Status.NAMESPACE, 1, [Io.DATASET], {"nsid": 2}),
    (Status.LBA_RANGE, 1, [Io.WRITE_ZEROES, 0, 1], {}),
    (Status.FIELD, 0, [Admin.IDENTIFY, 0x10], {}),
    (Status.NAMESPACE, 0, [Admin.IDENTIFY, 0], {"nsid": 2}),
    (Status.NAMESPACE, 0, [Admin.IDENTIFY, 2], {"nsid": ALL - 1}),
    (Status.NAMESPACE, 0, [Admin.IDENTIFY, 3], {"nsid": ALL}),
    (Status.QUEUE_ID, 0, [Admin.CREATE_CQ, RING | 0, 1], {}),
    (Status.QUEUE_ID, 0, [Admin.CREATE_CQ, RING | 1, 1], {}),
    (Status.QUEUE_SIZE, 0, [Admin.CREATE_CQ, 2, 1], {}),
    (Status.FIELD, 0, [Admin.CREATE_CQ, RING | 2, 0], {}),
    (Status.PRP_OFFSET, 0, [Admin.CREATE_CQ, RING | 2, 1], {"prp1": 16}),
    (Status.VECTOR, 0, [Admin.CREATE_CQ, RING | 2, 17 << 16 | 3], {}),
    (Status.QUEUE_ID, 0, [Admin.CREATE_SQ, RING | 1, 0x10001], {}),
    (Status.QUEUE_ID, 0, [Admin.CREATE_SQ, RING | 17, 0x10001], {}),
    (Status.QUEUE_ID, 0, [Admin.CREATE_SQ, RING | 2, 1], {}),
    (Status.COMPLETION_QUEUE, 0, [Admin.CREATE_SQ, RING | 2, 0x20001], {}),
    (Status.QUEUE_ID, 0, [Admin.DELETE_SQ, 0], {}),
    (Status.QUEUE_ID, 0, [Admin.DELETE_SQ, 2], {}),
    (Status.QUEUE_ID, 0, [Admin.DELETE_CQ, 0], {}),
    (Status.QUEUE_DELETION, 0, [Admin.DELETE_CQ, 1], {}),
    (Status.LOG_PAGE, 0, [Admin.GET_LOG, 0x7F], {}),
    (Status.NAMESPACE, 0, [Admin.GET_LOG, 2], {"nsid": 2}),
    (Status.FIELD, 0, [Admin.GET_LOG, 2, 0, 516], {}),
    (Status.FIELD, 0, [Admin.GET_LOG, 2, 0, 2], {}),
    (Status.FIELD, 0, [Admin.GET_LOG, 0xFFFF0002, 0xFFFF], {}),
    (Status.FIELD, 0, [Admin.GET_FEATURES, 3], {}),
    (Status.FIELD, 0, [Admin.GET_FEATURES, 0x101], {}),
    (Status.FIELD, 0, [Admin.GET_FEATURES, 4, 1 << 16], {}),
    (Status.FIELD, 0, [Admin.GET_FEATURES, 9, 17], {}),
    (Status.FIELD, 0, [Admin.SET_FEATURES, 7, 0xFFFF], {}),
    (Status.SEQUENCE, 0, [Admin.SET_FEATURES, 7, 0], {}),
    (Status.NOT_SAVEABLE, 0, [Admin.SET_FEATURES, 1 << 31 | 1], {}),
    (Status.NOT_CHANGEABLE, 0, [Admin.SET_FEATURES, 5, 10], {}),
    (Status.FIELD, 0, [Admin.SET_FEATURES, 5, 1 << 16], {}),  # DULBE
    (Status.FIELD, 0, [Admin.SET_FEATURES, 2, 1], {}),  # a power state
    (Status.FIELD, 0, [Admin.SET_FEATURES, 9, 1], {}),  # an unused vector
    (Status.FIELD, 0, [Admin.GET_FEATURES, 4, 15 << 16], {}),
    (Status.LBA_RANGE, 1, [Io.COMPARE, 0, 1], {}),
    (Status.FORMAT, 0, [Admin.FORMAT, 2], {}),
    (Status.FORMAT, 0, [Admin.FORMAT, 1 << 5], {}),
    (Status.FIELD, 0, [Admin.FORMAT, 2 << 9], {}),
    (Status.NAMESPACE, 0, [Admin.FORMAT], {"nsid": 0}),
]


@pytest.mark.parametrize(("status", "queue", "command", "fields"), MISTAKES)
def test_a_malformed_command_is_refused_warned_of_and_logged(
    host, status, queue, command, fields
):
    entry = host.call(queue, *command, expect=status, **fields)
    assert entry.do_not_retry
    assert host.drive_commands() == []
    (warning,) = host.warnings()
    assert f"queue {queue} command {entry.id}," in warning
    *logged, word = struct.unpack_from("<QHHH", host.log(1))
    assert (logged, word >> 1 & 0x7FF) == ([1, queue, entry.id], status)


def test_the_error_log_keeps_the_newest_first(host):
    for _ in range(70):
        host.io(0x7F, expect=Status.OPCODE)
    log = host.log(1, PAGE + 64)
    counts = [number(log, at, 8) for at in range(0, len(log), 64)]
    assert counts == [*range(70, 6, -1), 0]
    assert number(host.log(1, offset=128), 0, 8) == 68
    assert number(host.log(2), 176, 16) == 70


def test_smart_counts_outlive_resets(host):
    host.write(0, noise(512 * 1000))
    host.write(0, noise(512))
    host.read(0, 1000)
    host.bench.reset_stats()
    host.reset()
    log = host.enable().log(2)
    assert log[:4] == struct.pack("<BHB", 0, 308, 100)
    # Thousands of sectors, rounded up, then commands; reads first.
    assert [number(log, at, 16) for at in (32, 48, 64, 80)] == [1, 2, 1, 2]


@pytest.mark.parametrize("namespaces", [1, 2])
def test_smart_is_by_namespace_only_where_that_is_true(namespaces):
    host = Host({"nvme.namespaces": str(namespaces)}).start()
    sole = namespaces == 1
    assert host.identify(1)[261] & 1 == sole
    good, refused = Status.SUCCESS, Status.FIELD
    statuses = {0: good, ALL: good, 1: good if sole else refused}
    statuses[2] = Status.NAMESPACE if sole else refused
    for nsid, status in statuses.items():
        host.admin(
            *(Admin.GET_LOG, 127 << 16 | 2),
            nsid=nsid,
            expect=status,
            **host.buffer(512).prps,
        )


def test_the_firmware_log_agrees_with_identify(host):
    assert host.log(3)[:16] == b"\1" + bytes(7) + host.identify(1)[64:72]


def test_a_media_error_returns_no_data(host):
    host.write(77, noise(512))
    host.bench.fail(reads=True)
    assert host.read(77, 1, expect=Status.UNRECOVERED_READ) == b"\xaa" * 512
    assert number(host.log(2), 160, 16) == 1
    assert struct.unpack_from("<QI", host.log(1), 16) == (77, 1)
    assert host.warnings() == []


def test_the_error_log_names_the_range_at_fault(host):
    host.deallocate((0, 8), (2**40, 8), (8, 8), expect=Status.LBA_RANGE)
    host.io(Io.FLUSH, 5, nsid=9, expect=Status.NAMESPACE)
    log = host.log(1)
    assert [number(log, at + 16, 8) for at in (0, 64)] == [0, 2**40]


def test_a_read_only_drive_keeps_its_data_and_says_so(host):
    host.write(0, noise(512))
    host.admin(Admin.SET_FEATURES, 11, 1 << 3)
    host.submit(0, Admin.EVENT_REQUEST)
    host.bench.fail(writes=True)
    host.write(0, noise(512, 1), expect=Status.READ_ONLY)
    assert [entry.result for entry in host.finish(0)] == [0x020001]
    assert host.log(2)[0] == 1 << 3
    assert host.read(0, 1) == noise(512)


def test_an_event_type_is_masked_until_its_log_is_read(host):
    def events_from_overheating():
        host.admin(Admin.SET_FEATURES, 4, 309)
        host.submit(0, Admin.SET_FEATURES, 4, 308)
        return [entry.result for entry in host.finish(0) if entry.result]

    for _ in range(4):
        host.submit(0, Admin.EVENT_REQUEST)
    host.admin(Admin.EVENT_REQUEST, expect=Status.EVENT_LIMIT)
    assert events_from_overheating() == []  # not enabled
    host.admin(Admin.SET_FEATURES, 4, 309)
    host.admin(Admin.SET_FEATURES, 11, 1 << 1)
    assert events_from_overheating() == [0x020101]
    assert host.log(2, retain=True)[0] == 1 << 1
    assert events_from_overheating() == []
    host.log(2)
    assert events_from_overheating() == [0x020101]


def test_the_two_temperature_thresholds_are_separate(host):
    host.admin(Admin.SET_FEATURES, 4, 1 << 20 | 310)
    assert host.admin(Admin.GET_FEATURES, 4, 1 << 20).result == 310
    assert host.admin(Admin.GET_FEATURES, 4).result == 343
    assert host.log(2)[0] == 1 << 1


def test_disabling_the_write_cache_flushes_and_writes_through():
    host = Host({"buffer.size": "1MiB"}).start()
    assert host.identify(1)[525] & 1 == 1
    host.admin(Admin.SET_FEATURES, 6, 0)
    host.write(0, noise(512))
    assert host.admin(Admin.GET_FEATURES, 6).result == 0
    assert host.drive_commands() == [
        ("flush", 0, 0, False),
        ("write", 0, 1, True),
    ]


def test_a_drive_with_no_buffer_offers_no_write_cache():
    host = Host({"buffer.size": "0B"}).start()
    assert host.identify(1)[525] & 1 == 0
    host.admin(Admin.GET_FEATURES, 6, expect=Status.FIELD)
