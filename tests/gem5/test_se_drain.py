"""Programs on flash, through CPU switches, checkpoints and resetstats."""

import json
import os
import shutil
from pathlib import Path

import pytest
from se_calls import FD, buffer, outcomes, script
from se_programs import READ_US, TWO_DIES, WRITE_US, program

from gemflash.launch.binary import find_gem5

BLOCK = 8192
US = 10**6
BOARD = """
import json, m5
from pathlib import Path
from gem5.components.boards.simple_board import SimpleBoard
from gem5.components.cachehierarchies.classic import (
    private_l1_cache_hierarchy as l1,
)
from gem5.components.memory import SingleChannelDDR4_2400
from gem5.components.processors.cpu_types import CPUTypes
from gem5.components.processors.simple_processor import SimpleProcessor
from gem5.components.processors.simple_switchable_processor import (
    SimpleSwitchableProcessor,
)
from gem5.isas import ISA
from gem5.resources.resource import BinaryResource
from gemflash.gem5 import *

def make_board(command, *cpus, cores=1, memory=None):
    kinds = [CPUTypes[cpu] for cpu in cpus]
    kind = SimpleSwitchableProcessor if cpus[1:] else SimpleProcessor
    board = SimpleBoard(
        "3GHz",
        kind(*kinds, num_cores=cores, isa=ISA.X86),
        memory or SingleChannelDDR4_2400("32MiB"),
        l1.PrivateL1CacheHierarchy("16KiB", "16KiB"),
    )
    board.set_se_binary_workload(
        BinaryResource(command[0]), arguments=command[1:]
    )
    return board

def start(board, checkpoint=None):
    board._pre_instantiate()
    m5.instantiate(checkpoint)
    board._post_instantiate()

def running(ticks):
    return m5.simulate(ticks).getCause() == "simulate() limit reached"

def report(*fronts):
    print(json.dumps([m5.curTick()] + [
        dict(front.readings() + front.controller.readings())
        for front in fronts
    ]))
"""


@pytest.fixture
def on_board(needs_gem5, gemflash, tmp_path):
    def run(body, check=True):
        (tmp_path / "script.py").write_text(BOARD + body)
        done = gemflash("gem5", "-q", "-d", tmp_path, tmp_path / "script.py")
        if check:
            assert done.returncode == 0, done.stderr[-3000:]
            done.tick, *done.readings = json.loads(
                done.stdout.splitlines()[-1]
            )
        return done

    return run


@pytest.fixture
def mount(tmp_path):
    (tmp_path / "mount").mkdir()
    (tmp_path / "mount/old").write_bytes(bytes(range(256)) * 4096)
    return tmp_path / "mount"


def words(*command):
    return [str(word) for word in command]


@pytest.mark.parametrize("cpu", ["TIMING", "O3"])
def test_cpus_switch_while_threads_wait(on_board, mount, cpu):
    calls = Path(find_gem5().source, "src/sim/syscall_emul.hh")
    if "switchedOut()" not in calls.read_text():
        pytest.skip("this gem5 cannot switch the CPU of any cloned thread")
    done = on_board(f"""
command = {words(program("reader"), mount / "old", 2, 12)}
board = make_board(command, "ATOMIC", "{cpu}", cores=3)
files = mount_drive(board, "{mount}", "reference", {TWO_DIES}, verify=True)
start(board)
switches = 0
while running({170 * US}):
    board.get_processor().switch()
    switches += 1
assert switches > 4
report(files)
""")
    assert "24 reads in" in done.stdout
    assert done.readings[0]["host.reads"] == 24
    assert done.tick >= 12 * READ_US * US


def test_a_program_goes_on_from_a_checkpoint(on_board, mount, tmp_path):
    def block(name, fd, number):
        return name, fd, buffer(BLOCK), BLOCK, number * BLOCK

    new = os.O_RDWR | os.O_CREAT | os.O_EXCL | os.O_TRUNC
    calls = [
        ("open", mount / "new", new, 0o600),
        ("open", mount / "old", os.O_RDWR | os.O_DIRECT),
        ("write", FD, buffer(BLOCK), BLOCK),
        ("rename", mount / "new", mount / "renamed"),
        # The checkpoint comes in this one.
        block("pwrite", FD + 1, 5),
        block("pread", FD, 0),
        ("write", FD, buffer(BLOCK), BLOCK),
        ("fsync", FD),
        *[block("pread", FD + 1, 5)] * 2,
        ("lseek", FD, 0, os.SEEK_CUR),
        ("creat", mount / "later", 0o600),
    ]
    (tmp_path / "calls.txt").write_text(script(calls))
    saved = tmp_path / "saved"

    def run(ending, changes=None, check=True):
        settings = TWO_DIES | {"files.page_cache": "1MiB"} | (changes or {})
        return on_board(
            f"""
command = {words(program("calls"), tmp_path / "calls.txt")}
board = make_board(command, "ATOMIC")
files = mount_drive(board, "{mount}", "reference", {settings}, verify=True)
{ending}
m5.stats.reset()
m5.simulate()
report(files)
""",
            check,
        )

    first = run(f"start(board); running({400 * US}); m5.checkpoint('{saved}')")
    times = [call.us for call in outcomes(first.stdout)[4:10]]
    expected = [WRITE_US, 0, 0, WRITE_US, READ_US, READ_US]
    assert times == pytest.approx(expected, abs=0.1)
    files = {file.name: file.read_bytes() for file in mount.iterdir()}

    restore = f"start(board, '{saved}')"
    refusal = run(restore, check=False).stderr
    assert "later is new since the checkpoint" in refusal
    (mount / "later").unlink()
    assert "renamed has changed" in run(restore, check=False).stderr
    shutil.rmtree(mount)
    shutil.copytree(saved / "board.folder0.files", mount)
    smaller = run(restore, {"files.page_cache": 0}, check=False).stderr
    assert "files.page_cache: the checkpoint has more in the cache" in smaller

    second = run(restore)
    assert outcomes(second.stdout) == outcomes(first.stdout)[4:]
    assert (second.tick, second.readings) == (first.tick, first.readings)
    assert {file.name: file.read_bytes() for file in mount.iterdir()} == files


def test_a_sleep_outlasts_a_checkpoint(on_board, mount, tmp_path):
    (tmp_path / "calls.txt").write_text(script([("nanosleep", "t900000", 0)]))
    setup = f"""
command = {words(program("calls"), tmp_path / "calls.txt")}
board = make_board(command, "ATOMIC")
mount_drive(board, "{mount}", "reference", {TWO_DIES})
"""
    on_board(f"""{setup}
start(board)
running({400 * US})
m5.checkpoint("{tmp_path}/saved")
report()
""")
    done = on_board(f"""{setup}
start(board, "{tmp_path}/saved")
m5.simulate()
report()
""")
    [sleep] = outcomes(done.stdout)
    assert sleep.us == pytest.approx(900, abs=0.1)


def test_a_checkpoint_keeps_holes_and_refuses_threads(
    on_board, mount, tmp_path
):
    os.truncate(mount / "old", 64 << 30)
    saved = tmp_path / "saved"
    setup = f"""
command = {words(program("reader"), mount / "old", 1, 20)}
board = make_board(command, "ATOMIC", cores=2)
mount_drive(board, "{mount}", "reference")
"""
    first = on_board(
        f"{setup}start(board); running({400 * US})\n"
        f"m5.checkpoint('{saved}'); report()"
    )
    assert "this checkpoint cannot be restored" in first.stderr
    copy = (saved / "board.folder0.files/old").stat()
    assert (copy.st_size, copy.st_blocks < 4096) == (64 << 30, True)
    second = on_board(f"{setup}start(board, '{saved}')", check=False)
    assert "gem5 cannot restore the threads" in second.stderr


def test_two_folders_have_a_drive_each(on_board, mount, tmp_path):
    other = shutil.copytree(mount, tmp_path / "other")
    calls = [("open", folder / "old", 0) for folder in (mount, other)]
    calls += [("read", fd, buffer(BLOCK), BLOCK) for fd in (FD, FD + 1)]
    (tmp_path / "calls.txt").write_text(script(calls))
    done = on_board(f"""
command = {words(program("calls"), tmp_path / "calls.txt")}
board = make_board(command, "ATOMIC")
mount_drive(board, "{mount}", "reference", {TWO_DIES})
slow = {TWO_DIES | {"nand.t_read": "175us"}}
mount_drive(board, "{other}", "reference", slow)
start(board)
m5.simulate()
report()
""")
    times = [call.us for call in outcomes(done.stdout)[2:]]
    assert times == pytest.approx([READ_US, READ_US + 100], abs=0.1)


SMALL_CACHE = TWO_DIES | {"memory.cache_size": "32KiB"}


def mapping(*cpus, settings=SMALL_CACHE):
    return f"""
board = make_board({words(program("map_flash"))}, *{cpus})
flash = attach_memory(board, "1MiB", "reference", {settings}, verify=True)
"""


def test_mapped_flash_goes_on_from_a_checkpoint(on_board, tmp_path):
    saved = tmp_path / "saved"
    ending = "m5.stats.reset(); m5.simulate(); report(flash)"
    first = on_board(f"""{mapping("TIMING")}
start(board)
running({3000 * US})
m5.checkpoint("{saved}")
assert dict(flash.readings())["cache.dirty_bytes"] > 0
# A restored gem5 has empty caches too.
m5.memInvalidate(m5.objects.Root.getInstance())
{ending}
""")
    restore = f"start(board, '{saved}')\n{ending}"
    second = on_board(mapping("TIMING") + restore)
    assert "64 of 64 pages" in first.stdout
    assert "64 of 64 pages" in second.stdout
    for name in ("cache.misses", "cache.write_backs", "host.completed"):
        assert second.readings[0][name] == first.readings[0][name] > 0
    assert second.tick == pytest.approx(first.tick, rel=0.001)

    other = SMALL_CACHE | {"memory.page_size": "8KiB"}
    refused = on_board(mapping("TIMING", settings=other) + restore, False)
    assert "memory.page_size: the checkpoint was taken with" in refused.stderr
    state = saved / "board.flash_memory0.state"
    data = state.read_bytes()
    state.write_bytes(data[:20] + b"\x63" + data[21:])
    refused = on_board(mapping("TIMING") + restore, False)
    assert "has version 99" in refused.stderr


def test_a_switch_from_atomic_pays_the_time_that_was_skipped(on_board):
    done = on_board(f"""{mapping("ATOMIC", "TIMING")}
start(board)
while dict(flash.readings())["reads"] < 20:
    running({US // 50})
before = dict(flash.readings())
assert m5.curTick() < {100 * US}
board.get_processor().switch()
assert m5.curTick() >= before["reads"] * before["latency.mean"] > {1000 * US}
m5.simulate()
report(flash)
""")
    assert "64 of 64 pages" in done.stdout


def test_a_program_runs_with_flash_as_its_only_memory(
    on_board, mount, tmp_path
):
    (tmp_path / "calls.txt").write_text(
        script([("open", mount / "old", 0), ("read", FD, buffer(503), 503)])
    )
    settings = TWO_DIES | {"geometry.blocks": 512}
    done = on_board(f"""
memory = FlashMemorySystem("32MiB", "reference", {settings})
command = {words(program("calls"), tmp_path / "calls.txt")}
board = make_board(command, "TIMING", memory=memory)
start(board)
running({150 * US})
m5.stats.dump()
m5.stats.reset()
assert dict(memory.device.readings())["reads"] == 0
m5.simulate()
report(memory.device)
""")
    # Bytes 0, 251 and 502 of the file.
    assert outcomes(done.stdout)[1][:2] == (503, 251 * 31 + 502 % 256)
    counts = [
        int(line.split()[1])
        for line in (tmp_path / "stats.txt").read_text().splitlines()
        if line.startswith("board.memory.device.cache.misses ")
    ]
    # Each miss stalls the CPU for 101 us, and the second is under way.
    assert counts == [2, done.readings[0]["cache.misses"]]
