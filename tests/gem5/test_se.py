"""`gemflash se` against hand arithmetic, and against the host's own Linux."""

import csv
import errno
import json
import os
import random
import re
import sqlite3
import subprocess
from os import O_APPEND, O_CREAT, O_DIRECT, O_DSYNC, O_RDWR, O_SYNC, O_TRUNC
from pathlib import Path
from types import SimpleNamespace

import pytest
from linux_guests import tracks_in
from se_calls import FD, buffer, halves, outcomes, script
from se_programs import READ_US, TWO_DIES, TWO_DIES_BYTES, WRITE_US, program

from gemflash import Drive, Job
from gemflash.settings.schema import declared_in
from gemflash.support.paths import CONFIGS, MODEL

BLOCK = 8192
NEW = O_RDWR | O_CREAT
CACHE = {"files.page_cache": "1MiB", "files.read_ahead": 0}
every_isa = pytest.mark.parametrize("isa", ["x86", "arm", "riscv"])


@pytest.fixture
def isa():
    return "x86"


@pytest.fixture
def mount(tmp_path):
    (tmp_path / "mount").mkdir()
    return tmp_path / "mount"


@pytest.fixture
def se(needs_isa, isa, gemflash, mount):
    needs_isa(isa)

    def run(*command, settings=TWO_DIES, options=("--cores", 1)):
        sets = [f"--set={key}={value}" for key, value in settings.items()]
        done = gemflash(
            *("se", "--drive", "reference", "--verify", "--json", *sets),
            *("--mount", mount, *options, "--", *command),
        )
        done.result = json.loads(done.stdout) if done.stdout else None
        return done

    return run


@pytest.fixture
def play(se, isa, tmp_path):
    """Makes the calls; gives their outcomes, and the drive's requests."""

    def run(calls, settings=None, *options):
        file, log = tmp_path / "calls.txt", tmp_path / "log.csv"
        file.write_text(script(calls, isa))
        done = se(
            program("calls", isa=isa),
            file,
            settings=TWO_DIES | (settings or {}),
            options=("--cores", 1, "--log", log, *options),
        )
        assert done.returncode == 0, done.stderr
        made = outcomes(done.stderr)
        assert len(made) == len(calls)
        return SimpleNamespace(
            calls=made,
            result=done.result,
            requests=[
                (row["op"], int(row["offset"]), int(row["bytes"]))
                for row in csv.DictReader(log.read_text().splitlines())
            ],
        )

    return run


@pytest.fixture
def check(play):
    """Each row has a call, its result, and its time in us or None."""

    def run(rows, settings=None, *options):
        played = play([call for call, _, _ in rows], settings, *options)
        for (call, result, us), made in zip(rows, played.calls, strict=True):
            assert made.result == result, call
            # The call's own instructions take a few hundred ns on any CPU.
            assert us is None or 0 <= made.us - us + 0.002 < 0.9, (call, made)
        return played

    return run


def old_file(folder, blocks, name="old"):
    (folder / name).write_bytes(random.Random(1).randbytes(blocks * BLOCK))
    return folder / name


@every_isa
@pytest.mark.parametrize("cpu", ["atomic", "timing", "o3"])
def test_each_form_of_read_and_write_takes_the_drives_time(check, mount, cpu):
    one, two = buffer(BLOCK), halves(BLOCK)
    played = check(
        [
            # Also warms the CPU's caches.
            (("open", old_file(mount, 4), O_RDWR), FD, None),
            (("read", FD, one, BLOCK), BLOCK, READ_US),
            (("pread", FD, one, BLOCK, BLOCK), BLOCK, READ_US),
            (("readv", FD, two, 2), BLOCK, READ_US),
            (("preadv", FD, two, 2, 0), BLOCK, READ_US),
            (("write", FD, one, BLOCK), BLOCK, WRITE_US),
            (("pwrite", FD, one, BLOCK, 0), BLOCK, WRITE_US),
            (("writev", FD, two, 2), BLOCK, WRITE_US),
            (("pwritev", FD, two, 2, BLOCK), BLOCK, WRITE_US),
            (("read", FD, one, BLOCK), 0, 0),
            (("fsync", FD), 0, 0),
        ],
        None,
        *("--cpu", cpu),
    )
    blocks = [("read", n) for n in (0, 1, 1, 0)]
    blocks += [("write", n) for n in (2, 0, 3, 1)]
    assert played.requests == [(op, n * BLOCK, BLOCK) for op, n in blocks]
    assert played.result["latency_us"]["read"]["mean"] == pytest.approx(
        READ_US, abs=1e-6
    )


def test_the_result_is_the_document_of_run(play, mount):
    ours = play([("open", old_file(mount, 1), 0), ("read", FD, "b512", 512)])
    theirs = Drive("reference", TWO_DIES).run(Job(requests=1)).to_dict()
    assert ours.result["drive"] == theirs["drive"]
    for part in ("requests", "latency_us", "breakdown_us", "capacity"):
        assert ours.result[part].keys() == theirs[part].keys()
    assert ours.result["program"]["seconds"] > ours.result["seconds"] > 0
    assert ours.result["warnings"] == []


def test_only_files_under_the_folder_are_timed(check, mount, tmp_path):
    (mount / "deep").mkdir()
    inside = old_file(mount / "deep", 1)
    (tmp_path / "mount2").mkdir()
    outside = old_file(tmp_path / "mount2", 1)
    (tmp_path / "way_in").symlink_to(inside)
    (mount / "way_out").symlink_to(outside)
    rows = [(("open", mount / "deep", os.O_DIRECTORY), FD, 0)]
    for opening, us in [
        (("open", outside, O_DIRECT), 0),
        (("open", mount / "way_out", 0), 0),
        (("open", tmp_path / "way_in", 0), READ_US),
        (("open", Path(os.path.relpath(inside)), 0), READ_US),
        (("openat", FD, Path("old"), 0), READ_US),
    ]:
        rows += [
            (opening, FD + 1, 0),
            (("preadv", FD + 1, halves(BLOCK), 2, 0), BLOCK, us),
            (("close", FD + 1), 0, 0),
        ]
    check([*rows, (("rename", inside, outside), -errno.EXDEV, 0)])


@every_isa
def test_copies_of_a_descriptor_share_its_offset_and_flags(check, mount):
    played = check(
        [
            (("open", old_file(mount, 4), O_RDWR | O_DIRECT), FD, 0),
            (("dup", FD), FD + 1, 0),
            (("dup2", FD, 20), 20, 0),
            (("dup3", FD, 30, 0), 30, 0),
            (("fcntl", FD, 0, 40), 40, 0),
            (("close", FD), 0, 0),
            (("read", 20, buffer(100), 100), -errno.EINVAL, 0),
            *(
                (("read", fd, buffer(BLOCK), BLOCK), BLOCK, READ_US)
                for fd in (FD + 1, 20, 30, 40)
            ),
        ],
        CACHE,
    )
    assert played.requests == [("read", n * BLOCK, BLOCK) for n in range(4)]


@every_isa
def test_blocks_are_trimmed_when_a_file_loses_them(play, mount):
    a, b, c, d, e, f = (old_file(mount, 2, name) for name in "abcdef")
    played = play(
        [
            ("truncate", a, BLOCK - 1),
            ("open", b, O_RDWR | O_TRUNC),
            ("open", c, O_RDWR),
            ("ftruncate", FD + 1, 1),
            # Open, so it stays until the close.
            ("unlink", c),
            ("pread", FD + 1, buffer(1), 1, 0),
            ("close", FD + 1),
            # It takes e's place, and keeps its own blocks.
            ("rename", d, e),
            ("open", e, 0),
            ("read", FD + 1, buffer(BLOCK), BLOCK),
            ("link", f, d),
            ("unlink", f),
            ("open", d, O_RDWR),
            ("fallocate", FD + 2, 3, 0, BLOCK),
            # The program's exit closes it.
            ("unlinkat", -100, d, 0),
        ]
    )
    assert all(call.result >= 0 for call in played.calls)
    assert [(op, at / BLOCK, n / BLOCK) for op, at, n in played.requests] == [
        *(("trim", 1, 1), ("trim", 2, 2), ("trim", 5, 1)),
        *(("read", 4, 1 / 16), ("trim", 4, 1), ("trim", 8, 2)),
        *(("read", 6, 1), ("trim", 10, 1), ("trim", 11, 1)),
    ]
    assert played.result["stats"]["files"]["used_bytes"] == 3 * BLOCK


def test_the_page_cache_saves_reads_and_delays_writes(check, mount):
    one = buffer(BLOCK)
    played = check(
        [
            (("open", old_file(mount, 4), O_RDWR), FD, 0),
            (("pread", FD, buffer(1), 1, 5), 1, READ_US),
            (("pread", FD, one, BLOCK, 0), BLOCK, 0),
            (("pwrite", FD, one, BLOCK, BLOCK), BLOCK, 0),
            (("fdatasync", FD), 0, WRITE_US),
            (("fsync", FD), 0, 0),
            # Part of a block that is not cached, and then part of a new one.
            (("pwrite", FD, buffer(9), 9, 2 * BLOCK), 9, READ_US),
            (("fsync", FD), 0, WRITE_US),
            (("pwrite", FD, buffer(9), 9, 9 * BLOCK), 9, 0),
            (("sync",), 0, WRITE_US),
            (("pread", FD, one, BLOCK, 6 * BLOCK), BLOCK, 0),
            (("fadvise", FD, 0, 0, os.POSIX_FADV_DONTNEED), 0, 0),
            (("pread", FD, one, BLOCK, 0), BLOCK, READ_US),
            (("open", mount / "old", O_RDWR | O_DIRECT), FD + 1, 0),
            (("pread", FD + 1, one, BLOCK, 0), BLOCK, READ_US),
            (("pwrite", FD, one, BLOCK, 0), BLOCK, 0),
            (("pread", FD + 1, one, BLOCK, 0), BLOCK, WRITE_US + READ_US),
            (("pwrite", FD + 1, one, BLOCK, 0), BLOCK, WRITE_US),
            (("pread", FD, one, BLOCK, 0), BLOCK, READ_US),
            (("open", mount / "log", NEW | O_APPEND | O_SYNC, 0o600), 6, 0),
            (("write", 6, one, BLOCK), BLOCK, WRITE_US),
            (("open", mount / "log", O_RDWR | O_APPEND | O_DSYNC), 7, 0),
            (("write", 7, one, BLOCK), BLOCK, WRITE_US),
            (("lseek", 7, 0, os.SEEK_CUR), 2 * BLOCK, 0),
            (("pwritev2", FD, halves(BLOCK), 2, 0, 0, 2), BLOCK, WRITE_US),
            (("pwrite", FD, one, BLOCK, 0), BLOCK, 0),
        ],
        CACHE,
    )
    [warning] = played.result["warnings"]
    assert warning.startswith("8 KiB was left unwritten in the page cache")


def test_a_full_page_cache_evicts_the_least_recently_used(check, mount):
    def use(name, block, us):
        return (name, FD, buffer(BLOCK), BLOCK, block * BLOCK), BLOCK, us

    check(
        [
            (("open", old_file(mount, 8), O_RDWR), FD, 0),
            use("pread", 0, READ_US),
            use("pwrite", 1, 0),
            use("pread", 0, 0),
            use("pread", 2, WRITE_US + READ_US),
            use("pread", 0, 0),
            use("pread", 1, READ_US),
            # Four times the cache, so each pair waits for the one before.
            (("pread", FD, buffer(8 * BLOCK), 8 * BLOCK, 0), 8 * BLOCK, None),
        ],
        CACHE | {"files.page_cache": "16KiB", "files.dirty_share": 1},
    )


def test_a_sync_empties_the_drives_own_buffer(play, mount):
    write = ("write", FD, buffer(BLOCK), BLOCK)
    played = play(
        [
            *(("creat", mount / "new", 0o600), write, ("fsync", FD)),
            *(write, ("syncfs", FD), ("close", FD)),
            *(("open", mount / "new", O_RDWR | O_DSYNC), write),
        ],
        {"buffer.size": "1MiB"},
    )
    assert [op for op, _, _ in played.requests] == ["write", "flush"] * 3
    times = [call.us for call in played.calls]
    assert times[1] < 10
    assert times[1] + times[2] == pytest.approx(WRITE_US, abs=10)
    assert times[-1] == pytest.approx(WRITE_US, abs=10)


def test_a_full_drive_gives_enospc_until_a_file_goes(check, mount):
    old = old_file(mount, TWO_DIES_BYTES // BLOCK - 3)
    five = ("write", FD, buffer(5 * BLOCK), 5 * BLOCK)
    played = check(
        [
            (("open", mount / "new", NEW, 0o600), FD, 0),
            (("fallocate", FD, 0, 0, 4 * BLOCK), -errno.ENOSPC, 0),
            (five, 3 * BLOCK, None),
            (five, -errno.ENOSPC, 0),
            (("pwrite", FD, buffer(BLOCK), BLOCK, 0), BLOCK, None),
            (("unlink", old), 0, None),
            (five, 5 * BLOCK, None),
        ]
    )
    assert (mount / "new").stat().st_size == 8 * BLOCK
    assert played.requests[-1] == ("write", 0, 5 * BLOCK)
    assert played.result["stats"]["files"]["no_space"] == 2


@pytest.mark.parametrize("cache", [0, "1MiB"])
def test_an_unreadable_page_gives_eio(check, mount, cache):
    read = (("pread", FD, buffer(BLOCK), BLOCK, 0), -errno.EIO, None)
    played = check(
        [(("open", old_file(mount, 1), 0), FD, 0), read, read],
        {"errors.model": "fixed", "errors.rate": 0.3, "errors.slc_factor": 1}
        | {"ecc.type": "bch", "files.page_cache": cache},
    )
    assert played.result["requests"]["failed"] == 2


@every_isa
def test_a_programs_mistakes_fail_as_calls(check, mount):
    one = buffer(BLOCK)
    played = check(
        [
            (("open", old_file(mount, 1), 0), FD, 0),
            (("write", FD, one, BLOCK), -errno.EBADF, 0),
            (("read", FD, 8, BLOCK), -errno.EFAULT, 0),
            (("readv", FD, 8, 2), -errno.EFAULT, 0),
            (("readv", FD, halves(8), 5000), -errno.EINVAL, 0),
            (("pread", FD, one, BLOCK, -1), -errno.EINVAL, 0),
            (("pread", FD, one, BLOCK, 2**63 - 1), -errno.EINVAL, 0),
            (("open", 8, 0), -errno.EFAULT, 0),
            (("unlink", mount / "none/none"), -errno.ENOENT, 0),
            (("renameat2", -100, mount / "old", -100, mount, 1), -17, 0),
            *(
                ((name, fd, 0, 0), -errno.EBADF, 0)
                for name in ("read", "fsync", "dup", "lseek", "ftruncate")
                for fd in (-1, 99, 10**6)
            ),
            (("openat", 10**6, Path("old"), 0), -errno.EBADF, 0),
            (("fstatat", -1, Path("old"), one, 0), -errno.EBADF, 0),
            (("sendfile", 1, FD, 0, 1), -errno.EINVAL, 0),
            (("mmap", 0, BLOCK, 3, 1, FD, 0), -errno.ENODEV, 0),
            (("io_setup", 1, one), -errno.ENOSYS, 0),
            (("io_uring_setup", 1, one), -errno.ENOSYS, 0),
            (("unheard_of",), -errno.ENOSYS, 0),
            (("nanosleep", "t70000", 0), 0, 70),
            (("clock_nanosleep", 0, 0, "t2500000", 0), 0, 2500),
            (("clock_nanosleep", 0, 1, "t5", 0), 0, 0),
        ]
    )
    assert played.requests == []
    warnings = "\n".join(played.result["warnings"])
    assert "system call 425 is not emulated" in warnings
    assert "used no file" in warnings


def random_calls(rng, count):
    """Calls on three files, in which about one in five is a mistake."""
    calls = []
    for _ in range(count):
        path, other = (Path(rng.choice("abc")) for _ in range(2))
        fd = rng.randint(FD + 1, FD + 4)
        size = rng.choice([1, 512, 5000, BLOCK, 3 * BLOCK + 7, 9 * BLOCK])
        at = rng.choice([0, 100, BLOCK, 4 * BLOCK - 1, 20 * BLOCK])
        flags = NEW | rng.choice([0, 0, O_APPEND, O_TRUNC, O_DSYNC])
        kinds = [
            *[("openat", FD, path, flags, 0o600)] * 2,
            *[(rng.choice(["read", "write"]), fd, buffer(size), size)] * 3,
            *[(rng.choice(["pread", "pwrite"]), fd, buffer(size), size, at)]
            * 4,
            (rng.choice(["preadv", "pwritev"]), fd, halves(size), 2, at),
            ("dup2", rng.randint(FD + 1, FD + 8), fd),
            ("lseek", fd, 0, rng.choice([os.SEEK_SET, os.SEEK_END])),
            (rng.choice(["fsync", "fdatasync"]), fd),
            ("ftruncate", fd, at),
            ("fadvise", fd, at, size, os.POSIX_FADV_DONTNEED),
            ("unlinkat", FD, path, 0),
            ("renameat2", FD, path, FD, other, 0),
        ]
        calls.append(rng.choice(kinds))
    return calls


@pytest.mark.parametrize(
    ("seed", "cache", "isa"),
    [
        *((1, 0, "x86"), (2, "32KiB", "x86"), (3, "1MiB", "x86")),
        *((4, "32KiB", "arm"), (5, "32KiB", "riscv")),
    ],
)
def test_random_calls_do_what_they_do_on_linux(
    play, mount, tmp_path, seed, cache, isa
):
    calls = random_calls(random.Random(seed), 250)
    if isa != "x86":
        # Their dup2 is dup3, which differs if both descriptors are the same.
        calls = [("dup3", *c[1:], 0) if c[0] == "dup2" else c for c in calls]
    native = tmp_path / "native"
    native.mkdir()
    (tmp_path / "native.txt").write_text(script([("open", native, 0), *calls]))
    expected = outcomes(
        subprocess.check_output(
            [program("calls"), tmp_path / "native.txt"], text=True
        )
    )
    played = play([("open", mount, 0), *calls], {"files.page_cache": cache})
    assert [c[:2] for c in played.calls] == [c[:2] for c in expected]
    assert sum(call.result > 512 for call in expected) > 40

    def contents(folder):
        return {file.name: file.read_bytes() for file in folder.iterdir()}

    assert contents(mount) == contents(native)
    # No block outlives its file.
    most = sum(-(-len(data) // BLOCK) for data in contents(mount).values())
    assert played.result["stats"]["files"]["used_bytes"] <= most * BLOCK
    assert played.result["requests"]["trims"] > 0


def sequential(name, count):
    return [(name, FD, buffer(BLOCK), BLOCK)] * count


# The settings, the calls on an old file of 8 blocks, and their requests.
EFFECTS = {
    "files.page_cache": (
        CACHE,
        [("pread", FD, "b1", 1, 0)] * 2,
        [("read", 0, 1)],
    ),
    "files.read_ahead": (
        CACHE | {"files.read_ahead": "16KiB"},
        sequential("read", 4),
        [("read", 0, 1), ("read", 1, 3), ("read", 4, 2)],
    ),
    "files.dirty_share": (
        CACHE | {"files.dirty_share": 2 / 128},
        sequential("write", 4),
        [("write", 0, 3)],
    ),
    "files.max_request": (
        {"files.max_request": "24KiB"},
        [("read", FD, buffer(8 * BLOCK), 8 * BLOCK)],
        [("read", 0, 3), ("read", 3, 3), ("read", 6, 2)],
    ),
    "files.call_time": (
        {"files.call_time": "5us"},
        sequential("read", 1),
        [("read", 0, 1)],
    ),
}


@pytest.mark.parametrize(
    "key", [s.key for s in declared_in(MODEL / "front/files/settings.def")]
)
def test_each_setting_has_its_effect(play, mount, key):
    settings, calls, requests = EFFECTS[key]
    played = play([("open", old_file(mount, 8), O_RDWR), *calls], settings)
    assert played.requests == [
        (op, at * BLOCK, count * BLOCK) for op, at, count in requests
    ]
    if key == "files.call_time":
        assert played.calls[1].us == pytest.approx(READ_US + 5, abs=0.1)


@every_isa
def test_threads_sleep_apart_and_gain_from_queue_depth(se, mount, isa):
    os.truncate(old_file(mount, 0), 256 << 20)

    def microseconds(threads):
        done = se(
            program("reader", isa=isa),
            *(mount / "old", threads, 96 // threads),
            settings={},
            options=(),
        )
        assert done.result["requests"]["reads"] == 96, done.stderr
        return int(re.search(r"96 reads in (\d+) us", done.stderr)[1])

    assert microseconds(1) == pytest.approx(96 * READ_US, rel=0.002)
    # Eight reads meet on one of 64 dies, or of 8 channels, now and then.
    assert 12 * READ_US < microseconds(8) < 12 * READ_US * 1.4


def test_sqlite_commits_at_the_pace_of_the_drive(se, mount):
    database = program("database", "sqlite3", "m")
    rows = "".join(f"insert into t values ({n}, 'row');" for n in range(1, 6))
    done = se(
        *(database, mount / "db"),
        f"create table t (n, s); {rows} select sum(n), count(*) from t;",
        options=("--cores", 1, "--page-cache", "1MiB"),
    )
    assert (done.returncode, done.stderr) == (0, "15|5\n")
    with sqlite3.connect(mount / "db") as native:
        assert native.execute("pragma integrity_check").fetchall() == [("ok",)]
        assert native.execute("select sum(n) from t").fetchall() == [(15,)]
    # Each of six commits syncs the journal, then its header, and then the
    # database, and deletes the journal. The two dies write side by side.
    requests = done.result["requests"]
    assert (requests["writes"], requests["trims"]) == (6 * 3, 6)
    assert done.result["stats"]["files"]["waiting"] / 1e6 == pytest.approx(
        6 * 3 * WRITE_US, rel=0.001
    )


@pytest.mark.parametrize(
    ("call", "status", "words"),
    [
        (("exit", 7), 7, ""),
        (("tgkill", 100, 100, 6), 134, ""),
        (("futex", "b0", 0, 0, 0), 1, "the program has hung"),
        # The program's own code goes.
        (("munmap", 0x401000, 0x20000), 1, "the program crashed: Tried to"),
    ],
)
def test_the_status_is_the_programs(se, tmp_path, call, status, words):
    (tmp_path / "calls.txt").write_text(script([call]))
    done = se(program("calls"), tmp_path / "calls.txt")
    assert done.returncode == status
    assert words in done.stderr


def test_the_program_sees_its_environment_and_memory(se):
    options = ("--cores", 1, "--env", "A=b c", "--memory", "200MiB")
    done = se(program("surroundings"), "-x", "", options=options)
    assert done.stderr.startswith("[-x][] [A=b c] 200 MiB\n")


def test_too_few_cores_are_named(se, mount):
    done = se(program("reader"), old_file(mount, 1), 1, 1)
    assert done.returncode == 1
    assert "cannot start a thread" in done.stderr
    assert "use more cores" in done.stderr


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--mount", "/none"], "--mount: /none is not a folder"),
        (["--cores", "0"], "--cores: give 1 to"),
        (["--env", "=1"], "write it as NAME=VALUE"),
        (["--page-cache=0", "--set=files.page_cache=0"], "give one"),
        (["--", __file__], "is not an x86-64 program"),
        (["--", "/none"], "PROGRAM: cannot read /none"),
    ],
)
def test_bad_options_are_refused(command, mount, options, words):
    rest = [] if "--" in options else ["--", "true"]
    status, _, errors = command("se", "--mount", mount, *options, *rest)
    assert status == 2
    assert words in errors


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"files.pagecache": 0}, "did you mean files.page_cache?"),
        ({"files.page_cache": "4KiB"}, "use at least 8KiB"),
        ({}, "old does not fit on the drive, which holds 4MiB"),
    ],
)
def test_bad_settings_are_refused(se, mount, settings, words):
    os.truncate(old_file(mount, 0), TWO_DIES_BYTES + 1)
    done = se(program("calls"), settings=TWO_DIES | settings)
    assert done.returncode == 2
    [line] = done.stderr.splitlines()
    assert words in line


def test_the_example_script_runs(needs_gem5, gemflash, mount, tmp_path):
    os.truncate(old_file(mount, 0), 64 << 20)
    done = gemflash(
        *("gem5", "-d", tmp_path, "--debug-flags=FlashFolder"),
        *(CONFIGS / "gem5/mount_drive.py", mount, program("reader")),
        *(mount / "old", 3, 5),
    )
    assert "15 reads in" in done.stdout, done.stderr
    assert done.stdout.count("board.folder0: file 1: read 8192 bytes") == 15
    stats = (tmp_path / "stats.txt").read_text()
    assert re.search(r"board.folder0.reads +15 ", stats)


@every_isa
@pytest.mark.parametrize("place", ["mount/a", "off the drive"])
def test_a_shared_mapping_shows_later_writes(se, tmp_path, place, isa):
    on_host = subprocess.check_output([program("shared_map"), tmp_path / "a"])
    assert on_host == b"AABC0xD\n"
    done = se(program("shared_map", isa=isa), tmp_path / place)
    assert on_host.decode() in done.stderr


def test_no_shared_mapping_of_a_file_can_be_written(check, tmp_path):
    at = 1 << 32
    shared, fixed = 0x1, 0x10
    check(
        [
            (("open", old_file(tmp_path, 1), O_RDWR), FD, 0),
            (("mmap", 0, BLOCK, 3, shared, FD, 0), -errno.ENODEV, 0),
            (("mmap", at, BLOCK, 1, shared | fixed, FD, 0), at, 0),
            (("mprotect", at + 4096, 4096, 3), -errno.EACCES, 0),
            (("mprotect", at - 4096, 8192, 3), -errno.EACCES, 0),
            (("mprotect", at + BLOCK, 4096, 3), 0, 0),
            # Each would change the file behind the mapping.
            (("fallocate", FD, 3, 0, BLOCK), -errno.EOPNOTSUPP, 0),
            (("sendfile", FD, 3, 0, 1), -errno.EINVAL, 0),
        ]
    )


@every_isa
def test_a_dynamically_linked_program_works(se, mount, isa):
    reader = program("reader", isa=isa, static=False)
    done = se(reader, old_file(mount, 8), 2, 3, options=("--cores", 3))
    assert done.returncode == 0, done.stderr
    assert done.result["requests"]["reads"] == 6


def test_a_timeline_has_the_requests_and_the_flash(play, mount, tmp_path):
    read = ("read", FD, buffer(BLOCK), BLOCK)
    calls = [("open", old_file(mount, 4), 0), ("nanosleep", "t50000000", 0)]
    file = tmp_path / "run.json"
    # The window cuts the first read and the third, and leaves out the fourth.
    window = ["--timeline-start=50us", "--timeline-length=200us"]
    played = play([*calls, *[read] * 4], None, "--timeline", file, *window)
    tracks = tracks_in(file)
    assert [one["args"]["offset"] for one in tracks["host"]] == [
        0,
        BLOCK,
        2 * BLOCK,
    ]
    first, second, third = tracks["host"]
    assert [first["dur"], second["dur"]] == pytest.approx(
        [READ_US - 50, READ_US], abs=0.002
    )
    assert third["ts"] + third["dur"] - first["ts"] == pytest.approx(200)
    [busy] = [one for one in tracks["die 1.0"] if one["name"] == "busy"]
    assert busy["dur"] == pytest.approx(75, abs=0.002)
    assert "covers 0.05 to 0.25 ms" in played.result["warnings"][0]
    unrecorded = play([*calls, *[read] * 4]).result
    assert played.result["latency_us"] == unrecorded["latency_us"]


def test_a_timeline_of_no_request_is_empty(play, tmp_path):
    played = play([("sync",)], None, "--timeline", tmp_path / "run.json")
    assert tracks_in(tmp_path / "run.json") == {}
    assert "timeline is empty" in played.result["warnings"][0]


def test_a_log_that_fails_costs_no_result(se, mount, tmp_path):
    timeline = tmp_path / "run.json"
    options = ("--cores", 1, "--log", "/dev/full", "--timeline", timeline)
    done = se(program("shared_map"), mount / "a", options=options)
    assert tracks_in(timeline)
    assert (done.returncode, done.result["program"]["status"]) == (1, 0)
    assert "could not write all of the request log" in done.stderr
