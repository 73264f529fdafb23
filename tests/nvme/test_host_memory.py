"""The Host Memory Buffer feature, as NVMe 1.4 has it in 5.21.1.13."""

from nvme.driver import PAGE, Admin, Host, Status, number

FEATURE = 0x0D
WANTS_16_PAGES = {"ftl.mapping": "demand", "ftl.map_cache": "16KiB"}
WANTS_16_PAGES |= {"ftl.host_memory": "64KiB"}
LIST = (0x12340, 0x5)


def started(drive=WANTS_16_PAGES):
    host = Host(drive)
    host.start()
    return host


def enable(host, pages, entries=1, **expected):
    host.admin(
        Admin.SET_FEATURES, FEATURE, 1, pages, *LIST, entries, **expected
    )


def lent(host):
    return host.bench.drive_stats()["ftl.host_memory_bytes"]


def attributes(host):
    buffer = host.buffer(PAGE)
    enabled = host.admin(Admin.GET_FEATURES, FEATURE, **buffer.prps).result
    return enabled, [number(buffer.contents(), 4 * i, 4) for i in range(4)]


def test_the_drive_asks_and_uses_only_what_it_is_given():
    host = started()
    assert number(host.identify(1), 272, 4) == 16
    assert (lent(host), attributes(host)) == (0, (0, [0, 0, 0, 0]))
    enable(host, 10, entries=3)
    assert (lent(host), attributes(host)) == (10 * PAGE, (1, [10, *LIST, 3]))
    enable(host, 10, expect=Status.SEQUENCE)
    host.admin(Admin.SET_FEATURES, FEATURE, 0)
    assert lent(host) == 0
    enable(host, 99)
    assert lent(host) == 16 * PAGE


def test_a_reset_takes_it_away():
    host = started()
    enable(host, 16)
    host.reset()
    assert lent(host) == 0


def test_an_empty_buffer_or_list_is_refused():
    host = started()
    enable(host, 0, expect=Status.FIELD)
    enable(host, 16, entries=0, expect=Status.FIELD)


def test_a_drive_that_wants_none_lacks_the_feature():
    host = started({})
    assert number(host.identify(1), 272, 4) == 0
    enable(host, 16, expect=Status.FIELD)


def test_a_checkpoint_keeps_it(tmp_path):
    host = started()
    enable(host, 10)
    twin = host.restored(str(tmp_path / "checkpoint"))
    twin.bench.resume_fetching()
    assert attributes(twin) == (1, [10, *LIST, 1])
