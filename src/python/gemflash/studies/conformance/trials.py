"""The cases for an extension's policies and FTLs, each in its own process."""

import multiprocessing
import shlex
import signal
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from ...drive import Drive
from ...extension.chosen import brought_by
from ...extension.folder import Extension, Named, load
from ...extension.kinds import KINDS
from ...support.errors import InputError, RunError
from ...support.native import core
from ...workload.jobs.fio import read_fio
from ...workload.jobs.job import Job
from .cases import CASES, JOBS, SMALL, Case

# With room for the streams of any separation policy that is not extreme.
_ROOMY = {"geometry.blocks": 64, "geometry.pages": 12}
_FOR_FIRMWARE = ("two cores", "a slow core and short queues")
_CHECKPOINT = "a checkpoint"
_FURTHER = {
    "a domain for each die, unpaced": Case(
        {"ftl.stripe_dies": 1, "ftl.pacing": "none"}, "steady"
    ),
    "an SLC cache": Case({"ftl.slc_blocks": 2, "ftl.idle_delay": "100us"}),
    "a map in flash": Case(
        {"ftl.mapping": "demand", "ftl.map_cache": "16KiB"}
    ),
    _CHECKPOINT: Case(),
}
# Without these, a policy of the kind would never be asked.
_EXERCISING: Mapping[str, Mapping[str, object]] = {
    "allocation": {"ftl.stripe_dies": 1},
    "eviction": {"buffer.read_cache": "512KiB", "buffer.hold": 0.5},
    "retry": {"errors.model": "fixed", "errors.rate": 0.009},
}
# The slowest of those that ship takes a few seconds.
_SECONDS_ALLOWED = 120


@dataclass(frozen=True)
class Trial:
    """One case, for the policy that the setting `key` names as `policy`."""

    extension: Extension
    key: str
    policy: str
    name: str
    case: Case

    def __str__(self) -> str:
        return f"{self.key}={self.policy}: {self.name}"

    def command(self) -> str:
        """The same drive and load, as a command of the shell."""
        if self.name == _CHECKPOINT:
            # No run by itself takes a checkpoint.
            return shlex.join(["gemflash", "check", self.extension.source])
        return self.case.command(
            f"--extension={self.extension.source}", "--verify"
        )

    def run(self) -> str | None:
        """Raises RunError if it fails. Says why, if the drive is refused."""
        # A crash or an endless loop is a failure like any other.
        forks = multiprocessing.get_context("fork")
        ours, theirs = forks.Pipe(duplex=False)
        child = forks.Process(target=self._answer, args=(theirs,))
        child.start()
        theirs.close()
        try:
            if not ours.poll(_SECONDS_ALLOWED):
                raise RunError(f"it had not ended after {_SECONDS_ALLOWED} s")
            error = ours.recv()
        except EOFError:
            child.join()
            code = child.exitcode or 0
            how = signal.strsignal(-code) if code < 0 else f"status {code}"
            raise RunError(f"the process died: {how}") from None
        finally:
            child.kill()
            child.join()
            ours.close()
        if isinstance(error, RunError):
            raise error
        return error and str(error)

    def _answer(self, parent: Connection) -> None:
        try:
            drive = self.case.drive(extensions=[self.extension], verify=True)
        except (InputError, RunError) as refusal:
            parent.send(refusal)
            return
        try:
            if self.name == _CHECKPOINT:
                _restores_exactly(drive)
            else:
                self.case.run(extensions=[self.extension], verify=True)
        except (InputError, RunError) as error:
            parent.send(RunError(str(error)))
        else:
            parent.send(None)


def extension_trials(given: Named) -> list[Trial]:
    extension = load(given)
    # A folder that cannot be used at all is bad input, not a failed case.
    Drive(extensions=[extension])
    trials = []
    for kind, policy in brought_by(extension):
        key = KINDS[kind].keys[0]
        for name, case in (CASES | _FURTHER).items():
            if name in _FOR_FIRMWARE or (
                kind == "ftl" and "ftl.mapping" in case.settings
            ):
                continue
            settings = {
                **SMALL,
                **_ROOMY,
                **_EXERCISING.get(kind, {}),
                **case.settings,
                key: policy,
            }
            # A retry policy may give up, which loses data but is not wrong.
            fails = case.flash_fails or kind == "retry"
            own = replace(case, settings=settings, flash_fails=fails)
            trials.append(Trial(extension, key, policy, name, own))
    return trials


def _restores_exactly(drive: Drive) -> None:
    """A restored drive must go on as the one that was saved does."""

    def play(native: Any, seed: int) -> dict[str, float]:
        native.resume()
        native.reset_stats()
        player = core.Player(native)
        for job in read_fio(JOBS):
            assert isinstance(job, Job)
            player.add_job(job.settings, seed)
        player.start(0, 0, "0")
        while player.run(10**6):
            pass
        native.drain()
        readings: dict[str, float] = native.readings()
        # The simulator's own steps are no part of the drive's behaviour.
        del readings["host.events"]
        return readings

    saved, restored = drive.build(), drive.build()
    play(saved, 1)
    with tempfile.TemporaryDirectory(prefix="gemflash-") as scratch:
        file = str(Path(scratch, "checkpoint"))
        saved.save_checkpoint(file)
        restored.restore_checkpoint(file, saved.now())
    wanted, found = play(saved, 2), play(restored, 2)
    for name, value in wanted.items():
        if found.get(name) != value:
            raise RunError(
                f"after a checkpoint was restored, {name} was "
                f"{found.get(name)}, not {value}; list in visit() all that it "
                "remembers, and use no clock or random numbers of the host's"
            )
