"""Debug flags choose between the express path and the long way."""

import json
import re

SCRIPT = """
root.ssd = make_drive("reference", {"geometry.channels": 2})
root.job = FlashJob(
    rw="randrw", bs="8k", iodepth=8, requests=1000, request_log="log.csv"
)
root.job.drive_port = root.ssd.host_port
m5.instantiate()
for _ in range(10):
    m5.simulate(1234567890)
    m5.stats.dump()
m5.simulate()
print(json.dumps(result_of(root.ssd).to_dict()["stats"]))
"""
# 10 ms in ticks. The 500 programs alone take 8 at a time for 47 ms.
SWITCH = 10**10


def test_debug_flags_change_only_the_events(in_gem5, tmp_path):
    def run(*options):
        said = in_gem5(SCRIPT, *options).stdout
        stats = json.loads(said.splitlines()[-1])
        events = stats["host"].pop("events")
        dumps = re.findall(
            r"^ssd\.channel.*", (tmp_path / "stats.txt").read_text(), re.M
        )
        assert dumps
        results = stats, dumps, (tmp_path / "log.csv").read_text()
        lines = [
            (int(tick), text)
            for tick, text in re.findall(r"^ *(\d+): (ssd.*)", said, re.M)
        ]
        return results, events, lines

    plain, fewest, _ = run()
    flagged, most, all_lines = run("--debug-flags=FlashDie")
    switched, between, late_lines = run(
        "--debug-flags=FlashDie", f"--debug-start={SWITCH}"
    )
    assert plain == flagged == switched
    assert fewest < between < most

    def settled(lines):
        """A channel sees the flag within one program, of 750 us."""
        return [line for line in lines if line[0] > SWITCH + 10**9]

    assert settled(late_lines) == settled(all_lines) != []
