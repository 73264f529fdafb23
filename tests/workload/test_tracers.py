"""What tracing tools write, and units and clocks that must be worked out."""

import struct

import pytest

from gemflash import Drive, InputError, Trace

# In each, a read of 4 KiB at 1 MiB, and 1.5 s later a write of 8 KiB at 2 MiB.
TOTALS = {
    **{"reads": 1, "writes": 1, "bytes_read": 4096, "bytes_written": 8192},
    **{"end_address": 2105344, "seconds": 1.5},
}
WPA = (
    "IO Type;IO Time (\u00b5s);Init Time (s);Size (B);Min Offset;Disk;Count\n"
)
XPERF = "TimeStamp, Process Name ( PID), ByteOffset, IOSize, DiskNum, FileName"
CAPTURES = {
    "ftrace": "# tracer: nop\n"
    " Web Content-7 [001] ..... 9.100000: sched_switch: prev_comm=a ==> b\n"
    " Web Content-7 [001] ..... 9.200000: block_bio_queue: 8,0 R 2048 + 8 "
    "[a]\n"
    " Web Content-7 [001] ..... 9.250000: block_rq_issue: 8,0 RA 4096 () "
    "2048 + 8 [a]\n"
    " <idle>-0 [001] d.h1. 9.300000: block_rq_complete: 8,0 RA () 2048 + "
    "8 [0]\n"
    " dd-8 [000] ..... 10.750000: block_rq_issue: 8,0 WS 8192 () 4096 + "
    "16 be,0,4 [dd]\n"
    " dd-8 [000] ..... 10.760000: block_rq_requeue: 8,0 WS () 4096 + 16 "
    "be,0,4 [0]\n"
    " dd-8 [000] ..... 10.770000: block_rq_issue: 8,0 WS 8192 () 4096 + "
    "16 be,0,4 [dd]\n",
    "ftrace perf": "  dd 8 [000] 9.250000: block:block_rq_issue: 8,0 R 0 "
    "(28 00) 2048 + 8 [dd]\n"
    "\tffffffff81000000 blk_mq_start_request+0x1 ([kernel.kallsyms])\n\n"
    "  dd 8 [000] 10.750000: block:block_rq_issue: 8,0 W 8192 () 4096 + "
    "16 [dd]\n",
    "biosnoop": "TIME(s) COMM PID DISK T SECTOR BYTES QUE(ms) LAT(ms)\n"
    "0.25 Web Content 7 sda R 2048 4096 0.01 0.1\n"
    "1.75 DOM Worker 2 8 sda W 4096 8192 0.01 0.2\n^C\n",
    "iosnoop": "Tracing block I/O. Ctrl-C to end.\n"
    "ENDs COMM PID TYPE DEV BLOCK BYTES LATms\n"
    "9.25 dd 7 RM 8,0 2048 4096 0.1\n10.75 dd 7 WS 8,0 4096 8192 0.2\n"
    "^C\nEnding tracing...\n",
    "cloudphysics": "version,time,op,size,lbn\n1,9.25,88,4096,2048\n"
    "1,10,12,36,0\n1,10.75,2A,8192,4096\n",
    "open-cas": "device.name,header.sid,header.timestamp,io.lba,io.len,"
    "io.operation\n"
    "a,1,250000000,2048,8,Read\na,2,1750000000,4096,16,Write\n",
    "xperf": f"BeginHeader\nCSwitch, TimeStamp, CPU\nDiskRead, {XPERF}\n"
    f"DiskWrite, {XPERF}\nEndHeader\nCSwitch, 5, 1\nDiskReadInit, 6, a ( 4)\n"
    'DiskRead, 250000, a ( 4), 0x100000, 0x1000, 0, "a, b"\n'
    'DiskWrite, 1750000, a ( 4), 0x200000, 0x2000, 0, "c"\n',
    "blkparse -s": "8,0 0 1 0.25 7 D R 2048 + 8 [a]\n8,0 0 2 1.75 7 D W "
    "4096 + 16 [a]\n"
    "8,0 0 3 1.76 7 R W 4096 + 16 [0]\n8,0 0 4 1.77 7 D W 4096 + 16 [a]\n"
    "Web Content (7, ...)\n Reads Queued: 1\ndd (8)\n Dispatch wait: 0\n",
    "delimited blkparse -f": "8,0 0.200000000 Q R 2048 + 8\n"
    "8,0 0.250000000 D R 2048 + 8\n8,0 0.260000000 U N 1\n"
    "8,0 1.700000000 Q W 4096 + 16\n8,0 1.750000000 D W 4096 + 16\n"
    "CPU0 (sda):\n Reads Queued: 1\n",
    "delimited stages": "time_s,event,op,sector,bytes\n0.25,issue,R,2048,"
    "4096\n"
    "0.3,complete,R,2048,4096\n1.75,issue,W,4096,8192\n2,complete,W,4096,8192\n",
    "delimited German": f"{WPA}Read;1.900,5;0,25;4.096;0x100000;0;1\n"
    "Write;40,0;1,75;8.192;0x200000;0;1\n",
    "delimited French": f"{WPA}Read;90,5;999,"
    f"25;4\u202f096;1\u202f048\u202f576;0;1\n"
    "Write;40,0;1\u202f000,75;8\u202f192;2\u202f097\u202f152;0;1\n",
    "delimited English": WPA.replace(";", ",")
    + 'Read,"1,900.5","1,000.25","4,096","1,048,576",0,1\n'
    'Write,40.0,"1,001.75","8,192","2,097,152",0,1\n',
    "vscsi": struct.pack("<IIIHHQQ", 1, 4096, 1, 0x28, 256, 2048, 250000)
    + struct.pack("<IIIHHQQ", 2, 8192, 1, 0x8A, 256, 4096, 1750000),
    "vscsi 2": struct.pack("<HHIIIQQQ", 0x28, 512, 1, 4096, 1, 2048, 250000, 9)
    + struct.pack("<HHIIIQQQ", 0x2A, 512, 2, 8192, 1, 4096, 1750000, 9),
}


@pytest.fixture
def described(saved):
    return lambda text, **options: Trace(saved(text), **options).describe()


@pytest.mark.parametrize("name", CAPTURES)
def test_a_capture_is_read_unaided(described, name):
    text = CAPTURES[name]
    forms = [text]
    if isinstance(text, str):
        forms += [
            text.replace("\n", "\r\n").encode(code)
            for code in ("utf-16", "utf-8-sig")
        ]
    for form in forms:
        facts = described(form)
        assert {key: facts[key] for key in TOTALS} == TOTALS
        assert (facts["format"], facts["warnings"]) == (name.split()[0], [])


@pytest.mark.parametrize(
    "text",
    [
        CAPTURES["xperf"].replace("a, b", "a").replace(",", "\t"),
        '"'
        + CAPTURES["xperf"]
        .replace('"', "")
        .replace(",", '","')
        .replace("\n", '"\n"')[:-1],
        "\x1b[32m" + CAPTURES["biosnoop"],
    ],
    ids=["tabs", "quoted padding", "colour"],
)
def test_a_capture_that_was_saved_again(described, text):
    facts = described(text)
    assert {key: facts[key] for key in TOTALS} == TOTALS


def test_a_tools_unknown_clock_is_not_dropped_unsaid(described):
    facts = described(CAPTURES["biosnoop"].replace("TIME(s)", "WALLTIME"))
    assert "column 1 may hold its times" in facts["warnings"][0]


def test_lost_events_are_told(described):
    for name, line in {
        "ftrace": "CPU:1 [LOST 12 EVENTS]\n",
        "biosnoop": "Possibly lost 12 samples\n",
    }.items():
        assert (
            "lost 12 event(s)"
            in described(CAPTURES[name] + line)["warnings"][0]
        )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CAPTURES["ftrace"].replace("4096 + 16", "4096"), "input:6: .*SECTOR"),
        (CAPTURES["ftrace perf"].replace("9.250000", "925"), "counts ticks"),
        (CAPTURES["ftrace"] + "0 W () 64 + 8 [a]\n", "input:9: .*no time"),
        (CAPTURES["vscsi"][:-1], "byte 32: .*cut short"),
        (bytes(range(20)) * 9 + bytes(99), "it is binary"),
        (
            CAPTURES["delimited German"].replace("8.192", "8.19"),
            "as delimited: its size",
        ),
    ],
    ids=range(6),
)
def test_damage_is_named(described, content, message):
    with pytest.raises(InputError, match=message):
        described(content)


def test_a_requeue_counts_once_whichever_cpu_issues_it_again(saved):
    def event(ns, action):
        fields = (0x65617407, 0, ns, 8, 4096, action | 1 << 17, 0, 0, 0, 0, 0)
        return struct.pack("<IIQQIIIIIHH", *fields)

    first = saved(event(3, 7) + event(9, 7), "a.blktrace.0")
    second = saved(event(1, 7) + event(2, 6), "a.blktrace.1")
    assert Trace([first, second]).describe()["writes"] == 2


def test_volumes_named_c_and_d_are_no_stages(described):
    text = "drive,op,offset,size\nC,r,0,4096\nD,r,8192,4096\nC,w,65536,4096\n"
    assert described(text)["requests"] == 3


def test_systors_blank_operations_are_counted_apart(described):
    rows = [
        f"1456135200.{n},0.1,{op},4,0,4096"
        for n, op in enumerate(["R", "W", ""])
    ]
    facts = described("\n".join(rows))
    assert (facts["requests"], facts["passed_through"]) == (2, 1)


def table(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)])


@pytest.mark.parametrize(
    ("header", "step", "size", "units"),
    [
        ("op,lba,length", 1024, 1024, ("sectors", "sectors")),
        ("op,lba,length", 2, 1024, ("sectors", "bytes")),
        ("op,address,size", 1024, 1 << 19, ("sectors", "bytes")),
        ("op,address,size", 2, 8192, ("4k", "bytes")),
        ("op,address,blocks", 4096, 8, ("bytes", "sectors")),
        ("op,address,size", 8, 8, ("sectors", "sectors")),
        ("op,offset,size", 4096, 4096, ("bytes", "bytes")),
        # A stride of 2 MiB, which is also 4,096 sectors.
        ("op,offset,size", 1 << 21, 4096, ("bytes", "bytes")),
    ],
)
def test_requests_that_follow_on_show_the_units(
    described, header, step, size, units
):
    facts = described(table(header, [("w", n * step, size) for n in range(6)]))
    assert (facts["address_unit"], facts["size_unit"]) == units
    assert facts["warnings"] == []


def test_units_that_the_requests_contradict_are_doubted(described):
    text = table(
        "op,offset_bytes,size_bytes", [("w", 8 * n, 4096) for n in range(6)]
    )
    assert (
        "only if its addresses are in sectors"
        in described(text)["warnings"][0]
    )


def test_sizes_that_would_do_in_either_unit_are_a_question(described):
    with pytest.raises(InputError, match="--size-unit"):
        described("op,lba,length\nw,70,1024\nw,9000,2048\n")


@pytest.mark.parametrize(
    ("times", "unit", "doubt"),
    [
        ([f"{n / 1000:.9f}" for n in range(20)], "s", "taken as seconds"),
        ([f"{n / 9000:.6f}" for n in range(20)], "s", "taken as seconds"),
        ([f"{n / 10:.6f}" for n in range(20)], "ms", "taken as ms"),
        ([f"{n * 7.5:.6f}" for n in range(20)], "ms", ""),
        ([n * 100_000 for n in range(20)], "ns", ""),
        ([n * 100 for n in range(20)], None, "--time-unit"),
        ([1577808000000000 + n * 100 for n in range(20)], "us", ""),
    ],
)
def test_five_columns_times_are_held_to_a_believable_rate(
    described, times, unit, doubt
):
    facts = described("".join(f"{time} 0 64 8 1\n" for time in times))
    assert facts["time_unit"] == unit
    assert [doubt in warning for warning in facts["warnings"]] == [
        True
    ] * bool(doubt)


LATENCIES = [90, 20, 75, 31, 88, 15, 60, 22, 95, 40]


@pytest.mark.parametrize(
    ("header", "seconds", "doubt"),
    [
        ("time_us,start_ms", 0.009, ""),
        ("IO Time (us),complete (ms)", 0.009, ""),
        ("IO Time (us),stamp of day", None, "may hold its times"),
        ("time_us,x", 0.00008, "may be latencies"),
        ("time_ns,x", None, "wanders like a latency"),
    ],
)
def test_a_latency_is_never_silently_the_clock(
    described, header, seconds, doubt
):
    rows = [(wait, n, "r", 65536, 4096) for n, wait in enumerate(LATENCIES)]
    facts = described(table(f"{header},op,offset,size", rows))
    assert facts["seconds"] == pytest.approx(seconds)
    assert [doubt in warning for warning in facts["warnings"]] == [
        True
    ] * bool(doubt)


def test_an_uptime_is_not_taken_for_a_date(described):
    rows = [(10**9 + n * 10**8, "r", 0, 4096) for n in range(9)]
    facts = described(table("timestamp,op,offset,size", rows))
    assert "--time-unit" in facts["warnings"][0]


def test_a_frames_unused_time_column_is_mentioned():
    frame = {"wallclock": [1], "op": ["r"], "offset": [0], "size": [512]}
    assert "wallclock may hold" in Trace(frame).describe()["warnings"][0]


def test_a_doubt_about_times_hides_no_other_warning(saved):
    file = saved(
        "time,op,offset_bytes,size_bytes\n1,r,0,4096\nbad\n2,r,0,4096\n"
    )
    trace = Trace(file, iodepth=1, skip_bad_lines=True)
    [warning] = Drive("reference").run(trace).warnings
    assert "bad line" in warning
