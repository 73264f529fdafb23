"""Reading traces: every format, however it was saved."""

import bz2
import gzip
import json
import lzma
import re
import struct
from pathlib import Path

import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st

from gemflash import Drive, InputError, Trace
from gemflash.workload import read_fio

SHARED = Path(__file__).resolve().parents[3] / "shared" / "traces"
EXPECTED = SHARED / "expected.json"
REAL = json.loads(EXPECTED.read_text()) if EXPECTED.exists() else {}

# In each, a read of 4 KiB at 1 MiB, and 1.5 s later a write of 8 KiB at 2 MiB.
TOTALS = {
    "reads": 1,
    "writes": 1,
    "bytes_read": 4096,
    "bytes_written": 8192,
    "end_address": 2105344,
    "seconds": 1.5,
}
TABLES = {
    "msr-csv": "128166385295514663,hm,0,Read,1048576,4096,77\n"
    "128166385310514663,hm,0,Write,2097152,8192,78\n",
    "ascii-ns-sectors": "7 0 2048 8 1\n1500000007 0 4096 16 0\n",
    "ascii-ms-sectors": "0.25 0 2048 8 1\n1500.25 0 4096 16 0\n",
    "ascii-ms-bytes": "0.25 0 1048576 4096 1\n1500.25 0 2097152 8192 0\n",
    "tencent-cbs": "1538323200,2048,8,0,1063\n1538323201.5,4096,16,1,1063\n",
    "systor17": "1456095145.25,0.1,R,0,1048576,4096\n"
    "1456095146.75,0.1,W,0,2097152,8192\n",
    "fiu": "7 42 nfsd 2048 8 R 6 0 88b9\n"
    "1500000007 42 nfsd 4096 16 W 6 0 b5e9\n",
    "nexus5": "2048 8 4096 4 10.25 10.3 10.4 10.5\n"
    "4096 16 8192 5 11.75 11.8 11.9 12.0\n",
    "spc": "0,2048,4096,r,0.25\n0,4096,8192,W,1.75\n",
    "alibaba": "3,R,1048576,4096,1577808000000626\n"
    "3,W,2097152,8192,1577808001500626\n",
    "delimited": "Kind,LBA,Time (ms),Op,Bytes\nx,2048,7,read,4096\n"
    "y,4096,1507,write,8192\n",
}
OTHERS = {
    "diskmon": "0\t0.25\t0.001\t0\tRead\t2048\t8\n"
    "1\t1.75\t0.001\t0\tWrite\t4096\t16\n",
    "blkparse": "8,0 1 1 0.100000000 9 Q R 2048 + 8 [a b]\n"
    "8,0 1 2 0.250000000 9 D RA 2048 + 8 [a b]\n8,0 1 3 0.3 9 P N [a b]\n"
    "8,0 1 4 1.750000000 9 D WS 4096 + 16 [a b]\n"
    "8,0 1 5 1.800000000 0 C WS 4096 + 16 [0]\n"
    "CPU1 (8,0):\n Reads Queued: 1\n",
    "fio-iolog-v3": "fio version 3 iolog\n1 f add\n2 f open\n"
    "7 f read 1048576 4096\n1500007 f write 2097152 8192\n1500008 f close\n",
}


def each_row(change):
    """Rewrites a table from its rows of fields."""

    def rewrite(text):
        separator = "," if "," in text else " "
        rows = [line.split(separator) for line in text.splitlines()]
        return "".join(change(*row) + "\n" for row in enumerate(rows))

    return rewrite


SAVINGS = {
    "clean": str,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-be": lambda text: text.encode("utf-16-be"),
    "title": lambda text: "Disk trace, taken in 2024\n\n" + text,
    "blank rows": lambda text: text.replace("\n", "\n\n \n"),
    "comments": lambda text: text.replace("\n", "\n# 1 2 3\n"),
    "upper": str.upper,
    "lower": str.lower,
    "no final newline": str.rstrip,
    "gzip": lambda text: gzip.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode()),
    "bzip2": lambda text: bz2.compress(text.encode()),
    "zstd frames": lambda text: b"".join(
        zstandard.compress(part.encode()) for part in (text[:9], text[9:])
    ),
    "pzstd": lambda text: (
        struct.pack("<III", 0x184D2A50, 4, 0)
        + zstandard.compress(text.encode())
    ),
    "xz in gzip": lambda text: gzip.compress(lzma.compress(text.encode())),
}
TABLE_SAVINGS = {
    "tabs": each_row(lambda _, row: "\t".join(row)),
    "doubled": each_row(lambda _, row: ",,".join(row)),
    "bars": each_row(lambda _, row: " | ".join(row)),
    "european": each_row(lambda _, row: ";".join(row).replace(".", ",")),
    "quotes": each_row(lambda _, row: '"' + '","'.join(row) + '"'),
    "index": each_row(
        lambda at, row: ",".join(["" if row[0] == "Kind" else str(at), *row])
    ),
    "empty rows": each_row(lambda _, row: ",".join(row) + ",\n,,,,"),
}


def totals(path, **options):
    facts = Trace(path, **options).describe()
    return {key: facts[key] for key in ("format", *TOTALS)}


@pytest.mark.parametrize("name", TABLES | OTHERS)
def test_a_format_reads_alike_however_it_was_saved(saved, name):
    savings = SAVINGS | TABLE_SAVINGS if name in TABLES else SAVINGS
    for how, save in savings.items():
        path = saved(save((TABLES | OTHERS)[name]))
        assert totals(path) == {"format": name} | TOTALS, how
        assert totals(path, format=name) == {"format": name} | TOTALS, how


@pytest.mark.parametrize(
    ("name", "header"),
    [
        ("msr-csv", "Timestamp,Hostname,DiskNumber,Type,Offset,Size,Response"),
        ("msr-csv", "0,1,2,3,4,5,6"),
        ("ascii-ns-sectors", "time device address size flag"),
        ("spc", "ASU,LBA,Size,Opcode,Timestamp"),
        ("alibaba", "a,b,c,d,e"),
    ],
)
def test_a_header_over_a_known_format_changes_nothing(saved, name, header):
    path = saved(f"{header}\n{TABLES[name]}")
    assert totals(path) == {"format": name} | TOTALS


@pytest.mark.parametrize("how", ["bars", "european", "quotes"])
def test_blkparse_through_a_spreadsheet(saved, how):
    text = TABLE_SAVINGS[how](
        OTHERS["blkparse"].replace(",", "_").replace("\n ", "\n")
    )
    path = saved(text.replace("_", ","))
    assert totals(path) == {"format": "blkparse"} | TOTALS


def test_odd_offsets_are_bytes_with_a_warning_unless_overruled(saved):
    path = saved("op,offset,size\nr,100,4096\n")
    facts = Trace(path).describe()
    assert facts["end_address"] == 4196
    assert "--address-unit" in facts["warnings"][0]
    assert totals(path, address_unit="sectors")["end_address"] == 4196 * 512
    mixed = totals(path, address_unit="sectors", size_unit="bytes")
    assert mixed["end_address"] == 100 * 512 + 4096


def test_a_header_overrules_a_look_alike(saved):
    text = (
        "time,op,offset,size,latency\n1,R,1048576,4096,9\n2.5,W,2097152,8192,9"
    )
    assert totals(saved(text)) == {"format": "delimited"} | TOTALS


@pytest.mark.skipif(not REAL, reason="the public traces are not at hand")
@pytest.mark.parametrize("name", REAL)
def test_public_files(drive, name):
    if expected := REAL[name].get("expect"):
        assert (
            totals(SHARED / name)
            == {"format": REAL[name]["format"]} | expected
        )
        workload = Trace(SHARED / name, wrap=True)
    else:
        drive, workload = Drive("reference"), read_fio(SHARED / name)
    result = drive.run(workload, requests=20).to_dict()
    assert result["requests"]["completed"] == 20


def event(order, ns, sector, size, action, payload=b""):
    fields = (0x65617407, 0, ns, sector, size, action, 0, 8 << 20 | 16, 0, 0)
    return struct.pack(order + "IIQQIIIIIHH", *fields, len(payload)) + payload


@pytest.mark.parametrize("order", "<>")
def test_binary_blktrace_files_are_merged(saved, order):
    notify, write, queue, issue = 1 << 26, 1 << 17, 1, 7
    first = saved(
        event(order, 0, 0, 9, notify | issue, b"a note")
        + event(order, 5, 2048, 4096, queue)
        + event(order, 1500000007, 4096, 8192, write | issue),
        "sda.blktrace.0",
    )
    second = saved(event(order, 7, 2048, 4096, issue), "sda.blktrace.1")
    assert totals([first, second]) == {"format": "blktrace-binary"} | TOTALS
    alone = Trace(first).describe()
    assert alone["devices"][0]["name"] == "8,16"
    assert "1 other CPU" in alone["warnings"][0]
    with pytest.raises(InputError, match=r"byte 102: .*cut short"):
        totals(saved(first.read_bytes()[:-1]))


def test_blkparse_counts_d_else_c_else_q(saved):
    def counted(text, **options):
        facts = Trace(saved(text), **options).describe()
        return facts["action"], facts["requests"]

    def lines(action, count):
        return f"8,0 0 1 0.5 9 {action} R 0 + 8 [a]\n" * count

    # The better action turns up only after the first chunk of the file.
    assert counted(lines("Q", 40000) + lines("C", 2)) == ("C", 2)
    assert counted(lines("Q", 3)) == ("Q", 3)
    assert counted(lines("C", 2) + lines("D", 1), action="C") == ("C", 2)


def test_flushes_fua_and_trims_are_counted(saved):
    events = (
        "FWS [a]",
        "FWFS 8 + 8 [a]",
        "WFS 8 + 8 [a]",
        "DS 0 + 64 [a]",
        "N 0",
    )
    text = "".join(f"8,0 0 1 0.5 9 Q {each}\n" for each in events)
    facts = Trace(saved(text)).describe()
    keys = ("flushes", "writes", "fua", "bytes_trimmed", "passed_through")
    assert [facts[key] for key in keys] == [2, 2, 2, 32768, 1]


@pytest.mark.parametrize(
    ("text", "flag", "options"),
    [
        (
            "0.5 0 512 512 1\n0.6 0 1024 512 0\n",
            "--address-unit",
            {"address_unit": "sectors"},
        ),
        (
            "5 0 4096 4096 1\n6 0 8192 4096 0\n",
            "--time-unit",
            {"time_unit": "ms"},
        ),
        (
            "time,op,offset,size\n5,r,0,512\n9,w,0,512\n",
            "--time-unit",
            {"time_unit": "us"},
        ),
        (
            "op,offset,size\n1,0,512\n0,0,512\n",
            "--read-flag",
            {"read_flag": 0},
        ),
        (
            "op,offset,size\nr,3,8\nw,9,8\n",
            "--address-unit",
            {"address_unit": "sectors"},
        ),
        (
            "1538323200,8,1,1,0\n1538323207,8,1,0,1\n",
            "--format",
            {"format": "tencent-cbs"},
        ),
        (
            "a,r,0,512\nb,w,0,512\n",
            "--columns",
            {"columns": "-,op,offset,size"},
        ),
        (
            "Was,Wo,size\nr,0,512\nw,0,512\n",
            "--columns",
            {"columns": "op=Was,offset=2"},
        ),
    ],
)
def test_doubt_names_the_flag_that_ends_it(drive, saved, text, flag, options):
    with pytest.raises(InputError, match=flag):
        drive.run(Trace(saved(text)))
    counts = drive.run(Trace(saved(text), **options)).to_dict()["requests"]
    assert (counts["reads"], counts["writes"]) == (1, 1)


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("1,hm,0,Read,512", "too few"),
        ("1,hm,0,Read,0,512,1,hm,0,Read", "too many"),
        ("1,hm,0,Erase,0,512,1", "operation"),
        ("#DIV/0!,hm,0,Read,0,512,1", "time"),
        ("1,hm,0,Read,-512,512,1", "address"),
        ("1,hm,0,Read,1.9152E+11,512,1", "address"),
        ("1,hm,0,Read,0,99999999999999999999999,1", "size"),
        ("1,hm,0,Read,0,2147483648,1", "limit of 1 GiB"),
        ("1" * 70000, "limit of 65,536 bytes"),
    ],
    ids=lambda value: value[:20],
)
@pytest.mark.parametrize("number", [1, 3, 5])
def test_a_broken_line_is_named_or_counted(saved, line, problem, number):
    lines = TABLES["msr-csv"].splitlines() * 2
    lines.insert(number - 1, line)
    path = saved("\n".join(lines))
    quoted = re.escape(line[:15])
    with pytest.raises(
        InputError, match=f"input:{number}: .*{problem}.*\n +{quoted}"
    ):
        totals(path)
    facts = Trace(path, skip_bad_lines=True).describe()
    assert (facts["requests"], facts["skipped_lines"]) == (4, 1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("Dear reader,\nhello\n", "input:1: .*\n +Dear reader,"),
        ("time,op,offset,size\n", "it is a header"),
        ("[job]\nrw=read\n", "--job"),
        ("fio version 2 iolog\nf add\n", "no request"),
        (b"\x1b[2J\xff\n", r"\\x1b\[2J\\xff"),
        (b"x" * (3 << 20), "limit of 65,536"),
        (gzip.compress(TABLES["spc"].encode())[:-9], "cannot read all"),
        (zstandard.compress(TABLES["spc"].encode())[:-3], "cannot read all"),
        (b"PAR1 and no more", "damaged"),
    ],
    ids=range(10),
)
def test_a_file_with_nothing_usable(saved, content, message):
    with pytest.raises(InputError, match=message):
        totals(saved(content), skip_bad_lines=True)


@pytest.mark.parametrize(
    "compress",
    [
        *(gzip.compress, lzma.compress, bz2.compress),
        zstandard.ZstdCompressor(write_checksum=True).compress,
    ],
    ids=["gzip", "xz", "bzip2", "zstd"],
)
def test_damage_to_a_compressed_file_is_one_clear_error(saved, compress):
    data = compress(TABLES["spc"].encode())
    for at in range(12, len(data) - 1):
        flipped = data[:at] + bytes([data[at] ^ 0xFF]) + data[at + 1 :]
        for damaged in data[:at], flipped:
            with pytest.raises(InputError, match="input: cannot read all"):
                totals(saved(damaged))


def test_a_files_name_does_not_decide_its_compression(saved):
    plain = totals(saved(TABLES["spc"], "plain.gz"))
    packed = saved(gzip.compress(TABLES["spc"].encode()), "packed.xz")
    assert totals(packed) == plain


@given(
    st.lists(
        st.tuples(
            st.integers(0, 10**19),
            st.integers(0, 2**61),
            st.integers(0, 2**29),
        ),
        min_size=1,
    )
)
@settings(derandomize=True, max_examples=60, deadline=None)
def test_numbers_of_any_length_are_exact(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "numbers.csv"
    lines = "".join(
        f"{t // 1000}.{t % 1000:03},w,{o},{n}\n" for t, o, n in rows
    )
    path.write_text("time_us,op,offset_bytes,bytes\n" + lines)
    found = Trace(path).scan().totals
    times = [1000 * row[0] for row in rows]
    assert (found.first, found.last) == (min(times), max(times))
    assert found.end_address == max(offset + n for _, offset, n in rows)
    assert found.bytes[1] == sum(row[2] for row in rows)


def test_binary_blktrace_has_the_stage_of_insertion(saved):
    insert, issue = 12, 7
    events = [event("<", 1, 0, 4096, insert), event("<", 2, 8, 4096, insert)]
    file = saved(
        b"".join(events) + event("<", 3, 0, 8192, issue), "a.blktrace.0"
    )
    assert Trace(file).describe()["reads"] == 1
    assert Trace(file, action="I").describe()["reads"] == 2
