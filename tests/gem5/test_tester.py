"""A FlashTester drives a channel as the standalone bench does."""

import json

from nand_parts import CACHED, PART, SUSPENDS

from gemflash.nand import Bench
from gemflash.support.paths import CONFIGS

SETTINGS = PART | CACHED | SUSPENDS | {"channel.status": "pcs"}
STEPS = """
from gemflash.nand import Address
with nand.together():
    steps = [nand.program(Address(n % 2, n // 2 % 2, 0, n // 4), bytes([n, 200])) for n in range(12)]
    steps.append(nand.erase(Address(block=1)))
    nand.delay(us=2500)
    steps.append(nand.read(Address(page=1), priority="read"))
steps += nand.play([("read", 0, 20000)], scheduler="die-first")
steps.append(nand.program(Address(), b"out of order"))
port = nand.onfi
steps += [port.send(0xEC, b"\\0"), port.wait(), port.read(256)]
seen = [[str(one), one.start_ps, one.end_ps, one.data.hex()] for one in steps]
seen.append(nand.stats())
"""  # noqa: E501


def test_both_hosts_give_the_same(in_gem5, read_stats, tmp_path):
    done = in_gem5(
        f"root.tester = make_tester('reference', {SETTINGS}, bus_trace='a')\n"
        f"m5.instantiate()\nnand = bench_of(root.tester)\n{STEPS}\n"
        "print(json.dumps(seen))"
    )
    names = {"nand": Bench("reference", SETTINGS, bus_trace=tmp_path / "b")}
    exec(STEPS, names)
    assert json.loads(done.stdout.splitlines()[-1]) == names["seen"]
    assert (tmp_path / "a").read_text() == (tmp_path / "b").read_text()
    stats = read_stats(tmp_path)
    for name in "programs", "suspends", "violations":
        expected = {"programs": "6"}.get(name, "1")
        assert stats[f"tester.channel.die0.{name}"] == expected


def test_bad_input_raises_and_gem5_goes_on(in_gem5):
    script = """
        from gemflash import InputError
        from gemflash.nand import Address
        root.tester = make_tester("nandflashsim-slc")
        for act in (lambda: None), m5.instantiate:
            try:
                act()
                nand = bench_of(root.tester)
                nand.read(Address(die=1))
            except InputError as error:
                print(error)
        print(nand.erase(Address()))
    """
    lines = in_gem5(script).stdout.splitlines()
    assert "bench_of: call m5.instantiate() first" in lines
    assert lines[-2:] == [
        "read: there is no die 1; use 0 to 0",
        "done in 1500.12 us",
    ]


def test_the_example(needs_gem5, gemflash, tmp_path):
    script = CONFIGS / "gem5/nand_tester.py"
    done = gemflash("gem5", "-q", "-d", tmp_path, script)
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines()[-4:] == [
        "program it again: too_many_programs at die 1 plane 1 block 0 page 0",
        "status 80h",
        "busy for 79.95 us more",
        "die 1 plane 1",
    ]
