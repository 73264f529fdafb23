"""An extension's fault ends the run, with its name and what it did."""

import json
import shlex

import pytest
from extensions import DRIVE, EXERCISING, FAULTY, made

from gemflash import Drive, InputError, Job, RunError
from gemflash.extension.kinds import KINDS
from gemflash.studies.conformance.trials import extension_trials

JOB = Job(rw="randrw", bs="8k", iodepth=8, requests=3000)
CHOICES = {
    "victim": r"number 9999, of \d+ candidates",
    "allocation": r"position 9999 of \d+, which has no room",
    "separation": r"stream 9999 for unit \d+, but the host's are 0 to 1",
    "pacing": "to let the next write in at 99990000000000000 ps",
    "eviction": "frame 9999, which holds nothing",
    "scheduler": "request 9999, which is not waiting",
    "retry": r"level 9999, but retry\.levels is 8",
}


def fails(kind, how, message):
    key = KINDS[kind].keys[0]
    changes = DRIVE | EXERCISING[kind] | {key: "bad", "faulty.how": how}
    drive = Drive("reference", changes, extensions=FAULTY)
    with pytest.raises(RunError) as raised:
        drive.run(JOB)
    assert raised.match(rf"^{key}=bad \(of the extension faulty\) {message}")


@pytest.mark.parametrize("kind", CHOICES)
def test_an_illegal_choice(kind):
    fails(kind, "chooses", f"chose {CHOICES[kind]}")


@pytest.mark.parametrize("kind", [*CHOICES, "channel"])
def test_an_exception(kind):
    fails(kind, "throws", "threw an exception: out of ideas")
    fails(kind, "throws a number", "threw something that is no std::exception")


def test_a_scheduler_cannot_leave_the_drive_empty():
    fails("scheduler", "waits", "chose to keep 1 requests waiting")


def test_a_statistic_needs_a_plain_name():
    drive = Drive("reference", {"ftl.gc": "miscounted"}, extensions=FAULTY)
    with pytest.raises(InputError, match="has a statistic 'two words'"):
        drive.run(JOB)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ("-1", r"chose -1, of \d+ candidates"),
        ("None", r"chose None, of \d+ candidates"),
        ("1 / 0", r"raised ZeroDivisionError at .*policy\.py:\d+: division"),
    ],
)
def test_a_fault_in_python(answer, message, tmp_path):
    edit = ("return best", f"return {answer}")
    folder = made("victim", tmp_path / "mine", edit, python=True)
    drive = Drive("reference", DRIVE | {"ftl.gc": "mine"}, extensions=folder)
    with pytest.raises(RunError, match=rf"of the extension mine\) {message}"):
        drive.run(JOB)


# One FTL with every fault, so that it is compiled once.
FAULTS = {
    "forgets": (
        "to.newest[offset] = offsets.size();",
        'if (!has("forgets") || dataGroups[to.block] == NoIndex) {'
        " to.newest[offset] = offsets.size(); }",
    ),
    "strays": (
        "return geometry.slotAt(one.group, at);",
        'return geometry.slotAt(has("strays") ? 9999 : one.group, at);',
    ),
    "throws": (
        "to.lastUse = ++rowsLogged;",
        'to.lastUse = ++rowsLogged; if (has("throws")) { logged.at(~0U); }',
    ),
    "reports twice": (
        "completeWrites(domain, program);",
        "const uint32_t token = domain.waiting[0].token;"
        "completeWrites(domain, program);"
        'if (has("reports twice")) { client.unitWritten(token, program); }',
    ),
    "erases astray": (
        "to.lastUse = ++rowsLogged;",
        'to.lastUse = ++rowsLogged; if (has("no lane")) { ops.erase(0, 99); }'
        'if (has("no group")) { ops.erase(1 << 30, 0); }',
    ),
    "zones": (
        "        return plan;\n",
        'plan.zones.count = fault == "zones"; return plan; }'
        "StripeLayout striping(const FtlSettings &) const override {"
        ' return fault == "spans" ? StripeLayout{0, 0} : StripeLayout{};',
    ),
    "stalls": (
        "if (worn || domains[id].waiting.empty()) {",
        'if (worn || domains[id].waiting.empty() || has("stalls")) {',
    ),
    "programs twice": (
        "allocator.closeEarly(id, index + 1);",
        "allocator.closeEarly(id, index + 1);"
        'if (has("programs twice")) {'
        " ops.send(ops.program(ops.siteOf(group), 0, FlashOp::Owner::Map),"
        " tools.priority); }",
    ),
}
HAS = (
    "    bool step(uint32_t id) override\n    {\n",
    "bool has(const char *fault) const {"
    ' return settings.texts().at("wrong.fault") == fault; }\n'
    "bool step(uint32_t id) override {\n",
)
SETTING = (
    "    uint32_t logsEach(const",
    'GEMFLASH_SETTING(words, fault, "wrong.fault", "forgets", "", "Its fault")'
    "\nuint32_t logsEach(const",
)


@pytest.fixture(scope="module")
def wrong(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ftl") / "wrong"
    return made("ftl", folder, *FAULTS.values(), HAS, SETTING)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("forgets", r"gave wrong data: sector \d+, .* that had been replaced"),
        ("strays", "chose offset .* of group 9999, but there are 64 groups"),
        ("no lane", "chose to erase lane 99, of"),
        ("no group", "chose offset 0 of group 1073741824"),
        ("throws", "threw an exception: vector::_M_range_check"),
        ("reports twice", r"named the write \d+, which it does not hold"),
        ("stalls", "says that the FTL has 0 flash operations out"),
        ("programs twice", r"chose a program of page 0 in group \d+, which"),
    ],
)
def test_a_wrong_ftl(wrong, fault, message):
    changes = DRIVE | {"ftl.mapping": "wrong", "wrong.fault": fault}
    drive = Drive("reference", changes, extensions=wrong, verify=True)
    title = r"ftl\.mapping=wrong \(of the extension wrong\):? "
    with pytest.raises(RunError, match=title + message):
        drive.run(JOB)


def test_an_ftl_may_span_dies_but_have_no_zones(wrong):
    def drive(fault):
        changes = DRIVE | {"ftl.mapping": "wrong", "wrong.fault": fault}
        return Drive("reference", changes, extensions=wrong)

    facts = drive("spans").facts
    assert facts["stripe_dies"] == facts["dies"] > 1
    with pytest.raises(RunError, match="chose a plan with zones"):
        drive("zones")


def test_the_command_for_a_failed_checkpoint_takes_one(wrong):
    [trial] = [t for t in extension_trials(wrong) if t.name == "a checkpoint"]
    assert shlex.split(trial.command()) == ["gemflash", "check", str(wrong)]


def test_check_catches_a_wrong_ftl_and_its_command_repeats_that(
    wrong, command
):
    status, output, _ = command("check", wrong, "--json")
    failure = json.loads(output)["failure"]
    assert (status, failure["error"][:7]) == (1, "verify:")
    status, _, errors = command(*shlex.split(failure["command"])[1:])
    assert (status, failure["error"] in errors) == (1, True)


def test_check_survives_a_crash(command, tmp_path):
    edit = ("return best", "import os; os.kill(os.getpid(), 9)")
    folder = made("victim", tmp_path / "mine", edit, python=True)
    status, output, _ = command("check", folder)
    assert (status, "the process died: Killed" in output) == (1, True)


def test_check_catches_state_that_a_checkpoint_would_lose(command, tmp_path):
    edit = ("archive(byBlock);", "(void)archive;")
    status, output, _ = command(
        "check", made("retry", tmp_path / "mine", edit)
    )
    assert status == 1
    assert "FAILED  retry.policy=mine: a checkpoint" in output
