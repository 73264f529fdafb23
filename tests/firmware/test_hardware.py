"""The cores and their registers, through a few lines of firmware each."""

import re

import pytest
from firmwares import tiny, written

from gemflash import Job

# It answers each read with zeros. WAIT comes before, and WORK after, a take.
SERVE = """
GF->dma.cookie = 1;
for (;;) {
    uint32_t slot;
    while ((slot = GF->host.take) == GF_NONE) { WAIT; }
    WORK;
    GF->dma.slot = slot;
    GF->dma.sectors = GF->host.sectors;
    GF->dma.start = GF_ZEROS_TO_HOST;
    while (GF->events.take == GF_NONE) {}
    GF->host.complete = slot;
}
"""
# A cycle is then a microsecond.
SLOW = {"firmware.clock": "1MHz"}


def serving(folder, work="", changes=(), start="", wait="gf_sleep()", **more):
    body = start + SERVE.replace("WORK", work).replace("WAIT", wait)
    return tiny(
        written(folder, body), dict(changes), precondition="empty", **more
    )


def once(drive):
    return drive.run(Job(requests=1))


def test_a_cycle_takes_one_period_of_the_clock(tmp_path):
    def latency(work, changes=()):
        return once(
            serving(tmp_path, work, SLOW | dict(changes))
        ).latency_us.mean

    nops = '__asm__(".rept 100; nop; .endr")'
    assert latency(nops) - latency("") == pytest.approx(100)
    # Take, read, three writes, poll and complete; the last takes effect first.
    slower = latency("", {"core.register_cycles": 14})
    assert slower - latency("") == pytest.approx(10 * 6)


TABLE = "volatile uint32_t *table = gf_table(1 << 20, 4);"
SWEEP = (
    "for (int pass = 0; pass < 3; ++pass)"
    "  for (int i = 0; i < {words}; i += {step}) {access};"
)


@pytest.mark.parametrize(
    ("words", "step", "changes", "misses"),
    [
        # 32 KiB fits, so only the first pass misses, once for each line.
        (8192, 1, {}, 1024),
        # Twice that thrashes a cache that drops the least recently used.
        (16384, 1, {}, 3 * 2048),
        (16384, 1, {"core.cache_size": "64KiB"}, 2048),
        (8192, 1, {"core.cache_line": 128}, 256),
        # Five lines of one set, in four ways and in eight.
        (5 * 8192, 8192, {}, 15),
        (5 * 8192, 8192, {"core.cache_ways": 8}, 5),
    ],
)
def test_the_cache_misses_as_counted_by_hand(
    tmp_path, words, step, changes, misses
):
    work = SWEEP.format(words=words, step=step, access="table[i]")
    result = once(serving(tmp_path, work, changes, TABLE, profile=True))
    assert result.stats.firmware.cache_misses == misses
    assert result.profile[0]["function"] == "main"
    assert result.profile[0]["misses"] == misses


def test_a_miss_waits_for_dram_and_writes_a_dirty_line_back(tmp_path):
    dram = {"dram.type": "ddr3", "dram.t_refi": "1000s"}

    def run(access, changes):
        work = SWEEP.format(words=5 * 8192, step=8192, access=access)
        return once(serving(tmp_path, work, dram | changes, TABLE))

    slower = run("table[i]", {"dram.t_cl": "2us"}).latency_us.mean
    faster = run("table[i]", {"dram.t_cl": "1us"})
    assert slower - faster.latency_us.mean == pytest.approx(15, abs=0.02)
    assert faster.stats.dram.bytes == 15 * 32
    # All but the first four misses push out a line.
    assert run("table[i] = 1", {}).stats.dram.bytes == (15 + 11) * 32


def test_misses_contend_with_dma(tmp_path):
    """The copy is charged 32 KiB at 8 bytes a microsecond, before the miss."""
    dram = {"dram.type": "ddr3", "dram.rate": "2MT/s", "dram.t_refi": "1000s"}
    copy = (
        "GF->dma.cookie = GF_NONE; GF->dma.sectors = 64;"
        "GF->dma.start = GF_BUFFER_TO_BUFFER; GF->dma.cookie = 1;"
    )
    alone, behind = (
        once(serving(tmp_path, work, dram, TABLE)).latency_us.mean
        for work in ("table[0]", copy + "table[0]")
    )
    assert behind - alone == pytest.approx(32768 / 8, rel=0.01)


@pytest.mark.parametrize("wait", ["gf_sleep()", "", "GF->mail.take"])
def test_an_idle_drive_has_no_events(tmp_path, wait):
    def events(rate):
        result = serving(tmp_path, wait=wait).run(
            Job(requests=9, rate_iops=rate)
        )
        assert result.latency_us.max < 0.2
        return result.stats.host.events

    assert events(1) == events(1000) < 9 * 50


def test_a_polling_loop_is_charged_whole_laps(tmp_path):
    """A lap is a register, a taken branch, and 93 more cycles."""
    drive = serving(
        tmp_path, changes=SLOW, wait='__asm__(".rept 93; nop; .endr")'
    )
    result = drive.run(Job(requests=300, rate_iops=7, rate_process="poisson"))
    assert result.latency_us.max - result.latency_us.p50 == pytest.approx(
        50, abs=12
    )
    spent = result.stats.firmware
    assert (spent.polling + spent.time.running) / 1e12 == pytest.approx(
        result.seconds, rel=0.01
    )


def test_printf_is_stamped_and_costs_no_more_for_its_text(tmp_path, capfd):
    def latency(work):
        return once(serving(tmp_path, work, SLOW)).latency_us.mean

    line = (
        r'printf("%s|%5d|%-3u|%04x|%c|%lld|%%\n", '
        '"a", -7, 8, 0xbe, 65, -(1LL << 40))'
    )
    assert latency(line) < 120
    [(stamp, text)] = re.findall(
        r"^\[core 0, (\d+)\.000 us\] (.*)", capfd.readouterr().err, re.M
    )
    assert text == "a|   -7|8  |00be|A|-1099511627776|%"
    assert 0 < int(stamp) < 120
    assert latency(f'printf("{"x" * 999}\\n")') == latency('printf("x\\n")')


def test_the_timer_wakes_a_core(tmp_path):
    work = (
        "uint32_t start = GF->system.now_us; GF->system.timer_us = 700;"
        "gf_sleep(); GF->system.timer_us = 0;"
        "GF->count[GF_YOURS] = GF->system.now_us - start;"
    )
    result = once(serving(tmp_path, work))
    assert result.latency_us.mean == pytest.approx(700, abs=0.2)
    assert result.stats.firmware.counter0 == 700


def test_cores_have_their_own_memory_and_talk_by_mail(tmp_path):
    start = """
    static uint32_t words[GF_MAIL_WORDS], own;
    GF->mail.message = (uintptr_t)words;
    own = GF->facts.core;
    while (own > 0) {
        gf_sleep();
        uint32_t sender = GF->mail.take;
        gf_barrier();
        words[7] += own * GF->facts.parameters[1];
        gf_barrier();
        GF->mail.send = own == 2 ? 0 : sender + 2;
    }
    """
    work = (
        "words[7] = 5; gf_barrier(); GF->mail.send = 1; gf_sleep();"
        "GF->count[GF_YOURS] = GF->mail.take; gf_barrier();"
        "GF->count[GF_YOURS + 1] = words[7];"
    )
    changes = {"firmware.cores": 3, "firmware.parameters": [0, 100]}
    counts = once(serving(tmp_path, work, changes, start)).stats.firmware
    assert (counts.counter0, counts.counter1) == (2, 5 + 100 + 200)


PAGES = """
static uint8_t page[8192], spare[8];
void operate(uint32_t op)
{
    gf_barrier();
    GF->flash.start = op | GF_FLASH_BYTES;
    while (GF->events.take == GF_NONE) {}
    gf_barrier();
}
void show(uint32_t number)
{
    GF->flash.page = number;
    GF->flash.column = 3;
    GF->flash.sectors = 1;
    GF->flash.spare_offset = 8;
    operate(GF_FLASH_READ);
    printf("%02x %02x %02x %02x\\n", page[1], spare[1], spare[2], spare[7]);
}
"""


def test_pages_and_their_spare_areas_hold_bytes(tmp_path, capfd):
    """They are programmed before the run, and read after an image."""
    start = """
    GF->flash.buffer = (uintptr_t)page;
    GF->flash.spare = (uintptr_t)spare;
    for (int i = 0; i < 2; ++i) {
        page[3 * 512 + 1] = 0xa0 + i;
        spare[0] = 0xb0 + i;
        GF->flash.page = i;
        GF->flash.spare_offset = 10;
        GF->flash.spare_bytes = 1 + 7 * i;
        operate(GF_FLASH_PROGRAM);
    }
    """
    work = "show(0); show(1); show(2); operate(GF_FLASH_ERASE); show(0);"
    body = start + SERVE.replace("WORK", work).replace("WAIT", "gf_sleep()")
    folder = written(tmp_path, body, PAGES)
    tiny(folder, precondition="empty").save_image(tmp_path / "image")
    result = once(tiny(folder, image=tmp_path / "image"))
    assert re.findall(r"\] (.*)", capfd.readouterr().err) == [
        *("a0 ff b0 ff", "a1 ff b1 00", "ff ff ff ff", "ff ff ff ff")
    ]
    # Four reads and an erase.
    assert result.latency_us.mean == pytest.approx(4 * 75 + 3800, abs=20)


def test_a_text_that_is_not_yet_printed_is_saved(tmp_path, capfd):
    start = 'GF->system.format = (uintptr_t)"kept\\n";'
    image = tmp_path / "image"
    serving(tmp_path, "GF->system.print = 1;", start=start).save_image(image)
    once(tiny(tmp_path, image=image))
    assert "] kept" in capfd.readouterr().err


def test_the_stack_is_aligned_whatever_the_size_of_sram(tmp_path, capfd):
    start = (
        'uintptr_t top; __asm__("mv %0, sp" : "=r"(top));'
        'printf("%u %u\\n", GF->facts.sram_bytes, top % 16);'
    )
    once(serving(tmp_path, changes={"core.sram": 65536 + 28}, start=start))
    assert "] 65552 0" in capfd.readouterr().err
