"""The process that runs one point. task.py starts it, with a folder."""

import fcntl
import json
import os
import re
import select
import signal
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...drive import Drive
from ...launch.plan import GUEST_ERR, GUEST_OUT
from ...settings.config import flatten
from ...support.errors import InputError, RunError
from .identity import Digests, model_identity
from .loads import Load

# A result keeps this many bytes from the end of the guest's output.
_MOST_OUTPUT = 1 << 20


def _end_with_the_worker() -> None:
    """Has the kernel kill this process and gem5 once standard input closes."""
    fcntl.fcntl(0, fcntl.F_SETOWN, -os.getpid())
    fcntl.fcntl(0, fcntl.F_SETSIG, signal.SIGKILL)
    fcntl.fcntl(0, fcntl.F_SETFL, os.O_ASYNC)
    if select.select([0], [], [], 0)[0]:
        sys.exit(1)


def _check_inputs(order: Mapping[str, Any], digests: Digests) -> None:
    for name, expected in order["files"].items():
        try:
            found = digests.of(name)
        except InputError as error:
            raise InputError(
                f"{error}, and that every worker has it at the same path"
            ) from None
        if found != expected:
            raise InputError(
                f"{name} is not the file that the sweep began with; let it "
                "be while the sweep runs, and give every worker the same one"
            )
    if "gem5" in (host := order["host"]):
        from ...launch.binary import find_gem5

        if find_gem5(host["gem5"]).identity != host["build"]:
            raise InputError(
                f"{host['gem5']} is not the build that the sweep began "
                "with; give every worker the same one"
            )


def _drive(order: Mapping[str, Any]) -> Drive:
    drive = Drive(settings=order["settings"], **order["start"])
    drive.take_origin(order["origin"])
    return drive


def _standalone(order: Mapping[str, Any], load: Load, _: Path) -> Any:
    return _drive(order).run(load.parts, **load.options).to_dict()


def _gemflash(*words: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [sys.executable, "-P", "-m", "gemflash", *words],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )


def _ending(text: str) -> str:
    return "\n    ".join(text.strip().splitlines()[-10:])


def _gem5(order: Mapping[str, Any], load: Load, scratch: Path) -> Any:
    job: Any = load.parts[0]
    plan, result = scratch / "plan.json", scratch / "result.json"
    plan.write_text(json.dumps({**order, "job": job.settings}))
    done = _gemflash(
        *("gem5", "--gem5", order["host"]["gem5"], "--quiet"),
        *("--outdir", order["outdir"] or scratch / "m5out"),
        *("-m", "gemflash.gem5.job", plan, result),
    )
    if done.returncode:
        raise RunError(
            f"gem5 ended with status {done.returncode}\n    "
            + _ending(done.stderr)
        )
    document = json.loads(result.read_bytes())
    parts, stats = [job.to_dict()], dict(flatten(document["stats"]))
    document["warnings"][:0] = [
        *job.notes,
        *_drive(order).doubts(stats, parts, over_nvme=False),
    ]
    return document | {
        "workload": {"parts": parts, "requests": None, "warmup": None}
    }


def _linux(order: Mapping[str, Any], _: Load, scratch: Path) -> Any:
    start, host = order["start"], order["host"]
    outdir = Path(order["outdir"] or scratch / "m5out")
    done = _gemflash(
        *(
            "linux",
            "--json",
            "--gem5",
            host["gem5"],
            f"--seed={start['seed']}",
        ),
        f"--outdir={outdir}",
        f"--sweep-origin={json.dumps(order['origin'])}",
        *(f"--set={key}={text}" for key, text in order["settings"].items()),
        f"--image={start['image']}"
        if start["image"]
        else f"--precondition={start['precondition']}",
        "--verify" if start["verify"] else "--no-verify",
        *[f"--firmware={start.get('firmware')}"] * ("firmware" in start),
        *(f"--extension={folder}" for folder in start.get("extensions", [])),
        *["--profile"] * start.get("profile", False),
        *host["words"],
    )
    if done.returncode:
        what = "the command" if done.stdout else "gemflash linux"
        raise RunError(
            f"{what} ended with status {done.returncode}\n    "
            + _ending(done.stderr)
        )
    document = json.loads(done.stdout)
    # These include the launcher's doubts about the run.
    document["warnings"] = re.findall("gemflash: warning: (.*)", done.stderr)
    document["guest"] = {"command": host["words"][-1]}
    for name, file in ("output", GUEST_OUT), ("errors", GUEST_ERR):
        data = (
            (outdir / file).read_bytes() if (outdir / file).exists() else b""
        )
        document["guest"][name] = data[-_MOST_OUTPUT:].decode(errors="replace")
    return document


def _result(scratch: Path) -> Any:
    order = json.loads((scratch / "order.json").read_bytes())
    if order["model"] != model_identity():
        raise InputError(
            f"gemflash is {model_identity()} here, but the sweep began with "
            f"{order['model']}; install the same build everywhere"
        )
    # Work in the user's folder, so that relative paths find the same files.
    with suppress(OSError):
        os.chdir(order["folder"])
    _check_inputs(order, digests := Digests())
    load = Load.unpickled((scratch / "workload.pickle").read_bytes())
    hosts = {"standalone": _standalone, "gem5": _gem5, "linux": _linux}
    result = hosts[order["host"]["name"]](order, load, scratch)
    _check_inputs(order, digests)
    if result.get("partial"):
        raise RunError("its process was interrupted")
    return result


def main(scratch: Path) -> None:
    _end_with_the_worker()
    try:
        answer = {"result": _result(scratch)}
    except (InputError, RunError) as error:
        answer = {"error": str(error)}
    (scratch / "answer.json").write_text(json.dumps(answer, allow_nan=False))


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
